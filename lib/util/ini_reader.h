/* Reads INI text through inih, without its surprises: no line is split, no name is cut, an indented
 * line is a line of its own, and every fault is reported with its line. */
#ifndef GSUB_UTIL_INI_READER_H
#define GSUB_UTIL_INI_READER_H

#include "util/diag.h"

enum {
    INI_LONGEST_LINE = 190, /* bytes of a key and its value; comments do not count */
};

struct ini_line {
    const char *section; /* what is between the brackets, trimmed; NULL before the first */
    const char *key;     /* in lower case, with - for _; NULL on the section's own line */
    const char *value;   /* without a trailing comment or enclosing quotes */
    struct origin origin;
};

/* Returns false to stop reading. */
typedef bool ini_callback(void *data, const struct ini_line *line);

/* Adds to `faults` and carries on. `file` names the text in origins. */
void ini_read(const char *text, size_t size, const char *file, ini_callback *callback, void *data,
              struct diags *faults);

#endif
