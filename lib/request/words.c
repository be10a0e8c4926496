#include "request/words.h"

#include <string.h>
#include <strings.h>

#include "request/script.h"

struct word_reader words_of_command(const struct strv *words, enum dialect dialect)
{
    struct word_reader reader = {.dialect = dialect};

    ARRAY_EACH(word, words)
        ARRAY_PUSH(&reader.words, {*word, {.layer = LAYER_COMMAND}});
    return reader;
}

static const char *peek(const struct word_reader *reader)
{
    return reader->next < reader->words.count ? reader->words.items[reader->next].text : NULL;
}

static const char *take(struct word_reader *reader)
{
    const char *text = peek(reader);

    reader->next += text != NULL;
    return text;
}

static void push(const struct word_reader *reader, struct setting setting,
                 struct settings *settings)
{
    setting.component = reader->component;
    setting.spills = reader->words.items[reader->next - 1].origin.line != setting.origin.line;
    ARRAY_PUSH(settings, setting);
}

static bool dashes_follow(const struct word_reader *reader)
{
    for (size_t i = reader->next; i < reader->words.count; i++) {
        if (text_equal(reader->words.items[i].text, "--"))
            return true;
    }
    return false;
}

/* Whether the next word is no option, script or command, and so belongs to the option before. */
static bool is_loose_word(const struct word_reader *reader, struct origin origin)
{
    const char *next = peek(reader);

    if (!next || next[0] == '-' || text_equal(next, ":") || strcasecmp(next, "hetjob") == 0)
        return false;
    if (origin.layer != LAYER_COMMAND)
        return true;
    if (reader->next + 1 == reader->words.count)
        return false;
    if (reader->dialect == DIALECT_SRUN)
        return dashes_follow(reader) || !script_is_program(next);
    return !script_lies_at(next);
}

/* Adds the option in `word`; one that needs a value and has none attached takes the next word. */
static bool add(struct word_reader *reader, enum option_id id, struct word word, const char *value,
                struct settings *settings, struct diag *error)
{
    struct strv typed = {0};
    struct setting setting;

    strv_add(&typed, word.text);
    if (!value && option_needs_value(id) && peek(reader)) {
        value = take(reader);
        strv_add(&typed, value);
    }
    if (text_equal(value, "=") && is_loose_word(reader, word.origin))
        return FAIL_HINT(error, word.origin,
                         text_format("write --%s=%s", option_table[id].name, peek(reader)),
                         "'%s' has spaces around its '='", word.text);
    if (!setting_make(id, value, word.origin, &setting, error))
        return false;
    setting.typed = typed;
    push(reader, setting, settings);
    return true;
}

static void add_unknown(struct word_reader *reader, struct word word, const char *name,
                        const char *value, struct settings *settings)
{
    struct setting setting = {OPT_UNKNOWN, name, value, .origin = word.origin};

    strv_add(&setting.typed, word.text);
    if (!value && is_loose_word(reader, word.origin)) {
        setting.value = take(reader);
        strv_add(&setting.typed, setting.value);
    }
    push(reader, setting, settings);
}

static bool read_long(struct word_reader *reader, struct word word, struct settings *settings,
                      struct diag *error)
{
    const char *equals = strchrnul(word.text, '=');
    const char *name = text_copy(word.text + 2, (size_t)(equals - word.text) - 2);
    const char *value = *equals ? equals + 1 : NULL;
    enum option_id id = option_by_name(name, reader->dialect);

    if (!id || !option_is_current(id)) {
        const struct strv meant = option_expansions(name, reader->dialect);

        if (meant.count == 1)
            id = option_by_name(meant.items[0], reader->dialect);
        else if (meant.count && !id && *name)
            return FAIL_HINT(error, word.origin,
                             text_format("it could be --%s", strv_join(&meant, ", --")),
                             "the option --%s is ambiguous", name);
    }
    if (id)
        return add(reader, id, word, value, settings, error);
    add_unknown(reader, word, name, value, settings);
    return true;
}

static bool read_short(struct word_reader *reader, struct word word, struct settings *settings,
                       struct diag *error)
{
    for (const char *at = word.text + 1; *at; at++) {
        const enum option_id id = option_by_letter(*at, reader->dialect);
        const bool is_flag = option_table[id].type == VALUE_NONE;
        const char *value = is_flag || !at[1] ? NULL : at + 1;
        const struct word alone = {text_format("-%c%s", *at, value ? value : ""), word.origin};

        if (!id)
            return FAIL_HINT(error, word.origin,
                             word.text[2] ? option_suggestion(word.text + 1, reader->dialect)
                                          : NULL,
                             "unknown option '%s'", word.text);
        if (!add(reader, id, alone, value, settings, error))
            return false;
        if (!is_flag)
            break;
    }
    return true;
}

bool words_read_options(struct word_reader *reader, struct settings *settings, struct diag *error)
{
    for (const char *text; (text = peek(reader)) && text[0] == '-' && text[1];) {
        const struct word word = reader->words.items[reader->next++];

        if (strcmp(text, "--") == 0) {
            reader->saw_dashes = true;
            break;
        }
        if ((text[1] == '-' ? read_long : read_short)(reader, word, settings, error))
            continue;
        if (!error->rule)
            error->rule = RULE_BAD_OPTION;
        return false;
    }
    return true;
}
