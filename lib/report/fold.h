/* Fits text to a terminal's width. */
#ifndef GSUB_REPORT_FOLD_H
#define GSUB_REPORT_FOLD_H

#include <stddef.h>

enum {
    FOLD_WIDTH = 79
};

/* Breaks each line that is wider than `width` at blanks. The rest continues under the line's last
 * column, or else at its indent. Colour codes take no room, and no word is split. */
const char *fold_text(const char *text, size_t width);

#endif
