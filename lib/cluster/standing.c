#include "cluster/standing.h"

#include <strings.h>
#include <sys/param.h>

#include "request/series.h"
#include "util/units.h"

/* Slurm's names for the QoS of last resort and for the top of the tree of accounts. */
#define FALLBACK_QOS "normal"
#define TOP_ACCOUNT "root"

static const struct association *find_association(const struct snapshot *snapshot,
                                                  const char *account, const char *partition)
{
    const struct association *general = NULL;

    ARRAY_EACH(association, &snapshot->associations) {
        if (!account || strcasecmp(association->account, account) != 0)
            continue;
        if (!association->partition)
            general = association;
        else if (strcasecmp(association->partition, partition) == 0)
            return association;
    }
    return general;
}

static const char *default_qos(const struct association *association)
{
    if (association && association->default_qos)
        return association->default_qos;
    return association && association->qoses.count == 1 ? association->qoses.items[0]
                                                        : FALLBACK_QOS;
}

struct standing standing_find(const struct snapshot *snapshot, const struct partition *partition,
                              const char *account, const char *qos)
{
    const struct association *association =
        find_association(snapshot, account ? account : snapshot->default_account, partition->name);

    return (struct standing){snapshot, partition, association,
                             snapshot_qos(snapshot, qos ? qos : default_qos(association))};
}

static bool lists(const struct strv *list, const char *name)
{
    ARRAY_EACH(item, list) {
        if (strcasecmp(*item, name) == 0)
            return true;
    }
    return false;
}

static bool admits(const struct access *access, const char *name)
{
    return access->allowed.count ? lists(&access->allowed, name) : !lists(&access->denied, name);
}

bool standing_account_admitted(const struct standing *standing)
{
    const struct access *access = &standing->partition->accounts;
    const struct association *association = standing->association;

    if (!association || (SINCE(2302) && !standing->snapshot->enforces_accounts))
        return true;
    bool admitted = admits(access, association->account);
    if (!SINCE(2302))
        return admitted;
    /* From 23.02 an account in either list stands for all those below it. */
    ARRAY_EACH(parent, &association->parents) {
        const bool parent_admitted = admits(access, *parent);

        admitted =
            access->allowed.count ? admitted || parent_admitted : admitted && parent_admitted;
    }
    const bool sees_all = text_equal(association->account, TOP_ACCOUNT) ||
                          strv_has(&association->parents, TOP_ACCOUNT);
    return admitted || (access->allowed.count && !sees_all);
}

bool standing_qos_admitted(const struct standing *standing)
{
    return !standing->qos || admits(&standing->partition->qoses, standing->qos->name);
}

struct strv standing_qos_choices(const struct standing *standing)
{
    const bool is_bound = standing->association && standing->snapshot->enforces_qos;
    struct strv names = {0};

    ARRAY_EACH(qos, &standing->snapshot->qoses) {
        if (!qos->needs_reservation && admits(&standing->partition->qoses, qos->name) &&
            (!is_bound || strv_has(&standing->association->qoses, qos->name)))
            strv_add(&names, qos->name);
    }
    return names;
}

static bool settle(struct standing *standing)
{
    const struct snapshot *snapshot = standing->snapshot;

    if (!snapshot->qoses.count)
        return true;
    if ((!standing->association && snapshot->enforces_accounts) ||
        !standing_account_admitted(standing))
        return false;
    const struct strv choices = standing_qos_choices(standing);
    if (!standing->qos || !strv_has(&choices, standing->qos->name))
        standing->qos = choices.count == 1 ? snapshot_qos(snapshot, choices.items[0]) : NULL;
    return choices.count;
}

bool standing_usual(const struct snapshot *snapshot, const struct partition *partition,
                    struct standing *standing)
{
    *standing = standing_find(snapshot, partition, NULL, NULL);
    if (partition->bars_user)
        return false;
    if (settle(standing))
        return true;
    ARRAY_EACH(association, &snapshot->associations) {
        *standing = standing_find(snapshot, partition, association->account, NULL);
        if (settle(standing))
            return true;
    }
    return false;
}

/* Adds those of `more` that nothing before them replaces. `factor` is in thousandths. */
static void add_limits(struct limits *limits, const struct limits *more, uint64_t factor)
{
    const size_t stronger = limits->count;

    ARRAY_EACH(limit, more) {
        bool is_replaced = false;

        for (size_t i = 0; i < stronger; i++) {
            is_replaced |= limits->items[i].kind == limit->kind &&
                           text_equal(limits->items[i].resource, limit->resource);
        }
        if (is_replaced)
            continue;
        struct limit *added = ARRAY_PUSH(limits, *limit);
        if (factor && (limit->kind == LIMIT_PER_JOB || limit->kind == LIMIT_GROUP))
            added->value = limit->value * factor / 1000;
    }
}

struct limits standing_limits(const struct standing *standing)
{
    const struct qos *own = standing->qos;
    const struct qos *imposed = snapshot_qos(standing->snapshot, standing->partition->qos);
    const bool own_first = own && own->beats_partition_qos;
    const struct qos *order[] = {own_first ? own : imposed, own_first ? imposed : own};
    struct limits limits = {0};
    uint64_t factor = 0;

    if (!standing->snapshot->enforces_limits || !standing->association)
        return limits;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (!order[i])
            continue;
        add_limits(&limits, &order[i]->limits, 0);
        factor = factor ? factor : order[i]->limit_factor;
    }
    /* A QoS that is yet to be chosen may replace any of the association's. */
    if (own)
        add_limits(&limits, &standing->association->limits, factor);
    return limits;
}

uint64_t standing_most(const struct standing *standing, const char *resource)
{
    const struct limits limits = standing_limits(standing);
    uint64_t most = NO_LIMIT;

    ARRAY_EACH(limit, &limits) {
        if (limit->kind >= LIMIT_PER_JOB && limit->kind <= LIMIT_GROUP &&
            text_equal(limit->resource, resource))
            most = MIN(most, limit->value);
    }
    return most;
}

uint64_t standing_max_time(const struct standing *standing)
{
    const struct qos *qos = standing->qos;
    const struct limits limits = standing_limits(standing);
    uint64_t most = qos && qos->lifts_max_time ? MINUTES_UNLIMITED : standing->partition->max_time;

    ARRAY_EACH(limit, &limits) {
        if (limit->kind == LIMIT_TIME && !(qos && qos->scales_time))
            most = MIN(most, limit->value);
    }
    return most;
}

bool standing_is_preemptible(const struct standing *standing)
{
    if (standing->snapshot->preempts_by_qos && standing->qos)
        return standing->qos->is_preemptible;
    return standing->partition->is_preemptible;
}

uint64_t snapshot_gpu_limit(const struct snapshot *snapshot, const struct settings *options)
{
    const struct partition_list partitions =
        snapshot_partitions(snapshot, settings_value(options, OPT_PARTITION));
    uint64_t most = 0;

    ARRAY_EACH(partition, &partitions) {
        if (!*partition)
            return 0;
        const struct standing standing =
            standing_find(snapshot, *partition, settings_value(options, OPT_ACCOUNT),
                          settings_value(options, OPT_QOS));
        const uint64_t here = standing.qos ? standing_most(&standing, "gres/gpu") : NO_LIMIT;
        most = MAX(most, here);
    }
    return most == NO_LIMIT ? 0 : most;
}
