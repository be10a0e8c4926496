/* What gsub writes. Messages go to stderr, since stdout is for results. */
#ifndef GSUB_CMD_UI_H
#define GSUB_CMD_UI_H

#include <stdio.h>

#include "util/diag.h"

/* Whether to colour what goes to `stream`: on a terminal, unless NO_COLOR is set. */
bool ui_colour(FILE *stream);

/* The width to fold to: the terminal's, or FOLD_NEVER where `stream` is none. */
size_t ui_width(FILE *stream);

void ui_say(const struct diag *diag);
void ui_say_all(const struct diags *list);

/* Shows an error and returns EXIT_FAILURE. */
int ui_fail(const struct diag *error);

/* Asks on the terminal; anything but yes is no. Fails if there is no terminal. */
bool ui_confirm(const char *question, bool *agreed, struct diag *error);

/* Writes a command's result to stdout. Returns EXIT_FAILURE, having said why, if it cannot. */
int ui_output(const char *text);

/* The same for a script or a command. A terminal gets its control characters spelt out. */
int ui_output_code(const char *text);

#endif
