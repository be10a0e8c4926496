#include "request/option.h"

#include "util/nearest.h"

bool option_is_own(enum option_id id)
{
    return (option_table[id].flags & OPTION_OWN) != 0;
}

bool option_is_current(enum option_id id)
{
    const struct option *option = &option_table[id];

    return option->since <= GSUB_SLURM_SERIES &&
           (!option->until || option->until >= GSUB_SLURM_SERIES);
}

bool option_needs_value(enum option_id id)
{
    return option_table[id].type != VALUE_NONE && option_table[id].type != VALUE_OPTIONAL;
}

static bool is_in(enum option_id id, enum dialect dialect)
{
    return (option_table[id].flags & (OPTION_OWN | (unsigned)dialect)) != 0;
}

enum option_id option_by_name(const char *name, enum dialect dialect)
{
    for (enum option_id id = 0; id < OPT_COUNT; id++) {
        if (text_equal(option_table[id].name, name) && is_in(id, dialect))
            return option_table[id].alias_of ? option_table[id].alias_of : id;
    }
    return OPT_UNKNOWN;
}

enum option_id option_by_letter(char letter, enum dialect dialect)
{
    for (enum option_id id = 0; id < OPT_COUNT; id++) {
        if (is_in(id, dialect) && option_table[id].letter == letter)
            return id;
    }
    return OPT_UNKNOWN;
}

struct strv option_expansions(const char *prefix, enum dialect dialect)
{
    struct strv names = {0};

    for (enum option_id id = 0; id < OPT_COUNT; id++) {
        if ((option_table[id].flags & (unsigned)dialect) && option_is_current(id) &&
            text_after(option_table[id].name, prefix))
            strv_add(&names, option_table[id].name);
    }
    return names;
}

const char *option_suggestion(const char *name, enum dialect dialect)
{
    struct strv names = {0};

    for (enum option_id id = 0; id < OPT_COUNT; id++) {
        if (is_in(id, dialect) && option_is_current(id))
            strv_add(&names, option_table[id].name);
    }
    const char *nearest = nearest_name(name, &names);
    return nearest ? text_format("did you mean --%s?", nearest) : NULL;
}
