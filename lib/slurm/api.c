#include "host/slurm_api.h"

#include "slurm/compat.h"
#include "slurm/query.h"
#include "slurm/query_status.h"
#include "slurm/submit.h"

__attribute__((visibility("default"))) const struct slurm_api gsub_slurm_api = {
    .version = GSUB_VERSION,
    .size = sizeof(struct slurm_api),
    .series = GSUB_SLURM_SERIES,
    .start = slurm_init,
    .take_snapshot = query_snapshot,
    .read_job = query_job,
    .next_job_id = query_next_job_id,
    .withdraw = query_withdraw,
    .list_jobs = query_list_jobs,
    .recall_jobs = query_recall_jobs,
    .submit = submit_job,
    .progress = submit_progress,
};
