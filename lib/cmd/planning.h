/* From a request to a plan that may be sent. Every verb that plans a job gets its plan here, so
 * that all of them agree. */
#ifndef GSUB_CMD_PLANNING_H
#define GSUB_CMD_PLANNING_H

#include "cmd/context.h"

/* Plans the job and makes the checks before submission. A refusal that rests on cached data is
 * tried again on fresh data. The checks' warnings join plan->notes. Shows nothing: on failure
 * context->errors says why. */
bool planning_run(struct context *context, const struct request *request, struct plan *plan);

#endif
