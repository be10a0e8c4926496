#include "site/condition.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "site/entry.h"
#include "util/nearest.h"
#include "util/strbuf.h"
#include "util/units.h"

#define NAME_CHARACTERS TEXT_LETTERS "-"

static const struct {
    const char *name;
    enum key_type type;
} fact_table[FACT_COUNT] = {
    [FACT_WORKLOAD] = {"workload", TYPE_WORDS},
    [FACT_GPU] = {"gpu", TYPE_WORDS},
    [FACT_KIND] = {"kind", TYPE_WORDS},
    [FACT_QUEUE] = {"queue", TYPE_WORDS},
    [FACT_ACCOUNT] = {"account", TYPE_WORDS},
    [FACT_PARTITION] = {"partition", TYPE_WORDS},
    [FACT_QOS] = {"qos", TYPE_WORDS},
    [FACT_GRES] = {"gres", TYPE_WORDS},
    [FACT_CONSTRAINT] = {"constraint", TYPE_WORDS},
    [FACT_WRITTEN] = {"written", TYPE_WORDS},
    [FACT_INTERACTIVE] = {"interactive", TYPE_SWITCH},
    [FACT_PREEMPTIBLE] = {"preemptible", TYPE_SWITCH},
    [FACT_GPUS] = {"gpus", TYPE_COUNT},
    [FACT_GPUS_PER_NODE] = {"gpus-per-node", TYPE_COUNT},
    [FACT_NODES] = {"nodes", TYPE_COUNT},
    [FACT_TASKS] = {"tasks", TYPE_COUNT},
    [FACT_CPUS] = {"cpus", TYPE_COUNT},
    [FACT_CPUS_PER_GPU] = {"cpus-per-gpu", TYPE_COUNT},
    [FACT_RAM] = {"ram", TYPE_SIZE},
    [FACT_RAM_PER_GPU] = {"ram-per-gpu", TYPE_SIZE},
    [FACT_GPU_MEM] = {"gpu-mem", TYPE_SIZE},
    [FACT_TIME] = {"time", TYPE_TIME},
};

static const char *const relation_signs[] = {
    [RELATION_EQUAL] = "=",    [RELATION_UNEQUAL] = "!=", [RELATION_BELOW] = "<",
    [RELATION_AT_MOST] = "<=", [RELATION_ABOVE] = ">",    [RELATION_AT_LEAST] = ">=",
};

static const char *fact_name(enum fact_id fact)
{
    return fact_table[fact].name;
}

static bool find_fact(const char *name, struct origin origin, enum fact_id *fact,
                      struct diag *error)
{
    struct strv names = {0};

    for (*fact = 0; *fact < FACT_COUNT; (*fact)++) {
        if (strcasecmp(name, fact_name(*fact)) == 0)
            return true;
    }
    for (enum fact_id known = 0; known < FACT_COUNT; known++)
        strv_add(&names, fact_name(known));
    return FAIL_HINT(error, origin, nearest_hint(name, &names, "facts"), "unknown fact '%s'", name);
}

static bool parse_comparison(const char *text, struct origin origin, struct comparison *comparison,
                             struct diag *error)
{
    const size_t name_length = strspn(text, NAME_CHARACTERS);
    const char *rest = text_trim(text + name_length);
    const char *sign = text_copy(rest, strspn(rest, "=!<>"));
    const char *value = text_trim(rest + strlen(sign));

    *comparison = (struct comparison){0};
    while (comparison->relation < RELATION_AT_LEAST &&
           !text_equal(relation_signs[comparison->relation], sign))
        comparison->relation++;
    if (!text_equal(relation_signs[comparison->relation], sign) || !*value)
        return FAIL_HINT(error, origin, "write a fact, a sign and a value, as in: time > 4h",
                         "'%s' is not a comparison", text);
    if (strpbrk(value, "=<>"))
        return FAIL_HINT(error, origin, "for 'and', repeat the key; for 'or', write or",
                         "'%s' holds more than one comparison", text);
    if (!find_fact(text_copy(text, name_length), origin, &comparison->fact, error))
        return false;

    const enum key_type type = fact_table[comparison->fact].type;
    if (type != TYPE_WORDS)
        return entry_parse_number(type, fact_name(comparison->fact), value, origin,
                                  &comparison->number, error);
    comparison->patterns = entry_split_words(value);
    if (strv_has(&comparison->patterns, "and"))
        return FAIL_HINT(error, origin, "repeat the key instead", "a condition has no 'and'");
    return comparison->relation <= RELATION_UNEQUAL ||
           FAIL(error, origin,
                "%s can be compared only with = and !=", fact_name(comparison->fact));
}

bool condition_parse(const char *text, struct origin origin, struct condition *condition,
                     struct diag *error)
{
    const struct strv parts =
        text_split(text_replace(text_replace(text, "\t", " "), " or ", "\n"), "\n");

    *condition = (struct condition){0};
    ARRAY_EACH(part, &parts) {
        struct comparison comparison;

        if (!parse_comparison(text_trim(*part), origin, &comparison, error))
            return false;
        ARRAY_PUSH(condition, comparison);
    }
    return true;
}

static bool any_matches(const struct strv *patterns, const struct strv *words)
{
    ARRAY_EACH(pattern, patterns) {
        ARRAY_EACH(word, words) {
            if (fnmatch(*pattern, *word, FNM_CASEFOLD) == 0)
                return true;
        }
    }
    return false;
}

static bool holds(const struct comparison *comparison, const struct fact *fact)
{
    const bool equal = comparison->patterns.count ? any_matches(&comparison->patterns, &fact->words)
                                                  : fact->number == comparison->number;
    const bool below = fact->number < comparison->number;
    const bool outcomes[] = {
        [RELATION_EQUAL] = equal,
        [RELATION_UNEQUAL] = !equal,
        [RELATION_BELOW] = below,
        [RELATION_AT_MOST] = below || equal,
        [RELATION_ABOVE] = !below && !equal,
        [RELATION_AT_LEAST] = !below,
    };

    return fact->known && outcomes[comparison->relation];
}

const struct comparison *condition_test(const struct condition *condition,
                                        const struct facts *facts)
{
    ARRAY_EACH(comparison, condition) {
        if (holds(comparison, &facts->of[comparison->fact]))
            return comparison;
    }
    return NULL;
}

/* The name in a {name} that begins at `at`, or NULL. */
static const char *placeholder(const char *at)
{
    const size_t length = *at == '{' ? strspn(at + 1, NAME_CHARACTERS) : 0;

    return length && at[length + 1] == '}' ? text_copy(at + 1, length) : NULL;
}

bool facts_check_text(const char *text, struct origin origin, struct diag *error)
{
    enum fact_id fact;

    for (const char *at = text; (at = strchr(at, '{')); at++) {
        const char *name = placeholder(at);

        if (name && !find_fact(name, origin, &fact, error))
            return false;
    }
    return true;
}

static const char *fact_text(enum fact_id id, const struct fact *fact)
{
    if (!fact->known)
        return "";
    switch (fact_table[id].type) {
    case TYPE_WORDS:
        return fact->words.count ? fact->words.items[0] : "";
    case TYPE_SWITCH:
        return fact->number ? "yes" : "no";
    case TYPE_SIZE:
        return units_size(fact->number);
    case TYPE_TIME:
        return units_duration(fact->number);
    default:
        return text_format("%" PRIu64, fact->number);
    }
}

const char *facts_fill(const struct facts *facts, const char *text)
{
    struct strbuf filled = {0};
    struct diag ignored;
    enum fact_id fact;

    if (!strchr(text, '{'))
        return text;
    while (*text) {
        const char *name = placeholder(text);

        if (name && find_fact(name, NOWHERE, &fact, &ignored)) {
            strbuf_add(&filled, fact_text(fact, &facts->of[fact]));
            text += strlen(name) + 2;
        } else {
            strbuf_add_char(&filled, *text++);
        }
    }
    return strbuf_text(&filled);
}
