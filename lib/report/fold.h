/* Fits text to a terminal's width. */
#ifndef GSUB_REPORT_FOLD_H
#define GSUB_REPORT_FOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FOLD_NEVER SIZE_MAX

enum {
    FOLD_WIDTH = 79
};

/* Breaks each line that is wider than `width` at blanks. The rest continues under the line's last
 * column, or else at its indent. Colour codes take no room, and no word is split. */
const char *fold_text(const char *text, size_t width);

/* One line of prose after `lead`, which is never broken. Nor is a command that the text ends in, so
 * that it can be copied. */
const char *fold_message(const char *lead, const char *text, size_t width);

bool fold_fits(const char *text, size_t width);

#endif
