#include "preflight/remedy.h"

#include <inttypes.h>

#include "cluster/standing.h"
#include "plan/retype.h"
#include "plan/shape.h"
#include "preflight/placement.h"
#include "util/units.h"

enum {
    MOST_CURES = 6
};

struct variant {
    struct settings options;
    struct settings changes; /* from the plan's */
};

/* Leaves other copies of the variant as they are. */
static struct variant with(struct variant variant, enum option_id id, const char *value)
{
    struct variant changed = {0};
    struct setting setting;
    struct diag ignored;

    if (!setting_make(id, value, NOWHERE, &setting, &ignored) ||
        text_equal(settings_value(&variant.options, id), value))
        return variant;
    ARRAY_EACH(old, &variant.options) {
        if (old->id != id)
            ARRAY_PUSH(&changed.options, *old);
    }
    ARRAY_EACH(old, &variant.changes) {
        if (old->id != id)
            ARRAY_PUSH(&changed.changes, *old);
    }
    ARRAY_PUSH(&changed.options, setting);
    ARRAY_PUSH(&changed.changes, setting);
    return changed;
}

static bool runs(const struct snapshot *snapshot, const struct variant *variant)
{
    return !placement_obstacle(snapshot, &variant->options).diag.text;
}

static bool try_qoses(const struct snapshot *snapshot, const struct partition *partition,
                      struct variant *variant)
{
    const struct standing standing =
        standing_find(snapshot, partition, settings_value(&variant->options, OPT_ACCOUNT), NULL);
    const struct strv choices = standing_qos_choices(&standing);

    if (runs(snapshot, variant))
        return true;
    for (int preemptible = 0; preemptible <= 1; preemptible++) {
        ARRAY_EACH(name, &choices) {
            const struct variant other = with(*variant, OPT_QOS, *name);

            if (snapshot_qos(snapshot, *name)->is_preemptible == preemptible &&
                runs(snapshot, &other)) {
                *variant = other;
                return true;
            }
        }
    }
    return false;
}

/* 0 for the job's own partition, and more the worse a move would be. */
static unsigned drawback(const struct snapshot *snapshot, const struct partition *partition,
                         const struct settings *options)
{
    const struct counts counts = counts_read(options);

    if (partition == snapshot_partition(snapshot, settings_value(options, OPT_PARTITION)))
        return 0;
    return 1U + (!counts.request && snapshot_has_cards(snapshot, partition)) +
           2U * partition->is_whole_node + 4U * partition->is_preemptible;
}

/* A MinNodes would make it another job. */
static bool is_open_to(const struct partition *partition, const struct demand *demand)
{
    return !partition->is_hidden && !partition->is_stopped &&
           partition->min_nodes <= demand->least_nodes;
}

/* The same job in another partition, or under another QoS. */
static bool move(const struct snapshot *snapshot, struct variant *variant)
{
    const struct variant start = *variant;
    const struct demand demand = demand_read(snapshot, &start.options);
    unsigned least = UINT32_MAX;

    ARRAY_EACH(partition, &snapshot->partitions) {
        const unsigned cost = drawback(snapshot, partition, &start.options);
        struct variant moved = cost ? with(start, OPT_PARTITION, partition->name) : start;

        if (cost < least && (!cost || is_open_to(partition, &demand)) &&
            try_qoses(snapshot, partition, &moved)) {
            least = cost;
            *variant = moved;
        }
    }
    return least != UINT32_MAX;
}

/* Cures one fault after another, and moves the job if one has no cure. */
static bool cure(const struct snapshot *snapshot, struct variant *variant)
{
    for (unsigned round = 0; round < MOST_CURES; round++) {
        const struct fault fault = placement_obstacle(snapshot, &variant->options);

        if (!fault.diag.text)
            return true;
        if (!fault.cure)
            return move(snapshot, variant);
        *variant = with(*variant, fault.cure, fault.cure_value);
    }
    return false;
}

static const char *command(const struct plan *plan, const struct variant *variant)
{
    const struct counts counts = counts_read(&variant->options);
    struct strv words = {0};

    ARRAY_EACH(change, &variant->changes) {
        const struct setting *planned = settings_find(&plan->options, change->id);

        /* Cards that gsub spelt are asked for as intent. */
        if (plan->has_intent && planned && planned->reason && gres_cards(change).count)
            strv_add(&words, text_format("--gpus %" PRIu64, counts_gpus(&counts)));
        else if (plan->has_intent && change->id == OPT_TIME)
            strv_add(&words, text_format("--hours %s", units_hours(change->number)));
        else
            strv_add(&words, text_format("--%s %s", change->name, change->value));
    }
    return retype_command(plan->request,
                          settings_have(&variant->changes, OPT_TIME) ? OPT_TIME : OPT_UNKNOWN,
                          strv_join(&words, " "));
}

/* A comment, so that the line still pastes into a shell. */
static const char *caveat(const struct snapshot *snapshot, const struct variant *variant)
{
    const char *name = settings_value(&variant->changes, OPT_PARTITION);
    const struct partition *partition = name ? snapshot_partition(snapshot, name) : NULL;
    const struct qos *qos = snapshot_qos(snapshot, settings_value(&variant->changes, OPT_QOS));

    if ((qos && qos->is_preemptible) || (!qos && partition && partition->is_preemptible))
        return "  # can be preempted there";
    return partition && partition->is_whole_node ? "  # takes whole nodes there" : "";
}

/* Only names them: whom to bill is for the user to say. */
static void mention_accounts(const struct snapshot *snapshot, const struct variant *variant,
                             struct diag *diag)
{
    const struct strv accounts = snapshot_accounts(snapshot);
    struct strv working = {0};

    ARRAY_EACH(account, &accounts) {
        const struct variant billed = with(*variant, OPT_ACCOUNT, *account);

        if (runs(snapshot, &billed))
            strv_add(&working, text_format("--account %s", *account));
    }
    if (working.count)
        strv_add(&diag->details, text_format("it could run with %s", strv_prose(&working, "or")));
}

void remedy_suggest(const struct plan *plan, const struct snapshot *snapshot, struct diag *diag)
{
    const struct variant start = {plan->options, .changes = {0}};
    const bool is_misspelt = text_after(diag->rule, "unknown-");
    struct variant cured = start;
    struct variant moved = start;

    if (runs(snapshot, &start))
        return;
    const bool can_cure = cure(snapshot, &cured);
    const bool can_move = !(is_misspelt && can_cure) && move(snapshot, &moved);
    if ((can_cure || can_move) && diag->hint)
        strv_add(&diag->details, diag->hint);
    mention_accounts(snapshot, &start, diag);
    if (!can_cure && !can_move)
        return;
    const struct variant *first = can_cure ? &cured : &moved;
    diag->hint = text_format(RETYPE_HINT "%s%s", command(plan, first), caveat(snapshot, first));
    if (can_move && !text_equal(command(plan, &moved), command(plan, first))) {
        strv_add(&diag->details, text_format("the job fits as it is with: %s%s",
                                             command(plan, &moved), caveat(snapshot, &moved)));
    }
}
