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
    bool
        waits_on_limit; /* a limit of a partition, QoS or account, whether fixed or merely in use */
    struct strv options; /* what it asks for now, as "partition=gpu" */
};

/* Each of these asks the controller, briefly. */

bool live_job_read(const struct local_slurm *local, uint32_t id, struct live_job *job,
                   struct diag *error);

bool live_job_cancel(const struct local_slurm *local, uint32_t id, struct diag *error);

/* The id that the next job will get, if `id` is certain to be none of an earlier one; else 0. */
uint64_t live_job_unissued(const struct local_slurm *local, uint32_t id);

#endif
