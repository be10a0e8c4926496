/* The snapshot of the cluster that this host submits to, from the cache or from the controller. */
#ifndef GSUB_CLUSTER_LIVE_H
#define GSUB_CLUSTER_LIVE_H

#include "cluster/snapshot.h"
#include "host/local.h"

enum freshness {
    LIVE_CACHED_ONLY, /* of any age; never touches libslurm */
    LIVE_RECENT,      /* a young cache; or else asks briefly, and falls back on an old one */
    LIVE_FRESH,       /* asks, and waits as long as Slurm's own commands would */
    LIVE_WITH_LOAD,   /* the same, and reads the queue too */
};

/* NULL, and why, when it cannot be had. After a failure LIVE_RECENT does not ask again for a few
 * minutes. Nothing is remembered in the process: keep the result, and test its `is_fresh`. */
const struct snapshot *live_snapshot(const struct local_slurm *local, enum freshness freshness,
                                     struct diag *why);

#endif
