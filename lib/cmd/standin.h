/* What programs that call sbatch expect of it, besides the job. */
#ifndef GSUB_CMD_STANDIN_H
#define GSUB_CMD_STANDIN_H

#include "request/request.h"

/* Under sbatch's name, the site's sbatch answers --version, --help and --usage, since programs
 * parse its words. Returns true if it has, with its exit status in `*status`. */
bool standin_answers(const struct request *request, int *status);

/* The status with which to fail: 1 or SLURM_EXIT_ERROR; under sbatch's name, 255 for a bad option.
 */
int standin_status(const struct diag *error);

#endif
