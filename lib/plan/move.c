#include "plan/move.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/edit.h"
#include "plan/judge.h"
#include "plan/spell.h"
#include "plan/survey.h"
#include "util/units.h"

/* What the script's directives meant on the old site. */
struct meaning {
    struct wish wish;
    uint64_t gpus;
    uint64_t gpu_mem;
    bool is_known; /* some card of the old profile fits them */
    bool is_safe;
};

static bool is_in_script(const struct setting *setting)
{
    return setting && setting->origin.layer <= LAYER_GSUB;
}

/* Where nodes come whole, a script gets cards by naming their queue. */
static uint64_t cards_of_whole_nodes(const struct wish *old)
{
    struct wish probe = *old;

    probe.gpus = 1;
    const struct candidates candidates = survey_candidates(&probe);
    ARRAY_EACH(candidate, &candidates) {
        if (!candidate_option(candidate, KEY_GPU_OPTION) &&
            (old->partitions.count ? strv_has(&old->partitions, candidate->partition)
                                   : !queue_offers(candidate->queue, NULL)))
            return MAX(candidate->capacity, 1) * MAX(old->counts.nodes, 1);
    }
    return 0;
}

static void weigh(struct meaning *meaning, const struct candidate *candidate)
{
    const struct wish *old = &meaning->wish;
    const struct strv safe = section_words(candidate->queue, KEY_SAFE_FEATURE);
    uint64_t memory = candidate->memory;

    meaning->is_safe |= safe.count && !constraint_allows_without(&old->constraint, &safe);
    if (!candidate->card)
        return;
    if (candidate->kind == KIND_SHARD)
        memory = old->counts.shards * section_number(candidate->card, KEY_SHARD_MEMORY, 0);
    meaning->gpu_mem = meaning->is_known ? MIN(meaning->gpu_mem, memory) : memory;
    meaning->is_known = true;
}

static bool read_meaning(const struct wish *wish, struct meaning *meaning, struct diag *error)
{
    struct request script = {.dialect = DIALECT_SBATCH};
    struct wish written;

    ARRAY_EACH(setting, &wish->request->written) {
        if (setting->origin.layer == LAYER_SBATCH)
            ARRAY_PUSH(&script.written, *setting);
    }
    *meaning = (struct meaning){0};
    if (!wish_read(&script, wish->site->from, NULL, &written, error) ||
        !wish_attempt(&written, true, true, &meaning->wish, error))
        return false;

    struct wish *old = &meaning->wish;
    old->is_forced = old->only_reviews = true;
    meaning->gpus = old->gpus = old->gpus ? old->gpus : cards_of_whole_nodes(old);
    const struct candidates candidates = survey_candidates(old);
    ARRAY_EACH(candidate, &candidates) {
        judge_candidate(old, candidate);
        if (candidate_is_fit(candidate) && !candidate->is_unlisted)
            weigh(meaning, candidate);
    }
    if (old->gpu_mem)
        meaning->gpu_mem = old->gpu_mem;
    old->request = NULL;
    return true;
}

static struct strv features_of(const struct site *site)
{
    struct strv features = {0};

    ARRAY_EACH(section, &site->sections) {
        const struct strv cards = section_words(section, KEY_FEATURE);
        const struct strv safe = section_words(section, KEY_SAFE_FEATURE);
        const struct strv set = constraint_words(section_option(section, KEY_SET, OPT_CONSTRAINT));

        strv_add_all(&features, &cards);
        strv_add_all(&features, &safe);
        strv_add_all(&features, &set);
    }
    return features;
}

static bool set_aside_names(struct wish *wish, const char *reason, struct diag *error)
{
    static const enum option_id names[] = {
        OPT_PARTITION, OPT_QOS,      OPT_ACCOUNT,  OPT_RESERVATION, OPT_CLUSTERS,
        OPT_WCKEY,     OPT_NODELIST, OPT_NODEFILE, OPT_EXCLUDE,     OPT_CLUSTER_CONSTRAINT,
    };
    static const enum option_id expressions[] = {OPT_CONSTRAINT, OPT_PREFER};
    const struct strv features = features_of(wish->site->from);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (is_in_script(settings_find(&wish->job.options, names[i])))
            edit_drop(&wish->job, names[i], reason);
    }
    for (size_t i = 0; i < COUNT_OF(expressions); i++) {
        const struct setting *written = settings_find(&wish->job.options, expressions[i]);
        struct constraint rest;

        if (!is_in_script(written))
            continue;
        if (!constraint_parse(written->value, written->origin, &rest, error))
            return false;
        rest = constraint_without(&rest, &features);
        edit_reduce(&wish->job, expressions[i], constraint_text(&rest), reason);
        if (rest.count)
            diags_add(&wish->notes, SEVERITY_NOTE, NULL, written->origin,
                      "the features %s are not about cards, so they stay; check that %s has them",
                      constraint_text(&rest), wish->site->name);
    }
    return true;
}

/* A script for one node stays on one; one for several may get other nodes, with the same tasks. */
static void restate_count(struct wish *wish, const struct meaning *meaning, const char *reason)
{
    const struct counts *old = &meaning->wish.counts;
    const struct setting *request = counts_read(&wish->job.options).request;
    const struct shape shape = shape_measure(&meaning->wish.job.options, meaning->gpus, old->nodes);

    if (request && request->origin.layer > LAYER_SBATCH) {
        spell_strip_floor(wish->site->from, &wish->job, reason);
        return;
    }
    spell_strip_cards(wish->site->from, &wish->job, reason);
    if (!meaning->gpus)
        return;
    if (old->per_task) {
        spell_cards(&wish->job, OPT_GPUS_PER_TASK, NULL, old->per_task, reason);
    } else if (shape.nodes == 1 && !old->total) {
        spell_cards(&wish->job, OPT_GRES, NULL, meaning->gpus, reason);
    } else {
        edit_put(&wish->job,
                 (struct setting){OPT_GPUS, "gpus", text_format("%" PRIu64, meaning->gpus),
                                  .origin.layer = LAYER_GSUB},
                 reason);
        if (shape.nodes > 1 && (old->tasks || old->tasks_per_node) && shape.tasks_per_node == 1)
            wish->task_layout = TASKS_PER_NODE;
        else if (shape.nodes > 1 && shape.tasks_per_node == shape.gpus_per_node &&
                 shape.tasks_per_node > 1)
            wish->task_layout = TASKS_PER_GPU;
    }
}

bool move_script(struct wish *wish, struct diag *error)
{
    const char *from = wish->site->from->name;
    const char *reason = text_format("belongs to %s", from);
    const struct origin script = {.layer = LAYER_SBATCH};
    const bool is_stated = wish_has(wish, OPT_GPU_MEM) || wish_has(wish, OPT_GPU);
    struct meaning meaning;

    if (!read_meaning(wish, &meaning, error) || !set_aside_names(wish, reason, error))
        return false;
    if (meaning.gpus && !meaning.is_known && !is_stated)
        return FAIL_HINT(error, NOWHERE, "say how much memory it needs, with --gpu-mem",
                         "the profile %s has no card that the script's directives name", from);
    restate_count(wish, &meaning, reason);
    if (meaning.gpu_mem && !is_stated) {
        ARRAY_PUSH(&wish->own, {OPT_GPU_MEM, "gpu-mem", units_size(meaning.gpu_mem),
                                meaning.gpu_mem, .origin = script});
        diags_add(&wish->notes, SEVERITY_NOTE, NULL, NOWHERE,
                  "on %s the script got cards of %s or more; give --gpu-mem if it needs less", from,
                  units_size(meaning.gpu_mem));
    }
    if (meaning.is_safe && !wish_has(wish, OPT_NO_PREEMPT))
        ARRAY_PUSH(&wish->own, {OPT_NO_PREEMPT, "no-preempt", .origin = script});
    return true;
}
