/* Sends a plan to Slurm, through libslurm or the site's sbatch, and reports as sbatch would. */
#ifndef GSUB_CMD_DELIVER_H
#define GSUB_CMD_DELIVER_H

#include "backend/send.h"
#include "cmd/context.h"

/* Submits, prints the job's id and waits if asked to. Returns the exit status. */
int deliver(struct context *context, const struct plan *plan);

/* The first of those steps alone: makes the log folders, sends the job, tries again while the queue
 * is full, and says on standard error what went wrong. Writes nothing to standard output. */
struct sent deliver_send(struct context *context, const struct plan *plan);

/* The same, but a full queue is a failure. */
struct sent deliver_once(struct context *context, const struct plan *plan);

/* Why a job that is neither accepted nor tested failed. */
struct diag deliver_error(const struct plan *plan, const struct sent *sent);

#endif
