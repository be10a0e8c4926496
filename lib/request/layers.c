#include "request/layers.h"

#include <string.h>

#include "request/gres.h"
#include "request/layout.h"
#include "request/series.h"

/* Options that spell one thing, of which a job can have only one. */
static const enum option_id families[][4] = {
    {OPT_MEM, OPT_MEM_PER_CPU, OPT_MEM_PER_GPU},
    {OPT_CPUS_PER_TASK, OPT_CPUS_PER_GPU},
    {OPT_TIME, OPT_HOURS},
};

static void drop(struct layered *result, struct setting loser, const struct setting *winner)
{
    loser.reason = text_format("replaced by %s", setting_typed(winner));
    ARRAY_PUSH(&result->dropped, loser);
    settings_remove(&result->options, loser.id);
}

/* Between two different options, sbatch lets a directive beat a variable. */
static int precedence(const struct setting *setting, bool has_intent)
{
    return !has_intent && setting->origin.layer == LAYER_ENVIRONMENT ? 0
                                                                     : (int)setting->origin.layer;
}

static bool resolve_family(const enum option_id *family, bool has_intent, struct layered *result,
                           struct diag *error)
{
    const struct settings options = result->options;
    const struct setting *winner = NULL;

    for (const enum option_id *id = family; *id; id++) {
        const struct setting *setting = settings_find(&options, *id);

        if (setting &&
            (!winner || precedence(setting, has_intent) >= precedence(winner, has_intent)))
            winner = setting;
    }
    for (const enum option_id *id = family; *id && winner; id++) {
        const struct setting *setting = settings_find(&options, *id);

        if (!setting || setting == winner)
            continue;
        if (setting->origin.layer == winner->origin.layer)
            return FAIL_HINT(error, winner->origin, "keep one of them",
                             "%s and %s cannot be used together", setting_typed(setting),
                             setting_typed(winner));
        drop(result, *setting, winner);
    }
    return true;
}

/* Takes the cards out of `loser`, and leaves whatever else it lists. */
static void drop_cards(struct layered *result, const struct setting *loser,
                       const struct setting *winner)
{
    const char *rest = gres_without_cards(loser);

    drop(result, *loser, winner);
    if (rest)
        ARRAY_PUSH(&result->options, {loser->id, loser->name, rest, .origin = loser->origin,
                                      .reason = "the part that is not a GPU stays"});
}

static void resolve_cards(struct layered *result)
{
    const struct settings options = result->options;
    const struct setting *winner = NULL;

    ARRAY_EACH(setting, &options) {
        if (gres_cards(setting).count)
            winner = setting;
    }
    ARRAY_EACH(setting, &options) {
        if (winner && gres_cards(setting).count && setting->origin.layer < winner->origin.layer)
            drop_cards(result, setting, winner);
    }
}

static bool sbatch_refuses_cards(const struct settings *options)
{
    const char *hosts = settings_value(options, OPT_NODELIST);

    /* Only libslurm can count a list of several hosts. */
    if (hosts && strpbrk(hosts, ",[/{ "))
        return false;
    return layout_cards_conflict(options, hosts != NULL);
}

/* sbatch sends the GPU options of every layer, and so does gsub unless they contradict. */
static void resolve_contradictory_cards(struct layered *result)
{
    struct layered higher = *result;

    resolve_cards(&higher);
    if (higher.dropped.count > result->dropped.count && sbatch_refuses_cards(&result->options) &&
        !sbatch_refuses_cards(&higher.options))
        *result = higher;
}

/* From 23.02 sbatch fails on these two, where before the later one won. */
static void resolve_sharing(struct layered *result)
{
    const struct setting *alone = settings_find(&result->options, OPT_EXCLUSIVE);
    const struct setting *shared = settings_find(&result->options, OPT_OVERSUBSCRIBE);

    if (!alone || !shared || alone->origin.layer == LAYER_ENVIRONMENT || !SINCE(2302))
        return;
    if (alone->origin.layer < shared->origin.layer)
        drop(result, *alone, shared);
    else if (shared->origin.layer < alone->origin.layer)
        drop(result, *shared, alone);
}

static struct settings last_of_each(const struct settings *written)
{
    const struct setting *last[OPT_COUNT] = {0};
    const struct setting *requeue = NULL;
    struct settings options = {0};

    ARRAY_EACH(setting, written) {
        last[setting->id] = setting;
        if (setting->id == OPT_REQUEUE || setting->id == OPT_NO_REQUEUE)
            requeue = setting;
    }
    /* These two are one switch. */
    last[OPT_REQUEUE] = last[OPT_NO_REQUEUE] = requeue;
    ARRAY_EACH(setting, written) {
        if (setting == last[setting->id] || (option_table[setting->id].flags & OPTION_ADDS_UP))
            ARRAY_PUSH(&options, *setting);
    }
    return options;
}

bool layers_resolve(const struct request *request, struct layered *result, struct diag *error)
{
    const bool has_intent = request_has_intent(request);

    *result = (struct layered){.options = last_of_each(&request->written)};
    if (has_intent)
        resolve_cards(result);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!resolve_family(families[i], has_intent, result, error))
            return false;
    }
    resolve_sharing(result);
    if (!has_intent)
        resolve_contradictory_cards(result);
    return true;
}
