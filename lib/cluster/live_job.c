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

    return slurm->next_job_id(&lookup->next_id, error) &&
           (lookup->id < lookup->next_id || ask_job(slurm, data, error));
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

uint64_t live_job_unissued(const struct local_slurm *local, uint32_t id)
{
    struct cached cached = cache_read(local);
    struct lookup lookup = {.id = id};
    struct diag ignored;

    if (id < cached.snapshot.next_job_id ||
        !inquiry_make(local, &(struct inquiry){ask_issued, code_lookup, &lookup, INQUIRY_BRIEF},
                      &ignored))
        return 0;
    /* Many jobs often follow one, and only the first need ask. */
    cached.snapshot.next_job_id = lookup.next_id;
    if (cached.taken_at)
        cache_write(local, cached);
    return id < lookup.next_id || lookup.job.is_known ? 0 : lookup.next_id;
}
