#include "plan/nodes.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/facts.h"
#include "plan/sizing.h"
#include "plan/spread.h"
#include "util/hosts.h"
#include "util/units.h"

static bool lacks_room(const struct wish *wish, struct candidate *candidate, enum key_id key)
{
    const bool is_cores = key == KEY_NODE_CPUS;
    const uint64_t asked =
        is_cores ? candidate->shape.cpus_per_node : candidate->shape.ram_per_node;
    const uint64_t node = sizing_node(candidate, key);
    const struct origin origin = facts_origin_of(wish, candidate, is_cores ? FACT_CPUS : FACT_RAM);

    if (!node || asked <= node || (candidate->shape.is_open && candidate->shape.tasks_per_node > 1))
        return false;
    const uint64_t whole = node > MIB_PER_GIB ? node - node % MIB_PER_GIB : node;
    const char *text = text_format(
        "the job asks for %s on one node, and a node with %s has %s",
        is_cores ? units_plural(asked, "core") : text_format("%s of host RAM", units_size(asked)),
        candidate_label(candidate), is_cores ? text_format("%" PRIu64, node) : units_size(whole));
    if (wish->is_forced) {
        candidate->is_doubtful = true;
        diags_add(&candidate->notes, SEVERITY_ERROR, key_table[key].name, origin, "%s", text);
        return false;
    }
    candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_ROOM, origin, "%s", text);
    candidate->objection.nearness = node;
    if (!is_cores)
        candidate_suggest(candidate, OPT_MEM, text_format("--mem %s", units_size(whole)));
    else if (node >= candidate->shape.tasks_per_node)
        candidate_suggest(
            candidate, OPT_CPUS_PER_TASK,
            text_format("--cpus-per-task %" PRIu64, node / candidate->shape.tasks_per_node));
    return true;
}

static bool keep_matching_nodes(struct candidate *candidate)
{
    const struct setting *written = settings_find(&candidate->job.options, OPT_CONSTRAINT);
    struct live_cards matching = {0};
    struct constraint constraint;
    struct diag error;

    if (!written || !candidate->live.count ||
        !constraint_parse(written->value, written->origin, &constraint, &error))
        return true;
    ARRAY_EACH(live, &candidate->live) {
        if (constraint_matches(&constraint, &live->class->features))
            ARRAY_PUSH(&matching, *live);
    }
    if (!matching.count)
        return candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_PRESENT,
                                written->reason ? NOWHERE : written->origin,
                                "no node with %s has the features %s", candidate_label(candidate),
                                written->value);
    candidate->live = matching;
    return true;
}

/* The cores that one node must have: all of the job's, unless its tasks may spread. */
static uint64_t least_cores(const struct shape *shape)
{
    return shape->is_open ? units_divide(shape->cpus_per_node, shape->tasks_per_node)
                          : shape->cpus_per_node;
}

bool nodes_suffice(const struct shape *shape, const struct live_cards *cards)
{
    uint64_t nodes = 0;
    uint64_t cores = 0;

    ARRAY_EACH(live, cards) {
        nodes += live->nodes;
        cores += live->nodes * (live->class->cpus - live->class->cpus % least_cores(shape));
    }
    return nodes >= shape->nodes && cores >= shape->cpus_per_node * shape->nodes;
}

static bool keep_large_nodes(const struct wish *wish, struct candidate *candidate)
{
    const struct shape *shape = &candidate->shape;
    struct live_cards large = {0};
    uint64_t nodes = 0;

    if (!candidate->live.count || wish->keeps_request)
        return true;
    ARRAY_EACH(live, &candidate->live) {
        if (live->gres->count >= shape->gpus_per_node && live->class->cpus >= least_cores(shape) &&
            (shape->is_open || live->class->ram >= shape->ram_per_node)) {
            ARRAY_PUSH(&large, *live);
            nodes += live->nodes;
        }
    }
    candidate->live = large;
    if (nodes_suffice(shape, &large))
        return true;
    candidate->is_doubtful = true;
    if (wish->is_forced || wish->snapshot->is_partial)
        return true;
    candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_ROOM,
                     facts_origin_of(wish, candidate, FACT_GPUS),
                     "the job needs %s and %s%s with %" PRIu64 " x %s each, and the cluster has %s"
                     " that can take part",
                     units_plural(shape->cpus_per_node * shape->nodes, "core"),
                     shape->is_open ? "at least " : "", units_plural(shape->nodes, "node"),
                     shape->gpus_per_node, candidate_label(candidate), units_plural(nodes, "node"));
    candidate->objection.nearness = nodes * shape->gpus_per_node;
    const bool is_uneven =
        shape->nodes > MAX(units_divide(shape->gpus, candidate->capacity), wish->counts.nodes);
    if (is_uneven)
        strv_add(
            &candidate->objection.diag.details,
            text_format("%s spread evenly only over that many nodes, since a node has %" PRIu64,
                        units_plural(shape->gpus, "card"), candidate->capacity));
    const uint64_t most =
        spread_most(shape->gpus, MAX(candidate->capacity, shape->gpus_per_node), nodes);
    return nodes && nodes < shape->nodes &&
           candidate_suggest(candidate, OPT_NODES, text_format("--gpus %" PRIu64, most));
}

/* The nodes that --nodelist names must all be this card's, and those of --exclude or outside
 * the reservation do not count. */
static bool keep_named_nodes(const struct wish *wish, struct candidate *candidate)
{
    const struct setting *listed = settings_find(&candidate->job.options, OPT_NODELIST);
    const struct setting *barred = settings_find(&candidate->job.options, OPT_EXCLUDE);
    const struct setting *booked = settings_find(&candidate->job.options, OPT_RESERVATION);
    const struct strv required = hosts_expand(listed ? listed->value : NULL);
    const struct strv excluded = hosts_expand(barred ? barred->value : NULL);
    struct live_cards left = {0};
    uint64_t found = 0;

    if ((!listed && !barred && !booked) || !candidate->live.count || wish->snapshot->is_partial)
        return true;
    const struct strv reserved =
        snapshot_reserved_hosts(wish->snapshot, booked ? booked->value : NULL);
    bool is_reserved = !reserved.count;
    ARRAY_EACH(live, &candidate->live) {
        const struct strv hosts = hosts_expand(live->class->hosts);
        const uint64_t within = reserved.count ? hosts_shared(&reserved, &hosts) : live->nodes;
        const uint64_t nodes =
            MIN(within, live->nodes - MIN(live->nodes, hosts_shared(&excluded, &hosts)));

        is_reserved |= within > 0;
        found += hosts_shared(&required, &hosts);
        if (nodes)
            ARRAY_PUSH(&left, *live)->nodes = nodes;
    }
    /* Slurm may also pick among a list that is longer than the job. */
    const bool lacks_listed = listed && found < MIN(required.count, candidate->shape.nodes);
    const struct setting *cause = lacks_listed ? listed : is_reserved ? barred : booked;
    if (cause && (lacks_listed || !left.count)) {
        candidate_reject(candidate, VERDICT_IMPOSSIBLE, CHECK_WRITTEN, cause->origin,
                         "%s is ruled out by %s", candidate_title(candidate), setting_typed(cause));
        return candidate_suggest(candidate, cause->id, "");
    }
    candidate->live = left;
    return true;
}

bool nodes_check(const struct wish *wish, struct candidate *candidate)
{
    return !candidate->card ||
           (keep_matching_nodes(candidate) && keep_named_nodes(wish, candidate) &&
            !lacks_room(wish, candidate, KEY_NODE_CPUS) &&
            !lacks_room(wish, candidate, KEY_NODE_RAM) && keep_large_nodes(wish, candidate));
}
