#include "plan/spell.h"

#include <inttypes.h>

#include "plan/edit.h"
#include "plan/prefer.h"
#include "plan/rules.h"
#include "plan/spread.h"
#include "request/gres.h"
#include "util/units.h"

const char *spell_forbidden(const struct site *site)
{
    return text_format("not offered on %s", site->name);
}

static const char *why_chosen(const struct wish *wish, const struct offer *offer,
                              const struct candidates *candidates)
{
    const struct candidate *best = offer->best;
    const char *label = candidate_label(best);
    const char *holds = wish->gpu_mem ? text_format("holds %s", units_size(wish->gpu_mem)) : NULL;
    const char *role = "the default card";
    bool is_alone = true;

    ARRAY_EACH(candidate, candidates)
        is_alone &= candidate->verdict != VERDICT_CHOSEN || candidate->card == best->card;
    if (!is_alone && wish->named.count)
        return setting_typed(settings_find(&wish->own, OPT_GPU));
    if (!is_alone)
        return holds ? text_format("any card that %s", holds) : "any of the cards";
    if (best->card_is_named)
        role = best == offer->preferred ? "preferred" : "named";
    else if (section_entry(best->card, KEY_BEST_WHEN) && wish->workload &&
             rules_hold(best->card, KEY_BEST_WHEN, &best->facts))
        role = text_format("the card for %s", wish->workload->name);
    else if (card_use(best->card) == USE_WHEN_NEEDED)
        role = "needed for this job";
    else if (wish_has(wish, OPT_SOONEST))
        role = "the soonest";
    else if (wish->is_test)
        role = "enough for a test";
    else if (wish->site->is_drafted)
        role = "the smallest that fits";
    return text_format("%s is %s%s%s", label, role, holds ? " and " : "", holds ? holds : "");
}

void spell_strip_floor(const struct site *site, struct layered *job, const char *reason)
{
    const struct gres_items items = gres_parse(settings_value(&job->options, OPT_GRES));
    struct strv others = {0};

    ARRAY_EACH(item, &items) {
        if (!text_equal(item->name, section_text(site_main(site), KEY_FLOOR_GRES)))
            strv_add(&others, item->text);
    }
    if (others.count < items.count)
        edit_reduce(job, OPT_GRES, strv_join(&others, ","), reason);
}

void spell_strip_cards(const struct site *site, struct layered *job, const char *reason)
{
    const struct settings written = job->options;

    ARRAY_EACH(setting, &written) {
        if (gres_cards(setting).count)
            edit_reduce(job, setting->id, gres_without_cards(setting),
                        site_forbids(site, setting->id) ? spell_forbidden(site) : reason);
    }
    spell_strip_floor(site, job, reason);
}

/* Slurm refuses these without a card of its own to count from. */
static void strip_per_card_options(const struct wish *wish, const struct candidate *best,
                                   struct layered *job)
{
    static const enum option_id ids[] = {OPT_GPU_BIND, OPT_GPU_FREQ, OPT_CPUS_PER_GPU,
                                         OPT_MEM_PER_GPU, OPT_NTASKS_PER_GPU};
    const struct settings written = job->options;
    const struct shape *shape = &best->shape;

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        edit_drop(job, ids[i],
                  wish->gpus ? "the job asks for no whole card" : "the job has no GPU");
    if (!wish->gpus)
        return;
    if (settings_have(&written, OPT_CPUS_PER_GPU))
        edit_put_number(job, OPT_CPUS_PER_TASK,
                        units_divide(shape->cpus_per_node, shape->tasks_per_node),
                        "the same cores");
    if (settings_have(&written, OPT_MEM_PER_GPU))
        edit_put_number(job, OPT_MEM, shape->ram_per_node, "the same RAM");
    if (settings_have(&written, OPT_NTASKS_PER_GPU))
        edit_put_number(job, OPT_NTASKS_PER_NODE, shape->tasks_per_node, "the same tasks");
}

void spell_cards(struct layered *job, enum option_id option, const char *type, uint64_t count,
                 const char *reason)
{
    if (option == OPT_GRES)
        edit_add_gres(job, gres_spell("gpu", type, count), true, reason);
    else
        edit_put_text(job, option, gres_spell(NULL, type, count), reason);
}

static void spell_shards(const struct wish *wish, const struct offer *offer, struct layered *job,
                         const char *reason)
{
    const struct section *card = offer->best->card;
    uint64_t count = section_number(card, KEY_SHARDS, 1);

    if (wish->gpu_mem)
        count = units_divide(wish->gpu_mem, section_number(card, KEY_SHARD_MEMORY, 1));
    else if (wish->counts.shards && !wish->counts.is_mps)
        count = wish->counts.shards;
    edit_add_gres(job, gres_spell("shard", offer->type, count), true, reason);
}

static void spell_count(const struct wish *wish, const struct offer *offer, struct layered *job,
                        const char *reason)
{
    const struct shape *shape = &offer->best->shape;
    const struct counts *counts = &wish->counts;
    const enum option_id option = spread_option(wish, offer->best);
    uint64_t count = option == OPT_GPUS ? shape->gpus : shape->gpus_per_node;

    if (option == OPT_GPUS_PER_TASK)
        count = counts->per_task ? counts->per_task : count / shape->tasks_per_node;
    if (option)
        spell_cards(job, option, offer->type, count, reason);
    if ((option == OPT_GPUS_PER_TASK || (counts->per_task && shape->tasks_per_node > 1)) &&
        !settings_have(&job->options, OPT_NTASKS))
        edit_put_number(job, OPT_NTASKS, shape->tasks_per_node * shape->nodes,
                        "the tasks that share the cards");
    if (option && option != OPT_GPUS_PER_TASK && counts->per_task && shape->tasks_per_node > 1 &&
        !settings_have(&job->options, OPT_GPU_BIND))
        edit_put_text(job, OPT_GPU_BIND, text_format("per_task:%" PRIu64, counts->per_task),
                      "each task still sees only its own cards");
}

static const char *count_reason(const struct wish *wish, const struct candidate *best)
{
    return text_format("%s%s, as %s spells it", units_plural(best->shape.gpus, "card"),
                       best->shape.nodes > 1 ? " in all" : "", wish->site->name);
}

static void spell_request(const struct wish *wish, const struct offer *offer, struct layered *job,
                          const char *reason)
{
    const struct candidate *best = offer->best;

    spell_strip_cards(wish->site, job, "");
    if (!best->card || best->kind == KIND_SHARD || !spread_option(wish, best))
        strip_per_card_options(wish, best, job);
    if (!best->card)
        return;
    if (offer->has_floor)
        edit_add_gres(job,
                      text_format("%s:%" PRIu64 "g",
                                  section_text(site_main(wish->site), KEY_FLOOR_GRES),
                                  units_divide(wish->gpu_mem, MIB_PER_GIB)),
                      true, reason);
    if (best->kind == KIND_SHARD)
        spell_shards(wish, offer, job, reason);
    else
        spell_count(wish, offer, job, offer->type ? reason : count_reason(wish, best));
}

static void spell_partitions(const struct wish *wish, const struct offer *offer,
                             struct layered *job, const char *reason)
{
    const struct setting *present = settings_find(&job->options, OPT_PARTITION);
    const struct strv written = text_split(present ? present->value : NULL, ",");
    const struct strv offered = text_split(strv_join(&offer->partitions, ","), ",");
    const struct section *queue = offer->best->queue;
    bool is_same = written.count == offered.count;

    ARRAY_EACH(partition, &offered)
        is_same &= strv_has(&written, *partition);
    /* A list that the user wrote is narrowed only to keep a requirement. */
    if (!offered.count ||
        (wish->partitions.count && wish->keeps_request && !wish_has(wish, OPT_NO_PREEMPT)))
        return;
    if (!is_same)
        edit_put_text(job, OPT_PARTITION, strv_join(&offered, ","),
                      wish->partitions.count ? "those that can hold the job"
                                             : "each can hold the job, at the same charge");
    else if (present && present->reason && reason && section_words(queue, KEY_GPUS).count == 1) {
        /* The partition is what selects the card. */
        edit_drop(job, OPT_PARTITION, "");
        edit_put_text(job, OPT_PARTITION, present->value, reason);
    }
}

static bool spell_features(const struct offer *offer, struct layered *job, const char *reason,
                           struct diag *error)
{
    const struct setting *present = settings_find(&job->options, OPT_CONSTRAINT);
    const struct constraint cards =
        constraint_any_of(&offer->features, shape_spans(&offer->best->shape));
    struct constraint base;

    if (!cards.count)
        return true;
    if (!constraint_parse(present ? present->value : NULL, NOWHERE, &base, error) ||
        !constraint_and(&base, &cards, &base, error))
        return false;
    if (present && text_equal(present->reason, "--no-preempt"))
        reason = text_format("%s; --no-preempt", reason);
    edit_put_text(job, OPT_CONSTRAINT, constraint_text(&base), reason);
    return true;
}

/* Cores and RAM of gsub's own choosing must fit every card on offer. */
static void size_for_all(const struct candidates *candidates, struct layered *job)
{
    static const enum option_id ids[] = {OPT_CPUS_PER_TASK, OPT_CPUS_PER_GPU, OPT_NTASKS,
                                         OPT_MEM,           OPT_MEM_PER_CPU,  OPT_MEM_PER_GPU};

    ARRAY_EACH(candidate, candidates) {
        for (size_t i = 0; candidate->verdict == VERDICT_CHOSEN && i < COUNT_OF(ids); i++) {
            const struct setting *own = settings_find(&candidate->job.options, ids[i]);
            const struct setting *present = settings_find(&job->options, ids[i]);

            if (own && own->reason && present && present->reason && own->number < present->number)
                edit_put(job, *own, own->reason);
        }
    }
}

bool spell_offer(const struct wish *wish, const struct candidates *candidates,
                 const struct offer *offer, struct layered *job, struct diag *error)
{
    const bool chooses = offer->best->card && !wish->keeps_request;
    const char *reason = chooses ? why_chosen(wish, offer, candidates) : NULL;
    const char *base = settings_value(&job->options, OPT_CONSTRAINT);

    size_for_all(candidates, job);
    if (!wish->keeps_request)
        spell_request(wish, offer, job, reason);
    spell_partitions(wish, offer, job, offer->type || offer->features.count ? NULL : reason);
    return spell_features(offer, job, reason, error) &&
           prefer_spell(wish, candidates, offer, base, job, error);
}
