/* Reads a header as directives_read() does, but goes on past each fault. */
#include "lint/lint.h"

#include "lint/rule.h"
#include "request/directive.h"
#include "util/quote.h"

struct salvage {
    struct header header;
    struct diags *findings;
    unsigned faulty_line; /* the last; the stray words that a fault leaves there are no news */
};

static void add_fault(struct salvage *salvage, struct diag error)
{
    salvage->faulty_line = error.origin.line;
    error.rule = NULL;
    lint_adopt(salvage->findings, RULE_SYNTAX, error);
}

/* Whether the real reader takes `words` as a line of their own, so that it alone words errors. */
static bool read_alone(struct salvage *salvage, const struct strv *words, struct origin origin)
{
    struct strv line = {0};
    struct header header;
    struct diag error;

    strv_add(&line, origin.layer == LAYER_GSUB ? "#GSUB" : "#SBATCH");
    ARRAY_EACH(word, words)
        strv_add(&line, quote_directive(*word) ? quote_directive(*word) : *word);
    if (directives_read(strv_join(&line, " "), origin.source, &header, &error)) {
        salvage->header.heterogeneous |= header.heterogeneous;
        return true;
    }
    error.origin = origin;
    add_fault(salvage, error);
    return false;
}

static bool blame_typography(struct salvage *salvage, const char *word, struct origin origin)
{
    const bool is_to_blame = lint_typography(salvage->findings, origin, word);

    if (is_to_blame)
        salvage->faulty_line = origin.line;
    return is_to_blame;
}

static void keep(struct salvage *salvage, const struct setting *setting)
{
    if (setting->id == OPT_UNKNOWN &&
        blame_typography(salvage, text_format("--%s", setting->name), setting->origin))
        return;
    if (!option_is_own(setting->id) || read_alone(salvage, &setting->typed, setting->origin))
        ARRAY_PUSH(&salvage->header.settings, *setting);
}

static void pass_stray(struct salvage *salvage, struct word word)
{
    struct strv alone = {0};

    strv_add(&alone, word.text);
    if (word.origin.line != salvage->faulty_line &&
        !blame_typography(salvage, word.text, word.origin))
        read_alone(salvage, &alone, word.origin);
}

static void read_layer(struct salvage *salvage, struct word_reader *reader)
{
    while (reader->next < reader->words.count) {
        const size_t start = reader->next;
        struct settings settings = {0};
        struct diag error;
        const bool is_sound = words_read_options(reader, &settings, &error);

        ARRAY_EACH(setting, &settings)
            keep(salvage, setting);
        if (reader->next == start)
            pass_stray(salvage, reader->words.items[reader->next++]);
        else if (!is_sound && !blame_typography(salvage, reader->words.items[reader->next - 1].text,
                                                error.origin))
            add_fault(salvage, error);
    }
}

void lint_use_script(struct request *request, const struct script *script, struct diags *findings)
{
    struct word_reader sbatch = {.dialect = DIALECT_SBATCH};
    struct word_reader gsub = {.dialect = DIALECT_SBATCH};
    struct salvage salvage = {.findings = findings};
    struct origin origin = {.source = script->label};
    const char *text = script->text;
    struct diag error;

    for (const char *line; (line = directive_next_line(&text));) {
        const char *body = directive_body(line, &origin.layer);
        struct words *words = origin.layer == LAYER_GSUB ? &gsub.words : &sbatch.words;
        const size_t before = words->count;

        origin.line++;
        if (body && !directive_split(body, origin, words, &error)) {
            add_fault(&salvage, error);
            if (words->count == DIRECTIVES_MOST_WORDS)
                break;
            words->count = before;
        }
    }
    read_layer(&salvage, &sbatch);
    read_layer(&salvage, &gsub);
    ARRAY_EACH(setting, &request->written)
        ARRAY_PUSH(&salvage.header.settings, *setting);
    request->written = salvage.header.settings;
    request->heterogeneous |= salvage.header.heterogeneous;
    request->script = *script;
}
