/* Keeps gsub's own choices from being what stops a job. */
#ifndef GSUB_PREFLIGHT_TRIM_H
#define GSUB_PREFLIGHT_TRIM_H

#include "plan/plan.h"

/* Cuts the cores, RAM and time that gsub chose to the limits of the job's QoS, account,
 * partition and nodes, if that lets it run. What the user wrote stays. `snapshot` may be NULL. */
void trim_defaults(struct plan *plan, const struct snapshot *snapshot, bool may_be_rewritten);

#endif
