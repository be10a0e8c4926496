#include "preflight/placement.h"

#include "preflight/names.h"
#include "preflight/policy.h"
#include "request/layout.h"

/* Added to a fault's progress: a place whose nodes suit the job is a nearer miss than any other. */
enum {
    HAS_ROOM = 1000
};

static bool is_nearer(const struct fault *fault, const struct fault *other)
{
    const bool are_alike = fault->cure && fault->cure == other->cure && fault->allowed &&
                           other->allowed &&
                           (fault->progress >= HAS_ROOM) == (other->progress >= HAS_ROOM);

    return are_alike ? fault->allowed > other->allowed : fault->progress > other->progress;
}

static void add_fault(struct placement *placement, struct fault fault)
{
    struct fault *at = ARRAY_PUSH(&placement->faults, fault);

    for (; at > placement->faults.items && is_nearer(&fault, at - 1); at--)
        *at = at[-1];
    *at = fault;
}

/* Slurm looks at the nodes only if the job could start as it stands. */
static bool may_overlook_room(const struct standing *standing, const struct demand *demand)
{
    return settings_have(demand->options, OPT_HOLD) ||
           settings_number(demand->options, OPT_TIME, 0) > standing->partition->max_time;
}

static void try_standing(const struct standing *standing, const struct demand *demand,
                         const struct room *room, struct placement *placement)
{
    const bool lacks_room = room->fault.diag.text;
    struct fault fault = policy_of_partition(standing, demand, room);

    if (!fault.diag.text)
        fault = policy_of_accounting(standing, demand, room);
    const bool is_overlooked =
        lacks_room && (room->fault.is_accepted || may_overlook_room(standing, demand));
    placement->is_accepted |= fault.diag.text ? fault.is_accepted : is_overlooked;
    placement->may_be_awaited |= !fault.diag.text && lacks_room && standing->snapshot->may_grow;
    if (lacks_room)
        fault = room->fault;
    else
        fault.progress += HAS_ROOM;
    placement->is_uncertain |= fault.is_uncertain;
    if (fault.diag.text)
        add_fault(placement, fault);
    else
        placement->may_run = true;
}

static void try_partition(const struct snapshot *snapshot, const struct partition *partition,
                          const struct demand *demand, struct placement *placement)
{
    const struct room room = room_find(snapshot, partition, demand);
    struct strv qoses = text_split(settings_value(demand->options, OPT_QOS), ",");

    if (!qoses.count)
        strv_add(&qoses, NULL);
    ARRAY_EACH(qos, &qoses) {
        const struct standing standing =
            standing_find(snapshot, partition, settings_value(demand->options, OPT_ACCOUNT), *qos);

        /* An unknown QoS may be one that lifts the partition's limits. */
        if (snapshot->qoses.count &&
            (!standing.qos || (!standing.association && snapshot->enforces_accounts)))
            placement->may_run = true;
        else
            try_standing(&standing, demand, &room, placement);
    }
}

struct placement placement_try(const struct snapshot *snapshot, const struct demand *demand)
{
    const struct partition_list partitions = snapshot_partitions(snapshot, demand->partitions);
    const char *reservation = settings_value(demand->options, OPT_RESERVATION);
    struct placement placement = {0};

    /* A reservation may bring its own partition. */
    if (!demand->partitions && reservation && !snapshot_reservation(snapshot, reservation))
        return (struct placement){.may_run = true};
    ARRAY_EACH(partition, &partitions) {
        if (*partition)
            try_partition(snapshot, *partition, demand, &placement);
        else
            placement.may_run = true;
    }
    return placement;
}

struct fault placement_obstacle(const struct snapshot *snapshot, const struct settings *options)
{
    const struct demand demand = demand_read(snapshot, options);
    const struct faults rejected = names_check(snapshot, &demand);
    struct layout layout;
    struct diag conflict;

    if (rejected.count)
        return rejected.items[0];
    if (layout_whole(options, demand.hosts.count, &layout, &conflict) == RECKONING_INVALID)
        return (struct fault){.diag = conflict};
    const struct placement placement = placement_try(snapshot, &demand);
    return placement.may_run || !placement.faults.count ? (struct fault){0}
                                                        : placement.faults.items[0];
}
