/* Orders the candidates that passed every check. */
#ifndef GSUB_PLAN_RANK_H
#define GSUB_PLAN_RANK_H

#include "plan/wish.h"

/* In falling order of weight; lower is better. */
enum criterion {
    RANK_DOUBT,
    RANK_SPAN,
    RANK_QUEUE_FIT, /* from here to RANK_TEST_SIZE, what a worse one would cost the user */
    RANK_CARD_FIT,
    RANK_USE,
    RANK_WAIT,
    RANK_CHARGE,
    RANK_DOWN,
    RANK_WHOLE,
    RANK_TEST_SIZE,
    RANK_NODES, /* the rest only break ties */
    RANK_CUT,
    RANK_NAMING,
    RANK_MEMORY,
    RANK_COUNT
};

struct ranked {
    struct candidate *candidate;
    uint64_t rank[RANK_COUNT];
};

/* Best first. */
struct ranking {
    ARRAY_OF(struct ranked);
};

struct ranking rank_candidates(const struct wish *wish, const struct candidates *candidates);

/* Whether landing on `other` instead of `best` would be a surprise, in charge or in hardware. */
bool rank_is_dearer(const struct ranked *other, const struct ranked *best);

/* Whether `other` is as good as `best`, so that one job may offer both. */
bool rank_is_peer(const struct ranked *other, const struct ranked *best);

/* Why `other` ranks below `best`. */
const char *rank_explain(const struct ranked *other, const struct ranked *best);

/* Whether enough of its cards are free now, after those that waiting jobs want. True if unknown. */
bool rank_is_free(const struct wish *wish, const struct candidate *candidate);

/* Whether the cluster shows all of its nodes, or its partition, as out of service. */
bool rank_is_down(const struct wish *wish, const struct candidate *candidate);

#endif
