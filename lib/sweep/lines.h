/* The file of --each. A line has a POSIX shell's quotes, backslashes and comments, and nothing in
 * it is expanded. */
#ifndef GSUB_SWEEP_LINES_H
#define GSUB_SWEEP_LINES_H

#include "request/setting.h"

bool lines_split(const char *line, struct origin origin, struct strv *words, struct diag *error);

/* One entry for each line that has words: each of them after a space, quoted for a shell. Fails if
 * there is none. */
bool lines_read(const struct setting *each, struct strv *lines, struct diag *error);

#endif
