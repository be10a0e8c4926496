/* Jobs that depend on one that failed. A dependency is as the controller shows it:
 * "afterok:5(failed),afterany:6_*(unfulfilled)". */
#ifndef GSUB_JOBS_CHAIN_H
#define GSUB_JOBS_CHAIN_H

#include "history/history.h"
#include "host/local.h"
#include "jobs/status.h"

/* The first job whose success was needed and did not come; 0 if there is none. */
uint32_t chain_failed_id(const char *dependency);

/* The job's dependency for a shell, with `new_id` in place of that job. `new_id` is digits, or a
 * shell's variable. */
const char *chain_mended(const struct job_status *job, const char *new_id);

/* The command that gives a waiting job that dependency. */
const char *chain_relink(const struct job_status *job, const char *new_id);

/* The recent jobs that ran the same script and arguments after `record`, the newest first. */
struct history_entries chain_retries(const char *cluster, const struct record *record);

/* A stored dependency, as it can be sent again. */
struct chain_review {
    bool has_changed;
    struct strv terms;  /* then these: no forgotten job, and for a dead one any repetition */
    uint32_t dead;      /* the first job that has ended in the wrong way for it, or 0 */
    uint32_t retry;     /* the repetition of that, or 0 */
    struct strv untold; /* the forgotten jobs of which nobody knows how they ended */
};

/* Looks up each job whose success or failure `dependency`, as a user writes it, needs. Slurm would
 * let the new job wait for ever for one that it remembers. One that it has forgotten it ignores, or
 * from 23.02 rejects, however it ended. Alternatives, and any doubt, are left to Slurm. */
struct chain_review chain_review(const struct local_slurm *local, const char *dependency);

#endif
