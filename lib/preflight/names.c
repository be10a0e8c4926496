#include "preflight/names.h"

#include <inttypes.h>
#include <string.h>

#include "cluster/standing.h"
#include "request/indexes.h"
#include "util/nearest.h"
#include "util/units.h"

struct lookup {
    const struct snapshot *snapshot;
    const struct demand *demand;
    struct faults faults;
};

/* Adds a fault about `word`, a part of the setting's value. The cure is the nearest known name. */
static void add_unknown(struct lookup *lookup, struct fault fault, const struct setting *setting,
                        const char *word, const struct strv *known, const char *plural)
{
    const char *nearest = nearest_name(word, known);

    fault.diag.hint = nearest_hint(word, known, plural);
    if (nearest && setting) {
        fault.cure = setting->id;
        fault.cure_value = text_replace(setting->value, word, nearest);
    }
    ARRAY_PUSH(&lookup->faults, fault);
}

static void check_partitions(struct lookup *lookup)
{
    const struct snapshot *snapshot = lookup->snapshot;
    const struct setting *setting = settings_find(lookup->demand->options, OPT_PARTITION);
    const struct strv names = text_split(setting ? setting->value : NULL, ",");
    struct strv known = {0};

    if (!snapshot->partitions.count)
        return;
    ARRAY_EACH(partition, &snapshot->partitions) {
        if (!partition->is_hidden && !partition->bars_user)
            strv_add(&known, partition->name);
    }
    ARRAY_EACH(name, &names) {
        if (!snapshot_partition(snapshot, *name))
            add_unknown(lookup,
                        fault_make("unknown-partition", setting, "%s has no partition '%s'",
                                   snapshot->cluster, *name),
                        setting, *name, &known, "partitions");
    }
    if (!names.count && !snapshot_partition(snapshot, NULL) && !snapshot->rewrites_jobs &&
        !settings_have(lookup->demand->options, OPT_RESERVATION))
        ARRAY_PUSH(&lookup->faults,
                   fault_make("no-partition", NULL,
                              "the job names no partition, and %s has no default one",
                              snapshot->cluster))
            ->diag.hint = nearest_hint("", &known, "partitions");
}

static void check_features(struct lookup *lookup, enum option_id id,
                           const struct constraint *constraint)
{
    const struct setting *setting = settings_find(lookup->demand->options, id);
    const struct strv names = constraint_features(constraint);

    if (!names.count || lookup->snapshot->is_partial)
        return;
    const struct strv known = snapshot_features(lookup->snapshot);
    ARRAY_EACH(name, &names) {
        if (!strv_has(&known, *name))
            add_unknown(
                lookup,
                fault_make("unknown-feature", setting, "no node has the feature '%s'", *name),
                setting, *name, &known, "features");
    }
}

static void check_resources(struct lookup *lookup)
{
    const struct strv *known = &lookup->snapshot->gres_names;

    ARRAY_EACH(need, &lookup->demand->needs) {
        if (!strv_has(known, need->item.name))
            add_unknown(lookup,
                        fault_make("unknown-gres", need->setting,
                                   "%s has no generic resource '%s' (GresTypes)",
                                   lookup->snapshot->cluster, need->item.name),
                        need->setting, need->item.name, known, "resources");
    }
}

const char *names_unknown_reservation(const struct snapshot *snapshot,
                                      const struct settings *options)
{
    const struct strv names = text_split(settings_value(options, OPT_RESERVATION), ",");

    ARRAY_EACH(name, &names) {
        if (!snapshot_reservation(snapshot, *name))
            return *name;
    }
    return NULL;
}

static void check_reservations(struct lookup *lookup)
{
    const struct snapshot *snapshot = lookup->snapshot;
    const struct setting *setting = settings_find(lookup->demand->options, OPT_RESERVATION);
    const char *name = names_unknown_reservation(snapshot, lookup->demand->options);
    struct strv known = {0};

    if (!name || snapshot->hides_reservations)
        return;
    ARRAY_EACH(reservation, &snapshot->reservations)
        strv_add(&known, reservation->name);
    add_unknown(lookup,
                fault_make("unknown-reservation", setting,
                           "%s has no reservation '%s'; it may have ended", snapshot->cluster,
                           name),
                setting, name, &known, "reservations");
}

/* `item` is NAME or NAME:COUNT. */
static void check_licence(struct lookup *lookup, const struct setting *setting, const char *item)
{
    const struct snapshot *snapshot = lookup->snapshot;
    const char *name = text_copy(item, strcspn(item, ":"));
    struct strv known = {0};
    uint64_t asked = 1;
    uint64_t total = 0;

    if (strchr(item, ':') && !units_parse_count(strchr(item, ':') + 1, &asked))
        return;
    ARRAY_EACH(licence, &snapshot->licences) {
        strv_add_once(&known, licence->name);
        total += text_equal(licence->name, name) ? licence->count : 0;
    }
    if (!strv_has(&known, name)) {
        add_unknown(lookup,
                    fault_make("unknown-licence", setting, "%s has no licence '%s'",
                               snapshot->cluster, name),
                    setting, name, &known, "licences");
    } else if (asked > total) {
        struct fault fault =
            fault_make("licence-count", setting, "the job asks for %s of %s, and %s has %" PRIu64,
                       units_plural(asked, "licence"), name, snapshot->cluster, total);

        fault.cure = total ? OPT_LICENSES : OPT_UNKNOWN;
        fault.cure_value =
            text_replace(setting->value, item, text_format("%s:%" PRIu64, name, total));
        ARRAY_PUSH(&lookup->faults, fault);
    }
}

/* Only a plain list: the other forms differ by series. */
static void check_licences(struct lookup *lookup)
{
    const struct setting *setting = settings_find(lookup->demand->options, OPT_LICENSES);

    if (!setting || lookup->snapshot->hides_licences || strpbrk(setting->value, "|(*="))
        return;
    const struct strv items = text_split(setting->value, ",;");
    ARRAY_EACH(item, &items)
        check_licence(lookup, setting, *item);
}

/* It has no cure: whom to bill is for the user to say. */
static void add_account_fault(struct lookup *lookup, const struct partition *partition)
{
    const struct setting *setting = settings_find(lookup->demand->options, OPT_ACCOUNT);
    const struct strv accounts = snapshot_accounts(lookup->snapshot);
    const char *name = setting ? setting->value : lookup->snapshot->default_account;
    struct fault fault;

    if (!accounts.count || !name)
        fault = fault_make("unknown-account", setting, "you have no account on %s",
                           lookup->snapshot->cluster);
    else if (strv_has(&accounts, text_lower(name)))
        fault = fault_make("unknown-account", setting,
                           "your membership of the account %s does not cover the partition %s",
                           name, partition->name);
    else
        fault =
            fault_make("unknown-account", setting, "you are no member of an account '%s'", name);
    fault.diag.hint = accounts.count
                          ? nearest_hint(name ? name : "", &accounts, "accounts you have")
                          : "ask the cluster's administrators for one";
    ARRAY_PUSH(&lookup->faults, fault);
}

static void check_qos(struct lookup *lookup, const struct standing *standing)
{
    const struct settings *options = lookup->demand->options;
    const struct setting *setting = settings_find(options, OPT_QOS);
    const struct strv names = text_split(setting ? setting->value : NULL, ",");
    const struct strv *permitted = &standing->association->qoses;

    ARRAY_EACH(name, &names) {
        const struct qos *qos = snapshot_qos(lookup->snapshot, *name);

        if (!qos)
            add_unknown(lookup,
                        fault_make("unknown-qos", setting, "%s has no QoS '%s'",
                                   lookup->snapshot->cluster, *name),
                        setting, *name, permitted, "QoS you may use");
        else if (!strv_has(permitted, qos->name))
            add_unknown(lookup,
                        fault_make("unknown-qos", setting, "the account %s may not use the QoS %s",
                                   standing->association->account, qos->name),
                        setting, *name, permitted, "QoS you may use");
        else if (qos->needs_reservation && !settings_have(options, OPT_RESERVATION))
            ARRAY_PUSH(&lookup->faults,
                       fault_make("qos-reservation", setting,
                                  "the QoS %s is only for jobs with a reservation", qos->name));
    }
}

/* Slurm looks the association up for one partition of a list, so any that has one may do. */
static void check_accounting(struct lookup *lookup)
{
    const struct snapshot *snapshot = lookup->snapshot;
    const struct settings *options = lookup->demand->options;
    const struct partition_list partitions =
        snapshot_partitions(snapshot, lookup->demand->partitions);
    struct standing standing = {0};

    if (!snapshot->enforces_accounts || snapshot->hides_accounting)
        return;
    ARRAY_EACH(partition, &partitions) {
        if (*partition && !standing.association)
            standing =
                standing_find(snapshot, *partition, settings_value(options, OPT_ACCOUNT), NULL);
    }
    if (standing.partition && !standing.association)
        add_account_fault(lookup, standing.partition);
    else if (standing.association && snapshot->enforces_qos)
        check_qos(lookup, &standing);
}

static void check_array(struct lookup *lookup)
{
    const struct setting *setting = settings_find(lookup->demand->options, OPT_ARRAY);
    const uint64_t size = lookup->snapshot->max_array_size;
    const uint64_t tasks = lookup->snapshot->max_array_tasks;
    struct indexes indexes;
    struct fault fault;

    if (!setting || !indexes_measure(setting->value, &indexes) ||
        (indexes.highest < size && (indexes.count <= tasks || tasks >= size)))
        return;
    if (!size)
        fault = fault_make("array-size", setting, "job arrays are turned off (MaxArraySize=0)");
    else if (indexes.highest >= size)
        fault = fault_make("array-size", setting,
                           "the array's index goes up to %" PRIu64
                           ", and the highest allowed is %" PRIu64 " (MaxArraySize=%" PRIu64 ")",
                           indexes.highest, size - 1, size);
    else
        fault = fault_make("array-size", setting,
                           "the array has %" PRIu64 " tasks, and %" PRIu64
                           " are allowed (max_array_tasks)",
                           indexes.count, tasks);
    if (size && tasks) {
        const uint64_t most = tasks < size ? tasks : size;

        fault.cure = OPT_ARRAY;
        fault.cure_value =
            text_format("0-%" PRIu64, (indexes.count < most ? indexes.count : most) - 1);
        fault.diag.hint = "the limit is on the index, so give each part its offset as an argument";
    }
    ARRAY_PUSH(&lookup->faults, fault);
}

struct faults names_check(const struct snapshot *snapshot, const struct demand *demand)
{
    struct lookup lookup = {snapshot, demand, .faults = {0}};

    check_partitions(&lookup);
    check_accounting(&lookup);
    check_features(&lookup, OPT_CONSTRAINT, &demand->constraint);
    check_features(&lookup, OPT_PREFER, &demand->preference);
    check_resources(&lookup);
    check_reservations(&lookup);
    check_licences(&lookup);
    check_array(&lookup);
    return lookup.faults;
}
