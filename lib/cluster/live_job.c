#include "cluster/live_job.h"

#include "cluster/cache.h"
#include "cluster/inquiry.h"

struct lookup {
    uint32_t id;
    uint64_t next_id;
    struct live_job job;
};

static void code_lookup(struct codec *codec, void *data)
{
    struct lookup *lookup = data;

    codec_number(codec, &lookup->next_id);
    codec_flag(codec, &lookup->job.is_known);
    codec_flag(codec, &lookup->job.is_pending);
    codec_flag(codec, &lookup->job.has_reason);
    codec_flag(codec, &lookup->job.waits_on_limit);
    codec_flag(codec, &lookup->job.waits_on_node_limit);
    codec_flag(codec, &lookup->job.has_ended);
    codec_flag(codec, &lookup->job.has_failed);
    codec_flag(codec, &lookup->job.missed_deadline);
    codec_number(codec, &lookup->job.seconds_to_deadline);
    codec_number(codec, &lookup->job.array_size);
    codec_names(codec, &lookup->job.options);
}

static bool ask_job(const struct slurm_api *slurm, void *data, struct diag *error)
{
    struct lookup *lookup = data;

    return slurm->read_job(lookup->id, &lookup->job, error);
}

static bool ask_cancel(const struct slurm_api *slurm, void *data, struct diag *error)
{
    return slurm->withdraw(((struct lookup *)data)->id, error);
}

/* Ids start again after MaxJobId, so a higher one than the next may still be a job's. */
static bool ask_issued(const struct slurm_api *slurm, void *data, struct diag *error)
{
    struct lookup *lookup = data;

    return ask_job(slurm, data, error) &&
           (lookup->job.is_known || slurm->next_job_id(&lookup->next_id, error));
}

bool live_job_read(const struct local_slurm *local, uint32_t id, struct live_job *job,
                   struct diag *error)
{
    struct lookup lookup = {.id = id};
    const bool answered =
        inquiry_make(local, &(struct inquiry){ask_job, code_lookup, &lookup, INQUIRY_BRIEF}, error);

    *job = lookup.job;
    return answered;
}

bool live_job_cancel(const struct local_slurm *local, uint32_t id, struct diag *error)
{
    struct lookup lookup = {.id = id};

    return inquiry_make(local, &(struct inquiry){ask_cancel, code_lookup, &lookup, INQUIRY_PATIENT},
                        error);
}

bool live_job_find(const struct local_slurm *local, uint32_t id, struct live_job *job,
                   uint64_t *next_id, struct diag *error)
{
    struct lookup lookup = {.id = id};
    const bool answered = inquiry_make(
        local, &(struct inquiry){ask_issued, code_lookup, &lookup, INQUIRY_BRIEF}, error);

    *job = lookup.job;
    *next_id = id < lookup.next_id ? 0 : lookup.next_id;
    return answered;
}

bool live_job_is_vetted(const struct local_slurm *local, uint32_t id)
{
    return id == cache_read(local).vetted_job;
}

void live_job_vet(const struct local_slurm *local, uint32_t id)
{
    struct cached cached = cache_read(local);

    if (cached.vetted_job == id)
        return;
    cached.vetted_job = id;
    cache_write(local, cached);
}
