/* Warns where a script's body counts on something that the plan has changed. */
#ifndef GSUB_PLAN_BODY_H
#define GSUB_PLAN_BODY_H

#include "plan/plan.h"

/* Whether the script may start a program once for each task. */
bool body_starts_tasks(const char *text);

/* Adds to `plan->notes`. */
void body_check(struct plan *plan);

#endif
