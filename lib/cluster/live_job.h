/* What the controller holds of one job. */
#ifndef GSUB_CLUSTER_LIVE_JOB_H
#define GSUB_CLUSTER_LIVE_JOB_H

#include <stdint.h>

#include "util/diag.h"

struct local_slurm;

struct live_job {
    bool is_known;
    bool is_pending;
    bool has_reason; /* the scheduler has said why it waits */
    /* A limit of a partition, QoS or account, whether fixed or merely in use. */
    bool waits_on_limit;
    bool waits_on_node_limit; /* MaxTRESPerNode, which other jobs cannot use up */
    bool has_ended;           /* every task of it */
    bool has_failed;          /* some task has ended, and not well */
    bool missed_deadline;
    uint64_t seconds_to_deadline; /* from its submission; 0 for none */
    uint64_t array_size;          /* above every index that Slurm still holds; 0 for no array */
    struct strv options;          /* what it asks for now, as "partition=gpu" */
};

/* Each of these asks the controller, briefly. */

bool live_job_read(const struct local_slurm *local, uint32_t id, struct live_job *job,
                   struct diag *error);

bool live_job_cancel(const struct local_slurm *local, uint32_t id, struct diag *error);

/* Also gives the id that the next job will get, if `id` is certain to be none of an earlier one;
 * else 0. */
bool live_job_find(const struct local_slurm *local, uint32_t id, struct live_job *job,
                   uint64_t *next_id, struct diag *error);

/* These two keep in the cache the last job that was fit to wait for: many jobs often follow one. */
bool live_job_is_vetted(const struct local_slurm *local, uint32_t id);
void live_job_vet(const struct local_slurm *local, uint32_t id);

#endif
