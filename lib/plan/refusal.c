#include "plan/refusal.h"

#include <inttypes.h>

#include "plan/facts.h"
#include "plan/retype.h"
#include "plan/spread.h"
#include "util/nearest.h"
#include "util/units.h"

static bool check_name(const struct wish *wish, const struct candidates *candidates,
                       const char *name, struct origin origin, struct diag *error)
{
    struct strv names = {0};

    ARRAY_EACH(candidate, candidates) {
        if (candidate_is_called(candidate, name))
            return true;
        if (candidate->card && card_use(candidate->card) != USE_NEVER &&
            (!candidate->is_unlisted || candidate->memory))
            strv_add_once(&names, candidate->card->name);
    }
    return FAIL_HINT(error, origin, nearest_hint(name, &names, "cards"), "%s has no card '%s'",
                     wish->site->name, name);
}

bool refusal_check_names(const struct wish *wish, const struct candidates *candidates,
                         struct diag *error)
{
    const struct setting *named = settings_find(&wish->own, OPT_GPU);
    const struct setting *preferred = settings_find(&wish->own, OPT_PREFER_GPU);
    const struct setting *request = wish->type_binds ? wish->typed : NULL;

    if (!wish->gpus || wish->keeps_request || !candidates->count)
        return true;
    if (named && !text_split(named->value, ",| ").count)
        return FAIL(error, named->origin, "--gpu needs the name of a card");
    ARRAY_EACH(name, &wish->named) {
        if (named && !check_name(wish, candidates, *name, named->origin, error))
            return false;
    }
    if (request && wish->counts.types.count > 1)
        return FAIL_HINT(error, request->origin, "for any one of them, use --gpu A,B",
                         "%s asks for several models at once, which intent cannot plan",
                         setting_typed(request));
    if (request && wish->counts.types.count &&
        !check_name(wish, candidates, wish->counts.types.items[0], request->origin, error))
        return false;
    return !preferred || check_name(wish, candidates, preferred->value, preferred->origin, error);
}

static void offer_way_out(const struct wish *wish, struct way_out way, struct way_out *offered,
                          struct diag *error)
{
    if (!way.words)
        return;
    if (!*way.words && error->origin.layer != LAYER_COMMAND) {
        error->hint = "remove it, or change the intent";
        return;
    }
    *offered = way;
    error->hint =
        text_format(RETYPE_HINT "%s", retype_command(wish->request, way.instead_of, way.words));
}

bool refusal_check_layout(const struct wish *wish, const struct candidate *best,
                          struct way_out *way, struct diag *error)
{
    const uint64_t least = units_divide(wish->gpus, best->capacity);

    if (!best->capacity || best->shape.nodes <= least || best->shape.nodes <= wish->counts.nodes)
        return true;
    diag_set(error, facts_origin_of(wish, best, FACT_GPUS),
             "%s spread evenly only over %s, since a node has %" PRIu64 " x %s; --nodes %" PRIu64
             " accepts that",
             units_plural(wish->gpus, "card"), units_plural(best->shape.nodes, "node"),
             best->capacity, candidate_label(best), best->shape.nodes);
    const char *fewer =
        text_format("--gpus %" PRIu64, spread_most(wish->gpus, best->capacity, least));
    offer_way_out(wish, (struct way_out){OPT_NODES, fewer}, way, error);
    return false;
}

static bool is_closer(const struct objection *a, const struct objection *b)
{
    if (a->is_usual != b->is_usual)
        return a->is_usual;
    return a->check != b->check ? a->check > b->check : a->nearness > b->nearness;
}

const struct candidate *refusal_closest(const struct candidates *candidates)
{
    const struct candidate *closest = NULL;

    ARRAY_EACH(candidate, candidates) {
        if (!closest || is_closer(&candidate->objection, &closest->objection))
            closest = candidate;
    }
    return closest;
}

const char *refusal_partition_hint(const struct wish *wish, const struct candidate *closest)
{
    struct strv names = {0};

    if (!closest->partition ||
        (wish->snapshot && snapshot_partition(wish->snapshot, closest->partition)))
        return NULL;
    ARRAY_EACH(queue, &wish->site->sections) {
        const char *name = queue_partition(queue);
        if (!wish->snapshot && name)
            strv_add_once(&names, name);
    }
    for (size_t i = 0; wish->snapshot && i < wish->snapshot->partitions.count; i++)
        strv_add(&names, wish->snapshot->partitions.items[i].name);
    if (!closest->queue_is_named)
        return text_format("is %s the right profile here? gsub sites lists them", wish->site->name);
    return nearest_hint(closest->partition, &names, "partitions");
}

/* A card of doubtful size may fit after all, and its note says how to tell gsub. */
static void add_size_doubts(const struct candidates *candidates, struct diag *error)
{
    ARRAY_EACH(candidate, candidates) {
        const char *note = section_text(candidate->card, KEY_NOTE);

        if (note && candidate->objection.check == CHECK_MEMORY &&
            card_size_is_doubtful(candidate->card))
            strv_add_once(&error->details, facts_fill(&candidate->facts, note));
    }
}

struct diag refusal_explain(const struct wish *wish, const struct candidates *candidates,
                            struct way_out *way)
{
    const struct candidate *closest = refusal_closest(candidates);
    struct diag error;

    if (!closest) {
        diag_set(&error, NOWHERE, "%s has no GPUs that gsub knows of", wish->site->name);
        error.hint = "--gpus 0 asks for none";
        return error;
    }
    error = closest->objection.diag;
    offer_way_out(wish, closest->objection.way_out, way, &error);
    ARRAY_EACH(other, candidates) {
        const struct objection *objection = &other->objection;

        if (closest->objection.is_usual && objection->check == CHECK_OPT_IN &&
            objection->way_out.words) {
            strv_add(&error.details,
                     text_format("%s: %s", objection->diag.text, objection->way_out.words));
            break;
        }
    }
    if (closest->objection.check == CHECK_MEMORY)
        add_size_doubts(candidates, &error);
    if (closest->objection.check == CHECK_PRESENT)
        error.hint = refusal_partition_hint(wish, closest);
    if (closest->objection.check == CHECK_SPELLING)
        error.hint = "give the card a type or a feature in the profile; see gsub-profile(5)";
    if (closest->objection.check == CHECK_SPELLING && !closest->queue->origin.source &&
        !wish->snapshot) {
        error.text =
            text_format("the profile %s has no partition %s", wish->site->name, closest->partition);
        error.hint = refusal_partition_hint(wish, closest);
    }
    if (closest->objection.check == CHECK_MEMORY && closest->memory && !wish->named.count)
        error.text = text_format("no card %s %s holds %s; the largest is %s",
                                 wish->snapshot ? "on" : "in the profile", wish->site->name,
                                 units_size(wish->gpu_mem), candidate_title(closest));
    return error;
}
