/* The kinds of card in a cluster: what a request can tell apart by type and feature. */
#ifndef GSUB_CLUSTER_CARDS_H
#define GSUB_CLUSTER_CARDS_H

#include "cluster/snapshot.h"

struct card_home {
    const struct node_class *class;
    const struct live_gres *gres;
};

struct card_pool {
    const char *name; /* unique whatever the case, and plain enough for a section or an option */
    const struct live_gres *gres; /* one of them */
    struct {
        ARRAY_OF(struct card_home);
    } homes;
};

struct card_pools {
    ARRAY_OF(struct card_pool);
};

/* Smallest memory first, and those of unknown size last. */
struct card_pools cards_find(const struct snapshot *snapshot);

bool cards_in_partition(const struct card_pool *pool, const char *partition);

/* `wanted` in lower case with only letters, digits and "._-", and a number after it if `taken` has
 * it already. Adds the result to `taken`. */
const char *cards_unique_name(const char *wanted, struct strv *taken);

#endif
