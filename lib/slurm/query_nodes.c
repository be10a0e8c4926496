#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "request/gres.h"
#include "slurm/query.h"
#include "util/hosts.h"
#include "util/strbuf.h"
#include "util/units.h"

struct keyed_node {
    const char *key; /* equal for the nodes of one class */
    const node_info_t *node;
};

/* One item of what a node has in use. */
struct use {
    struct gres_item item;
    const char *remark; /* what follows its opening parenthesis, or "" */
};

struct uses {
    ARRAY_OF(struct use);
};

/* "gpu:a100:4(S:0-1),scratch:no_consume:1T" less the remarks that Slurm adds. */
static const char *plain_gres(const char *list)
{
    struct strbuf plain = {0};
    bool in_remark = false;

    for (const char *at = list; at && *at; at++) {
        if (*at == '(' || *at == ')')
            in_remark = *at == '(';
        else if (!in_remark)
            strbuf_add_char(&plain, *at);
    }
    return text_replace(strbuf_text(&plain), ":no_consume", "");
}

static uint64_t usable_cpus(const node_info_t *node)
{
    return node->cpus_efctv ? node->cpus_efctv : node->cpus;
}

static uint64_t usable_ram(const node_info_t *node)
{
    return node->real_memory - MIN(node->mem_spec_limit, node->real_memory);
}

/* A site may count each core as one CPU, whatever its threads. */
static uint64_t threads_per_core(const node_info_t *node)
{
    return MAX(node->cpus / MAX((uint64_t)node->sockets * node->cores, 1), 1);
}

static const char *class_key(const node_info_t *node)
{
    return text_format("%s %s %s %" PRIu64 " %" PRIu64 " %" PRIu64, plain_gres(node->gres),
                       node->features ? node->features : "",
                       node->partitions ? node->partitions : "", usable_cpus(node),
                       usable_ram(node), threads_per_core(node));
}

static struct node_class new_class(const node_info_t *node)
{
    const struct gres_items items = gres_parse(plain_gres(node->gres));
    struct node_class class = {
        .cpus = usable_cpus(node),
        .ram = usable_ram(node),
        .threads = threads_per_core(node),
        .features = text_split(node->features, ","),
        .partitions = text_split(node->partitions, ","),
    };

    ARRAY_EACH(item, &items)
        ARRAY_PUSH(&class.gres, (struct live_gres){item->name, item->type, .count = item->count});
    return class;
}

static bool is_up(const node_info_t *node)
{
    return (node->node_state & NODE_STATE_BASE) != NODE_STATE_DOWN &&
           !(node->node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_NO_RESPOND));
}

/* A card is of no use on a node with no core left. */
static bool takes_jobs(const node_info_t *node)
{
    return is_up(node) && (node->node_state & NODE_STATE_BASE) != NODE_STATE_ALLOCATED &&
           !(node->node_state & NODE_STATE_MAINT);
}

/* A remark may hold commas, as in "gpu:a100:2(IDX:0,3),shard:a100:5(0/4,4/4,1/4,0/4)". */
static struct uses read_uses(const char *list)
{
    struct uses uses = {0};

    for (const char *at = list; at && *at; at += *at == ',') {
        const char *start = at;

        while (*at && *at != ',')
            at = *at == '(' ? strchrnul(at, ')') : at + 1;
        const char *text = text_replace(text_copy(start, (size_t)(at - start)), ":(null)", "");
        const char *remark = strchr(text, '(');
        const struct gres_items items = gres_parse(plain_gres(text));

        ARRAY_EACH(item, &items)
            ARRAY_PUSH(&uses, {*item, remark ? remark + 1 : ""});
    }
    return uses;
}

/* Up to 23.02 the count of a shared resource is of the cards that it occupies. */
static bool counts_cards(const struct use *use)
{
    return text_after(use->remark, "IDX:");
}

/* Where Slurm does not say which cards hold the shares, they count as packed. */
static uint64_t cards_shared_out(const struct use *use, uint64_t per_card)
{
    uint64_t cards = 0;

    if (counts_cards(use))
        return use->item.count;
    if (!strchr(use->remark, '/'))
        return units_divide(use->item.count, per_card);
    const struct strv loads = text_split(use->remark, ",");
    ARRAY_EACH(load, &loads)
        cards += strtoull(*load, NULL, 10) > 0;
    return cards;
}

/* Where only the cards are known, all but the last count as full. */
static uint64_t shares_taken(const struct use *use, uint64_t per_card)
{
    const uint64_t count = use->item.count;

    return count && counts_cards(use) ? (count - 1) * per_card + 1 : count;
}

/* 0 unless the resource is a share of a card. */
static uint64_t shares_per_card(const struct node_class *class, const char *name)
{
    const uint64_t cards = class_gres_count(class, "gpu", NULL);
    const bool is_share = text_equal(name, "shard") || text_equal(name, "mps");

    return cards && is_share ? class_gres_count(class, name, NULL) / cards : 0;
}

/* A card that is shared out is not free, nor are the shares of a card that is taken whole. */
static uint64_t count_free(const struct node_class *class, const struct live_gres *gres,
                           const struct uses *uses)
{
    uint64_t taken = 0;

    ARRAY_EACH(use, uses) {
        const struct gres_item *item = &use->item;
        const uint64_t per_card = shares_per_card(class, item->name);

        if (gres->type && item->type && !text_equal(item->type, gres->type))
            continue;
        if (text_equal(item->name, gres->name))
            taken += per_card ? shares_taken(use, per_card) : item->count;
        else if (per_card && gres_is_card(gres))
            taken += cards_shared_out(use, per_card);
        else if (text_equal(item->name, "gpu"))
            taken += item->count * shares_per_card(class, gres->name);
    }
    return gres->count - MIN(taken, gres->count);
}

static void add_to_class(const node_info_t *node, struct node_class *class)
{
    class->nodes++;
    class->nodes_up += is_up(node);
    if (!class->gres.count || !takes_jobs(node))
        return;
    const struct uses uses = read_uses(node->gres_used);
    ARRAY_EACH(gres, &class->gres)
        gres->free += count_free(class, gres, &uses);
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct keyed_node *)a)->key, ((const struct keyed_node *)b)->key);
}

void query_add_nodes(const slurm_conf_t *conf, const node_info_msg_t *nodes,
                     struct snapshot *snapshot)
{
    struct {
        ARRAY_OF(struct keyed_node);
    } sorted = {0};
    struct node_class *class = NULL;
    struct strv names = {0};

    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];

        /* A hidden node arrives with no name. */
        if (node->name)
            ARRAY_PUSH(&sorted, (struct keyed_node){class_key(node), node});
    }
    snapshot->may_grow = conf->max_node_cnt < NO_VAL && conf->max_node_cnt > sorted.count;
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof(*sorted.items), by_key);
    ARRAY_EACH(item, &sorted) {
        if (!class || by_key(item - 1, item) != 0)
            class = ARRAY_PUSH(&snapshot->classes, new_class(item->node));
        add_to_class(item->node, class);
        strv_add(&names, item->node->name);
        if (item + 1 == sorted.items + sorted.count || by_key(item, item + 1) != 0) {
            class->hosts = hosts_compress(&names);
            names = (struct strv){0};
        }
    }
}
