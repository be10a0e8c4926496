/* Tries a job in each of its partitions, under each of its QoS. */
#ifndef GSUB_PREFLIGHT_PLACEMENT_H
#define GSUB_PREFLIGHT_PLACEMENT_H

#include "preflight/fault.h"

struct placement {
    struct faults faults; /* one for each place that fails, the nearest miss first */
    bool may_run;         /* some place has no fault, or cannot be judged */
    bool may_be_awaited;  /* some place lacks only nodes, and more may register */
    bool is_uncertain;    /* some place has only an uncertain fault */
    bool is_accepted;     /* Slurm may take the job although it cannot run */
};

struct placement placement_try(const struct snapshot *snapshot, const struct demand *demand);

/* The first thing that keeps a job with these options from running; no fault if nothing does. */
struct fault placement_obstacle(const struct snapshot *snapshot, const struct settings *options);

#endif
