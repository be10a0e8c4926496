/* Jobs that depend on one that failed. A dependency is as the controller shows it:
 * "afterok:5(failed),afterany:6_*(unfulfilled)". */
#ifndef GSUB_JOBS_CHAIN_H
#define GSUB_JOBS_CHAIN_H

#include "history/history.h"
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

#endif
