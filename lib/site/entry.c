#include "site/entry.h"

#include <string.h>

#include "util/units.h"

struct strv entry_split_words(const char *text)
{
    return text_split(text, TEXT_BLANKS ",");
}

static bool parse_switch(const char *text, uint64_t *number)
{
    const char *word = text_format(" %s ", text_lower(text));

    *number = strstr(" yes true on 1 ", word) != NULL;
    return !strchr(text, ' ') && (*number || strstr(" no false off 0 ", word));
}

static bool parse_time(const char *text, uint64_t *minutes)
{
    uint64_t seconds = 0;

    if (units_parse_duration(text, minutes))
        return true;
    /* To Slurm `4` and `4:00` are minutes, which a profile's author seldom means. */
    if (!text[strspn(text, "0123456789:")] && strchr(text, ':') == strrchr(text, ':'))
        return false;
    if (!units_parse_slurm_time(text, &seconds))
        return false;
    *minutes = units_divide(seconds, 60);
    return true;
}

bool entry_parse_number(enum key_type type, const char *name, const char *text,
                        struct origin origin, uint64_t *number, struct diag *error)
{
    const char *expected = NULL;

    if (type == TYPE_SWITCH && !parse_switch(text, number))
        expected = "yes or no";
    else if (type == TYPE_COUNT && !units_parse_count(text, number))
        expected = "a whole number";
    else if (type == TYPE_SIZE && !units_parse_size(text, UNIT_NONE, number))
        expected = "a size with its unit, such as 80G";
    else if (type == TYPE_TIME && !parse_time(text, number))
        expected = "a time with its unit, such as 30m, 96h or 2-00:00:00";
    else if (type == TYPE_FACTOR && !units_parse_thousandths(text, number))
        expected = "a number such as 1.5";
    return !expected || FAIL_HINT(error, origin, type == TYPE_COUNT ? NULL : units_comma_hint(text),
                                  "%s needs %s, not '%s'", name, expected, text);
}

static bool parse_amount(enum key_type type, const char *text, const struct entry *entry,
                         uint64_t *number, struct diag *error)
{
    const char *name = key_table[entry->key].name;

    if (!entry_parse_number(type, name, text_trim(text), entry->origin, number, error))
        return false;
    return *number || type == TYPE_SWITCH || type == TYPE_FACTOR ||
           FAIL(error, entry->origin, "%s must be above zero", name);
}

static bool parse_range(enum key_type type, struct entry *entry, struct diag *error)
{
    const char *dots = strstr(entry->text, "..");

    if (!dots)
        return parse_amount(type, entry->text, entry, &entry->number, error);
    if (!parse_amount(type, text_copy(entry->text, (size_t)(dots - entry->text)), entry,
                      &entry->number, error) ||
        !parse_amount(type, dots + 2, entry, &entry->upper, error))
        return false;
    return entry->number <= entry->upper ||
           FAIL(error, entry->origin, "the range '%s' runs backwards", entry->text);
}

static bool parse_choice(struct entry *entry, struct diag *error)
{
    const struct key *key = &key_table[entry->key];
    const struct strv choices = text_split(key->choices, " ");

    entry->text = text_lower(entry->text);
    for (entry->number = 0; entry->number < choices.count; entry->number++) {
        if (text_equal(choices.items[entry->number], entry->text))
            return true;
    }
    return FAIL(error, entry->origin, "%s needs %s, not '%s'", key->name,
                strv_prose(&choices, "or"), entry->text);
}

static bool find_option(const char *name, struct origin origin, enum option_id *id,
                        struct diag *error)
{
    name = text_lower(name + strspn(name, "-"));
    *id = option_by_name(name, DIALECT_SBATCH);
    if (!*id)
        *id = option_by_name(name, DIALECT_SRUN);
    if (*id && !option_is_own(*id))
        return true;
    return FAIL_HINT(error, origin, *id ? NULL : option_suggestion(name, DIALECT_SBATCH),
                     "'%s' is not an option of sbatch or srun", name);
}

static bool parse_words(enum key_type type, struct entry *entry, struct diag *error)
{
    entry->words = entry_split_words(entry->text);
    if (type == TYPE_WORD && entry->words.count != 1)
        return FAIL(error, entry->origin, "%s takes one word, not '%s'", key_table[entry->key].name,
                    entry->text);
    ARRAY_EACH(word, &entry->words) {
        enum option_id id = OPT_UNKNOWN;

        if (type == TYPE_OPTIONS && !find_option(*word, entry->origin, &id, error))
            return false;
        if (id)
            *word = option_table[id].name;
        if (type == TYPE_KEYS && key_by_name(*word = text_lower(*word)) == KEY_COUNT)
            return FAIL(error, entry->origin, "'%s' is not a key", *word);
    }
    return true;
}

/* OPTION[=VALUE] [(REASON)] */
static bool parse_setting(struct entry *entry, struct diag *error)
{
    static const enum option_id reserved[] = {
        OPT_GPUS, OPT_GPUS_PER_NODE, OPT_GPUS_PER_SOCKET, OPT_GPUS_PER_TASK, OPT_WRAP,
    };
    const char *text = entry->text;
    const char *open = strstr(text, " (");
    struct setting checked;

    if (open && (entry->reason = text_before(open + 2, ")")))
        text = text_trim(text_copy(text, (size_t)(open - text)));
    const char *equals = strchrnul(text, '=');
    if (!find_option(text_trim(text_copy(text, (size_t)(equals - text))), entry->origin,
                     &entry->option, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (entry->option == reserved[i])
            return FAIL(error, entry->origin, "a profile cannot set --%s",
                        option_table[entry->option].name);
    }
    entry->value = *equals ? text_trim(equals + 1) : NULL;
    if (entry->value && (!*entry->value || strchr(entry->value, '{')))
        return facts_check_text(entry->value, entry->origin, error);
    return setting_make(entry->option, entry->value, entry->origin, &checked, error);
}

bool entry_parse(struct entry *entry, struct diag *error)
{
    const enum key_type type = key_table[entry->key].type;

    switch (type) {
    case TYPE_TEXT:
        return true;
    case TYPE_MESSAGE:
        return facts_check_text(entry->text, entry->origin, error);
    case TYPE_WORD:
    case TYPE_WORDS:
    case TYPE_OPTIONS:
    case TYPE_KEYS:
        return parse_words(type, entry, error);
    case TYPE_CHOICE:
        return parse_choice(entry, error);
    case TYPE_COUNT_RANGE:
        return parse_range(TYPE_COUNT, entry, error);
    case TYPE_SIZE_RANGE:
        return parse_range(TYPE_SIZE, entry, error);
    case TYPE_CONDITION:
        return condition_parse(entry->text, entry->origin, &entry->condition, error);
    case TYPE_SETTING:
        return parse_setting(entry, error);
    default:
        return parse_amount(type, entry->text, entry, &entry->number, error);
    }
}
