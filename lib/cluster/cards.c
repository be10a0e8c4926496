#include "cluster/cards.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/strbuf.h"
#include "util/units.h"

enum {
    LONGEST_NAME = 40
};

static bool same_card(const struct live_gres *a, const struct live_gres *b)
{
    return text_equal(a->type, b->type) && text_equal(a->feature, b->feature) &&
           text_equal(a->size_feature, b->size_feature) && text_equal(a->model, b->model) &&
           a->memory == b->memory;
}

static void add_home(struct card_pools *pools, struct card_home home)
{
    ARRAY_EACH(pool, pools) {
        if (same_card(pool->gres, home.gres)) {
            ARRAY_PUSH(&pool->homes, home);
            return;
        }
    }
    struct card_pool *pool = ARRAY_PUSH(pools, (struct card_pool){.gres = home.gres});
    ARRAY_PUSH(&pool->homes, home);
}

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

static int by_memory(const void *one, const void *other)
{
    const struct live_gres *a = ((const struct card_pool *)one)->gres;
    const struct live_gres *b = ((const struct card_pool *)other)->gres;
    const int orders[] = {!a->memory - !b->memory,
                          (a->memory > b->memory) - (a->memory < b->memory),
                          compare_texts(a->model, b->model),
                          compare_texts(a->type, b->type),
                          compare_texts(a->feature, b->feature),
                          compare_texts(a->size_feature, b->size_feature)};

    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return 0;
}

const char *cards_unique_name(const char *wanted, struct strv *taken)
{
    struct strbuf plain = {0};

    for (const unsigned char *at = (const unsigned char *)wanted;
         *at && plain.length < LONGEST_NAME; at++)
        strbuf_add_char(&plain, (char)(isalnum(*at) || strchr(".-", *at) ? tolower(*at) : '_'));
    const char *name = strbuf_text(&plain);
    /* In a profile, "none" stands for no card. */
    for (unsigned number = 2; strv_has(taken, name) || text_equal(name, "none"); number++)
        name = text_format("%s-%u", strbuf_text(&plain), number);
    strv_add(taken, name);
    return name;
}

/* The model; with its size where that is certain and the cluster has another. */
static const char *wanted_name(const struct card_pools *pools, const struct live_gres *gres)
{
    if (!gres->model)
        return gres->type ? gres->type : "gpu";
    ARRAY_EACH(other, pools) {
        if (text_equal(other->gres->model, gres->model) && gres->memory == gres->most_memory &&
            other->gres->memory != gres->memory)
            return text_format("%s-%s", gres->model, units_size(gres->memory));
    }
    return gres->model;
}

struct card_pools cards_find(const struct snapshot *snapshot)
{
    struct card_pools pools = {0};
    struct strv taken = {0};

    ARRAY_EACH(class, &snapshot->classes) {
        ARRAY_EACH(gres, &class->gres) {
            if (gres_is_card(gres) && class->partitions.count)
                add_home(&pools, (struct card_home){class, gres});
        }
    }
    if (pools.count)
        qsort(pools.items, pools.count, sizeof(*pools.items), by_memory);
    ARRAY_EACH(pool, &pools)
        pool->name = cards_unique_name(wanted_name(&pools, pool->gres), &taken);
    return pools;
}

bool cards_in_partition(const struct card_pool *pool, const char *partition)
{
    ARRAY_EACH(home, &pool->homes) {
        if (strv_has(&home->class->partitions, partition))
            return true;
    }
    return false;
}
