/* The checks that a snapshot cannot settle, and that ask the controller about a job. */
#ifndef GSUB_PREFLIGHT_WATCH_H
#define GSUB_PREFLIGHT_WATCH_H

#include "backend/local.h"
#include "plan/plan.h"

/* Adds an error if --dependency names an id that no job has had: Slurm would drop it and start the
 * job at once. Only an id that is newer than the cache costs an RPC. */
void watch_dependencies(const struct local_slurm *local, const struct plan *plan,
                        const struct snapshot *snapshot, struct diags *found);

enum fate {
    FATE_SOUND,     /* as far as can be told */
    FATE_DOUBTFUL,  /* it is still queued, and `why` is a warning */
    FATE_CANCELLED, /* `why` is an error */
};

/* Reads back a job that was sent although `snapshot` says that it would never start, since the site
 * may have changed it. Cancels it only if fresh data shows it past a fixed limit as it now stands,
 * and Slurm too gives a limit as its reason. Any other job costs no RPC. */
enum fate watch_job(const struct local_slurm *local, const struct plan *plan,
                    const struct snapshot *snapshot, uint32_t id, struct diag *why);

#endif
