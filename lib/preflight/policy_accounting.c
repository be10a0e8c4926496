#include <inttypes.h>
#include <sys/param.h>

#include "preflight/policy.h"
#include "request/indexes.h"
#include "util/units.h"

struct audit {
    const struct standing *standing;
    const struct demand *demand;
    const struct room *room;
    uint64_t nodes; /* the fewest that it can get */
};

typedef struct fault checker(const struct audit *audit, const struct limit *limit);
static checker check_amount, check_per_node, check_minimum, check_time, check_jobs;

static const struct {
    checker *check;
    const char *rule;
    const char *name; /* sacctmgr's */
    const char *scope;
    bool counts_queued; /* Slurm rejects a job that is past it */
} kinds[LIMIT_KINDS] = {
    [LIMIT_TIME] = {check_time, "accounting-time", "MaxWall", "", false},
    [LIMIT_RUNNING_JOBS] = {check_jobs, "accounting-jobs", "MaxJobs", "", false},
    [LIMIT_SUBMITTED_JOBS] = {check_jobs, "accounting-jobs", "MaxSubmitJobs", " in the queue",
                              true},
    [LIMIT_GROUP_RUNNING_JOBS] = {check_jobs, "accounting-jobs", "GrpJobs", "", false},
    [LIMIT_GROUP_SUBMITTED_JOBS] = {check_jobs, "accounting-jobs", "GrpSubmitJobs", " in the queue",
                                    true},
    [LIMIT_PER_JOB] = {check_amount, "accounting-size", "MaxTRESPerJob", " per job", false},
    [LIMIT_PER_USER] = {check_amount, "accounting-size", "MaxTRESPerUser", " per user", false},
    [LIMIT_PER_ACCOUNT] = {check_amount, "accounting-size", "MaxTRESPerAccount", " per account",
                           false},
    [LIMIT_GROUP] = {check_amount, "accounting-size", "GrpTRES", " for all its jobs together",
                     false},
    [LIMIT_PER_NODE] = {check_per_node, "accounting-size", "MaxTRESPerNode", " per node", false},
    [LIMIT_MINUTES_PER_JOB] = {check_time, "accounting-time", "MaxTRESMinsPerJob", "", false},
    [LIMIT_MINUTES_PER_USER] = {check_time, "accounting-time", "MaxTRESRunMinsPerUser", "", false},
    [LIMIT_MINUTES_PER_ACCOUNT] = {check_time, "accounting-time", "MaxTRESRunMinsPerAccount", "",
                                   false},
    [LIMIT_GROUP_MINUTES] = {check_time, "accounting-time", "GrpTRESRunMins", "", false},
    [LIMIT_MINIMUM] = {check_minimum, "accounting-minimum", "MinTRESPerJob", " at least", false},
};

static const char *allows(const struct limit *limit, const char *amount)
{
    return text_format(", and the %s %s %s%s (%s)", limit->holder,
                       limit->kind == LIMIT_MINIMUM ? "demands" : "allows", amount,
                       kinds[limit->kind].scope, kinds[limit->kind].name);
}

static bool takes_whole_nodes(const struct audit *audit)
{
    return audit->standing->partition->is_whole_node || audit->demand->is_exclusive;
}

/* What each node adds to the job's bill whatever it asks for: all that the smallest node has. */
static uint64_t whole_node(const struct audit *audit, const char *resource)
{
    const struct settings *options = audit->demand->options;
    const char *type = text_after(resource, "gres/gpu:");
    const bool wants_all_ram = settings_number(options, OPT_MEM, 1) == 0;
    uint64_t least = audit->room->classes.count ? NO_LIMIT : 0;

    ARRAY_EACH(class, &audit->room->classes) {
        uint64_t amount = 0;

        if (text_equal(resource, "mem"))
            amount = wants_all_ram ? (*class)->ram : 0;
        else if (takes_whole_nodes(audit) && text_equal(resource, "cpu"))
            amount = MIN((*class)->cpus, audit->standing->partition->max_cpus_per_node);
        else if (takes_whole_nodes(audit) && (type || text_equal(resource, "gres/gpu")))
            amount = class_gres_count(*class, "gpu", type);
        least = MIN(least, amount);
    }
    return least;
}

/* What the options ask for on `nodes` nodes, or with `nodes` 0 on any one of them. */
static uint64_t asked(const struct demand *demand, const char *resource, uint64_t nodes)
{
    const struct strv gres = text_split(text_after(resource, "gres/"), ":");

    if (gres.count) {
        return nodes ? demand_gres(demand, gres.items[0], gres.items[1], nodes)
                     : demand_gres_on_node(demand, gres.items[0], gres.items[1]);
    }
    if (text_equal(resource, "cpu"))
        return nodes ? demand_cpus(demand, nodes) : demand_cpus_on_node(demand);
    if (text_equal(resource, "mem")) {
        return demand_ram(demand, MAX(nodes, 1), asked(demand, "cpu", nodes),
                          asked(demand, "gres/gpu", nodes));
    }
    return text_equal(resource, "node") ? nodes : 0;
}

static uint64_t billed(const struct audit *audit, const char *resource)
{
    return MAX(asked(audit->demand, resource, audit->nodes),
               demand_product(whole_node(audit, resource), audit->nodes));
}

static uint64_t most_nodes(const struct audit *audit)
{
    const uint64_t allowed = standing_most(audit->standing, "node");

    return MAX(MIN(audit->demand->most_nodes, allowed), audit->nodes);
}

static struct fault check_amount(const struct audit *audit, const struct limit *limit)
{
    const bool is_per_node = limit->kind == LIMIT_PER_NODE;
    const uint64_t nodes = audit->nodes;
    const char *bound = allows(limit, fault_amount(limit->resource, limit->value));
    const char *where = is_per_node ? " on one node" : "";
    const uint64_t in_all = asked(audit->demand, limit->resource, nodes);
    const uint64_t on_node = asked(audit->demand, limit->resource, 0);
    const uint64_t amount = is_per_node ? MAX(on_node, in_all / most_nodes(audit)) : in_all;
    const uint64_t whole =
        demand_product(whole_node(audit, limit->resource), is_per_node ? 1 : nodes);

    if (amount > limit->value) {
        return fault_excess(kinds[limit->kind].rule, audit->demand, limit->resource, amount,
                            limit->value, text_format("%s%s", where, bound));
    }
    if (whole <= limit->value)
        return (struct fault){0};
    const struct setting *culprit = settings_find(
        audit->demand->options, text_equal(limit->resource, "mem") ? OPT_MEM : OPT_EXCLUSIVE);
    return fault_make(kinds[limit->kind].rule, culprit, "the job takes whole nodes, and so %s%s%s",
                      fault_amount(limit->resource, whole), where, bound);
}

/* Left to itself Slurm packs a job on the fewest nodes, and only then looks at this limit. It never
 * spreads the job to meet it, though it may because other jobs are in the way. */
static struct fault check_per_node(const struct audit *audit, const struct limit *limit)
{
    const uint64_t in_all = asked(audit->demand, limit->resource, audit->nodes);
    struct fault fault = check_amount(audit, limit);

    if (fault.diag.text || audit->demand->states_nodes || !audit->room->classes.count ||
        !limit->value || in_all / audit->nodes <= limit->value)
        return fault;
    fault = fault_make(kinds[limit->kind].rule, settings_find(audit->demand->options, OPT_NTASKS),
                       "the job asks for %s, which Slurm packs on %s%s",
                       fault_amount(limit->resource, in_all), units_plural(audit->nodes, "node"),
                       allows(limit, fault_amount(limit->resource, limit->value)));
    fault.is_uncertain = true;
    fault.cure = OPT_NODES;
    fault.cure_value = text_format("%" PRIu64, units_divide(in_all, limit->value));
    return fault;
}

/* Only of cards, since Slurm rounds cores and RAM up. */
static struct fault check_minimum(const struct audit *audit, const struct limit *limit)
{
    const struct demand *demand = audit->demand;
    const uint64_t cards = demand_gres(demand, "gpu", NULL, audit->nodes);
    const bool is_exact =
        !cards || demand->most_nodes == audit->nodes || settings_have(demand->options, OPT_GPUS);

    if (!text_equal(limit->resource, "gres/gpu") || cards >= limit->value || !is_exact ||
        demand->cards_are_unclear || takes_whole_nodes(audit) ||
        settings_have(demand->options, OPT_NTASKS_PER_GPU) ||
        settings_have(demand->options, OPT_GPUS_PER_SOCKET))
        return (struct fault){0};
    struct fault fault = fault_make(
        kinds[limit->kind].rule, demand->needs.count ? demand->needs.items->setting : NULL,
        "the job asks for %s%s", cards ? fault_amount(limit->resource, cards) : "no GPU",
        allows(limit, fault_amount(limit->resource, limit->value)));
    if (!demand->needs.count) {
        fault.cure = OPT_GRES;
        fault.cure_value = text_format("gpu:%" PRIu64, limit->value);
    }
    return fault;
}

static struct fault check_time(const struct audit *audit, const struct limit *limit)
{
    const struct qos *qos = audit->standing->qos;
    /* Backfill cuts the time to --time-min after it tests MaxWall, and before the others. */
    const bool may_shrink = limit->resource && settings_have(audit->demand->options, OPT_TIME_MIN);
    const enum option_id id = may_shrink ? OPT_TIME_MIN : OPT_TIME;
    const struct setting *time = settings_find(audit->demand->options, id);
    const uint64_t minutes = time ? time->number : policy_minutes(audit->standing, audit->demand);
    const uint64_t amount = limit->resource ? billed(audit, limit->resource) : 1;

    if (!amount || minutes <= limit->value / amount || (qos && qos->scales_time))
        return (struct fault){0};
    const char *most = units_duration(limit->value / amount);
    return fault_overtime(
        kinds[limit->kind].rule, audit->demand, id, minutes, limit->value / amount,
        allows(limit, limit->resource
                          ? text_format("%s with %s", most, fault_amount(limit->resource, amount))
                          : most));
}

static struct fault check_jobs(const struct audit *audit, const struct limit *limit)
{
    const struct setting *array = settings_find(audit->demand->options, OPT_ARRAY);
    struct indexes indexes = {0};
    const bool counts_tasks =
        kinds[limit->kind].counts_queued && array && indexes_measure(array->value, &indexes);
    const uint64_t jobs = counts_tasks ? indexes.count : 1;

    if (jobs <= limit->value)
        return (struct fault){0};
    return fault_make(kinds[limit->kind].rule, counts_tasks ? array : NULL, "this is %s%s",
                      units_plural(jobs, "job"),
                      allows(limit, limit->value ? units_plural(limit->value, "job") : "no job"));
}

/* A job that has passed the partition's checks has its MinNodes. With fewer tasks than that, what
 * it is billed for is clear only on whole nodes. */
static uint64_t least_nodes(const struct standing *standing, const struct demand *demand,
                            const struct room *room)
{
    const uint64_t least = standing->partition->min_nodes;
    const bool is_exempt =
        (standing->qos && standing->qos->lifts_min_nodes) ||
        (demand->tasks && demand->tasks < least && !standing->partition->is_whole_node);

    return is_exempt ? room->nodes : MAX(room->nodes, least);
}

struct fault policy_of_accounting(const struct standing *standing, const struct demand *demand,
                                  const struct room *room)
{
    const struct demand within = demand_within(demand, standing->snapshot, standing->partition);
    const struct audit audit = {standing, &within, room, least_nodes(standing, demand, room)};
    const struct limits limits = standing_limits(standing);
    struct fault uncertain = {0};

    ARRAY_EACH(limit, &limits) {
        struct fault fault = kinds[limit->kind].check(&audit, limit);

        fault.is_accepted = !kinds[limit->kind].counts_queued;
        if (fault.diag.text)
            fault.limit = text_format("the %s (%s)", limit->holder, kinds[limit->kind].name);
        if (fault.is_uncertain)
            uncertain = fault;
        else if (fault.diag.text)
            return fault;
    }
    return uncertain;
}
