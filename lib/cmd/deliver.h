/* Sends a plan to Slurm, through libslurm or the site's sbatch, and reports as sbatch would. */
#ifndef GSUB_CMD_DELIVER_H
#define GSUB_CMD_DELIVER_H

#include "cmd/context.h"

/* Returns the exit status. */
int deliver(struct context *context, const struct plan *plan);

#endif
