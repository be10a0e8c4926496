/* Where a batch job's logs are, and what their ends say. */
#ifndef GSUB_JOBS_LOG_H
#define GSUB_JOBS_LOG_H

#include "jobs/status.h"

enum {
    LOG_TAIL_KIB = 256
};

/* Its standard output, then its standard error if that is another file. Fails, saying why, if it
 * has no log or the name cannot be worked out. */
bool log_paths(const struct job_status *job, struct strv *paths, struct diag *error);

/* Opens a regular file, and gives its size. -1, with errno set, for anything else. */
int log_open(const char *path, uint64_t *size, uint64_t *changed_at);

/* That errno, in words. */
const char *log_fault(int number);

/* Whether a log that last changed then may hold a later job's output. */
bool log_is_newer(const struct job_status *job, uint64_t changed_at);

enum clue {
    CLUE_HOST_MEMORY, /* Slurm's own word */
    CLUE_ALLOCATION,  /* a program could not get host memory */
    CLUE_GPU_MEMORY,
    CLUE_TIME_LIMIT,
    CLUE_PREEMPTION,
    CLUE_NODE_FAILURE,
    CLUE_CANCELLATION,
    CLUE_CHECKPOINT, /* --checkpoint requeued it; the line counts the times */
    CLUE_NO_REQUEUE, /* it would have, but for --max-requeues */
    CLUE_COUNT
};

/* Lines are cut short, and hold no control character. */
struct log_reading {
    struct strv paths;             /* of those that were read */
    const char *clues[CLUE_COUNT]; /* the last line that shows each, or NULL */
    struct strv last_lines;
    uint64_t card_memory; /* MiB, if a line about GPU memory gives the card's size */
    const char *doubt;    /* why a log was not read, or may be another job's; or NULL */
};

/* Reads only the last LOG_TAIL_KIB of each log. */
struct log_reading log_read(const struct job_status *job);

#endif
