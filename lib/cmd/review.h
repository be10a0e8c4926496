/* Preflight's part after a job is sent. */
#ifndef GSUB_CMD_REVIEW_H
#define GSUB_CMD_REVIEW_H

#include "backend/send.h"
#include "cmd/context.h"

/* Adds to `sent->causes` why Slurm refused the job, or why it may never start. A job that is
 * cancelled for that becomes a failure with no id. Shows nothing. */
void review_sent(struct context *context, const struct plan *plan, struct sent *sent);

#endif
