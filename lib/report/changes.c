#include "report/changes.h"

#include <stdlib.h>

#include "plan/edit.h"

static bool is_same_writing(const struct setting *a, const struct setting *b)
{
    return a->id == b->id && a->origin.layer == b->origin.layer &&
           a->origin.line == b->origin.line && setting_equal(a, b);
}

static const struct setting *find_writing(const struct settings *list,
                                          const struct setting *written)
{
    ARRAY_EACH(setting, list) {
        if (is_same_writing(setting, written))
            return setting;
    }
    return NULL;
}

bool changes_keep(const struct plan *plan, const struct setting *written)
{
    const struct setting *sent = find_writing(&plan->options, written);

    return sent && !sent->reason;
}

/* The card first, then what people look for next. */
static size_t place_of(const struct change *change)
{
    static const enum option_id order[] = {
        OPT_GRES,    OPT_CONSTRAINT, OPT_PREFER, OPT_TIME,          OPT_PARTITION, OPT_QOS,
        OPT_ACCOUNT, OPT_NODES,      OPT_NTASKS, OPT_CPUS_PER_TASK, OPT_MEM,
    };
    const enum option_id topic = edit_topic(change->setting->id);

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (order[i] == topic)
            return i;
    }
    return COUNT_OF(order) + topic;
}

static int compare(const void *first, const void *second)
{
    const struct change *a = first;
    const struct change *b = second;

    if (place_of(a) != place_of(b))
        return place_of(a) < place_of(b) ? -1 : 1;
    if (a->is_addition != b->is_addition)
        return a->is_addition ? 1 : -1;
    if (a->setting->id != b->setting->id)
        return a->setting->id < b->setting->id ? -1 : 1;
    return (a->setting > b->setting) - (a->setting < b->setting);
}

/* A directive that a higher layer replaces; one that a later line repeats is not gsub's news. */
static bool is_overridden(const struct plan *plan, const struct setting *written)
{
    const struct setting *last = settings_find(&plan->request->written, written->id);

    return written->origin.layer <= LAYER_GSUB && !option_is_own(written->id) &&
           !changes_keep(plan, written) && !find_writing(&plan->dropped, written) &&
           last->origin.layer > written->origin.layer && !setting_equal(last, written);
}

struct changes changes_of(const struct plan *plan, bool with_overrides)
{
    bool is_touched[OPT_COUNT] = {false};
    struct changes changes = {0};

    ARRAY_EACH(setting, &plan->dropped)
        ARRAY_PUSH(&changes, {false, setting, setting->reason});
    ARRAY_EACH(setting, &plan->request->written) {
        if (with_overrides && is_overridden(plan, setting))
            ARRAY_PUSH(&changes, {false, setting, ""});
    }
    ARRAY_EACH(change, &changes)
        is_touched[edit_topic(change->setting->id)] = true;
    ARRAY_EACH(setting, &plan->options) {
        const char *source = origin_text(setting->origin);

        if (setting->reason)
            ARRAY_PUSH(&changes, {true, setting, setting->reason});
        else if (is_touched[edit_topic(setting->id)] && setting->origin.layer > LAYER_SBATCH)
            ARRAY_PUSH(&changes, {true, setting, source ? source : "command line"});
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof(*changes.items), compare);
    return changes;
}
