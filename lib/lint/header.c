/* The lines of a header that are not what they seem to be. */
#include <ctype.h>
#include <string.h>

#include "lint/rule.h"
#include "request/directive.h"
#include "util/file.h"
#include "util/nearest.h"

/* The kernel hands all that follows the interpreter to it as one argument. */
static bool has_too_many_words(const struct strv *words)
{
    const char *program = words->count > 2 ? path_base(words->items[0]) : "";

    if (text_equal(program, "env"))
        return words->items[1][0] != '-';
    return text_equal(program, "bash") || text_equal(program, "sh");
}

void check_shebang(struct lint *lint)
{
    const char *text = lint_text(lint);
    const char *line = text_next_line(&text);
    const struct origin origin = lint_line(lint, 1);

    if (!line)
        return;
    const struct strv words = text_split(text_after(line, "#!"), TEXT_BLANKS);
    if (!words.count)
        lint_report(lint, origin, "make #!/bin/bash its first line",
                    "the script does not begin with #! and an interpreter");
    else if (!lint_typography(lint->findings, origin, line) && has_too_many_words(&words))
        lint_report(lint, origin, "keep one word there, and move the rest into the script",
                    "%s gets all the rest of this line as one argument, and the job fails at once",
                    words.items[0]);
}

void check_gsub_only(struct lint *lint)
{
    if (lint->request->script.repaired)
        lint_report(lint, lint_line(lint, 1), "save it with LF line ends and no mark",
                    "sbatch refuses DOS line ends and a byte order mark, though gsub mends them");
    ARRAY_EACH(setting, &lint->request->written) {
        if (setting->repaired && setting->origin.layer == LAYER_SBATCH)
            lint_report(lint, setting->origin, text_format("write %s", setting_word(setting)),
                        "sbatch refuses %s, though gsub reads it", setting_typed(setting));
    }
}

/* Whether `body` is Slurm's options and no more, unlike prose or an example of a command. */
static bool is_options(const char *body)
{
    struct word_reader reader = {.dialect = DIALECT_SBATCH};
    struct settings settings = {0};
    struct diag ignored;

    if (body[strspn(body, TEXT_BLANKS)] != '-' ||
        !directive_split(body, NOWHERE, &reader.words, &ignored))
        return false;
    return words_read_options(&reader, &settings, &ignored) && settings.count &&
           settings.items[0].id != OPT_UNKNOWN && reader.next == reader.words.count;
}

void check_indented(struct lint *lint)
{
    const char *text = lint_text(lint);
    unsigned number = 0;
    enum layer layer;

    for (const char *line; (line = directive_next_line(&text));) {
        const size_t indent = strspn(line, TEXT_BLANKS);
        const char *body = indent ? directive_body(line + indent, &layer) : NULL;

        number++;
        if (body && body[strspn(body, TEXT_BLANKS)] == '-')
            lint_report(lint, lint_line(lint, number), "move it to the first column",
                        "this directive is ignored, because it is indented");
    }
}

static const char *meant_marker(const char *word)
{
    const char *lower = text_lower(word);
    struct strv markers = {0};

    /* #NOSBATCH is switched off on purpose, and #BSUB or #MSUB is for another scheduler. */
    if ((text_before(lower, "sbatch") && lower[0] != 's') ||
        (text_before(lower, "sub") && !strchr("gs", lower[0])))
        return NULL;
    if (text_equal(lower, "slurm"))
        return "SBATCH";
    strv_add(&markers, "SBATCH");
    strv_add(&markers, "GSUB");
    return nearest_name(word, &markers);
}

static void check_marker(struct lint *lint, const char *line, unsigned number)
{
    const char *start = line + strspn(line, TEXT_BLANKS);
    const char *word = start + (*start == '#');
    enum layer layer;

    /* #!SBATCH, #$SBATCH and their like. A second # switches a line off. */
    word += word > start && *word != '#' && ispunct((unsigned char)*word);
    const bool is_joined = word > start && isalpha((unsigned char)*word);
    word += strspn(word, TEXT_BLANKS);
    /* Set apart and in lower case, `sbatch` is the command. */
    const size_t length = strspn(word, is_joined ? TEXT_LETTERS : TEXT_CAPITALS);
    if (!length || directive_body(start, &layer) || !is_options(word + length))
        return;
    const char *marker = meant_marker(text_copy(word, length));
    if (marker)
        lint_report(lint, lint_line(lint, number),
                    text_format("write #%s, or ##%s to leave it off", marker, marker),
                    "'%s' is not a directive, so its options are ignored",
                    text_copy(start, (size_t)(word - start) + length));
}

void check_markers(struct lint *lint)
{
    const char *text = lint_text(lint);
    unsigned number = 0;

    /* The line that ends the header may be a directive that has lost its #. */
    for (const char *line; (line = text_next_line(&text));) {
        check_marker(lint, line, ++number);
        if (!lint->is_submission && text_after(line, "#SLURM"))
            lint_report(lint, lint_line(lint, number), "write #SBATCH",
                        "#SLURM is obsolete: sbatch obeys it, but prints an error");
        if (directive_ends_header(line))
            break;
    }
}

void check_continued(struct lint *lint)
{
    const char *text = lint_text(lint);
    bool is_open = false; /* the line above is a directive that ends in a backslash */
    unsigned number = 0;
    enum layer layer;

    for (const char *line; (line = text_next_line(&text));) {
        const bool ends_header = directive_ends_header(line);

        number++;
        if ((is_open || ends_header) && is_options(line + strspn(line, "#" TEXT_BLANKS)))
            lint_report(lint, lint_line(lint, number), "begin this line with #SBATCH",
                        "a directive ends with its line%s, so these options are ignored",
                        is_open ? ", even after a backslash" : "");
        if (ends_header)
            break;
        is_open = directive_body(line, &layer) && text_before(text_trim(line), "\\");
    }
}

void check_foreign(struct lint *lint)
{
    const char *text = lint_text(lint);
    unsigned number = 0;

    if (lint->in_force[OPT_IGNORE_PBS] || !directives_present(text))
        return;
    for (const char *line; (line = directive_next_line(&text));) {
        number++;
        if (text_after(line, "#PBS ") || text_after(line, "#BSUB ")) {
            lint_report(lint, lint_line(lint, number), "remove them, or add #SBATCH --ignore-pbs",
                        "sbatch obeys %s lines too, and lets them override #SBATCH",
                        text_copy(line, strcspn(line, " ")));
            return;
        }
    }
}
