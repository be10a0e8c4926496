#include "plan/judge.h"

#include "plan/facts.h"
#include "plan/limits.h"
#include "plan/nodes.h"
#include "plan/rules.h"
#include "plan/sizing.h"
#include "plan/spread.h"
#include "util/units.h"

static bool is_among(const struct candidate *candidate, const struct strv *names)
{
    ARRAY_EACH(name, names) {
        if (candidate_is_called(candidate, *name))
            return true;
    }
    return false;
}

static bool constraint_names(const struct wish *wish, const struct candidate *candidate)
{
    const struct strv named = constraint_features(&wish->constraint);

    return candidate->features.count && strv_has(&named, candidate->features.items[0]);
}

static bool is_in_written_partition(const struct wish *wish, const struct candidate *candidate)
{
    const struct strv own = text_split(candidate->partition, ",");

    ARRAY_EACH(name, &own) {
        if (strv_has(&wish->partitions, *name))
            return true;
    }
    return false;
}

static bool is_ordinary(const struct section *queue)
{
    return queue_use(queue) == USE_ALWAYS && !section_entry(queue, KEY_USE_WHEN);
}

/* A partition or a QoS names a queue only if no other, ordinary queue has it too. */
static bool names_queue(const struct wish *wish, const struct section *queue, enum option_id id)
{
    const char *value = section_option(queue, KEY_SET, id);

    ARRAY_EACH(other, &wish->site->sections) {
        if (value && other != queue && other->kind == SECTION_QUEUE && is_ordinary(other) &&
            text_equal(section_option(other, KEY_SET, id), value))
            return false;
    }
    return true;
}

static bool has_written_qos(const struct wish *wish, const struct candidate *candidate)
{
    return wish->qos && text_equal(section_option(candidate->queue, KEY_SET, OPT_QOS), wish->qos);
}

static bool is_queue_named(const struct wish *wish, const struct candidate *candidate)
{
    const bool has_partition = is_in_written_partition(wish, candidate);

    /* A draft sets the QoS that a partition demands, which others may well admit too. */
    if (has_written_qos(wish, candidate) && !wish->site->is_drafted)
        return has_partition || names_queue(wish, candidate->queue, OPT_QOS);
    return has_partition && names_queue(wish, candidate->queue, OPT_PARTITION);
}

static bool check_name(const struct wish *wish, struct candidate *candidate)
{
    const char *preferred = settings_value(&wish->own, OPT_PREFER_GPU);
    const bool is_named = is_among(candidate, &wish->named);

    candidate->card_is_named = is_named || constraint_names(wish, candidate) ||
                               (preferred && candidate_is_called(candidate, preferred)) ||
                               (wish->type_binds && is_among(candidate, &wish->counts.types)) ||
                               (wish->kind_binds && wish->counts.shards);
    candidate->queue_is_named = is_queue_named(wish, candidate);
    /* To name a queue of one card is to name that card. */
    candidate->card_is_named |= candidate->queue_is_named && !candidate->is_unlisted &&
                                section_words(candidate->queue, KEY_GPUS).count == 1;
    if (card_use(candidate->card) == USE_NEVER || queue_use(candidate->queue) == USE_NEVER)
        return candidate_reject(candidate, VERDICT_FORBIDDEN, is_named ? CHECK_KIND : CHECK_OFFERED,
                                NOWHERE, "the profile %s does not offer %s", wish->site->name,
                                candidate_label(candidate));
    if (candidate->is_outsider && !(candidate->is_unlisted && candidate->card_is_named))
        return candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_OFFERED, NOWHERE,
                                "the queue %s does not offer %s", candidate->queue->name,
                                candidate_label(candidate));
    if (wish->gpus && wish->named.count && !is_named)
        return candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_NAMED, NOWHERE,
                                "--gpu does not name it");
    return true;
}

static bool check_kind(const struct wish *wish, struct candidate *candidate)
{
    const bool is_shard = candidate->kind == KIND_SHARD;
    const char *against = NULL;

    if (candidate->kind == KIND_WHOLE || wish->keeps_request)
        return true;
    if (wish_has(wish, OPT_WHOLE_GPU))
        against = "--whole-gpu rules that out";
    else if (wish->gpus > 1 && !(is_shard && wish->kind_binds && wish->counts.shards))
        against = "a job with several cards needs whole ones";
    else if (!wish->is_test && !candidate->card_is_named &&
             !section_entry(candidate->card, KEY_USE_WHEN))
        against = "only a test gets one unless it is named";
    else if (is_shard && wish->gpu_mem && !section_entry(candidate->card, KEY_SHARD_MEMORY))
        against = "it has no known size, so it cannot promise --gpu-mem";
    else if (is_shard && !wish->gpu_mem && !section_entry(candidate->card, KEY_SHARDS) &&
             !(wish->kind_binds && wish->counts.shards))
        against = "--gpu-mem must say how much of it";
    return !against ||
           candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_KIND, NOWHERE,
                            "%s is part of a card, and %s", candidate_label(candidate), against);
}

static bool check_memory(const struct wish *wish, struct candidate *candidate)
{
    if (!candidate->card || candidate->memory >= wish->gpu_mem ||
        (candidate->kind == KIND_SHARD && !candidate->memory))
        return true;
    candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_MEMORY, wish->gpu_mem_origin, "%s %s %s",
                     candidate_title(candidate),
                     candidate->memory ? "does not hold" : "is of unknown size, so may not hold",
                     units_size(wish->gpu_mem));
    candidate->objection.nearness = candidate->memory;
    if (!candidate->memory)
        return false;
    return candidate_suggest(candidate, OPT_GPU_MEM,
                             text_format("--gpu-mem %s", units_size(candidate->memory)));
}

static bool partition_preempts(const struct wish *wish, const struct candidate *candidate)
{
    const struct strv names = text_split(candidate->partition, ",");

    for (size_t i = 0; wish->snapshot && (!i || i < names.count); i++) {
        const struct partition *partition =
            snapshot_partition(wish->snapshot, names.count ? names.items[i] : NULL);

        if (partition && partition->is_preemptible)
            return true;
    }
    return false;
}

static bool check_preemption(const struct wish *wish, struct candidate *candidate)
{
    const struct strv safe = section_words(candidate->queue, KEY_SAFE_FEATURE);
    const bool is_refused = wish_has(wish, OPT_NO_PREEMPT);

    candidate->is_preemptible =
        section_number(candidate->queue, KEY_PREEMPTIBLE, partition_preempts(wish, candidate));
    if (safe.count && (is_refused || !constraint_allows_without(&wish->constraint, &safe)))
        candidate->is_preemptible = false;
    if (!is_refused || !candidate->is_preemptible)
        return true;
    candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_PREEMPTION,
                     settings_find(&wish->own, OPT_NO_PREEMPT)->origin,
                     "the queue %s can be preempted, which --no-preempt rules out",
                     candidate->queue->name);
    return candidate_suggest(candidate, OPT_NO_PREEMPT, "");
}

static bool ruled_out(struct candidate *candidate, enum verdict verdict,
                      const struct setting *written)
{
    candidate_reject(candidate, verdict, CHECK_WRITTEN, written->origin,
                     "%s in the queue %s is ruled out by %s", candidate_title(candidate),
                     candidate->queue->name, setting_typed(written));
    return candidate_suggest(candidate, written->id, "");
}

static bool check_written_card(const struct wish *wish, struct candidate *candidate)
{
    const bool is_shard = candidate->kind == KIND_SHARD;

    if (!candidate->card)
        return true;
    if (wish->kind_binds && (wish->counts.is_mps || is_shard != (wish->counts.shards > 0)))
        return ruled_out(candidate, VERDICT_FORBIDDEN, wish->counts.request);
    if (wish->type_binds && !is_shard && !is_among(candidate, &wish->counts.types))
        return ruled_out(candidate, VERDICT_FORBIDDEN, wish->typed);
    /* Live nodes are held to the constraint when their room is checked. */
    return candidate->live.count || wish_may_meet(wish, candidate, &wish->constraint) ||
           ruled_out(candidate, VERDICT_IMPOSSIBLE,
                     settings_find(&wish->job.options, OPT_CONSTRAINT));
}

static bool check_written_queue(const struct wish *wish, struct candidate *candidate)
{
    const struct section *queue = candidate->queue;
    const char *qos = section_option(queue, KEY_SET, OPT_QOS);
    const struct setting *written = settings_find(&wish->job.options, OPT_PARTITION);
    const bool is_written = is_in_written_partition(wish, candidate);

    if (written && wish->partitions.count && !is_written)
        return ruled_out(candidate, VERDICT_IMPOSSIBLE, written);
    if (wish->qos && site_claims(wish->site, OPT_QOS, wish->qos) &&
        !has_written_qos(wish, candidate) && (qos || !(is_written || wish->site->is_drafted)))
        return ruled_out(candidate, VERDICT_IMPOSSIBLE, settings_find(&wish->job.options, OPT_QOS));
    if (!candidate->card && !queue_offers(queue, NULL) &&
        (!(is_written || candidate->queue_is_named) ||
         (written && written->origin.layer < wish->layer)))
        return candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_OFFERED, NOWHERE,
                                "the queue %s is for jobs with a GPU", queue->name);
    return true;
}

static bool check_present(const struct wish *wish, struct candidate *candidate)
{
    const char *partition = candidate->partition;

    if (!candidate->is_absent)
        return true;
    if (!wish->snapshot)
        return candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_PRESENT, NOWHERE,
                                "the profile %s does not say which cards the partition %s has",
                                wish->site->name, partition);
    if (partition && !snapshot_partition(wish->snapshot, partition))
        return candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_PRESENT, NOWHERE,
                                "the cluster %s has no partition %s", wish->snapshot->cluster,
                                partition);
    return candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_PRESENT, NOWHERE,
                            "the cluster %s has no %s%s%s", wish->snapshot->cluster,
                            candidate_label(candidate), partition ? " in the partition " : "",
                            partition ? partition : "");
}

static bool check_use(struct candidate *candidate, const struct section *section, enum use use,
                      const char *way_in)
{
    const char *note = section_text(section, KEY_NOTE);
    const char *subject = section == candidate->card ? candidate_title(candidate)
                                                     : text_format("the queue %s", section->name);

    if (use == USE_WHEN_NAMED) {
        candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_OPT_IN, NOWHERE,
                         "%s would fit, but is used only when it is named", subject);
        candidate->objection.nearness = 1;
        if (note)
            strv_add(&candidate->objection.diag.details, facts_fill(&candidate->facts, note));
    } else if (!rules_hold(section, KEY_USE_WHEN, &candidate->facts)) {
        candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_USE_WHEN, NOWHERE,
                         "%s is used only when %s", subject, rules_text(section, KEY_USE_WHEN));
    } else {
        return true;
    }
    return candidate_suggest(candidate, OPT_UNKNOWN, way_in);
}

static bool check_opt_in(const struct wish *wish, struct candidate *candidate)
{
    const struct section *card = candidate->card;
    const struct section *queue = candidate->queue;
    const char *qos = section_option(queue, KEY_SET, OPT_QOS);
    const char *queue_words = qos ? text_format("--qos %s", qos) : NULL;

    if (section_option(queue, KEY_SET, OPT_PARTITION) && candidate->partition)
        queue_words = text_format("--partition %s%s%s", candidate->partition, qos ? " " : "",
                                  qos ? queue_words : "");
    if (!candidate->queue_is_named && !check_use(candidate, queue, queue_use(queue), queue_words))
        return false;
    if (!card || candidate->card_is_named)
        return true;
    if (!check_use(candidate, card, card_use(card), text_format("--gpu %s", card->name)))
        return false;
    return !candidate->is_unlisted || !queue->origin.source ||
           candidate_reject(candidate, VERDICT_TOLERATED, CHECK_OPT_IN, NOWHERE,
                            "%s would fit, but the profile %s does not list it",
                            candidate_title(candidate), wish->site->name) ||
           candidate_suggest(candidate, OPT_GPU, text_format("--gpu %s", card->name));
}

void judge_candidate(const struct wish *wish, struct candidate *candidate)
{
    typedef bool step(const struct wish *wish, struct candidate *candidate);
    static step *const steps[] = {
        check_name,          check_kind,    check_memory, check_preemption,   check_written_card,
        check_written_queue, check_present, spread_cards, rules_apply_scopes, sizing_fill,
        rules_apply,         limits_check,  nodes_check,  check_opt_in,
    };

    candidate->verdict = VERDICT_ELIGIBLE;
    candidate->job = wish->job;
    for (size_t i = 0; i < COUNT_OF(steps) && steps[i](wish, candidate); i++)
        continue;
    if ((candidate->objection.check == CHECK_PREEMPTION ||
         candidate->objection.check == CHECK_KIND) &&
        candidate->queue_is_named) {
        /* It says more than another queue's being ruled out by the same option. */
        candidate->objection.check = CHECK_WRITTEN;
        candidate->objection.nearness = 1;
    }
    if (candidate_is_fit(candidate) || candidate->objection.check < CHECK_LAYOUT ||
        candidate->objection.check > CHECK_ROOM)
        return;

    /* The limit that stops the usual choice is the one worth reporting. */
    struct candidate probe = *candidate;
    if (!probe.shape.nodes)
        probe.shape = shape_measure(&probe.job.options, wish->gpus, wish->counts.nodes);
    probe.facts = facts_of(wish, &probe);
    candidate->objection.is_usual = check_opt_in(wish, &probe);
}
