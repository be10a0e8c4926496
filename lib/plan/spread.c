#include "plan/spread.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/edit.h"
#include "plan/launch.h"
#include "util/units.h"

enum option_id spread_option(const struct wish *wish, const struct candidate *candidate)
{
    const struct shape *shape = &candidate->shape;
    const enum option_id usual = candidate_option(candidate, KEY_GPU_OPTION);
    const enum option_id per_node =
        site_forbids(wish->site, OPT_GPUS_PER_NODE) ? OPT_GRES : OPT_GPUS_PER_NODE;

    if (candidate->kind == KIND_SHARD)
        return OPT_GRES;
    if (!usual)
        return OPT_UNKNOWN;
    /* It also hides the other cards from each task, which the script may rely on. */
    if (wish->counts.per_task && !site_forbids(wish->site, OPT_GPUS_PER_TASK))
        return OPT_GPUS_PER_TASK;
    if (usual == OPT_GPUS_PER_TASK && (wish->task_layout || wish->counts.tasks_per_gpu ||
                                       shape->gpus_per_node % MAX(shape->tasks_per_node, 1) != 0))
        return per_node;
    /* A count for the whole job could be split unevenly among its nodes. */
    if (usual == OPT_GPUS && shape_spans(shape) && !site_forbids(wish->site, per_node))
        return per_node;
    return usual;
}

static uint64_t fewest_nodes(uint64_t gpus, uint64_t capacity, bool whole_nodes)
{
    uint64_t per_node = capacity ? MIN(capacity, gpus) : gpus;

    while (!whole_nodes && gpus % per_node != 0)
        per_node--;
    return units_divide(gpus, per_node);
}

uint64_t spread_most(uint64_t gpus, uint64_t capacity, uint64_t nodes)
{
    uint64_t most = MIN(gpus - 1, nodes * capacity);

    while (most > capacity && most % units_divide(most, capacity) != 0)
        most--;
    return most;
}

static bool refuse_nodes(const struct wish *wish, struct candidate *candidate, uint64_t nodes)
{
    const struct setting *written = settings_find(&wish->job.options, OPT_NODES);
    const struct setting *cause = written ? written : wish->counts.request;
    const struct origin origin = cause ? cause->origin : NOWHERE;
    const uint64_t fewest = fewest_nodes(wish->gpus, candidate->capacity, false);

    if (wish->gpus % nodes != 0)
        candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_LAYOUT, origin,
                         "%s cannot be spread evenly over %s", units_plural(wish->gpus, "card"),
                         units_plural(nodes, "node"));
    else
        candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_LAYOUT, origin,
                         "the job asks for %" PRIu64 " cards on one node, and a node has %" PRIu64
                         " x %s",
                         wish->gpus / nodes, candidate->capacity, candidate_label(candidate));
    candidate->objection.nearness = candidate->capacity;
    return candidate_suggest(
        candidate, OPT_GRES,
        text_format("--gpus %" PRIu64 " --nodes %" PRIu64, wish->gpus, fewest));
}

static bool refuse_tasks(const struct wish *wish, struct candidate *candidate, uint64_t nodes)
{
    const struct setting *tasks = settings_find(&wish->job.options, OPT_NTASKS);

    candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_LAYOUT, tasks->origin,
                     "%s need %s of %s, which %s does not fill", units_plural(wish->gpus, "card"),
                     units_plural(nodes, "node"), candidate_label(candidate), setting_typed(tasks));
    return candidate_suggest(
        candidate, OPT_NTASKS,
        text_format("--ntasks %" PRIu64, nodes * MAX(wish->counts.tasks_per_node, 1)));
}

/* Whether Slurm, left to itself, would pick exactly `nodes` nodes. */
static bool nodes_go_without_saying(const struct wish *wish, const struct candidate *candidate)
{
    const enum option_id option = spread_option(wish, candidate);
    const struct counts *counts = &wish->counts;

    if (counts->nodes_vary || (counts->nodes && settings_have(&wish->job.options, OPT_NODELIST)))
        return true;
    if (!option || candidate->shape.nodes > 1 || wish->task_layout)
        return false;
    if (option == OPT_GPUS && wish->gpus > 1)
        return false;
    /* Many tasks with cards per node: the script leaves the nodes to Slurm, and so does gsub. */
    return counts->tasks <= 1 || (counts->per_node && option != OPT_GPUS);
}

static bool divides(uint64_t gpus, uint64_t nodes, uint64_t capacity, bool whole_nodes)
{
    return (whole_nodes || gpus % nodes == 0) && gpus <= nodes * capacity;
}

/* Whether --gpus outranks whatever gives the number of nodes. */
static bool nodes_yield(const struct wish *wish)
{
    const struct counts *counts = &wish->counts;
    const struct setting *written = settings_find(&wish->job.options, OPT_NODES);

    if (!counts->total || settings_have(&wish->job.options, OPT_NODELIST))
        return false;
    return written ? written->origin.layer < counts->request->origin.layer
                   : wish->task_layout != TASKS_AS_WRITTEN;
}

bool spread_cards(const struct wish *wish, struct candidate *candidate)
{
    const struct counts *counts = &wish->counts;
    const struct setting *written = settings_find(&wish->job.options, OPT_NODES);
    const bool whole_nodes = !candidate_option(candidate, KEY_GPU_OPTION);
    const uint64_t capacity = candidate->capacity ? candidate->capacity : wish->gpus;
    const bool pins_range = counts->total && counts->nodes_vary;
    uint64_t nodes = counts->nodes ? counts->nodes : counts->per_node > 0;

    if (wish->keeps_request || !wish->gpus) {
        candidate->shape = shape_measure(&candidate->job.options, wish->gpus, counts->nodes);
        return true;
    }
    /* A count in all needs a fixed number of nodes: the fewest of the range that will do. */
    while (pins_range && nodes && nodes < MIN(counts->most_nodes, wish->gpus) &&
           !divides(wish->gpus, nodes, capacity, whole_nodes))
        nodes++;
    if (nodes && !divides(wish->gpus, nodes, capacity, whole_nodes)) {
        if (!nodes_yield(wish))
            return refuse_nodes(wish, candidate, nodes);
        nodes = 0;
    }
    if (!nodes)
        nodes = fewest_nodes(wish->gpus, capacity, whole_nodes);
    if (counts->tasks &&
        (counts->tasks < nodes ||
         (counts->tasks_per_node && counts->tasks > nodes * counts->tasks_per_node)))
        return refuse_tasks(wish, candidate, nodes);
    candidate->shape = shape_measure(&candidate->job.options, wish->gpus, nodes);
    launch_lay_out(wish, candidate);
    if (pins_range ||
        (written ? nodes != counts->nodes : !nodes_go_without_saying(wish, candidate)))
        edit_put_number(
            &candidate->job, OPT_NODES, nodes,
            whole_nodes ? "the cards come with whole nodes"
            : nodes == 1
                ? "all cards on one node"
                : text_format("%s on each", units_plural(candidate->shape.gpus_per_node, "card")));
    candidate->shape = shape_measure(&candidate->job.options, wish->gpus, nodes);
    return true;
}
