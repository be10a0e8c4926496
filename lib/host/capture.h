/* Collects what libslurm writes to standard error, which is its only way to pass on the words of a
 * job_submit plugin that refuses a job. */
#ifndef GSUB_HOST_CAPTURE_H
#define GSUB_HOST_CAPTURE_H

/* Should libslurm end the process meanwhile, its last words still reach standard error. */
void capture_begin(void);

/* Never NULL. */
const char *capture_end(void);

/* The lines of `log` without the "PROGRAM: error: " that Slurm puts before each; NULL if none. */
const char *capture_plain(const char *log, const char *program);

#endif
