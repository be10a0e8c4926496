#include "plan/match.h"

#include <sys/param.h>

#include "util/mem.h"

struct candidate match_card(const struct candidate *blank, const struct section *card)
{
    struct candidate candidate = *blank;

    candidate.card = candidate.scopes[SCOPE_CARD] = card;
    candidate.type = section_text(card, KEY_TYPE);
    candidate.features = section_words(card, KEY_FEATURE);
    candidate.kind = (enum card_kind)section_number(card, KEY_KIND, KIND_WHOLE);
    candidate.memory = section_number(card, KEY_MEMORY, 0);
    candidate.capacity = candidate_number(&candidate, KEY_PER_NODE, 0);
    return candidate;
}

static bool in_partition(const struct node_class *class, const struct strv *partitions)
{
    ARRAY_EACH(name, partitions) {
        if (strv_has(&class->partitions, *name))
            return true;
    }
    return !partitions->count;
}

static bool has_selector(const struct candidate *candidate)
{
    return candidate->type || candidate->features.count;
}

static bool by_selector(const struct candidate *candidate, const struct live_card *live)
{
    if (candidate->kind == KIND_SHARD)
        return false;
    if (candidate->features.count &&
        !strv_has(&live->class->features, candidate->features.items[0]))
        return false;
    if (candidate->type)
        return text_equal(candidate->type, live->gres->type);
    return candidate->features.count && live->gres->is_slice == (candidate->kind == KIND_SLICE);
}

/* A feature that the node lacks would never select it, whatever its card is. */
static bool by_model(const struct candidate *candidate, const struct live_card *live)
{
    return candidate->kind != KIND_SHARD && !candidate->features.count &&
           live->gres->is_slice == (candidate->kind == KIND_SLICE) &&
           (card_is_called(candidate->card, live->gres->type) ||
            card_is_called(candidate->card, live->gres->model));
}

typedef bool matcher(const struct candidate *candidate, const struct live_card *live);

/* Gives each of `unmatched` to the candidates that it matches, and returns the rest. */
static struct live_cards assign(const struct live_cards *unmatched, matcher *matches,
                                struct candidates *listed)
{
    struct live_cards rest = {0};

    ARRAY_EACH(live, unmatched) {
        bool taken = false;

        ARRAY_EACH(candidate, listed) {
            if (matches(candidate, live)) {
                ARRAY_PUSH(&candidate->live, *live);
                taken = true;
            }
        }
        if (!taken)
            ARRAY_PUSH(&rest, *live);
    }
    return rest;
}

static struct live_cards cards_in(const struct snapshot *snapshot, const struct strv *partitions,
                                  const char *gres_name)
{
    struct live_cards cards = {0};

    ARRAY_EACH(class, &snapshot->classes) {
        ARRAY_EACH(gres, &class->gres) {
            if (text_equal(gres->name, gres_name) && in_partition(class, partitions))
                ARRAY_PUSH(&cards, {class, gres, class->nodes});
        }
    }
    return cards;
}

static void take_live_selector(struct candidate *candidate)
{
    const struct live_gres *gres = candidate->live.items[0].gres;

    ARRAY_EACH(live, &candidate->live) {
        if (candidate->type && text_equal(live->gres->type, candidate->type))
            return;
    }
    candidate->type = gres->type;
    if (!gres->type && gres->feature && !candidate->features.count)
        strv_add(&candidate->features, gres->feature);
}

static const struct section *unlisted_card(const struct site *site, const struct live_gres *gres)
{
    const char *name = gres && gres->type ? gres->type : "an unknown card";
    const struct section *known = gres && gres->model ? site_card(site, gres->model) : NULL;
    struct section *card = mem_alloc(1, sizeof(*card));

    *card = (struct section){SECTION_GPU, .name = gres && gres->model ? gres->model : name};
    if (gres && gres->memory)
        ARRAY_PUSH(&card->entries, {KEY_MEMORY, "", .number = gres->memory});
    if (gres && gres->is_slice)
        ARRAY_PUSH(&card->entries, {KEY_KIND, "slice", .number = KIND_SLICE});
    if (gres && !gres->is_slice && section_entry(known, KEY_USE))
        ARRAY_PUSH(&card->entries, *section_entry(known, KEY_USE));
    return card;
}

static struct candidate *add_unlisted(const struct site *site, const struct candidate *blank,
                                      const struct live_card *live, struct candidates *listed)
{
    ARRAY_EACH(other, listed) {
        const struct live_gres *gres = other->live.count ? other->live.items[0].gres : NULL;

        if (other->is_unlisted && gres && text_equal(gres->type, live->gres->type) &&
            text_equal(gres->feature, live->gres->feature) && gres->memory == live->gres->memory) {
            ARRAY_PUSH(&other->live, *live);
            return other;
        }
    }
    struct candidate *added =
        ARRAY_PUSH(listed, match_card(blank, unlisted_card(site, live->gres)));
    added->is_unlisted = true;
    added->is_outsider = blank->queue->origin.source && site_card(site, added->card->name);
    ARRAY_PUSH(&added->live, *live);
    take_live_selector(added);
    return added;
}

/* With no view of a partition that the profile lacks, it may hold anything. */
static void match_blind(const struct site *site, const struct candidate *blank,
                        struct candidates *listed)
{
    ARRAY_EACH(candidate, listed)
        candidate->is_absent = !has_selector(candidate);
    ARRAY_PUSH(listed, match_card(blank, unlisted_card(site, NULL)))->is_unlisted = true;
}

static size_t count_cards(const struct candidates *listed)
{
    size_t count = 0;

    ARRAY_EACH(candidate, listed)
        count += candidate->kind != KIND_SHARD;
    return count;
}

static bool is_only_card(const struct candidate *candidate, const struct live_card *live)
{
    return candidate->kind != KIND_SHARD && !has_selector(candidate) &&
           (!live->gres->model || !candidate->live.count ||
            text_equal(candidate->live.items[0].gres->model, live->gres->model));
}

/* What is known of a partition once its cards are matched. */
struct findings {
    bool is_stranger;
    bool is_shared; /* it has more than one card */
    bool is_exact;  /* each of its cards has the very type or feature that the profile gives */
    bool may_hide;  /* it has cards of no known model, which may be any of the profile's */
};

static void settle(struct candidate *candidate, const struct findings *found)
{
    const bool is_assumed = section_assumes(candidate->card, KEY_TYPE);

    if (candidate->live.count) {
        if (candidate->kind != KIND_SHARD &&
            (is_assumed || (found->is_shared && !has_selector(candidate))))
            take_live_selector(candidate);
    } else if (candidate->kind == KIND_SHARD || candidate->features.count || found->is_stranger ||
               found->is_exact) {
        candidate->is_absent = true;
    } else if (is_assumed || !candidate->type) {
        candidate->is_absent = !found->may_hide;
        candidate->type = found->may_hide ? NULL : candidate->type;
    } else {
        /* The controller may know a documented type as a short name for a longer one. */
        candidate->is_doubtful = true;
    }
}

static bool knows_partition(const struct snapshot *snapshot, const struct strv *partitions)
{
    ARRAY_EACH(name, partitions) {
        if (snapshot_partition(snapshot, *name))
            return true;
    }
    return !partitions->count;
}

/* With no partition the site picks one, but not one that another queue stands for. */
static struct strv reachable_partitions(const struct site *site, const struct snapshot *snapshot,
                                        const struct candidate *blank)
{
    struct strv names = text_split(blank->partition, ",");

    ARRAY_EACH(partition, &snapshot->partitions) {
        if (!blank->partition &&
            (partition->is_default || !site_claims(site, OPT_PARTITION, partition->name)))
            strv_add(&names, partition->name);
    }
    return names;
}

static void match_nodes(const struct site *site, const struct snapshot *snapshot,
                        const struct candidate *blank, bool is_stranger, struct candidates *listed)
{
    const struct strv partitions = reachable_partitions(site, snapshot, blank);
    const struct live_cards cards = cards_in(snapshot, &partitions, "gpu");
    const bool is_single = !is_stranger && count_cards(listed) == 1;
    struct live_cards rest = assign(&cards, by_selector, listed);
    struct findings found = {is_stranger, .is_exact = !rest.count};
    uint64_t presumed = UINT64_MAX;

    rest = assign(&rest, by_model, listed);
    if (is_single)
        rest = assign(&rest, is_only_card, listed);
    found.is_shared = !is_single || rest.count;
    ARRAY_EACH(live, &rest)
        found.may_hide |= !live->gres->model;
    ARRAY_EACH(candidate, listed) {
        if (candidate->kind == KIND_SHARD)
            candidate->live = cards_in(snapshot, &partitions, "shard");
        /* Whole-node sites declare no cards at all. */
        if (!cards.count && !is_stranger && !candidate_option(candidate, KEY_GPU_OPTION))
            continue;
        settle(candidate, &found);
        candidate->is_absent &= !snapshot->is_partial;
        if (!candidate->live.count && !candidate->is_absent && !has_selector(candidate) &&
            candidate->kind != KIND_SHARD)
            presumed = MIN(presumed, candidate->memory);
    }
    /* Cards of no known model are taken for the profile's that found no nodes. */
    ARRAY_EACH(live, &rest) {
        if (live->gres->model || presumed == UINT64_MAX)
            add_unlisted(site, blank, live, listed);
        else if (live->gres->type)
            add_unlisted(site, blank, live, listed)->memory = presumed;
    }
}

void match_live(const struct site *site, const struct snapshot *snapshot,
                const struct candidate *blank, bool is_stranger, struct candidates *listed)
{
    const struct strv partitions = text_split(blank->partition, ",");

    if (snapshot && snapshot->classes.count && knows_partition(snapshot, &partitions)) {
        match_nodes(site, snapshot, blank, is_stranger, listed);
    } else if (snapshot && snapshot->classes.count && !snapshot->is_partial &&
               !(is_stranger && snapshot->rewrites_jobs)) {
        ARRAY_EACH(candidate, listed)
            candidate->is_absent = true;
    } else if (is_stranger) {
        match_blind(site, blank, listed);
    }
    ARRAY_EACH(candidate, listed) {
        uint64_t most = 0;

        ARRAY_EACH(live, &candidate->live)
            most = MAX(most, live->gres->count);
        if (most && candidate->kind != KIND_SHARD)
            candidate->capacity = most;
    }
}
