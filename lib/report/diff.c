#include "report/diff.h"

#include <inttypes.h>

#include "plan/shape.h"
#include "report/changes.h"
#include "report/style.h"
#include "util/quote.h"
#include "util/units.h"

enum {
    WIDEST_OPTION = 48
};

const char *report_cards(const struct plan *plan)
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

const char *report_summary(const struct plan *plan)
{
    const struct shape *shape = &plan->shape;
    const uint64_t nodes = shape->nodes ? shape->nodes : 1;
    struct strv parts = {0};

    strv_add(&parts, report_cards(plan));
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

static const char *reason_of(const struct change *change)
{
    const char *source = origin_text(change->setting->origin);

    if (change->is_addition)
        return change->reason;
    if (!source)
        source = "command line";
    return *change->reason ? text_format("%s, %s", source, change->reason) : source;
}

const char *report_diff(const struct plan *plan, bool in_full, bool colour)
{
    const struct changes changes = changes_of(plan, in_full || plan->has_intent);
    const char *marker = plan->request->dialect == DIALECT_SBATCH ? "#SBATCH " : "";
    struct table table = {0};

    if (!changes.count && !in_full && !plan->has_intent)
        return "";
    ARRAY_EACH(change, &changes) {
        const char *line = text_format("%c %s%s", change->is_addition ? '+' : '-', marker,
                                       setting_word(change->setting));
        struct row *row = TABLE_ADD(&table, change->is_addition ? STYLE_GREEN : STYLE_RED, line);

        ARRAY_PUSH(row, {text_format("  %s", reason_of(change)), STYLE_DIM});
    }
    const char *summary = text_format("%s: %s", plan->site->name, report_summary(plan));
    return text_format("%s\n%s", style_apply(STYLE_BOLD, colour, quote_terminal(summary)),
                       changes.count ? table_render(&table, WIDEST_OPTION, colour)
                                     : "  no changes\n");
}

const char *report_candidates(const struct plan *plan, bool colour)
{
    struct table table = {0};

    if (!plan->candidates.count)
        return "no card or queue was weighed\n";
    TABLE_ADD(&table, STYLE_BOLD, "CARD", "QUEUE", "VERDICT");
    ARRAY_EACH(candidate, &plan->candidates) {
        const bool is_chosen = candidate->verdict == VERDICT_CHOSEN;

        if (candidate->is_outsider && !candidate->is_unlisted)
            continue;
        TABLE_ADD(&table, is_chosen ? STYLE_GREEN : STYLE_PLAIN, candidate_title(candidate),
                  candidate->queue->name, candidate_outcome(candidate));
    }
    return table_render(&table, WIDEST_OPTION, colour);
}
