/* Reads a job back after it is sent, where the snapshot could not settle its fate. */
#ifndef GSUB_PREFLIGHT_WATCH_H
#define GSUB_PREFLIGHT_WATCH_H

#include "host/local.h"
#include "plan/plan.h"

enum fate {
    FATE_SOUND,     /* as far as can be told */
    FATE_DOUBTFUL,  /* it is still queued, and `why` is a warning */
    FATE_CANCELLED, /* `why` is an error */
};

/* Reads back a job that was sent although `snapshot` says that it would never start, since the site
 * may have changed it or the fault is uncertain. Cancels it only if fresh data shows it past a
 * fixed limit as it now stands, and Slurm too gives a limit as its reason. A job with --deadline is
 * read back too, and fails if its time does not fit. Any other job costs no RPC. */
enum fate watch_job(const struct local_slurm *local, const struct plan *plan,
                    const struct snapshot *snapshot, uint32_t id, struct diag *why);

#endif
