#include "plan/edit.h"

#include <inttypes.h>

#include "util/mem.h"
#include "util/units.h"

enum option_id edit_topic(enum option_id id)
{
    static const enum option_id topics[OPT_COUNT] = {
        [OPT_GPUS] = OPT_GRES,
        [OPT_GPUS_PER_NODE] = OPT_GRES,
        [OPT_GPUS_PER_SOCKET] = OPT_GRES,
        [OPT_GPUS_PER_TASK] = OPT_GRES,
        [OPT_MEM_PER_CPU] = OPT_MEM,
        [OPT_MEM_PER_GPU] = OPT_MEM,
        [OPT_CPUS_PER_GPU] = OPT_CPUS_PER_TASK,
        [OPT_HOURS] = OPT_TIME,
        [OPT_NO_REQUEUE] = OPT_REQUEUE,
    };

    return topics[id] ? topics[id] : id;
}

const struct setting *edit_rival(const struct layered *job, enum option_id id)
{
    const struct setting *highest = NULL;

    ARRAY_EACH(setting, &job->options) {
        if (edit_topic(setting->id) == edit_topic(id) &&
            (!highest || setting->origin.layer >= highest->origin.layer))
            highest = setting;
    }
    return highest;
}

/* Copies of a job share their arrays, so this makes a new one. */
static void append(struct settings *list, struct setting setting)
{
    struct settings longer = {mem_alloc(list->count + 2, sizeof(setting)),
                              .capacity = list->count + 2};

    ARRAY_EACH(old, list)
        longer.items[longer.count++] = *old;
    ARRAY_PUSH(&longer, setting);
    *list = longer;
}

void edit_drop(struct layered *job, enum option_id id, const char *reason)
{
    const struct setting *present = settings_find(&job->options, id);

    if (present && !present->reason) {
        struct setting dropped = *present;

        dropped.reason = reason;
        append(&job->dropped, dropped);
    }
    settings_remove(&job->options, id);
}

void edit_put(struct layered *job, struct setting setting, const char *reason)
{
    const struct setting *present = settings_find(&job->options, setting.id);

    if (present && setting_equal(present, &setting))
        return;
    edit_drop(job, setting.id, "");

    const struct setting *written = settings_find(&job->dropped, setting.id);
    if (written && setting_equal(written, &setting)) {
        setting = *written;
        reason = NULL;
        settings_remove(&job->dropped, setting.id);
    }
    setting.reason = reason;
    append(&job->options, setting);
}

void edit_put_text(struct layered *job, enum option_id id, const char *value, const char *reason)
{
    edit_put(job, (struct setting){id, option_table[id].name, value, .origin.layer = LAYER_PROFILE},
             reason);
}

void edit_put_number(struct layered *job, enum option_id id, uint64_t number, const char *reason)
{
    const enum value_type type = option_table[id].type;
    struct setting setting = {id, option_table[id].name, text_format("%" PRIu64, number),
                              .origin.layer = LAYER_PROFILE};

    if (type == VALUE_SIZE)
        setting.value = units_size(number);
    if (type == VALUE_TIME)
        setting.value = units_slurm_time(number);
    setting.number = type == VALUE_TEXT ? 0 : number;
    edit_put(job, setting, reason);
}

void edit_reduce(struct layered *job, enum option_id id, const char *rest, const char *reason)
{
    const struct setting *present = settings_find(&job->options, id);

    if (!present || text_equal(present->value, rest))
        return;
    edit_drop(job, id, reason);
    if (rest && *rest)
        edit_put(job, (struct setting){id, present->name, rest, .origin = present->origin},
                 "the rest stays as written");
}

void edit_add_gres(struct layered *job, const char *item, bool is_card, const char *reason)
{
    const char *others = settings_value(&job->options, OPT_GRES);

    if (others && *others && !text_equal(text_lower(others), "none"))
        item = text_format("%s,%s", is_card ? item : others, is_card ? others : item);
    edit_put_text(job, OPT_GRES, item, reason);
}
