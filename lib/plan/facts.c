#include "plan/facts.h"

#include "plan/edit.h"
#include "request/gres.h"
#include "util/units.h"

static struct fact number(uint64_t value, bool known)
{
    return (struct fact){known, .number = value};
}

static struct fact words(const char *list)
{
    return (struct fact){list != NULL, .words = text_split(list, ",")};
}

static struct strv other_gres(const struct settings *options)
{
    const struct setting *gres = settings_find(options, OPT_GRES);
    const struct gres_items items = gres_parse(gres ? gres_without_cards(gres) : NULL);
    struct strv names = {0};

    ARRAY_EACH(item, &items)
        strv_add(&names, item->name);
    return names;
}

struct facts facts_of(const struct wish *wish, const struct candidate *candidate)
{
    static const char *const kinds[] = {
        [KIND_WHOLE] = "whole", [KIND_SLICE] = "slice", [KIND_SHARD] = "shard"};
    const struct settings *options = &candidate->job.options;
    const struct shape *shape = &candidate->shape;
    const char *account = settings_value(options, OPT_ACCOUNT);
    const bool has_gpus = shape->gpus > 0;
    const bool has_ram = shape->ram_per_node > 0;
    struct facts facts = {{
        [FACT_WORKLOAD] = words(wish->workload ? wish->workload->name : "none"),
        [FACT_GPU] = words(candidate->card ? candidate->card->name : "none"),
        [FACT_KIND] = words(candidate->card ? kinds[candidate->kind] : NULL),
        [FACT_QUEUE] = words(candidate->queue->name),
        [FACT_ACCOUNT] =
            words(account || !wish->snapshot ? account : wish->snapshot->default_account),
        [FACT_PARTITION] = words(candidate->partition),
        [FACT_QOS] = words(settings_value(options, OPT_QOS)),
        [FACT_GRES] = {true, .words = other_gres(options)},
        [FACT_CONSTRAINT] = {true,
                             .words = constraint_words(settings_value(options, OPT_CONSTRAINT))},
        [FACT_WRITTEN] = {.known = true},
        [FACT_INTERACTIVE] = number(wish->request->dialect == DIALECT_SRUN, true),
        [FACT_PREEMPTIBLE] = number(candidate->is_preemptible, true),
        [FACT_GPUS] = number(shape->gpus, true),
        [FACT_GPUS_PER_NODE] = number(shape->gpus_per_node, true),
        [FACT_NODES] = number(shape->nodes, true),
        [FACT_TASKS] = number(shape->tasks_per_node * shape->nodes, true),
        [FACT_CPUS] = number(shape->cpus_per_node * shape->nodes, true),
        [FACT_CPUS_PER_GPU] =
            number(units_divide(shape->cpus_per_node, shape->gpus_per_node), has_gpus),
        [FACT_RAM] = number(shape->ram_per_node * shape->nodes, has_ram),
        [FACT_RAM_PER_GPU] =
            number(units_divide(shape->ram_per_node, shape->gpus_per_node), has_gpus && has_ram),
        [FACT_GPU_MEM] = number(wish->gpu_mem, true),
        [FACT_TIME] = number(shape->minutes, shape->minutes > 0),
    }};

    if (wish->workload)
        strv_add_once(&facts.of[FACT_WORKLOAD].words, wish->is_test ? "test" : "train");
    ARRAY_EACH(setting, options) {
        if (!setting->reason || setting->origin.layer > LAYER_PROFILE)
            strv_add(&facts.of[FACT_WRITTEN].words, setting->name);
    }
    ARRAY_EACH(setting, &wish->own)
        strv_add(&facts.of[FACT_WRITTEN].words, setting->name);
    return facts;
}

static struct origin origin_of(const struct setting *setting)
{
    return setting && setting->origin.layer > LAYER_PROFILE ? setting->origin : NOWHERE;
}

struct origin facts_origin_of(const struct wish *wish, const struct candidate *candidate,
                              enum fact_id fact)
{
    static const enum option_id sources[FACT_COUNT] = {
        [FACT_ACCOUNT] = OPT_ACCOUNT,
        [FACT_PARTITION] = OPT_PARTITION,
        [FACT_QUEUE] = OPT_PARTITION,
        [FACT_QOS] = OPT_QOS,
        [FACT_GRES] = OPT_GRES,
        [FACT_CONSTRAINT] = OPT_CONSTRAINT,
        [FACT_GPU] = OPT_GRES,
        [FACT_GPUS] = OPT_GRES,
        [FACT_GPUS_PER_NODE] = OPT_GRES,
        [FACT_NODES] = OPT_NODES,
        [FACT_TASKS] = OPT_NTASKS,
        [FACT_CPUS] = OPT_CPUS_PER_TASK,
        [FACT_CPUS_PER_GPU] = OPT_CPUS_PER_TASK,
        [FACT_RAM] = OPT_MEM,
        [FACT_RAM_PER_GPU] = OPT_MEM,
        [FACT_TIME] = OPT_TIME,
    };

    if (sources[fact] == OPT_GRES)
        return origin_of(wish->counts.request);
    return sources[fact] ? origin_of(edit_rival(&candidate->job, sources[fact])) : NOWHERE;
}

struct origin facts_origin(const struct wish *wish, const struct candidate *candidate,
                           const struct comparison *comparison)
{
    if (comparison->fact != FACT_WRITTEN)
        return facts_origin_of(wish, candidate, comparison->fact);
    ARRAY_EACH(setting, &candidate->job.options) {
        if (strv_has(&comparison->patterns, setting->name))
            return origin_of(setting);
    }
    return NOWHERE;
}
