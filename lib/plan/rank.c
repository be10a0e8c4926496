#include "plan/rank.h"

#include <stdlib.h>
#include <sys/param.h>

#include "plan/rules.h"
#include "util/mem.h"

/* How many cards the job must wait for, in thousandths of all that there are. */
static uint64_t backlog(const struct wish *wish, const struct candidate *candidate)
{
    uint64_t free = 0;
    uint64_t total = 0;

    ARRAY_EACH(live, &candidate->live) {
        free += live->gres->free;
        total += live->gres->count * live->class->nodes;
    }
    if (!total)
        return 0;
    const uint64_t wanted =
        candidate->shape.gpus + snapshot_queued_cards(wish->snapshot, candidate->partition,
                                                      candidate->live.items[0].gres->type);
    return wanted <= free ? 0 : 1 + (wanted - free) * 1000 / total;
}

bool rank_is_free(const struct wish *wish, const struct candidate *candidate)
{
    return backlog(wish, candidate) == 0;
}

bool rank_is_down(const struct wish *wish, const struct candidate *candidate)
{
    const struct partition *partition =
        candidate->live.count && candidate->partition
            ? snapshot_partition(wish->snapshot, candidate->partition)
            : NULL;
    uint64_t up = 0;

    ARRAY_EACH(live, &candidate->live)
        up += live->class->nodes_up;
    return candidate->live.count && (!up || (partition && partition->is_stopped));
}

/* Whether its queue gives a job fewer cores or less RAM than its card usually gets. */
static bool is_cut(const struct candidate *candidate)
{
    static const enum key_id keys[] = {KEY_CPUS_PER_GPU, KEY_RAM_PER_GPU};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (section_number(candidate->queue, keys[i], UINT64_MAX) <
            section_number(candidate->card, keys[i], 0))
            return true;
    }
    return false;
}

static bool is_best(const struct section *section, const struct candidate *candidate)
{
    return section_entry(section, KEY_BEST_WHEN) &&
           rules_hold(section, KEY_BEST_WHEN, &candidate->facts);
}

/* Whether one job can name several cards and still lean to the smallest. */
static bool can_lean_small(const struct wish *wish, const struct candidates *candidates)
{
    if (section_entry(site_main(wish->site), KEY_FLOOR_GRES))
        return true;
    ARRAY_EACH(candidate, candidates) {
        if (candidate_is_fit(candidate) && !candidate->features.count)
            return false;
    }
    return true;
}

static uint64_t naming_order(const struct wish *wish, const struct candidate *candidate)
{
    size_t order = 0;

    while (order < wish->named.count && !candidate_is_called(candidate, wish->named.items[order]))
        order++;
    return order;
}

static struct ranked rank_of(const struct wish *wish, struct candidate *candidate, bool leans_small)
{
    /* What the user named has no price and needs no opting in. */
    const struct section *card = candidate->card_is_named ? NULL : candidate->card;
    const struct section *queue = candidate->queue_is_named ? NULL : candidate->queue;
    const bool soonest = wish_has(wish, OPT_SOONEST);
    const bool is_sized = candidate->memory || candidate->kind == KIND_SHARD;
    const uint64_t memory = is_sized ? candidate->memory : UINT64_MAX;
    const bool by_size = wish->is_test && card && !soonest;
    const bool is_priced_by_size = !leans_small && !section_entry(card, KEY_CHARGE);

    return (struct ranked){
        candidate,
        {
            [RANK_DOUBT] = candidate->is_doubtful,
            [RANK_SPAN] = candidate->shape.nodes > 1 && !wish_has(wish, OPT_LAUNCHER),
            [RANK_QUEUE_FIT] = queue && !soonest && !is_best(queue, candidate),
            [RANK_CARD_FIT] = !soonest && !(card && is_best(card, candidate)),
            [RANK_USE] = MAX(card_use(card), queue_use(queue)),
            [RANK_WAIT] = soonest ? backlog(wish, candidate) : 0,
            [RANK_CHARGE] = candidate_charge(card, queue),
            [RANK_DOWN] = rank_is_down(wish, candidate),
            [RANK_WHOLE] = by_size && candidate->kind == KIND_WHOLE,
            [RANK_TEST_SIZE] =
                by_size && (is_priced_by_size || candidate->kind != KIND_WHOLE) ? memory : 0,
            [RANK_NODES] = candidate->shape.nodes,
            [RANK_CUT] = is_cut(candidate),
            [RANK_NAMING] = naming_order(wish, candidate),
            [RANK_MEMORY] = memory,
        },
    };
}

/* RANK_COUNT if they are level. */
static enum criterion first_difference(const struct ranked *a, const struct ranked *b)
{
    enum criterion criterion = 0;

    while (criterion < RANK_COUNT && a->rank[criterion] == b->rank[criterion])
        criterion++;
    return criterion;
}

static int compare(const void *first, const void *second)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    const enum criterion criterion = first_difference(a, b);

    if (criterion == RANK_COUNT)
        return (a->candidate > b->candidate) - (a->candidate < b->candidate);
    return a->rank[criterion] < b->rank[criterion] ? -1 : 1;
}

/* Naming a card accepts its price: only what a queue adds to the least for that card counts. */
static void waive_named_charges(const struct ranking *ranking)
{
    uint64_t *least = mem_alloc(ranking->count, sizeof(*least));

    for (size_t i = 0; i < ranking->count; i++) {
        const struct ranked *own = &ranking->items[i];

        least[i] = own->rank[RANK_CHARGE];
        ARRAY_EACH(other, ranking) {
            if (other->rank[RANK_NAMING] == own->rank[RANK_NAMING] &&
                first_difference(other, own) >= RANK_WAIT)
                least[i] = MIN(least[i], other->rank[RANK_CHARGE]);
        }
    }
    for (size_t i = 0; i < ranking->count; i++) {
        if (ranking->items[i].candidate->card_is_named)
            ranking->items[i].rank[RANK_CHARGE] -= least[i];
    }
}

struct ranking rank_candidates(const struct wish *wish, const struct candidates *candidates)
{
    const bool leans_small = can_lean_small(wish, candidates);
    struct ranking ranking = {0};

    ARRAY_EACH(candidate, candidates) {
        if (candidate_is_fit(candidate))
            ARRAY_PUSH(&ranking, rank_of(wish, candidate, leans_small));
    }
    if (wish->named.count)
        waive_named_charges(&ranking);
    if (ranking.count)
        qsort(ranking.items, ranking.count, sizeof(*ranking.items), compare);
    /* --soonest has put the charge in its place as a tie-break, and waives it from here on. */
    ARRAY_EACH(ranked, &ranking) {
        if (wish_has(wish, OPT_SOONEST))
            ranked->rank[RANK_CHARGE] = 0;
    }
    return ranking;
}

bool rank_is_dearer(const struct ranked *other, const struct ranked *best)
{
    for (enum criterion criterion = RANK_QUEUE_FIT; criterion <= RANK_TEST_SIZE; criterion++) {
        if (criterion != RANK_WAIT && criterion != RANK_DOWN &&
            other->rank[criterion] > best->rank[criterion])
            return true;
    }
    return false;
}

bool rank_is_peer(const struct ranked *other, const struct ranked *best)
{
    /* One job has one size, so a queue that would shrink it stays out. */
    return first_difference(other, best) > RANK_SPAN &&
           other->rank[RANK_CUT] <= best->rank[RANK_CUT] && !rank_is_dearer(other, best);
}

const char *rank_explain(const struct ranked *other, const struct ranked *best)
{
    static const char *const reasons[RANK_COUNT + 1] = {
        [RANK_DOUBT] = "the job is past one of its limits",
        [RANK_SPAN] = "the cards would not be on one node",
        [RANK_QUEUE_FIT] = "the site has a better queue for this job",
        [RANK_CARD_FIT] = "the site has a better card for this job",
        [RANK_USE] = "used only when named, or when nothing else fits",
        [RANK_WAIT] = "the wait for it is longer",
        [RANK_CHARGE] = "dearer; name it, or add --soonest",
        [RANK_DOWN] = "out of service at present",
        [RANK_CUT] = "the job would get fewer cores or less RAM there",
        [RANK_WHOLE] = "part of a card is enough for a test",
        [RANK_TEST_SIZE] = "a smaller card is enough for a test",
        [RANK_NODES] = "it would take more nodes",
        [RANK_NAMING] = "named later, and one job cannot name both",
        [RANK_MEMORY] = "larger than needed, and one job cannot name both",
        [RANK_COUNT] = "as good, but one job cannot name both",
    };

    return reasons[first_difference(other, best)];
}
