#include "plan/sizing.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/body.h"
#include "plan/edit.h"
#include "request/gres.h"
#include "util/units.h"

uint64_t sizing_node(const struct candidate *candidate, enum key_id key)
{
    uint64_t largest = 0;

    ARRAY_EACH(live, &candidate->live)
        largest =
            MAX(largest, key == KEY_NODE_CPUS ? class_cpus(live->class, &candidate->job.options)
                                              : live->class->ram);
    return largest ? largest : candidate_number(candidate, key, 0);
}

static const char *advice(const struct candidate *candidate, const struct entry *entry)
{
    const bool is_size = entry->key != KEY_CPUS_PER_GPU;
    const char *least =
        is_size ? units_size(entry->number) : text_format("%" PRIu64, entry->number);
    const char *most = is_size ? units_size(entry->upper) : text_format("%" PRIu64, entry->upper);
    const char *unit = entry->key == KEY_RAM_PER_CPU ? "core" : candidate_label(candidate);

    if (entry->author == AUTHOR_CLUSTER)
        return text_format("%s is one %s's share of its node", least, unit);
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        if (section_entry(candidate->scopes[scope], entry->key) == entry &&
            section_assumes(candidate->scopes[scope], entry->key))
            return text_format("%s per %s is assumed: the site gives no figure", least,
                               entry->key == KEY_RAM_PER_CPU ? unit : "card");
    }
    if (candidate->kind == KIND_SHARD && entry->key != KEY_RAM_PER_CPU)
        return text_format("%s advised with a %s", least, unit);
    if (!section_entry(candidate->card, entry->key) && entry->key != KEY_RAM_PER_CPU)
        unit = "card";
    if (entry->upper)
        return text_format("%s to %s advised per %s", least, most, unit);
    return text_format("%s advised per %s", least, unit);
}

/* A default must not be what makes the job too large for the node. */
static uint64_t within_node(const struct candidate *candidate, enum key_id key, uint64_t amount)
{
    const uint64_t node = sizing_node(candidate, key);

    return node ? MIN(amount, node) : amount;
}

/* Each core that gsub adds brings a written --mem-per-cpu with it, so they stop at the advised RAM.
 */
static uint64_t within_ram(const struct candidate *candidate, uint64_t cores)
{
    const uint64_t written = settings_number(&candidate->job.options, OPT_MEM_PER_CPU, 0);
    const struct entry *per_gpu = candidate_entry(candidate, KEY_RAM_PER_GPU);
    uint64_t ram = cores * candidate_number(candidate, KEY_RAM_PER_CPU, per_gpu ? 0 : written);

    if (!ram && per_gpu)
        ram = MAX(per_gpu->number, per_gpu->upper) * candidate->shape.gpus_per_node;
    return written ? MIN(cores, MAX(within_node(candidate, KEY_NODE_RAM, ram) / written, 1))
                   : cores;
}

static bool has_cores_per_task(const struct layered *job)
{
    const struct gres_items items = gres_parse(settings_value(&job->options, OPT_TRES_PER_TASK));

    ARRAY_EACH(item, &items) {
        if (text_equal(item->name, "cpu"))
            return true;
    }
    return edit_rival(job, OPT_CPUS_PER_TASK) != NULL;
}

/* Cores may be spelled as tasks only where nothing would start a program for each. */
static bool tasks_are_only_cores(const struct wish *wish, const struct shape *shape)
{
    const struct counts *counts = &wish->counts;
    const char *script = wish->request->script.text;

    if (wish->request->dialect == DIALECT_SRUN || wish->task_layout || counts->tasks ||
        counts->tasks_per_node || counts->per_task || shape->tasks_per_node > 1)
        return false;
    return !script || !body_starts_tasks(script);
}

static void fill_cores(const struct wish *wish, struct candidate *candidate)
{
    const struct entry *advised = candidate_entry(candidate, KEY_CPUS_PER_GPU);
    const struct shape *shape = &candidate->shape;
    enum option_id option = candidate_option(candidate, KEY_CPU_OPTION);

    if (!advised || !option || has_cores_per_task(&candidate->job) || shape->takes_node)
        return;
    const uint64_t cores = within_ram(
        candidate, within_node(candidate, KEY_NODE_CPUS, advised->number * shape->gpus_per_node));
    const char *reason = cores < advised->number * shape->gpus_per_node
                             ? "as many as the node and the job's RAM allow"
                             : advice(candidate, advised);
    if (!shape->tasks_per_node || (cores <= shape->cpus_per_node && shape->tasks_per_node > 1))
        return;
    if (option == OPT_NTASKS && !tasks_are_only_cores(wish, shape))
        option = OPT_CPUS_PER_TASK;
    if (option == OPT_NTASKS)
        edit_put_number(&candidate->job, option, cores * shape->nodes, reason);
    else if (option == OPT_CPUS_PER_GPU && candidate->kind != KIND_SHARD)
        edit_put_number(&candidate->job, option, MAX(cores / shape->gpus_per_node, 1), reason);
    else if (shape->tasks_per_node == 1)
        edit_put_number(&candidate->job, OPT_CPUS_PER_TASK, cores, reason);
    else
        edit_put_number(
            &candidate->job, OPT_CPUS_PER_TASK, cores / shape->tasks_per_node,
            text_format("%s, among %s", reason, units_plural(shape->tasks_per_node, "task")));
}

void sizing_put_ram(struct layered *job, enum option_id option, const struct shape *shape,
                    uint64_t ram_per_node, const char *reason)
{
    uint64_t parts = 1;

    if (option == OPT_MEM_PER_CPU)
        parts = shape->cpus_per_node;
    if (option == OPT_MEM_PER_GPU)
        parts = shape->gpus_per_node;
    edit_put_number(job, option, units_divide(ram_per_node, parts), reason);
}

static void fill_ram(struct candidate *candidate)
{
    const struct entry *per_cpu = candidate_entry(candidate, KEY_RAM_PER_CPU);
    const struct entry *advised = per_cpu ? per_cpu : candidate_entry(candidate, KEY_RAM_PER_GPU);
    const struct shape *shape = &candidate->shape;
    const enum option_id option = candidate_option(candidate, KEY_MEMORY_OPTION);
    uint64_t units = per_cpu ? shape->cpus_per_node : shape->gpus_per_node;

    if (!advised || !option || edit_rival(&candidate->job, OPT_MEM))
        return;
    /* A job with a whole node may have its cards' RAM, but would pay a rate for every core. */
    if (shape->takes_node && (per_cpu || option == OPT_MEM_PER_CPU))
        return;
    if (shape->takes_node && option == OPT_MEM)
        units = MAX(units, candidate->capacity);

    uint64_t ram = within_node(candidate, KEY_NODE_RAM, advised->number * units);
    if (ram < advised->number * units && !shape->is_open)
        ram -= ram % (shape->cpus_per_node * shape->gpus_per_node);
    sizing_put_ram(&candidate->job, option, shape, ram, advice(candidate, advised));
}

bool sizing_fill(const struct wish *wish, struct candidate *candidate)
{
    struct shape *shape = &candidate->shape;

    *shape = shape_measure(&candidate->job.options, shape->gpus, shape->nodes);
    if (!candidate->card || wish->only_reviews)
        return true;
    fill_cores(wish, candidate);
    *shape = shape_measure(&candidate->job.options, shape->gpus, shape->nodes);
    fill_ram(candidate);
    *shape = shape_measure(&candidate->job.options, shape->gpus, shape->nodes);
    return true;
}
