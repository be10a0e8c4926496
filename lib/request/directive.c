#include "request/directive.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "request/series.h"
#include "util/strbuf.h"

/* sbatch acts on these before it reads the script, and passes over them there. */
static const enum option_id command_only[] = {OPT_HELP,    OPT_QUIET,   OPT_USAGE,
                                              OPT_VERBOSE, OPT_VERSION, OPT_WRAP};

const char *directive_body(const char *line, enum layer *layer)
{
    const char *body = text_after(line, "#GSUB");

    /* Unlike sbatch's marker, gsub's must be a whole word: `#GSUBMIT` is a comment. */
    if (body && !isalnum((unsigned char)*body) && *body != '_') {
        *layer = LAYER_GSUB;
        return body;
    }
    *layer = LAYER_SBATCH;
    body = text_after(line, "#SBATCH");
    return body ? body : text_after(line, "#SLURM");
}

bool directive_ends_header(const char *line)
{
    const char first = line[strspn(line, TEXT_BLANKS)];

    return first && first != '#';
}

const char *directive_next_line(const char **cursor)
{
    const char *rest = *cursor;
    const char *line = text_next_line(&rest);

    if (!line || directive_ends_header(line))
        return NULL;
    *cursor = rest;
    return line;
}

/* Outside quotes a blank ends the word even after a backslash; from 24.05 a space does not. */
static bool is_escapable(char next, char quote)
{
    return next && (quote || !isspace((unsigned char)next) || (SINCE(2405) && next == ' '));
}

bool directive_split(const char *body, struct origin origin, struct words *words,
                     struct diag *error)
{
    for (const char *at = body;;) {
        struct strbuf word = {0};
        char quote = '\0';

        at += strspn(at, TEXT_BLANKS);
        for (; *at && (quote || (*at != '#' && !isspace((unsigned char)*at))); at++) {
            if (*at == '\\' && is_escapable(at[1], quote))
                strbuf_add_char(&word, *++at);
            else if (*at == quote)
                quote = '\0';
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
            else if (*at != '\\')
                strbuf_add_char(&word, *at);
        }
        if (quote)
            return FAIL(error, origin, "the quote %c is never closed", quote);
        /* As for sbatch, an empty word ends the line. */
        if (!word.length)
            return true;
        if (words->count == DIRECTIVES_MOST_WORDS)
            return FAIL(error, origin, "the directives have more than %d words",
                        DIRECTIVES_MOST_WORDS);
        ARRAY_PUSH(words, {strbuf_text(&word), origin});
    }
}

bool directives_present(const char *text)
{
    enum layer layer;

    for (const char *line; (line = directive_next_line(&text));) {
        if (directive_body(line, &layer))
            return true;
    }
    return false;
}

bool directives_are_foreign(const char *text)
{
    enum {
        MOST_COMMANDS = 100
    };

    for (unsigned commands = 0; *text && commands <= MOST_COMMANDS; text += *text != '\0') {
        if (text_after(text, "#PBS") || text_after(text, "#BSUB"))
            return true;
        commands += *text != '#' && *text != '\n';
        text = strchrnul(text, '\n');
    }
    return false;
}

static bool refuse_stray(struct word word, struct diag *error)
{
    const char *hint = "quote a value that holds spaces, and begin a comment with #";

    /* U+2010 to U+2015 and U+2212, as word processors and web pages write a dash. */
    if (text_after(word.text, "\xE2\x80") || text_after(word.text, "\xE2\x88\x92"))
        hint = "it begins with a typographic dash or quote; retype it with plain ones";
    diag_set(error, word.origin, "'%s' is not an option", word.text);
    error->hint = hint;
    error->rule = RULE_BAD_OPTION;
    return false;
}

static bool read_layer(struct word_reader *reader, struct header *header, struct diag *error)
{
    while (words_read_options(reader, &header->settings, error)) {
        if (reader->next == reader->words.count)
            return true;
        const struct word word = reader->words.items[reader->next++];
        if (strcasecmp(word.text, "hetjob") != 0 && strcasecmp(word.text, "packjob") != 0)
            return refuse_stray(word, error);
        header->heterogeneous = true;
        reader->component++;
    }
    return false;
}

static bool check_placement(const struct setting *setting, struct diag *error)
{
    const unsigned flags = option_table[setting->id].flags;

    if (flags & OPTION_GENERAL)
        return FAIL(error, setting->origin, "--%s belongs on the command line, not in a script",
                    setting->name);
    if ((flags & OPTION_OWN) && setting->origin.layer == LAYER_SBATCH)
        return FAIL_HINT(error, setting->origin,
                         text_format("write #GSUB %s", setting_typed(setting)),
                         "--%s is gsub's option, and sbatch would refuse it", setting->name);
    return true;
}

bool directives_read(const char *text, const char *file, struct header *header, struct diag *error)
{
    struct word_reader sbatch = {.dialect = DIALECT_SBATCH};
    struct word_reader gsub = {.dialect = DIALECT_SBATCH};
    struct origin origin = {.source = file};

    *header = (struct header){0};
    for (const char *line; (line = directive_next_line(&text));) {
        const char *body = directive_body(line, &origin.layer);
        struct words *words = origin.layer == LAYER_GSUB ? &gsub.words : &sbatch.words;

        origin.line++;
        if (body && !directive_split(body, origin, words, error))
            return false;
    }
    if (!read_layer(&sbatch, header, error) || !read_layer(&gsub, header, error))
        return false;
    ARRAY_EACH(setting, &header->settings) {
        if (!check_placement(setting, error))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(command_only); i++)
        settings_remove(&header->settings, command_only[i]);
    return true;
}
