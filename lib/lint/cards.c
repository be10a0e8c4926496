/* Faults in the request for GPUs. */
#include <string.h>
#include <strings.h>

#include "lint/rule.h"
#include "plan/plan.h"
#include "plan/shape.h"
#include "request/gres.h"
#include "request/layout.h"
#include "util/units.h"

void check_gres_name(struct lint *lint)
{
    const struct setting *gres = lint->in_force[OPT_GRES];
    const struct gres_items items = gres_parse(gres ? gres->value : NULL);

    if (gres && !*gres->value)
        lint_report(lint, gres->origin, "remove it, or write --gres=none", "--gres is empty");
    for (size_t i = 0; gres && i < items.count; i++) {
        const char *name = items.items[i].name;

        if (strcasecmp(name, "gpus") == 0 || text_equal(name, "GPU"))
            lint_report(lint, gres->origin, "write gpu", "Slurm has no resource '%s'", name);
    }
}

static bool is_per_node(const struct setting *setting)
{
    return setting->id == OPT_GRES || setting->id == OPT_GPUS_PER_NODE;
}

static uint64_t count_of(const struct setting *setting)
{
    const struct gres_items cards = gres_cards(setting);

    return gres_total(&cards);
}

/* A total with a count for each node or task is Slurm's way to lay cards out, so it is a fault only
 * where the one was meant to replace the other. */
static void check_pair(struct lint *lint, const struct setting *earlier,
                       const struct setting *later)
{
    const bool is_override = earlier->origin.layer != later->origin.layer;
    const bool is_same_unit = is_per_node(earlier) && is_per_node(later);
    const bool is_gres_and_total = (earlier->id == OPT_GRES && later->id == OPT_GPUS) ||
                                   (earlier->id == OPT_GPUS && later->id == OPT_GRES);
    const bool is_laid_out =
        counts_read(&lint->options).nodes > 1 && lint->in_force[OPT_NODES] && !is_override;

    if (!is_override && !is_same_unit && (!is_gres_and_total || is_laid_out))
        return;
    /* Newer series refuse some pairs, and then Slurm gets neither. */
    if (is_same_unit && layout_cards_conflict(&lint->options, 0))
        return;
    if (count_of(earlier) != count_of(later))
        lint_report(lint, later->origin, "count the cards with one option",
                    "%s does not replace %s: Slurm gets both, and %s", setting_typed(later),
                    lint_cite(earlier),
                    is_same_unit ? "obeys --gres" : "takes nodes or tasks until they agree");
    else if (!lint->is_submission)
        lint_report(lint, later->origin, "keep one of them", "%s and %s both count the cards",
                    setting_typed(later), lint_cite(earlier));
}

void check_gpu_counts(struct lint *lint)
{
    struct settings counters = {0};

    ARRAY_EACH(setting, &lint->options) {
        const bool is_dropped = lint->plan && settings_have(&lint->plan->dropped, setting->id);

        if (!count_of(setting) || (is_dropped && lint->is_submission))
            continue;
        ARRAY_EACH(earlier, &counters)
            check_pair(lint, earlier, setting);
        ARRAY_PUSH(&counters, *setting);
    }
}

/* Only where it is the size of a card, and nothing else in the job says which card it wants. */
void check_mem_per_gpu(struct lint *lint)
{
    const struct setting *memory = lint->in_force[OPT_MEM_PER_GPU];

    if (!memory)
        return;
    const struct strv card_sizes = text_split("11G 12G 16G 24G 32G 40G 48G 80G 94G 96G 141G", " ");
    const char *size = units_size(memory->number);
    const char *usual =
        lint->plan ? section_text(site_main(lint->plan->site), KEY_MEMORY_OPTION) : NULL;
    if (!strv_has(&card_sizes, size) || !strpbrk(memory->value, "Gg") ||
        text_equal(usual, memory->name) || counts_read(&lint->options).types.count ||
        lint->in_force[OPT_CONSTRAINT] || lint->in_force[OPT_GPU] || lint->in_force[OPT_GPU_MEM])
        return;
    lint_report(lint, memory->origin,
                text_format("for a card of that size, use #GSUB --gpu-mem %s", size),
                "%s is host RAM, not the memory of the card", setting_typed(memory));
}

static bool lives_for_cards(const struct snapshot *snapshot, const char *name)
{
    const struct partition *partition = snapshot_partition(snapshot, name);
    bool has_nodes = false;

    if (!partition || partition->is_whole_node || partition->is_default ||
        snapshot->rewrites_jobs || snapshot_hides_nodes(snapshot, partition))
        return false;
    ARRAY_EACH(class, &snapshot->classes) {
        if (!strv_has(&class->partitions, name))
            continue;
        if (!class_gres_count(class, "gpu", NULL))
            return false;
        has_nodes = true;
    }
    return has_nodes;
}

static bool is_profiled_for_cards(const struct site *site, const char *name)
{
    bool is_known = false;

    if (site->is_drafted)
        return false;
    ARRAY_EACH(queue, &site->sections) {
        if (queue->kind != SECTION_QUEUE ||
            !text_equal(section_option(queue, KEY_SET, OPT_PARTITION), name))
            continue;
        const struct candidate scopes = {
            .scopes = {[SCOPE_QUEUE] = queue, [SCOPE_SITE] = site_main(site)}};
        if (queue_offers(queue, NULL) || !candidate_option(&scopes, KEY_GPU_OPTION))
            return false;
        is_known = true;
    }
    return is_known;
}

/* Where every node has cards, a job that needs none has nowhere else to go. */
static bool has_plain_nodes(const struct snapshot *snapshot)
{
    ARRAY_EACH(class, &snapshot->classes) {
        if (!class_gres_count(class, "gpu", NULL))
            return true;
    }
    return false;
}

/* A partition's name proves nothing: on some sites its cards come with the node, unasked. */
void check_no_gpu(struct lint *lint)
{
    const struct setting *partition = lint->in_force[OPT_PARTITION];
    const struct plan *plan = lint->plan;

    if (!partition || !plan || plan->shape.gpus || counts_read(&lint->options).request ||
        settings_have(&plan->options, OPT_EXCLUSIVE) || settings_have(&plan->options, OPT_CLUSTERS))
        return;
    if (lint->is_submission && lint->snapshot && !has_plain_nodes(lint->snapshot))
        return;
    if (is_profiled_for_cards(plan->site, partition->value) ||
        (lint->snapshot && lives_for_cards(lint->snapshot, partition->value)))
        lint_report(lint, partition->origin, "add --gpus=1, or --gpus=0 if it needs none",
                    "%s is a partition of GPU nodes, but the job asks for no GPU and gets none",
                    partition->value);
}
