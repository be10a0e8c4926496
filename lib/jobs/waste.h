/* The habits that keep cards from others, or a user's own jobs in the queue. */
#ifndef GSUB_JOBS_WASTE_H
#define GSUB_JOBS_WASTE_H

#include "host/local.h"
#include "jobs/status.h"
#include "plan/plan.h"

struct waste {
    const struct job_status *job;
    const char *rule; /* a stable name for programs */
    const char *text;
    const char *advice;
    const char *command; /* or NULL; see waste_command() */
};

struct wastes {
    ARRAY_OF(struct waste);
};

/* The command that mends it, for a comma list of jobs with the same finding; or NULL. */
const char *waste_command(const struct waste *waste, const char *jobs);

/* An interactive job that has held cards for hours, or may do so for very long. */
void waste_in_session(const struct job_status *job, struct wastes *found);

/* All kinds, once for each submission among `jobs`: the user's, ended ones too. Reads the recent
 * history, and may ask accounting about it. `snapshot` may be NULL. */
struct wastes waste_find(const struct local_slurm *local, const struct site *site,
                         const struct snapshot *snapshot, const struct job_statuses *jobs);

#endif
