/* Shows a plan as the general options ask: --dry-run, --print, --json, --explain and --confirm. */
#ifndef GSUB_CMD_SHOW_H
#define GSUB_CMD_SHOW_H

#include <stdio.h>

#include "cmd/context.h"

/* Opens the context, plans and shows. Returns true if the job should now be started; otherwise the
 * command is over, and `*status` is its exit status. */
bool show_plan(struct context *context, const struct request *request, struct plan *plan,
               int *status);

/* Its steps, for a command that plans in a way of its own, or shows many plans. */

bool show_open(struct context *context, const struct settings *options, int *status);

/* Shows the plan, or the context's errors if planning left any. */
bool show_planned(const struct context *context, const struct plan *plan, int *status);

bool show_check_options(const struct settings *options, struct diag *error);
bool show_can_print(const struct plan *plan, struct diag *error);

/* The diff and what --explain adds, coloured for `stream`. */
const char *show_text(const struct plan *plan, bool in_full, FILE *stream);

void show_notes(const struct plan *plan, bool is_quiet);

/* Returns the exit status for a refusal. */
int show_confirm(const char *question, bool *agreed);

#endif
