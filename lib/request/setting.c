#include "request/setting.h"

#include <string.h>

#include "util/units.h"

enum {
    LARGEST_CARD_GIB = 1024
};

bool setting_refuse(const struct setting *setting, const char *expected, struct diag *error)
{
    const enum value_type type = option_table[setting->id].type;

    diag_set(error, setting->origin, "--%s needs %s, not '%s'", setting->name, expected,
             setting->value);
    if (type == VALUE_SIZE || type == VALUE_GPU_MEMORY || type == VALUE_HOURS)
        error->hint = units_comma_hint(setting->value);
    error->rule = option_is_own(setting->id) || type == VALUE_COUNT ? "bad-value" : RULE_BAD_OPTION;
    return false;
}

/* sbatch reads numbers with strtol, which passes over blanks and a plus sign. */
static const char *bare_number(const char *value)
{
    value += strspn(value, TEXT_BLANKS);
    return value + (*value == '+');
}

static bool read_size(struct setting *setting, struct diag *error)
{
    const char *value = bare_number(setting->value);

    if (!units_parse_size(value, UNIT_MIB, &setting->number) ||
        (strchr(value, '.') && !value[strspn(value, "0123456789.")]))
        return setting_refuse(setting, "a size such as 16G or 500M", error);
    if (strpbrk(value, ". iI")) {
        setting->value = units_size(setting->number);
        setting->repaired = true;
    }
    return true;
}

static bool read_gpu_memory(struct setting *setting, struct diag *error)
{
    if (!units_parse_size(text_trim(setting->value), UNIT_GIB, &setting->number) ||
        !setting->number)
        return setting_refuse(setting, "a size such as 30G", error);
    if (setting->number > (uint64_t)LARGEST_CARD_GIB * MIB_PER_GIB &&
        !setting->value[strspn(setting->value, TEXT_DIGITS)])
        return FAIL_HINT(
            error, setting->origin, text_format("for megabytes, write %sM", setting->value),
            "--%s %s asks for a card of %s GB", setting->name, setting->value, setting->value);
    return true;
}

static bool read_time(struct setting *setting, struct diag *error)
{
    uint64_t seconds = 0;

    if (units_parse_slurm_time(setting->value, &seconds)) {
        setting->number = seconds ? units_divide(seconds, 60) : MINUTES_UNLIMITED;
        return true;
    }
    if (!units_parse_duration(setting->value, &setting->number) || !setting->number)
        return setting_refuse(setting, "a time such as 4:00:00, 2-00:00:00 or 4h", error);
    setting->value = units_slurm_time(setting->number);
    setting->repaired = true;
    return true;
}

static bool read_hours(struct setting *setting, struct diag *error)
{
    const char *value = text_trim(setting->value);

    if ((!units_parse_duration(text_format("%sh", value), &setting->number) &&
         !units_parse_duration(value, &setting->number)) ||
        !setting->number)
        return setting_refuse(setting, "a number of hours above zero, such as 4 or 0.5", error);
    return true;
}

static bool read_choice(const struct setting *setting, struct diag *error)
{
    const struct strv choices = text_split(option_table[setting->id].argument, "|");

    return strv_has(&choices, setting->value) ||
           setting_refuse(setting, strv_prose(&choices, "or"), error);
}

bool setting_make(enum option_id id, const char *value, struct origin origin,
                  struct setting *setting, struct diag *error)
{
    const enum value_type type = option_table[id].type;

    *setting = (struct setting){id, option_table[id].name, value, .origin = origin};
    if (type == VALUE_NONE)
        return !value || FAIL(error, origin, "--%s takes no value", setting->name);
    if (type == VALUE_OPTIONAL)
        return true;
    if (!value || (!*value && option_is_own(id)))
        return FAIL(error, origin, "--%s needs a value", setting->name);
    switch (type) {
    case VALUE_CHOICE:
        return read_choice(setting, error);
    case VALUE_COUNT:
        return (units_parse_count(bare_number(value), &setting->number) && setting->number) ||
               setting_refuse(setting, "a whole number above zero", error);
    case VALUE_SIZE:
        return read_size(setting, error);
    case VALUE_GPU_MEMORY:
        return read_gpu_memory(setting, error);
    case VALUE_TIME:
        return read_time(setting, error);
    case VALUE_HOURS:
        return read_hours(setting, error);
    default:
        return true;
    }
}

const char *setting_word(const struct setting *setting)
{
    if (!setting->value)
        return text_format("--%s", setting->name);
    return text_format("--%s=%s", setting->name, setting->value);
}

const char *setting_typed(const struct setting *setting)
{
    return setting->typed.count ? strv_join(&setting->typed, " ") : setting_word(setting);
}

bool setting_equal(const struct setting *a, const struct setting *b)
{
    if (a->id != b->id || !text_equal(a->name, b->name))
        return false;
    return a->number || b->number ? a->number == b->number : text_equal(a->value, b->value);
}

const struct setting *settings_find(const struct settings *list, enum option_id id)
{
    for (size_t i = list->count; i-- > 0;) {
        if (list->items[i].id == id)
            return &list->items[i];
    }
    return NULL;
}

const char *settings_value(const struct settings *list, enum option_id id)
{
    const struct setting *setting = settings_find(list, id);

    return setting ? setting->value : NULL;
}

uint64_t settings_number(const struct settings *list, enum option_id id, uint64_t otherwise)
{
    const struct setting *setting = settings_find(list, id);

    return setting ? setting->number : otherwise;
}

bool settings_have(const struct settings *list, enum option_id id)
{
    return settings_find(list, id) != NULL;
}

void settings_remove(struct settings *list, enum option_id id)
{
    struct settings kept = {0};

    if (!settings_have(list, id))
        return;
    ARRAY_EACH(setting, list) {
        if (setting->id != id)
            ARRAY_PUSH(&kept, *setting);
    }
    *list = kept;
}
