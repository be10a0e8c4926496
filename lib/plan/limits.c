#include "plan/limits.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/edit.h"
#include "plan/facts.h"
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
    struct diag *diag = &candidate->objection.diag;
    diag->basis =
        text_format("%s is set at %s", key_table[limit->key].name, origin_text(limit->origin));
    strv_add(&diag->details, diag->basis);
    if (is_time)
        return candidate_suggest(candidate, OPT_TIME,
                                 text_format("--hours %s", units_hours(limit->number)));
    return candidate_suggest(candidate, is_nodes ? OPT_NODES : OPT_GPUS,
                             text_format("--gpus %" PRIu64, most));
}

/* A time that gsub picked is cut to the limit, never refused. */
static void cut_default_time(const struct wish *wish, struct candidate *candidate)
{
    const uint64_t live = live_time(wish, candidate);
    const uint64_t limit = candidate_limit(candidate, KEY_MAX_TIME, live ? live : NO_LIMIT);

    if (!wish->time_is_default || limit >= candidate->shape.minutes)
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
