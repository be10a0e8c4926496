/* What the files of the draft share. */
#ifndef GSUB_SITE_DRAFT_PARTS_H
#define GSUB_SITE_DRAFT_PARTS_H

#include "cluster/cards.h"
#include "cluster/standing.h"
#include "util/strbuf.h"

/* The cores and RAM that go with one card. */
struct share {
    uint64_t cpus;
    uint64_t ram;
};

struct pool_list {
    ARRAY_OF(const struct card_pool *);
};

struct draft {
    const struct snapshot *snapshot;
    struct strbuf text;
    struct pool_list pools; /* those that some queue offers */
    struct {
        ARRAY_OF(struct standing);
    } standings; /* one for each partition that the user may use */
    struct strv queue_names;
};

/* Whether a profile reads `word` back as itself, wherever it stands. NULL passes. */
bool draft_is_plain(const char *word);

/* Each writes one key, unless its value is NULL, 0 or NO_LIMIT. */
void draft_add_text(struct draft *draft, const char *key, const char *value);
void draft_add_count(struct draft *draft, const char *key, uint64_t count);
void draft_add_size(struct draft *draft, const char *key, uint64_t size);

/* Rounds down, unless that would leave nothing. */
uint64_t draft_whole_gib(uint64_t size);

/* The least over the card's nodes, so that a job fits on any of them. */
struct share draft_fair_share(const struct card_pool *pool);

/* The feature that selects the card: the one that its size rests on, if any. */
const char *draft_selector(const struct live_gres *gres);

/* The [gpu] section of a card, and the [queue] sections of a partition. */
void draft_add_card(struct draft *draft, const struct card_pool *pool);
void draft_add_queues(struct draft *draft, const struct standing *standing);

#endif
