#include "plan/offer.h"

#include "plan/edit.h"
#include "plan/rank.h"
#include "plan/spread.h"

/* One way of selecting cards. */
struct form {
    bool typed;
    bool by_feature;
    bool with_floor;
};

struct search {
    const struct wish *wish;
    const struct candidates *all;
    struct ranking ranking;
    const struct ranked *best;
    struct ranking peers; /* the best, and those that the same job could use as gladly */
};

static bool is_mergeable(enum option_id id)
{
    const enum option_id topic = edit_topic(id);

    return topic == OPT_PARTITION || topic == OPT_CPUS_PER_TASK || topic == OPT_MEM ||
           topic == OPT_NTASKS;
}

static bool has_options_of(const struct candidate *a, const struct candidate *b)
{
    ARRAY_EACH(setting, &b->job.options) {
        const struct setting *same = settings_find(&a->job.options, setting->id);

        if (setting->reason && !is_mergeable(setting->id) &&
            (!same || !setting_equal(same, setting)))
            return false;
    }
    return true;
}

/* Whether the job made for `best` is also a right one for `other`. */
static bool shares_job(const struct wish *wish, const struct candidate *other,
                       const struct candidate *best)
{
    const bool are_listable = section_option(other->queue, KEY_SET, OPT_PARTITION) &&
                              section_option(best->queue, KEY_SET, OPT_PARTITION) &&
                              other->partition && best->partition;

    return (other->queue == best->queue || are_listable) &&
           (other->kind == KIND_SHARD) == (best->kind == KIND_SHARD) &&
           other->shape.nodes == best->shape.nodes &&
           spread_option(wish, other) == spread_option(wish, best) && has_options_of(other, best) &&
           has_options_of(best, other);
}

static bool selects(const struct wish *wish, const struct offer *offer,
                    const struct candidate *candidate)
{
    bool has_feature = !offer->features.count;

    ARRAY_EACH(feature, &candidate->features)
        has_feature |= strv_has(&offer->features, *feature);
    if (!has_feature || (candidate->kind == KIND_SHARD) != (offer->best->kind == KIND_SHARD) ||
        (offer->has_floor && candidate->memory < wish->gpu_mem))
        return false;
    if (offer->type)
        return text_equal(candidate->type, offer->type);
    return wish->keeps_request || !candidate_number(candidate, KEY_NEEDS_TYPE, 0);
}

static const struct ranked *find(const struct ranking *ranking, const struct candidate *candidate)
{
    ARRAY_EACH(ranked, ranking) {
        if (ranked->candidate == candidate)
            return ranked;
    }
    return NULL;
}

static bool is_acceptable(const struct search *search, const struct candidate *candidate)
{
    const struct ranked *ranked = find(&search->ranking, candidate);

    if (find(&search->peers, candidate))
        return true;
    if (!ranked || !candidate_is_fit(candidate))
        return candidate->verdict != VERDICT_FORBIDDEN;
    return !rank_is_dearer(ranked, search->best) &&
           has_options_of(search->best->candidate, candidate);
}

static bool queue_is_safe(const struct search *search, const struct offer *offer,
                          const struct section *queue)
{
    const struct shape *shape = &offer->best->shape;
    size_t models = 0;

    ARRAY_EACH(candidate, search->all) {
        if (candidate->queue != queue || !selects(search->wish, offer, candidate) ||
            candidate->verdict == VERDICT_IMPOSSIBLE ||
            (candidate->capacity && candidate->capacity < shape->gpus_per_node &&
             spread_option(search->wish, offer->best)))
            continue;
        if (!is_acceptable(search, candidate))
            return false;
        models++;
    }
    /* A job on several nodes gets one model: the only one, or one that brackets pick. */
    return !shape_spans(shape) || models == 1 ||
           (offer->features.count && !constraint_has_brackets(&search->wish->constraint));
}

static bool try_form(const struct search *search, struct form form, struct offer *offer)
{
    const struct wish *wish = search->wish;
    struct candidate *best = search->best->candidate;

    if ((form.typed && !best->type) || (form.by_feature && !best->features.count) ||
        (form.typed && !spread_option(wish, best)))
        return false;
    *offer = (struct offer){best, .type = form.typed ? best->type : NULL};
    /* Slurm refuses --ntasks-per-gpu beside another GRES. */
    offer->has_floor = form.with_floor && !wish->counts.tasks_per_gpu && wish->gpu_mem &&
                       best->kind != KIND_SHARD &&
                       section_entry(site_main(wish->site), KEY_FLOOR_GRES);
    ARRAY_EACH(peer, &search->peers) {
        const struct candidate *candidate = peer->candidate;

        if (form.by_feature && candidate->features.count &&
            (!form.typed || text_equal(candidate->type, best->type)))
            strv_add_once(&offer->features, candidate->features.items[0]);
    }
    if (!selects(wish, offer, best) ||
        (!wish->keeps_request && best->card && !queue_is_safe(search, offer, best->queue)))
        return false;
    ARRAY_EACH(peer, &search->peers) {
        struct candidate *candidate = peer->candidate;
        const bool is_plain = wish->keeps_request || !best->card;

        if (!selects(wish, offer, candidate) ||
            (is_plain ? candidate->queue != best->queue && !wish->partitions.count
                      : !queue_is_safe(search, offer, candidate->queue)))
            continue;
        candidate->verdict = VERDICT_CHOSEN;
        if (candidate->partition)
            strv_add_once(&offer->partitions, candidate->partition);
    }
    return true;
}

/* The widest form first. A requirement is stated outright wherever the site has a way, since the
 * cluster may hold cards that nobody has told gsub of. */
static bool try_forms(const struct search *search, struct offer *offer)
{
    static const struct form forms[] = {
        {.with_floor = true},
        {.by_feature = true, .with_floor = true},
        {.typed = true},
        {.typed = true, .with_floor = true},
        {.typed = true, .by_feature = true, .with_floor = true},
    };
    const struct wish *wish = search->wish;
    const struct candidate *best = search->best->candidate;
    const bool has_floor = section_entry(site_main(wish->site), KEY_FLOOR_GRES) != NULL;
    bool share_type = true;
    bool have_features = true;

    if (wish->keeps_request || !best->card)
        return try_form(search, (struct form){0}, offer);
    ARRAY_EACH(peer, &search->peers) {
        share_type &= text_equal(peer->candidate->type, best->type);
        have_features &= peer->candidate->features.count > 0;
    }
    if (share_type && (best->card_is_named || !has_floor) &&
        try_form(search, (struct form){.typed = true}, offer))
        return true;
    for (size_t i = have_features && (wish->gpu_mem || wish->named.count); i < COUNT_OF(forms);
         i++) {
        if (try_form(search, forms[i], offer))
            return true;
    }
    return false;
}

/* With `same_card`, only other queues of the best card. `also` joins whatever its rank. */
static bool offer_around(struct search *search, const struct ranked *best,
                         const struct ranked *also, bool same_card, struct offer *offer)
{
    search->best = best;
    search->peers = (struct ranking){0};
    ARRAY_EACH(other, &search->ranking) {
        if (candidate_is_fit(other->candidate) && (other == also || rank_is_peer(other, best)) &&
            (!same_card || other->candidate->card == best->candidate->card) &&
            shares_job(search->wish, other->candidate, best->candidate))
            ARRAY_PUSH(&search->peers, *other);
    }
    return try_forms(search, offer);
}

static bool offer_best(struct search *search, const struct ranked *best, struct offer *offer)
{
    if (offer_around(search, best, NULL, false, offer) ||
        offer_around(search, best, NULL, true, offer))
        return true;
    return candidate_reject(best->candidate, VERDICT_TOLERATED, CHECK_SPELLING, NOWHERE,
                            "%s would fit, but no type or feature tells it from the other cards "
                            "in the queue %s",
                            candidate_title(best->candidate), best->candidate->queue->name);
}

static const struct ranked *first_fit(const struct ranking *ranking, const char *name, bool called)
{
    ARRAY_EACH(ranked, ranking) {
        if (candidate_is_fit(ranked->candidate) &&
            (name && candidate_is_called(ranked->candidate, name)) == called)
            return ranked;
    }
    return NULL;
}

/* With features Slurm decides when the job starts. Otherwise gsub must, by what is free now. */
static bool offer_preferred(struct search *search, const struct ranked *preferred,
                            const struct ranked *usual, struct offer *offer)
{
    const struct wish *wish = search->wish;
    const struct candidate *wanted = preferred->candidate;

    if (usual && wanted->features.count && usual->candidate->features.count &&
        shares_job(wish, wanted, usual->candidate) &&
        offer_around(search, usual, preferred, false, offer)) {
        if (wanted->verdict == VERDICT_CHOSEN) {
            offer->preferred = wanted;
            return true;
        }
        ARRAY_EACH(peer, &search->peers)
            peer->candidate->verdict = VERDICT_ELIGIBLE;
    }
    if (usual && !rank_is_free(wish, wanted) && rank_is_free(wish, usual->candidate))
        return offer_best(search, usual, offer);

    /* Landing elsewhere while the card is free would ignore the preference. */
    ARRAY_EACH(other, &search->ranking)
        other->rank[RANK_CARD_FIT] = other->candidate->card != wanted->card;
    if (!offer_best(search, preferred, offer))
        return false;
    offer->preferred = wanted;
    return true;
}

bool offer_make(const struct wish *wish, const struct candidates *candidates, struct offer *offer)
{
    const char *name = wish->gpus ? settings_value(&wish->own, OPT_PREFER_GPU) : NULL;
    struct search search = {wish, candidates, .ranking = rank_candidates(wish, candidates)};

    for (bool made = false; !made;) {
        const struct ranked *usual = first_fit(&search.ranking, name, false);
        const struct ranked *preferred = first_fit(&search.ranking, name, true);

        if (!usual && !preferred)
            return false;
        made = preferred ? offer_preferred(&search, preferred, usual, offer)
                         : offer_best(&search, usual, offer);
    }
    ARRAY_EACH(ranked, &search.ranking) {
        if (ranked->candidate->verdict == VERDICT_ELIGIBLE)
            candidate_reject(ranked->candidate, VERDICT_ELIGIBLE, CHECK_SPELLING, NOWHERE, "%s",
                             rank_explain(ranked, search.best));
    }
    return true;
}
