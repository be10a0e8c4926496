/* Why a job waits or ended, and what to do next. Texts are lower case and raw. */
#ifndef GSUB_JOBS_DIAGNOSIS_H
#define GSUB_JOBS_DIAGNOSIS_H

#include "jobs/find.h"
#include "jobs/log.h"

struct next_step {
    const char *text;
    const char *command; /* for a shell; NULL if there is none that would work */
};

struct diagnosis {
    const struct found *found;
    const struct job_status *job; /* of an array, the task that most needs explaining */
    const char *cause;            /* a stable name for programs */
    const char *summary;
    struct strv details;
    struct strv logs;
    struct strv quoted; /* lines of the log */
    struct {
        ARRAY_OF(struct next_step);
    } steps;
    struct strv unknown; /* what could not be found out, and why */
    struct usage usage;  /* of an array, the most of any task */
};

/* Plans `gsub again` for a record with more words, and submits nothing. Returns NULL, or why it
 * would be refused. */
typedef const char *diagnosis_trial(const struct record *record, const struct strv *words,
                                    struct plan *plan);

/* May read the logs and the history, and ask the controller for limits and the user's other jobs.
 */
struct diagnosis diagnose(const struct local_slurm *local, const struct found *found,
                          diagnosis_trial *trial);

/* In a word, why a job waits: "priority". */
const char *diagnosis_obstacle(const struct job_status *job);

#endif
