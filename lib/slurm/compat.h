/* Slurm's headers, and the differences between its series that need the preprocessor, but for the
 * rows of query_reason.c. */
#ifndef GSUB_SLURM_COMPAT_H
#define GSUB_SLURM_COMPAT_H

/* From 26.05 this keeps the calls that take a plain job id. */
#define SLURM_BACKWARD_COMPAT

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include "request/series.h"

/* What precedes a resource's name in a TRES string. */
#define GRES_PREFIX (SINCE(2311) ? "gres/" : "gres:")

/* The job id in a reply to a submission or a trial. */
#if SINCE(2511)
#define REPLY_JOB_ID(reply) ((reply)->step_id.job_id)
#else
#define REPLY_JOB_ID(reply) ((reply)->job_id)
#endif

/* ESLURM_MAX_JOB_COUNT from 26.05.2, and ESLURM_ERROR_ON_DESC_TO_RECORD_COPY before. */
#define ERROR_QUEUE_FULL 2007

#if !SINCE(2511)
#define SELECT_MEMORY CR_MEMORY
#endif

/* The pattern of a log in an accounting record. */
#if SINCE(2405)
#define ACCOUNTED_LOG(record, stream) ((record)->stream)
#else
#define ACCOUNTED_LOG(record, stream) NULL
#endif

/* From 23.11.2. */
#ifndef GRES_ONE_TASK_PER_SHARING
#define GRES_ONE_TASK_PER_SHARING 0
#endif

/* The description that sbatch starts from, which is not quite libslurm's. */
static inline void compat_init_job(job_desc_msg_t *job)
{
    slurm_init_job_desc_msg(job);
    job->contiguous = 0;
    job->mail_type = 0;
    job->mem_bind_type = 0;
    job->profile = ACCT_GATHER_PROFILE_NOT_SET;
    job->task_dist = SLURM_DIST_UNKNOWN;
    job->wait_all_nodes = NO_VAL16;
    job->x11 = 0;
#if !SINCE(2302)
    job->user_id = getuid();
    job->group_id = getgid();
#endif
#if SINCE(2405)
    job->resv_port_cnt = NO_VAL16;
    job->segment_size = 0;
#else
    job->power_flags = 0;
#endif
#if SINCE(2411)
    job->oom_kill_step = NO_VAL16;
#endif
#if SINCE(2605)
    job->mem_update_margin = 0;
    job->mem_update_delay = 0;
#endif
}

#endif
