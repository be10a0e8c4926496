/* The scripts of gsub many. All are planned before any is sent, and only a fingerprint of each plan
 * is kept, so that memory does not grow with their size. */
#ifndef GSUB_CMD_BATCH_H
#define GSUB_CMD_BATCH_H

#include "cmd/context.h"

struct batch {
    const struct request *command; /* its operands are the scripts */
    struct context context;
    uint64_t *fingerprints;
    struct diags errors; /* those that were shown */
};

/* Plans every script, and shows each different diff once. Shows the errors and returns false if any
 * script fails. */
bool batch_review(struct batch *batch);

/* Plans one script again. Fails, with the context's errors, unless it is the job that was reviewed.
 */
bool batch_plan(struct batch *batch, size_t index, struct plan *plan);

#endif
