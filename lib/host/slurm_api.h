/* All that gsub knows of the libslurm module, slurm.so. No Slurm type appears here.
 *
 * The module has a memory pool of its own: what it returns lasts until the process ends, or for as
 * long as the row says, whatever the caller releases. */
#ifndef GSUB_HOST_SLURM_API_H
#define GSUB_HOST_SLURM_API_H

#include "host/order.h"

struct job_ids;
struct job_statuses;
struct live_job;
struct snapshot;

/* The name of the module's one exported symbol, a `const struct slurm_api`. */
#define SLURM_API_SYMBOL "gsub_slurm_api"

struct slurm_api {
    /* A module from another build is refused on these three, which must stay first. */
    const char *version; /* GSUB_VERSION */
    size_t size;         /* of this struct */
    unsigned series;     /* GSUB_SLURM_SERIES */

    /* slurm_init, for the loader alone. With NULL, libslurm finds slurm.conf itself. */
    void (*start)(const char *conf);

    /* For a child process alone (cluster/inquiry.h): these never free Slurm's replies. The
     * snapshot's cards are not yet identified. A job that is not known is no failure. */
    bool (*take_snapshot)(bool with_load, struct snapshot *snapshot, struct diag *error);
    bool (*read_job)(uint32_t id, struct live_job *job, struct diag *error);
    bool (*next_job_id)(uint64_t *id, struct diag *error);
    bool (*withdraw)(uint32_t id, struct diag *error);
    bool (*list_jobs)(uint32_t id, struct job_statuses *jobs, struct diag *error);
    bool (*recall_jobs)(const struct job_ids *ids, struct job_statuses *jobs, struct diag *error);

    /* Sends the job that sbatch would, in one RPC, or nothing. libslurm writes a refusing plugin's
     * message, and the result of --test-only, to standard error. */
    void (*submit)(const struct job_order *order, struct outcome *outcome);

    /* Raises `*status` to the exit status of each task of the job that has ended. */
    enum job_progress (*progress)(uint32_t job_id, int *status);
};

#endif
