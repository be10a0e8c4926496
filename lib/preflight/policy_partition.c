#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "preflight/policy.h"
#include "util/units.h"

uint64_t policy_minutes(const struct standing *standing, const struct demand *demand)
{
    const char *names = demand->partitions;

    if (demand->minutes)
        return demand->minutes;
    /* A list takes the default of one of its partitions, and which depends on the series. */
    return names && strchr(names, ',') ? 0 : standing->partition->default_time;
}

static const char *access_text(const struct access *access, const char *plural)
{
    if (access->allowed.count)
        return text_format("its Allow%s is %s", plural, strv_join(&access->allowed, ","));
    return text_format("its Deny%s is %s", plural, strv_join(&access->denied, ","));
}

static struct fault check_entry(const struct standing *standing, const struct demand *demand)
{
    const struct partition *partition = standing->partition;
    const struct setting *named = settings_find(demand->options, OPT_PARTITION);

    if (partition->is_closed)
        return fault_make("partition-closed", named, "the partition %s takes no new jobs (%s)",
                          partition->name, partition->is_stopped ? "INACTIVE" : "DRAIN");
    if (partition->needs_reservation && !settings_have(demand->options, OPT_RESERVATION))
        return fault_make("partition-reservation", named,
                          "the partition %s takes only jobs with a reservation (ReqResv)",
                          partition->name);
    return (struct fault){0};
}

static struct fault check_access(const struct standing *standing, const struct demand *demand)
{
    const struct partition *partition = standing->partition;
    const struct settings *options = demand->options;
    const struct setting *named = settings_find(options, OPT_PARTITION);

    if (partition->bars_user)
        return fault_make("partition-access", named,
                          "the partition %s is kept for other users (AllowGroups, RootOnly or "
                          "DisableRootJobs)",
                          partition->name);
    if (!standing_account_admitted(standing)) {
        const struct setting *account = settings_find(options, OPT_ACCOUNT);

        return fault_make("partition-account", account ? account : named,
                          "the partition %s does not admit %s account %s: %s", partition->name,
                          account ? "the" : "your default", standing->association->account,
                          access_text(&partition->accounts, "Accounts"));
    }
    if (!standing_qos_admitted(standing)) {
        const struct setting *qos = settings_find(options, OPT_QOS);

        return fault_make("partition-qos", qos ? qos : named,
                          "the partition %s does not admit %s QoS %s: %s", partition->name,
                          qos ? "the" : "your default", standing->qos->name,
                          access_text(&partition->qoses, "Qos"));
    }
    return (struct fault){0};
}

static const char *allows(const struct partition *partition, const char *amount, const char *source)
{
    return text_format(", and the partition %s allows %s (%s)", partition->name, amount, source);
}

static struct fault check_time(const struct standing *standing, const struct demand *demand)
{
    const struct partition *partition = standing->partition;
    const uint64_t minutes = policy_minutes(standing, demand);

    if (minutes <= partition->max_time || (standing->qos && standing->qos->lifts_max_time))
        return (struct fault){0};
    const enum option_id id =
        settings_have(demand->options, OPT_TIME_MIN) ? OPT_TIME_MIN : OPT_TIME;
    return fault_overtime("partition-time", demand, id, minutes, partition->max_time,
                          allows(partition, units_duration(partition->max_time), "MaxTime"));
}

static struct fault with_nodes(struct fault fault, const char *value)
{
    fault.cure = OPT_NODES;
    fault.cure_value = value;
    return fault;
}

/* Slurm raises a job to the lowest MinNodes of its partitions, and no further. */
static uint64_t starting_nodes(const struct standing *standing, const struct demand *demand)
{
    const struct partition_list partitions =
        snapshot_partitions(standing->snapshot, demand->partitions);
    uint64_t lowest = NO_LIMIT;

    ARRAY_EACH(partition, &partitions)
        lowest = *partition ? MIN(lowest, (*partition)->min_nodes) : lowest;
    if (demand->states_nodes && demand->most_nodes < lowest)
        return demand->most_nodes;
    return MAX(demand->least_nodes, lowest);
}

static struct fault check_min_nodes(const struct standing *standing, const struct demand *demand)
{
    const struct partition *partition = standing->partition;
    const struct settings *options = demand->options;
    const uint64_t nodes = starting_nodes(standing, demand);
    const struct setting *cards = settings_find(options, OPT_GPUS);
    const uint64_t total = demand_gres(demand, "gpu", NULL, 1);

    if ((standing->qos && standing->qos->lifts_min_nodes) ||
        (settings_have(options, OPT_NODELIST) && !demand->hosts.count) ||
        settings_have(options, OPT_NODEFILE))
        return (struct fault){0};
    if (cards && total && total < partition->min_nodes) {
        return fault_make("partition-nodes", cards, "the job asks for %s in all%s",
                          units_plural(total, "GPU"),
                          allows(partition,
                                 text_format("no fewer than %s, each of which needs one",
                                             units_plural(partition->min_nodes, "node")),
                                 "MinNodes"));
    }
    if (nodes >= partition->min_nodes)
        return (struct fault){0};
    const char *least = text_format("%" PRIu64, partition->min_nodes);
    return with_nodes(
        fault_make("partition-nodes", settings_find(options, OPT_NODES), "the job asks for %s%s",
                   units_plural(nodes, "node"),
                   allows(partition, text_format("no fewer than %s", least), "MinNodes")),
        least);
}

static struct fault check_nodes(const struct standing *standing, const struct demand *demand,
                                const struct room *room)
{
    const struct partition *partition = standing->partition;
    const struct setting *nodes = settings_find(demand->options, OPT_NODES);
    /* A QoS lifts the limit only for nodes that the job states, not for those that Slurm adds. */
    const bool is_lifted = standing->qos && standing->qos->lifts_max_nodes &&
                           (demand->states_nodes || room->nodes == demand->least_nodes);
    const uint64_t most = is_lifted ? NO_LIMIT : partition->max_nodes;
    const char *too_many = allows(partition, units_plural(most, "node"), "MaxNodes");

    if (room->nodes > most)
        return fault_excess("partition-nodes", demand, "node", room->nodes, most, too_many);
    if (demand->least_nodes > partition->nodes && !standing->snapshot->may_grow) {
        return fault_excess(
            "partition-nodes", demand, "node", demand->least_nodes, partition->nodes,
            text_format(", and the partition %s has %" PRIu64, partition->name, partition->nodes));
    }
    /* The top of a range counts too, unless other counts may bring it down. */
    if (demand->states_nodes && demand->most_nodes > most &&
        (!demand->tasks || demand->most_tasks_on_node == NO_LIMIT) &&
        (!settings_have(demand->options, OPT_GPUS) ||
         demand_gres(demand, "gpu", NULL, 1) >= demand->most_nodes)) {
        return with_nodes(fault_make("partition-nodes", nodes, "the job asks for up to %s%s",
                                     units_plural(demand->most_nodes, "node"), too_many),
                          text_format("%" PRIu64 "-%" PRIu64, demand->least_nodes, most));
    }
    return check_min_nodes(standing, demand);
}

static struct fault check_size(const struct standing *standing, const struct demand *demand)
{
    const struct partition *partition = standing->partition;
    const uint64_t tasks =
        MAX(demand->tasks, demand_product(demand->least_nodes, demand->least_tasks_on_node));
    const uint64_t cpus = demand_product(tasks, demand->cpus_per_task);
    const struct demand within = demand_within(demand, standing->snapshot, partition);
    const uint64_t ram = demand_ram_against_limit(&within, standing->snapshot, partition);
    uint64_t most = snapshot_hides_nodes(standing->snapshot, partition) ? NO_LIMIT : 0;

    ARRAY_EACH(class, &standing->snapshot->classes) {
        if (most != NO_LIMIT && strv_has(&class->partitions, partition->name))
            most += class->nodes * MIN(class->cpus, partition->max_cpus_per_node);
    }
    if (cpus > most && !standing->snapshot->may_grow) {
        return fault_excess(
            "partition-cpus", demand, "cpu", cpus, most,
            text_format(", and the partition %s offers %" PRIu64 " in all", partition->name, most));
    }
    if (ram > partition->max_ram_per_node) {
        return fault_excess(
            "partition-memory", &within, "mem", ram, partition->max_ram_per_node,
            text_format(" on one node%s", allows(partition, units_size(partition->max_ram_per_node),
                                                 "MaxMemPerNode")));
    }
    return (struct fault){0};
}

struct fault policy_of_partition(const struct standing *standing, const struct demand *demand,
                                 const struct room *room)
{
    const struct fault rejected = check_entry(standing, demand);
    struct fault faults[] = {check_access(standing, demand), check_time(standing, demand),
                             check_nodes(standing, demand, room), check_size(standing, demand)};

    for (unsigned i = 0; !rejected.diag.text && i < COUNT_OF(faults); i++) {
        if (!faults[i].diag.text)
            continue;
        faults[i].is_accepted = true;
        faults[i].progress = i;
        faults[i].limit = text_format("the partition %s", standing->partition->name);
        return faults[i];
    }
    return rejected;
}
