/* What the two forms of `gsub check` share. */
#ifndef GSUB_CMD_CHECK_H
#define GSUB_CMD_CHECK_H

#include "cmd/context.h"

/* Puts the script `name` into `request`, as much of it as can be read. "-" is standard input, and
 * NULL is no script. False if there is nothing to review. */
bool check_load(struct request *request, const char *name, struct diags *findings);

/* "train.sh:3: message; hint [rule]". Raw text. */
const char *check_line(const struct diag *finding);

/* One check_line() for each, safe for a terminal. */
const char *check_lines(const struct diags *findings);

/* Adds one script's findings. A fault of the command line or of a variable is added only once. */
void check_gather(struct diags *all, const struct diags *found);

/* A table for each script. `sites` is "all" or a comma list. Returns the exit status. */
int check_sites(const struct request *request, const char *sites, const struct strv *scripts);

#endif
