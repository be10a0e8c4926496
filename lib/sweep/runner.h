/* The job script that gsub writes for a sweep or for --checkpoint. It carries the user's script and
 * runs it as a child; the shell files in this folder are its code. Nothing here does any I/O. */
#ifndef GSUB_SWEEP_RUNNER_H
#define GSUB_SWEEP_RUNNER_H

#include "plan/plan.h"
#include "sweep/sweep.h"

struct runner {
    const char *text; /* its header has the user's lines, at their own numbers */

    const struct sweep *sweep; /* or NULL */
    uint64_t pack;
    bool is_renumbered; /* tasks count from 1, whatever their items' numbers */
    const char *store;  /* the file for items that are too many for `text`, or NULL */
    const char *stored; /* what must be in it */

    const char *signal; /* of --checkpoint, as "USR1"; or NULL */
    uint64_t lead;      /* seconds before the limit */
    uint64_t requeues;
};

/* Adds the options that the request's --each, --sweep, --at-once, --pack and --checkpoint need, and
 * sets plan->runner if the job needs one. `sweep` is sweep_read()'s; `snapshot` may be NULL. */
bool runner_plan(struct plan *plan, const struct sweep *sweep, const struct snapshot *snapshot,
                 struct diag *error);

/* The plan as Slurm is to get it: with its runner, if it has one, in place of the user's script. */
const struct plan *runner_view(const struct plan *plan);

/* The array index of the task that runs `item`. */
uint64_t runner_task(const struct runner *runner, const struct item *item);

#endif
