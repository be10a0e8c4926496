#include "plan/summary.h"

#include <inttypes.h>

#include "plan/shape.h"
#include "util/units.h"

const char *summary_cards(const struct plan *plan)
{
    const struct counts counts = counts_read(&plan->options);
    struct strv labels = {0};
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    if (counts.shards)
        return units_plural(counts.shards, "GPU shard");
    if (!plan->shape.gpus)
        return "no GPU";
    if (!plan->chose_card)
        return units_plural(plan->shape.gpus, "GPU");
    ARRAY_EACH(candidate, &plan->candidates) {
        if (candidate->verdict == VERDICT_CHOSEN) {
            strv_add_once(&labels, candidate_label(candidate));
            most = candidate->memory > most ? candidate->memory : most;
            least = candidate->memory < least ? candidate->memory : least;
        }
    }
    if (labels.count == 1 && least == most)
        return text_format("%" PRIu64 " x %s", plan->shape.gpus, candidate_title(plan->best));
    return text_format("%" PRIu64 " x %s%s", plan->shape.gpus, strv_prose(&labels, "or"),
                       least && plan->best->facts.of[FACT_GPU_MEM].number
                           ? text_format(" (%" PRIu64 " GB or more)", least / MIB_PER_GIB)
                           : "");
}

const char *summary_of(const struct plan *plan)
{
    const struct shape *shape = &plan->shape;
    const uint64_t nodes = shape->nodes ? shape->nodes : 1;
    struct strv parts = {0};

    strv_add(&parts, summary_cards(plan));
    if (nodes > 1)
        strv_add(&parts, units_plural(nodes, "node"));
    if (shape->tasks_per_node > 1)
        strv_add(&parts, units_plural(shape->tasks_per_node * nodes, "task"));
    if (shape->cpus_per_node > 1)
        strv_add(&parts, units_plural(shape->cpus_per_node * nodes, "core"));
    if (shape->ram_per_node)
        strv_add(&parts, text_format("%s host RAM", units_size(shape->ram_per_node * nodes)));
    if (shape->minutes)
        strv_add(&parts, shape->minutes == MINUTES_UNLIMITED ? "no time limit"
                                                             : units_duration(shape->minutes));
    return strv_join(&parts, ", ");
}
