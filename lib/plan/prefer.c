#include "plan/prefer.h"

#include <sys/param.h>

#include "plan/edit.h"
#include "plan/nodes.h"

/* Whether the nodes that the offer reaches and that meet `wanted` can hold the whole job. */
static bool can_be_met(const struct wish *wish, const struct candidates *candidates,
                       const struct constraint *wanted)
{
    ARRAY_EACH(candidate, candidates) {
        struct live_cards meeting = {0};

        if (candidate->verdict > VERDICT_TOLERATED)
            continue;
        ARRAY_EACH(live, &candidate->live) {
            if (constraint_matches(wanted, &live->class->features))
                ARRAY_PUSH(&meeting, *live);
        }
        if (candidate->live.count ? nodes_suffice(&candidate->shape, &meeting)
                                  : wish_may_meet(wish, candidate, wanted))
            return true;
    }
    return false;
}

static bool put_preference(const struct wish *wish, const struct candidates *candidates,
                           const char *hard, const struct constraint *soft, const char *reason,
                           struct layered *job, struct diag *error)
{
    struct constraint both;

    if (!constraint_parse(hard, NOWHERE, &both, error) ||
        !constraint_and(&both, soft, &both, error))
        return false;
    if (can_be_met(wish, candidates, &both))
        edit_put_text(job, OPT_PREFER, constraint_text(&both), reason);
    else
        edit_drop(job, OPT_PREFER, "the nodes that have it cannot hold the job");
    return true;
}

/* The features of the smallest chosen cards; none if all are of one size, or if the live cluster
 * has not shown that they exist. */
static struct strv smallest_features(const struct candidates *candidates)
{
    struct strv features = {0};
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    ARRAY_EACH(candidate, candidates) {
        if (candidate->verdict != VERDICT_CHOSEN || !candidate->memory)
            continue;
        most = MAX(most, candidate->memory);
        if (candidate->memory < least)
            features.count = 0;
        least = MIN(least, candidate->memory);
        if (candidate->memory == least && candidate->live.count && candidate->features.count)
            strv_add_once(&features, candidate->features.items[0]);
    }
    return least < most ? features : (struct strv){0};
}

static bool names_nodes(const struct layered *job)
{
    static const enum option_id ids[] = {OPT_NODELIST, OPT_NODEFILE, OPT_EXCLUDE, OPT_RESERVATION};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (settings_have(&job->options, ids[i]))
            return true;
    }
    return false;
}

bool prefer_spell(const struct wish *wish, const struct candidates *candidates,
                  const struct offer *offer, const char *base, struct layered *job,
                  struct diag *error)
{
    const struct setting *written = settings_find(&job->options, OPT_PREFER);
    const struct setting *constraint = settings_find(&job->options, OPT_CONSTRAINT);
    const char *hard = constraint ? constraint->value : NULL;
    const bool is_single_node = !shape_spans(&offer->best->shape);
    struct constraint soft;

    if (wish->keeps_request && (!constraint || !constraint->reason))
        return true;
    if (!constraint_parse(written ? written->value : NULL, written ? written->origin : NOWHERE,
                          &soft, error))
        return false;
    if (offer->preferred && offer->preferred != offer->best) {
        const struct strv own = text_split(offer->preferred->features.items[0], "");
        const struct constraint card = constraint_any_of(&own, false);

        return constraint_and(&soft, &card, &soft, error) &&
               put_preference(wish, candidates, base, &soft,
                              setting_typed(settings_find(&wish->own, OPT_PREFER_GPU)), job, error);
    }
    if (written)
        return put_preference(wish, candidates, hard, &soft,
                              "--prefer replaces --constraint, so it repeats it", job, error);
    if (wish->keeps_request || wish->named.count || names_nodes(job) ||
        wish_has(wish, OPT_PREFER_GPU))
        return true;

    const struct strv smallest = smallest_features(candidates);
    struct diag ignored;
    soft = constraint_any_of(&smallest, !is_single_node);
    /* It is only a courtesy, so it gives way to an expression that it cannot join. */
    if (soft.count)
        put_preference(wish, candidates, base, &soft, "the smallest that fit, if free", job,
                       &ignored);
    return true;
}
