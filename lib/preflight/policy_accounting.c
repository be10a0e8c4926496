#include <inttypes.h>
#include <sys/param.h>

#include "preflight/policy.h"
#include "request/indexes.h"
#include "util/units.h"

struct audit {
    const struct standing *standing;
    const struct demand *demand;
    const struct room *room;
};

static const struct {
    const char *rule;
    const char *name; /* sacctmgr's */
    const char *scope;
} kinds[LIMIT_KINDS] = {
    [LIMIT_TIME] = {"accounting-time", "MaxWall", ""},
    [LIMIT_RUNNING_JOBS] = {"accounting-jobs", "MaxJobs", ""},
    [LIMIT_SUBMITTED_JOBS] = {"accounting-jobs", "MaxSubmitJobs", " in the queue"},
    [LIMIT_PER_JOB] = {"accounting-size", "MaxTRESPerJob", " per job"},
    [LIMIT_PER_USER] = {"accounting-size", "MaxTRESPerUser", " per user"},
    [LIMIT_PER_ACCOUNT] = {"accounting-size", "MaxTRESPerAccount", " per account"},
    [LIMIT_GROUP] = {"accounting-size", "GrpTRES", " for all its jobs together"},
    [LIMIT_PER_NODE] = {"accounting-size", "MaxTRESPerNode", " per node"},
    [LIMIT_MINUTES_PER_JOB] = {"accounting-time", "MaxTRESMinsPerJob", ""},
    [LIMIT_MINIMUM] = {"accounting-minimum", "MinTRESPerJob", " at least"},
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

static uint64_t most_nodes(const struct audit *audit)
{
    const uint64_t allowed = standing_most(audit->standing, "node");

    return MAX(MIN(audit->demand->most_nodes, allowed), 1);
}

static struct fault check_amount(const struct audit *audit, const struct limit *limit)
{
    const bool is_per_node = limit->kind == LIMIT_PER_NODE;
    const uint64_t nodes = audit->room->nodes;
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

/* Only of cards, since Slurm rounds cores and RAM up. */
static struct fault check_minimum(const struct audit *audit, const struct limit *limit)
{
    const struct demand *demand = audit->demand;
    const uint64_t cards = demand_gres(demand, "gpu", NULL, audit->room->nodes);
    const bool is_exact = !cards || demand->most_nodes == audit->room->nodes ||
                          settings_have(demand->options, OPT_GPUS);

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
    /* --time-min gets a job past a partition's limit, but not past these. */
    const struct setting *time = settings_find(audit->demand->options, OPT_TIME);
    const uint64_t minutes = time ? time->number : policy_minutes(audit->standing, audit->demand);
    const uint64_t amount =
        limit->resource ? asked(audit->demand, limit->resource, audit->room->nodes) : 1;

    if (!amount || minutes <= limit->value / amount || (qos && qos->scales_time))
        return (struct fault){0};
    const char *most = units_duration(limit->value / amount);
    return fault_overtime(
        kinds[limit->kind].rule, audit->demand, OPT_TIME, minutes, limit->value / amount,
        allows(limit, limit->resource
                          ? text_format("%s with %s", most, fault_amount(limit->resource, amount))
                          : most));
}

static struct fault check_jobs(const struct audit *audit, const struct limit *limit)
{
    const struct setting *array = settings_find(audit->demand->options, OPT_ARRAY);
    struct indexes indexes = {0};
    const bool counts_tasks =
        limit->kind == LIMIT_SUBMITTED_JOBS && array && indexes_measure(array->value, &indexes);
    const uint64_t jobs = counts_tasks ? indexes.count : 1;

    if (jobs <= limit->value)
        return (struct fault){0};
    return fault_make(kinds[limit->kind].rule, counts_tasks ? array : NULL, "this is %s%s",
                      units_plural(jobs, "job"),
                      allows(limit, limit->value ? units_plural(limit->value, "job") : "no job"));
}

struct fault policy_of_accounting(const struct standing *standing, const struct demand *demand,
                                  const struct room *room)
{
    static struct fault (*const checks[LIMIT_KINDS])(const struct audit *, const struct limit *) = {
        [LIMIT_TIME] = check_time,
        [LIMIT_RUNNING_JOBS] = check_jobs,
        [LIMIT_SUBMITTED_JOBS] = check_jobs,
        [LIMIT_PER_JOB] = check_amount,
        [LIMIT_PER_USER] = check_amount,
        [LIMIT_PER_ACCOUNT] = check_amount,
        [LIMIT_GROUP] = check_amount,
        [LIMIT_PER_NODE] = check_amount,
        [LIMIT_MINUTES_PER_JOB] = check_time,
        [LIMIT_MINIMUM] = check_minimum,
    };
    const struct audit audit = {standing, demand, room};
    const struct limits limits = standing_limits(standing);

    ARRAY_EACH(limit, &limits) {
        struct fault fault = checks[limit->kind](&audit, limit);

        fault.is_accepted = limit->kind != LIMIT_SUBMITTED_JOBS;
        if (fault.diag.text)
            return fault;
    }
    return (struct fault){0};
}
