/* Shows a plan as the general options ask: --dry-run, --print, --json, --explain and --confirm. */
#ifndef GSUB_CMD_SHOW_H
#define GSUB_CMD_SHOW_H

#include "cmd/context.h"

/* Whether the options ask for the plan alone, and no job. */
bool show_is_all(const struct settings *options);

/* Opens the context, plans and shows. Returns true if the job should now be started; otherwise the
 * command is over, and `*status` is its exit status. */
bool show_plan(struct context *context, const struct request *request, struct plan *plan,
               int *status);

#endif
