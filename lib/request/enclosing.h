/* The job that gsub itself is running in. Its variables describe that job, and would make srun in a
 * new one ask for the wrong memory, cores or cards. */
#ifndef GSUB_REQUEST_ENCLOSING_H
#define GSUB_REQUEST_ENCLOSING_H

#include "util/text.h"

/* Its id, or NULL outside a job. */
const char *enclosing_job(void);

/* Whether Slurm set this variable for it, as opposed to the user or the site. */
bool enclosing_job_owns(const char *name);

/* A copy of the process's environment without those variables. */
struct strv enclosing_job_removed(void);

#endif
