/* Slurm's headers, and every difference between its series that needs the preprocessor. Elsewhere
 * a difference in behaviour is a plain `if (SINCE(2311))`, so that every build compiles it. */
#ifndef GSUB_SLURM_COMPAT_H
#define GSUB_SLURM_COMPAT_H

/* From 26.05 this keeps the calls that take a plain job id. */
#define SLURM_BACKWARD_COMPAT

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#define SINCE(series) (GSUB_SLURM_SERIES >= (series))

/* What precedes a resource's name in a TRES string. */
#define GRES_PREFIX (SINCE(2311) ? "gres/" : "gres:")

/* The job id in a reply to a submission or a trial. */
#if SINCE(2511)
#define REPLY_JOB_ID(reply) ((reply)->step_id.job_id)
#else
#define REPLY_JOB_ID(reply) ((reply)->job_id)
#endif

#endif
