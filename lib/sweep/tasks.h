/* A sweep as a job array: its indexes, the cluster's limits on them, and a log for each task. */
#ifndef GSUB_SWEEP_TASKS_H
#define GSUB_SWEEP_TASKS_H

#include "request/layers.h"
#include "sweep/runner.h"

/* Settles the runner's packing, and edits `job`. With no sweep, applies --at-once to --array. */
bool tasks_plan(struct plan *plan, const struct snapshot *snapshot, struct runner *runner,
                struct layered *job, struct diag *error);

#endif
