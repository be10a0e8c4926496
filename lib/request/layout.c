#include "request/layout.h"

#include <inttypes.h>
#include <string.h>

#include "request/series.h"
#include "util/units.h"

enum {
    NO_TASK_LIMIT = 0xFFFF
};

enum reckoning reckoning_unsure(const struct setting *setting, struct diag *why)
{
    diag_set(why, setting->origin, "only sbatch implements %s", setting_typed(setting));
    return RECKONING_UNSURE;
}

enum reckoning reckoning_bad_value(const struct setting *setting, const char *expected,
                                   struct diag *why)
{
    setting_refuse(setting, expected, why);
    return RECKONING_INVALID;
}

enum reckoning reckoning_conflict(const struct setting *one, const struct setting *other,
                                  const char *reason, struct diag *why)
{
    const char *where = origin_text(other->origin);

    diag_set(why, one->origin, "%s does not go with %s%s: %s", setting_typed(one),
             setting_typed(other), where ? text_format(" (%s)", where) : "", reason);
    why->hint = "change or remove one of them";
    return RECKONING_INVALID;
}

static enum reckoning read_nodes(const struct setting *nodes, struct layout *layout,
                                 struct diag *why)
{
    const char *dash = strchrnul(nodes->value, '-');
    const char *least = text_copy(nodes->value, (size_t)(dash - nodes->value));

    if (nodes->value[strspn(nodes->value, "0123456789kKmM,:+-" TEXT_BLANKS)])
        return reckoning_bad_value(nodes, "a count such as 2, or a range such as 2-4", why);
    if (!units_parse_count(least, &layout->min_nodes) ||
        !units_parse_count(*dash ? dash + 1 : least, &layout->max_nodes) || !layout->min_nodes ||
        !layout->max_nodes)
        return reckoning_unsure(nodes, why);
    if (layout->max_nodes < layout->min_nodes)
        return reckoning_bad_value(nodes, "a range with its smaller count first", why);
    return RECKONING_EXACT;
}

static enum reckoning count_nodes(const struct settings *options, uint64_t hosts,
                                  struct layout *layout, struct diag *why)
{
    const struct setting *nodes = settings_find(options, OPT_NODES);
    const enum reckoning reckoning = nodes ? read_nodes(nodes, layout, why) : RECKONING_EXACT;

    if (reckoning != RECKONING_EXACT || hosts <= layout->min_nodes || (nodes && SINCE(2302)))
        return reckoning;
    layout->min_nodes = hosts;
    if (nodes && hosts > layout->max_nodes)
        return reckoning_conflict(nodes, settings_find(options, OPT_NODELIST),
                                  "the list has more nodes", why);
    return RECKONING_EXACT;
}

static enum reckoning apply_hint(const struct settings *options, struct layout *layout,
                                 struct diag *why)
{
    const struct setting *hint = settings_find(options, OPT_HINT);
    const struct setting *threads = settings_find(options, OPT_THREADS_PER_CORE);

    if (!hint)
        return RECKONING_EXACT;
    if (layout->sockets_per_node || layout->cores_per_socket ||
        (threads && threads->origin.layer == LAYER_ENVIRONMENT))
        return reckoning_unsure(hint, why);
    if (threads || layout->tasks_per_core)
        return RECKONING_EXACT;

    const char *word = text_lower(hint->value);
    layout->hint = hint->value;
    layout->cores_per_socket = text_equal(word, "memory_bound");
    if (text_equal(word, "multithread"))
        layout->tasks_per_core = NO_TASK_LIMIT;
    else if (text_equal(word, "nomultithread") || text_equal(word, "compute_bound") ||
             text_equal(word, "memory_bound"))
        layout->threads_per_core = 1;
    else if (strpbrk(word, ",;") || text_equal(word, "help"))
        return reckoning_unsure(hint, why);
    else
        return reckoning_bad_value(
            hint, "nomultithread, multithread, compute_bound or memory_bound", why);
    return RECKONING_EXACT;
}

static enum reckoning check_exclusions(const struct settings *options, const struct layout *layout,
                                       struct diag *why)
{
    static const enum option_id rivals[] = {OPT_GPUS_PER_TASK, OPT_GPUS_PER_SOCKET,
                                            OPT_NTASKS_PER_NODE};
    const struct setting *per_tres = settings_find(options, OPT_NTASKS_PER_TRES);
    const struct setting *per_gpu = settings_find(options, OPT_NTASKS_PER_GPU);

    if (per_gpu && per_tres && per_gpu->number != per_tres->number)
        return reckoning_conflict(per_gpu, per_tres, "they mean the same", why);
    for (size_t i = 0; i < COUNT_OF(rivals) && layout->tasks_per_gpu; i++) {
        const struct setting *rival = settings_find(options, rivals[i]);

        if (rival)
            return reckoning_conflict(per_gpu ? per_gpu : per_tres, rival,
                                      "Slurm takes only one of them", why);
    }
    if (SINCE(2302) && layout->threads_per_core &&
        layout->tasks_per_core > layout->threads_per_core)
        return reckoning_conflict(settings_find(options, OPT_NTASKS_PER_CORE),
                                  settings_find(options, OPT_THREADS_PER_CORE),
                                  "each task needs a thread", why);
    return RECKONING_EXACT;
}

static uint64_t or_one(uint64_t count)
{
    return count ? count : 1;
}

static void cut_nodes_to_tasks(struct layout *layout)
{
    if (layout->tasks < layout->max_nodes)
        layout->max_nodes = layout->tasks;
    if (layout->tasks >= layout->min_nodes)
        return;
    layout->warning =
        text_format("%s cannot use %" PRIu64 " nodes, so the job asks for %" PRIu64,
                    units_plural(layout->tasks, "task"), layout->min_nodes, layout->tasks);
    layout->min_nodes = layout->max_nodes = layout->tasks;
}

/* Returns the tasks to reckon the cores from, which sbatch may guess without sending. */
static uint64_t count_tasks(struct layout *layout)
{
    const uint64_t nodes = or_one(layout->min_nodes);

    if (layout->tasks) {
        cut_nodes_to_tasks(layout);
        if (SINCE(2311) && !layout->min_nodes && layout->tasks_per_node)
            layout->min_nodes = units_divide(layout->tasks, layout->tasks_per_node);
        return layout->tasks;
    }
    if (layout->max_nodes > layout->min_nodes)
        return 1;
    if (layout->tasks_per_node) {
        layout->tasks = SINCE(2302) ? 0 : nodes * layout->tasks_per_node;
        return nodes * layout->tasks_per_node;
    }
    if (layout->min_nodes &&
        (layout->sockets_per_node || layout->cores_per_socket || layout->threads_per_core))
        layout->tasks = nodes * or_one(layout->sockets_per_node) *
                        or_one(layout->cores_per_socket) * or_one(layout->threads_per_core);
    return layout->tasks ? layout->tasks : nodes;
}

enum reckoning layout_tasks(const struct settings *options, uint64_t hosts, struct layout *layout,
                            struct diag *why)
{
    *layout = (struct layout){
        .tasks = settings_number(options, OPT_NTASKS, 0),
        .min_cpus_per_node = settings_number(options, OPT_MINCPUS, 0),
        .cpus_per_task = settings_number(options, OPT_CPUS_PER_TASK, 0),
        .tasks_per_node = settings_number(options, OPT_NTASKS_PER_NODE, 0),
        .tasks_per_socket = settings_number(options, OPT_NTASKS_PER_SOCKET, 0),
        .tasks_per_core = settings_number(options, OPT_NTASKS_PER_CORE, 0),
        .tasks_per_gpu = settings_number(options, OPT_NTASKS_PER_TRES,
                                         settings_number(options, OPT_NTASKS_PER_GPU, 0)),
        .sockets_per_node = settings_number(options, OPT_SOCKETS_PER_NODE, 0),
        .cores_per_socket = settings_number(options, OPT_CORES_PER_SOCKET, 0),
        .threads_per_core = settings_number(options, OPT_THREADS_PER_CORE, 0),
    };
    enum reckoning reckoning = count_nodes(options, hosts, layout, why);
    if (reckoning == RECKONING_EXACT)
        reckoning = apply_hint(options, layout, why);
    if (reckoning == RECKONING_EXACT)
        reckoning = check_exclusions(options, layout, why);
    if (reckoning != RECKONING_EXACT)
        return reckoning;

    const bool nodes_given = layout->min_nodes != 0;
    const uint64_t tasks = count_tasks(layout);
    /* 22.05 shortens the list as well. */
    if (!SINCE(2302) && layout->warning && hosts > layout->min_nodes)
        return reckoning_unsure(settings_find(options, OPT_NODELIST), why);
    if (settings_have(options, OPT_OVERCOMMIT))
        layout->min_cpus = nodes_given ? layout->min_nodes : 1;
    else
        layout->min_cpus = tasks * or_one(layout->cpus_per_task);
    if (layout->min_cpus_per_node < layout->cpus_per_task)
        layout->min_cpus_per_node = layout->cpus_per_task;
    return RECKONING_EXACT;
}
