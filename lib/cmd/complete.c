#include "cmd/complete.h"

#include <string.h>

#include "cmd/complete_values.h"
#include "cmd/help.h"
#include "cmd/ui.h"
#include "request/words.h"
#include "util/quote.h"
#include "util/typed.h"

/* What the words before the cursor have settled. */
struct position {
    const struct verb *verb;
    enum dialect dialect;
    bool is_first;
    size_t operands;
    bool after_dashes;
    bool options_ended;
    enum option_id awaited; /* the option whose value comes next */
};

/* The option that "--name" or "-x" stands for. */
static enum option_id option_of(const struct position *position, const char *word)
{
    const char *name = text_after(word, "--");

    if (!name)
        return word[0] == '-' && word[1] && !word[2] ? option_by_letter(word[1], position->dialect)
                                                     : OPT_UNKNOWN;
    if (text_equal(name, position->verb->extra.name))
        return position->verb->extra.alias_of;
    const struct strv meant = option_expansions(name, position->dialect);
    const enum option_id id = option_by_name(name, position->dialect);
    return id || meant.count != 1 ? id : option_by_name(meant.items[0], position->dialect);
}

/* `words` are those between the program's name and the word at the cursor. */
static struct position locate(const struct strv *words, struct settings *written)
{
    const struct verb *verb = words->count ? verb_find(words->items[0]) : NULL;
    struct position position = {verb ? verb : &verb_none, .is_first = !words->count};
    const enum operands operands = position.verb->operands;
    struct diag ignored;

    position.dialect = position.verb->takes & OPTION_SRUN ? DIALECT_SRUN : DIALECT_SBATCH;
    struct word_reader reader = words_of_command(words, position.dialect);
    reader.next = verb != NULL;
    while (reader.next < words->count) {
        /* The reader passes over an option that it refuses. */
        if (!position.options_ended && !words_read_options(&reader, written, &ignored))
            continue;
        position.after_dashes = reader.saw_dashes;
        position.options_ended |= reader.saw_dashes;
        if (reader.next == words->count)
            break;
        reader.next++;
        position.operands++;
        position.options_ended |= operands == OPERANDS_SCRIPT || operands == OPERANDS_COMMAND;
    }
    if (words->count && !position.options_ended)
        position.awaited = option_of(&position, words->items[words->count - 1]);
    return position;
}

/* A lone dash lists gsub's own, which Slurm's hundred would bury. */
static void complete_options(struct completion *completion, const struct position *position)
{
    const struct option *extra = &position->verb->extra;
    const bool is_brief = text_equal(completion->stem, "-");

    for (enum option_id id = 1; id < OPT_COUNT; id++) {
        const struct option *option = &option_table[id];

        if (verb_takes(position->verb, id) && option_is_current(id) && !option->alias_of &&
            (option->help || !is_brief))
            complete_add(completion, text_format("--%s", option->name), option->help);
    }
    if (extra->name)
        complete_add(completion, text_format("--%s", extra->name), extra->help);
}

static void complete_option_word(struct completion *completion, const struct position *position)
{
    const char *word = completion->stem;
    const size_t length = word[1] && word[1] != '-' ? 2 : strcspn(word, "=");

    if (!word[length]) {
        complete_options(completion, position);
        return;
    }
    completion->stem = word + length + (word[1] == '-');
    complete_value(completion, option_of(position, text_copy(word, length)));
}

static void complete_operand(struct completion *completion, const struct position *position)
{
    const struct verb *verb = position->verb;
    const struct strv actions = text_split(verb->actions, " ");
    const struct strv topics = help_topics();
    const bool is_program =
        !position->operands && (position->after_dashes || verb->operands == OPERANDS_COMMAND);

    if (actions.count && !position->operands) {
        complete_add_all(completion, &actions);
        return;
    }
    for (const struct verb *row = verb_table; position->is_first && row->name; row++)
        complete_add(completion, row->name, row->summary);
    switch (verb->operands) {
    case OPERANDS_NONE:
        break;
    case OPERANDS_SCRIPT:
    case OPERANDS_COMMAND:
        completion->shell_part = is_program ? SHELL_COMMANDS : SHELL_FILES;
        break;
    case OPERANDS_FILES:
        completion->shell_part = SHELL_FILES;
        break;
    case OPERANDS_JOBS:
        if (position->after_dashes)
            completion->shell_part = SHELL_FILES;
        else
            complete_jobs(completion);
        break;
    case OPERANDS_PROFILE:
        complete_sites(completion);
        completion->shell_part = completion->matches.count ? SHELL_NONE : SHELL_FILES;
        break;
    case OPERANDS_TOPIC:
        if (!position->operands)
            complete_add_all(completion, &topics);
        break;
    }
}

int complete_line(const char *line)
{
    static const char *const shell_parts[] = {
        [SHELL_NONE] = "none",
        [SHELL_FILES] = "files",
        [SHELL_FOLDERS] = "folders",
        [SHELL_COMMANDS] = "commands",
    };
    struct typed_line typed = typed_split(line);
    struct completion completion = {0};
    struct strv earlier = {0};

    if (!typed.ends_in_word)
        strv_add(&typed.words, "");
    for (size_t i = 1; i + 1 < typed.words.count; i++)
        strv_add(&earlier, typed.words.items[i]);
    completion.stem = typed.words.items[typed.words.count - 1];

    const struct position position = locate(&earlier, &completion.written);
    if (option_needs_value(position.awaited))
        complete_value(&completion, position.awaited);
    else if (!position.options_ended && completion.stem[0] == '-')
        complete_option_word(&completion, &position);
    else
        complete_operand(&completion, &position);
    return ui_output(text_format("%s\n%s\n%s", shell_parts[completion.shell_part],
                                 quote_terminal(completion.stem), strbuf_text(&completion.lines)));
}
