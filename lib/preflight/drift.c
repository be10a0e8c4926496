#include "preflight/drift.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "plan/inventory.h"
#include "preflight/names.h"
#include "preflight/preflight.h"
#include "preflight/trim.h"
#include "util/nearest.h"
#include "util/units.h"

struct inspection {
    const struct site *site;
    const struct snapshot *snapshot;
    struct diags *found;
};

static struct diag *say(const struct inspection *check, enum severity severity,
                        struct origin origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static struct diag *say(const struct inspection *check, enum severity severity,
                        struct origin origin, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    ARRAY_EACH(earlier, check->found) {
        if (text_equal(earlier->text, text))
            return earlier;
    }
    return diags_add(check->found, severity, "drift", origin, "%s", text);
}

static void check_names(const struct inspection *check, const struct entry *entry,
                        const struct strv *names, const struct strv *known, const char *noun)
{
    ARRAY_EACH(name, names) {
        if (!strv_has(known, *name))
            say(check, SEVERITY_ERROR, entry->origin, "the cluster has no %s '%s'", noun, *name)
                ->hint = nearest_hint(*name, known, "names it has");
    }
}

/* Slurm shows users only their own accounts, so one that is missing may be other people's. */
static void check_option(const struct inspection *check, const struct entry *entry)
{
    struct settings options = {0};
    struct setting setting;
    struct diag ignored;

    if (!setting_make(entry->option, entry->value, entry->origin, &setting, &ignored))
        return;
    ARRAY_PUSH(&options, setting);
    const struct demand demand = demand_read(check->snapshot, &options);
    const struct faults faults = names_check(check->snapshot, &demand);
    ARRAY_EACH(fault, &faults) {
        if (fault->diag.origin.source)
            say(check, entry->option == OPT_ACCOUNT ? SEVERITY_WARNING : SEVERITY_ERROR,
                entry->origin, "%s", fault->diag.text)
                ->hint = fault->diag.hint;
    }
}

/* A value with a {fact} is not known until there is a job. */
static void check_entry(const struct inspection *check, const struct entry *entry)
{
    const struct snapshot *snapshot = check->snapshot;
    const bool is_fixed = entry->value && !strchr(entry->value, '{');
    const struct strv names = text_split(is_fixed ? entry->value : NULL, ",");
    const struct strv word = text_split(entry->text, "");
    struct strv known = {0};

    if (entry->option == OPT_PARTITION && snapshot->partitions.count) {
        ARRAY_EACH(partition, &snapshot->partitions)
            strv_add(&known, partition->name);
        check_names(check, entry, &names, &known, "partition");
    } else if (entry->option == OPT_QOS && snapshot->qoses.count) {
        ARRAY_EACH(qos, &snapshot->qoses)
            strv_add(&known, qos->name);
        check_names(check, entry, &names, &known, "QoS");
    } else if (entry->key == KEY_FLOOR_GRES) {
        check_names(check, entry, &word, &snapshot->gres_names, "generic resource");
    } else if (entry->key == KEY_SAFE_FEATURE && !snapshot->is_partial) {
        known = snapshot_features(snapshot);
        check_names(check, entry, &word, &known, "feature");
    } else if (names.count && (entry->key == KEY_SET || entry->key == KEY_DEFAULT)) {
        check_option(check, entry);
    }
}

static void check_time(const struct inspection *check, const struct candidate *candidate,
                       const struct standing *standing)
{
    const struct entry *stated = candidate_entry(candidate, KEY_MAX_TIME);
    const uint64_t usual = standing_max_time(standing);

    /* A plugin may give a long job another QoS. */
    if (stated &&
        (stated->number < usual || (stated->number > usual && !check->snapshot->rewrites_jobs)))
        say(check, SEVERITY_WARNING, stated->origin,
            "max-time is %s, but the cluster allows %s in the partition %s",
            units_duration(stated->number), units_duration(usual), standing->partition->name);
}

static void check_queue(const struct inspection *check, const struct candidate *candidate,
                        const struct standing *standing)
{
    const struct section *queue = candidate->queue;
    const struct partition *partition = standing->partition;
    const struct entry *cards = candidate_entry(candidate, KEY_MAX_GPUS_PER_USER);
    const uint64_t most = standing_most(standing, "gres/gpu");

    check_time(check, candidate, standing);
    if (!snapshot_has_cards(check->snapshot, partition) &&
        !snapshot_hides_nodes(check->snapshot, partition) && !check->snapshot->may_grow)
        say(check, check->snapshot->rewrites_jobs ? SEVERITY_WARNING : SEVERITY_ERROR,
            queue->origin, "[queue %s] offers cards, but the partition %s has none", queue->name,
            partition->name);
    if (cards && most != NO_LIMIT && most != cards->number)
        say(check, SEVERITY_WARNING, cards->origin,
            "max-gpus-per-user is %" PRIu64 ", but the cluster allows you %" PRIu64, cards->number,
            most);
    if (standing_is_preemptible(standing) && !section_number(queue, KEY_PREEMPTIBLE, false))
        say(check, SEVERITY_ERROR, queue->origin, "jobs in the partition %s can be preempted",
            partition->name)
            ->hint = text_format("add preemptible = yes to [queue %s]", queue->name);
    /* A plugin may set the QoS, and a queue that sets none may leave it to the user. */
    if (!standing_qos_admitted(standing))
        say(check,
            section_option(queue, KEY_SET, OPT_QOS) && !check->snapshot->rewrites_jobs
                ? SEVERITY_ERROR
                : SEVERITY_WARNING,
            queue->origin, "the partition %s does not admit the QoS %s", partition->name,
            standing->qos->name);
}

static void check_memory(const struct inspection *check, const struct stock *stock)
{
    const struct entry *stated = section_entry(stock->card, KEY_MEMORY);

    ARRAY_EACH(live, &stock->live) {
        const struct live_gres *gres = live->gres;

        if (stated && gres->memory && stated->number > gres->most_memory)
            say(check, SEVERITY_ERROR, stated->origin, "memory is %s, but %s has %s at most",
                units_size(stated->number), gres->type ? gres->type : gres->model,
                units_size(gres->most_memory));
    }
}

static void check_nodes(const struct inspection *check, const struct stock *stock)
{
    static const enum key_id keys[] = {KEY_PER_NODE, KEY_NODE_CPUS, KEY_NODE_RAM};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct entry *stated = section_entry(stock->card, keys[i]);
        const bool is_ram = keys[i] == KEY_NODE_RAM;
        uint64_t most = 0;
        bool agrees = !stated;

        ARRAY_EACH(live, &stock->live) {
            const uint64_t figures[] = {live->gres->count, live->class->cpus, live->class->ram};
            /* Sites round a node's RAM, and keep some for the system. */
            const uint64_t slack = is_ram ? figures[i] / 20 : 0;

            most = MAX(most, figures[i]);
            agrees |= stated && stated->number + slack >= figures[i] &&
                      stated->number <= figures[i] + slack;
        }
        if (!agrees)
            say(check, SEVERITY_WARNING, stated->origin, "%s is %s, but nodes with %s have %s",
                key_table[keys[i]].name, stated->text, card_label(stock->card),
                is_ram ? units_size(most) : text_format("%" PRIu64, most));
    }
}

static const char *partition_text(const struct candidate *candidate)
{
    return candidate->partition ? text_format("the partition %s", candidate->partition)
                                : "the cluster";
}

static void check_place(const struct inspection *check, const struct candidate *candidate)
{
    const struct section *card = candidate->card;
    const char *type = section_text(card, KEY_TYPE);
    struct standing standing;
    const bool is_known = inventory_standing(check->snapshot, candidate, NULL, &standing);

    if (is_known)
        check_queue(check, candidate, &standing);
    if (candidate->is_unlisted) {
        say(check, SEVERITY_WARNING, candidate->queue->origin,
            "%s has %s, which [queue %s] does not list", partition_text(candidate),
            candidate_title(candidate), candidate->queue->name)
            ->hint = "gsub profile init shows the sections that it needs";
    } else if (candidate->live.count && type && candidate->kind != KIND_SHARD) {
        const char *live_type = candidate->live.items[0].gres->type;

        if (!text_equal(type, live_type))
            say(check, section_assumes(card, KEY_TYPE) ? SEVERITY_NOTE : SEVERITY_WARNING,
                section_entry(card, KEY_TYPE)->origin, "type is %s, but the cluster's %s has %s",
                type, card_label(card), live_type ? text_format("the type %s", live_type) : "none");
    } else if (!candidate->live.count && (candidate->is_absent || type) &&
               (is_known || !candidate->partition) && !check->snapshot->is_partial) {
        say(check, SEVERITY_WARNING, card->origin, "%s has no %s", partition_text(candidate),
            card_label(card));
    }
}

static void check_unused_partitions(const struct inspection *check,
                                    const struct inventory *inventory)
{
    struct strv used = {0};
    struct standing standing;

    ARRAY_EACH(stock, inventory) {
        ARRAY_EACH(place, &stock->places) {
            const struct strv names = text_split((*place)->partition, ",");

            /* A queue with no partition of its own covers them all. */
            if (!section_option((*place)->queue, KEY_SET, OPT_PARTITION) || !names.count)
                return;
            strv_add_all(&used, &names);
        }
    }
    ARRAY_EACH(partition, &check->snapshot->partitions) {
        if (!strv_has(&used, partition->name) && !partition->is_hidden &&
            snapshot_has_cards(check->snapshot, partition) &&
            standing_usual(check->snapshot, partition, &standing))
            say(check, SEVERITY_NOTE, NOWHERE, "the partition %s has cards, and no queue uses it",
                partition->name);
    }
}

/* What `gsub --workload NAME` would meet. A job that the profile itself refuses, as for want of an
 * account, is no drift. */
static void check_workload(const struct inspection *check, const char *name)
{
    struct request request = {.dialect = DIALECT_SBATCH};
    struct diags causes = {0};
    struct setting setting;
    struct plan plan;
    struct diag error;

    if (!setting_make(OPT_WORKLOAD, name, (struct origin){.layer = LAYER_COMMAND}, &setting,
                      &error))
        return;
    ARRAY_PUSH(&request.written, setting);
    if (!plan_make(&request, check->site, NULL, &plan, &error))
        return;
    bool is_certain = true;
    if (plan_make(&request, check->site, check->snapshot, &plan, &error)) {
        trim_defaults(&plan, check->snapshot, false);
        preflight_explain(&plan, check->snapshot, &causes);
        is_certain = !preflight_is_beyond_sight(&plan, check->snapshot);
    } else {
        ARRAY_PUSH(&causes, error);
    }
    if (causes.count)
        say(check, is_certain ? SEVERITY_ERROR : SEVERITY_WARNING, causes.items->origin,
            "a job with just --workload %s cannot run%s: %s", name,
            is_certain ? "" : " unless the site changes it", causes.items->text);
}

static void check_workloads(const struct inspection *check)
{
    struct strv names = text_split("train test", " ");

    ARRAY_EACH(section, &check->site->sections) {
        if (section->kind == SECTION_WORKLOAD)
            strv_add_once(&names, section->name);
    }
    ARRAY_EACH(name, &names)
        check_workload(check, *name);
}

void drift_find(const struct site *site, const struct snapshot *snapshot, struct diags *found)
{
    const struct inspection check = {site, snapshot, found};
    const struct candidates candidates = inventory_candidates(site, snapshot);
    const struct inventory inventory = inventory_take(&candidates);

    ARRAY_EACH(section, &site->sections) {
        ARRAY_EACH(entry, &section->entries)
            check_entry(&check, entry);
    }
    ARRAY_EACH(stock, &inventory) {
        ARRAY_EACH(place, &stock->places)
            check_place(&check, *place);
        if (stock->live.count && stock->places.items[0]->kind != KIND_SHARD) {
            check_memory(&check, stock);
            check_nodes(&check, stock);
        }
    }
    if (inventory.count)
        check_unused_partitions(&check, &inventory);
    check_workloads(&check);
}
