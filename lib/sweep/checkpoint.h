/* The options of a job that is warned before its time limit, and requeued. */
#ifndef GSUB_SWEEP_CHECKPOINT_H
#define GSUB_SWEEP_CHECKPOINT_H

#include "request/layers.h"
#include "sweep/runner.h"

/* Reads --checkpoint and --max-requeues into `runner`, and edits `job`. */
bool checkpoint_plan(const struct settings *written, struct runner *runner, struct layered *job,
                     struct diag *error);

#endif
