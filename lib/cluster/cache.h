/* The last snapshot of each cluster, in the user's cache folder. It is only ever a shortcut: what
 * cannot be read or written is as good as absent. */
#ifndef GSUB_CLUSTER_CACHE_H
#define GSUB_CLUSTER_CACHE_H

#include "cluster/snapshot.h"
#include "host/local.h"

/* Times are seconds since 1970, or 0 for never. */
struct cached {
    uint64_t taken_at;
    struct snapshot snapshot; /* if it was ever taken */
    uint64_t failed_at;       /* the last attempt, if it failed */
    const char *failure;
    uint64_t vetted_job; /* see live_job_vet() */
};

/* All zeros unless the file is whole, the user's own and private, and was written by this build
 * under the present slurm.conf and the files that it includes. */
struct cached cache_read(const struct local_slurm *local);

/* Readers see the old file or the new one, never a part. */
void cache_write(const struct local_slurm *local, struct cached cached);

#endif
