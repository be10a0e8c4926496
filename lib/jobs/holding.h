/* What a user's jobs hold, and the caps on it. */
#ifndef GSUB_JOBS_HOLDING_H
#define GSUB_JOBS_HOLDING_H

#include "cluster/standing.h"
#include "jobs/status.h"
#include "site/site.h"

/* How much of a resource, named as in struct limit, one job has or asks for. NULL counts jobs. */
uint64_t holding_of(const struct job_status *job, const char *resource);

/* The job's standing in its first partition. False if the snapshot lacks that. */
bool holding_standing(const struct snapshot *snapshot, const struct job_status *job,
                      struct standing *standing);

/* How much of its resource the running jobs that are subject to `limit` hold. */
uint64_t holding_under(const struct snapshot *snapshot, const struct job_statuses *jobs,
                       const struct limit *limit);

struct cap {
    const char *holder;
    const char *resource;
    uint64_t most;
    uint64_t held;
    bool is_shared; /* other users' jobs count too */
};

struct caps {
    ARRAY_OF(struct cap);
};

/* The caps on cards to which these jobs are subject: the live cluster's, or else the profile's.
 * `snapshot` may be NULL. */
struct caps holding_caps(const struct site *site, const struct snapshot *snapshot,
                         const struct job_statuses *jobs);

/* A round time limit, in minutes, with room to spare for work that took so long. */
uint64_t holding_enough_time(uint64_t seconds);

#endif
