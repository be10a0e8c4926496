/* A site's cards, each with its queues and its live nodes, whatever the job. */
#ifndef GSUB_PLAN_INVENTORY_H
#define GSUB_PLAN_INVENTORY_H

#include "cluster/standing.h"
#include "plan/candidate.h"

struct stock {
    const struct section *card;
    struct {
        ARRAY_OF(const struct candidate *);
    } places;               /* one for each queue */
    struct live_cards live; /* each once, though queues may share nodes */
};

struct inventory {
    ARRAY_OF(struct stock);
};

/* The candidates for a job that asks for a card and nothing else. `snapshot` may be NULL. */
struct candidates inventory_candidates(const struct site *site, const struct snapshot *snapshot);

/* Points into `candidates`. */
struct inventory inventory_take(const struct candidates *candidates);

/* The user's standing in the candidate's queue, with `account` or else the default one. False
 * unless the queue is one partition that the snapshot, which may be NULL, has. */
bool inventory_standing(const struct snapshot *snapshot, const struct candidate *candidate,
                        const char *account, struct standing *standing);

#endif
