#include "plan/limits.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/edit.h"
#include "plan/facts.h"
#include "plan/sizing.h"
#include "util/hosts.h"
#include "util/units.h"

/* The longest that any of the candidate's partitions allows; 0 if none states a limit. */
static uint64_t live_time(const struct wish *wish, const struct candidate *candidate)
{
    const struct strv names = text_split(wish->snapshot ? candidate->partition : NULL, ",");
    uint64_t longest = 0;

    ARRAY_EACH(name, &names) {
        const struct partition *partition = snapshot_partition(wish->snapshot, *name);

        longest = MAX(longest, partition ? partition->max_time : 0);
    }
    return longest < MINUTES_UNLIMITED ? longest : 0;
}

static uint64_t live_cards(const struct candidate *candidate)
{
    uint64_t total = 0;

    ARRAY_EACH(live, &candidate->live)
        total += live->class->nodes * live->gres->count;
    return total;
}

static uint64_t live_limit(const struct wish *wish, const struct candidate *candidate,
                           enum key_id key, enum scope scope)
{
    if (key == KEY_MAX_TIME)
        return live_time(wish, candidate);
    if (key == KEY_MAX_GPUS && scope == SCOPE_CARD)
        return live_cards(candidate);
    if (key == KEY_MAX_GPUS_PER_USER && wish->snapshot)
        return snapshot_gpu_limit(wish->snapshot, &candidate->job.options);
    return 0;
}

static uint64_t amount_for(const struct candidate *candidate, enum key_id key)
{
    if (key == KEY_MAX_TIME)
        return settings_number(&candidate->job.options, OPT_TIME_MIN, candidate->shape.minutes);
    return key == KEY_MAX_NODES ? candidate->shape.nodes : candidate->shape.gpus;
}

static const char *amount_text(enum key_id key, uint64_t amount)
{
    if (key == KEY_MAX_TIME)
        return units_duration(amount);
    return units_plural(amount, key == KEY_MAX_NODES ? "node" : "card");
}

static bool exceed(const struct wish *wish, struct candidate *candidate, const struct entry *limit,
                   enum scope scope)
{
    const bool is_time = limit->key == KEY_MAX_TIME;
    const bool is_nodes = limit->key == KEY_MAX_NODES;
    const enum fact_id fact = is_time ? FACT_TIME : is_nodes ? FACT_NODES : FACT_GPUS;
    const struct origin origin = facts_origin_of(wish, candidate, fact);
    const char *holder = wish->site->name;

    if (scope == SCOPE_QUEUE)
        holder = text_format("the queue %s", candidate->queue->name);
    if (scope == SCOPE_CARD)
        holder = candidate_label(candidate);
    const char *text = text_format("the job asks for %s, and the limit for %s is %s%s",
                                   is_time && candidate->shape.minutes == MINUTES_UNLIMITED
                                       ? "unlimited time"
                                       : amount_text(limit->key, amount_for(candidate, limit->key)),
                                   holder, amount_text(limit->key, limit->number),
                                   limit->key == KEY_MAX_GPUS_PER_USER ? " per user" : "");

    if (wish->is_forced) {
        diags_add(&candidate->notes, SEVERITY_ERROR, key_table[limit->key].name, origin, "%s",
                  text);
        return true;
    }
    candidate_reject(candidate, VERDICT_FORBIDDEN, CHECK_LIMITS, origin, "%s", text);
    const uint64_t most = limit->number * (is_nodes ? MAX(candidate->capacity, 1) : 1);
    candidate->objection.nearness = most;
    strv_add(
        &candidate->objection.diag.details,
        text_format("%s is set at %s", key_table[limit->key].name, origin_text(limit->origin)));
    if (is_time)
        return candidate_suggest(candidate, OPT_TIME,
                                 text_format("--hours %s", units_hours(limit->number)));
    return candidate_suggest(candidate, is_nodes ? OPT_NODES : OPT_GPUS,
                             text_format("--gpus %" PRIu64, most));
}

/* A time that gsub picked is cut to the limit, never refused. */
static void cut_default_time(const struct wish *wish, struct candidate *candidate)
{
    uint64_t limit = live_time(wish, candidate);

    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const uint64_t stated = section_number(candidate->scopes[scope], KEY_MAX_TIME, limit);

        limit = limit ? MIN(limit, stated) : stated;
    }
    if (!wish->time_is_default || !limit || limit >= candidate->shape.minutes)
        return;
    /* A test is short anyway, so its own queue need not lose for allowing less. */
    candidate->is_doubtful |= !wish->is_test;
    candidate->shape.minutes = candidate->facts.of[FACT_TIME].number = limit;
    edit_put_number(&candidate->job, OPT_TIME, limit,
                    text_format("the most that the queue %s allows", candidate->queue->name));
}

bool limits_check(const struct wish *wish, struct candidate *candidate)
{
    static const enum key_id keys[] = {KEY_MAX_NODES, KEY_MAX_GPUS_PER_USER, KEY_MAX_GPUS,
                                       KEY_MAX_TIME};
    const uint64_t partition_time = live_time(wish, candidate);

    cut_default_time(wish, candidate);
    candidate->is_doubtful |=
        partition_time && amount_for(candidate, KEY_MAX_TIME) > partition_time;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const uint64_t amount = amount_for(candidate, keys[i]);

        for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
            const struct entry *limit = section_entry(candidate->scopes[scope], keys[i]);

            if (!limit || amount <= limit->number)
                continue;
            candidate->is_doubtful = true;
            if (limit->author == AUTHOR_CLUSTER ||
                (limit->author == AUTHOR_SHIPPED &&
                 amount <= live_limit(wish, candidate, keys[i], scope)))
                continue;
            if (!exceed(wish, candidate, limit, scope))
                return false;
        }
    }
    return true;
}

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

bool limits_nodes_suffice(const struct shape *shape, const struct live_cards *cards)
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
    if (limits_nodes_suffice(shape, &large))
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
    const uint64_t whole =
        MIN(nodes * candidate->capacity, shape->gpus - shape->gpus % MAX(candidate->capacity, 1));
    const uint64_t most = whole && whole < shape->gpus ? whole : nodes * shape->gpus_per_node;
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

bool limits_check_room(const struct wish *wish, struct candidate *candidate)
{
    return !candidate->card ||
           (keep_matching_nodes(candidate) && keep_named_nodes(wish, candidate) &&
            !lacks_room(wish, candidate, KEY_NODE_CPUS) &&
            !lacks_room(wish, candidate, KEY_NODE_RAM) && keep_large_nodes(wish, candidate));
}
