/* Directives below the first command. Those in a here-document or a string belong to another
 * script, so the body is read just well enough to tell code from text. */
#include <ctype.h>
#include <string.h>

#include "lint/rule.h"
#include "request/directive.h"
#include "util/strbuf.h"

enum {
    DEEPEST_NESTING = 64,
    LONGEST_END_WORD = 256,
};

struct scanner {
    const char *at;
    bool is_shell;
    const char *closers[DEEPEST_NESTING]; /* of the open quotes, and of $( inside them */
    size_t depth;
    struct strv documents; /* the words that end the here-documents opened on this line */
    size_t documents_done;
};

static const char *closer(const struct scanner *scanner)
{
    return scanner->depth ? scanner->closers[scanner->depth - 1] : "";
}

static bool is_in_code(const struct scanner *scanner)
{
    return !scanner->depth || *closer(scanner) == ')';
}

static bool take(struct scanner *scanner, const char *text)
{
    const bool is_next = *scanner->at == *text && text_after(scanner->at, text);

    scanner->at += is_next ? strlen(text) : 0;
    return is_next;
}

static bool open_with(struct scanner *scanner, const char *opener, const char *closing)
{
    if (scanner->depth == DEEPEST_NESTING || !take(scanner, opener))
        return false;
    scanner->closers[scanner->depth++] = closing;
    return true;
}

static bool close_innermost(struct scanner *scanner)
{
    if (!scanner->depth || !take(scanner, closer(scanner)))
        return false;
    scanner->depth--;
    return true;
}

static bool open_document(struct scanner *scanner)
{
    struct strbuf word = {0};

    if (take(scanner, "<<<"))
        return true;
    if (!take(scanner, "<<"))
        return false;
    scanner->at += strspn(scanner->at, "-~ \t");
    for (; !strchr(TEXT_BLANKS ";&|<>(),", *scanner->at); scanner->at++) {
        if (!strchr("\"'\\", *scanner->at))
            strbuf_add_char(&word, *scanner->at);
    }
    /* `1 << 20` is arithmetic. */
    if (word.length && word.length < LONGEST_END_WORD && !isdigit((unsigned char)*word.data) &&
        *word.data != '$')
        strv_add(&scanner->documents, strbuf_text(&word));
    return true;
}

static bool open_any(struct scanner *scanner)
{
    if (!is_in_code(scanner))
        return scanner->is_shell && *closer(scanner) == '"' && open_with(scanner, "$(", ")");
    if (!scanner->is_shell &&
        (open_with(scanner, "\"\"\"", "\"\"\"") || open_with(scanner, "'''", "'''")))
        return true;
    return open_with(scanner, "\"", "\"") || open_with(scanner, "'", "'") ||
           (scanner->depth && open_with(scanner, "(", ")")) || open_document(scanner);
}

/* Moves to the end of the line. */
static void scan_line(struct scanner *scanner)
{
    for (const char *start = scanner->at; *scanner->at && *scanner->at != '\n';) {
        const char *at = scanner->at;
        const bool is_literal = scanner->is_shell && *closer(scanner) == '\'';

        if (*at == '#' && is_in_code(scanner) &&
            (!scanner->is_shell || at == start || strchr(" \t;&|(", at[-1])))
            scanner->at = strchrnul(at, '\n');
        else if (*at == '\\' && !is_literal && at[1] && at[1] != '\n')
            scanner->at += 2;
        else if (!close_innermost(scanner) && !open_any(scanner))
            scanner->at++;
    }
}

/* Passes over one line of an open here-document; false if none is open. */
static bool skip_document_line(struct scanner *scanner)
{
    if (scanner->documents_done == scanner->documents.count)
        return false;
    const char *rest = text_after(scanner->at + strspn(scanner->at, " \t"),
                                  scanner->documents.items[scanner->documents_done]);
    scanner->documents_done += rest && (!*rest || *rest == '\n');
    scanner->at = strchrnul(scanner->at, '\n');
    return true;
}

static bool is_directive(const char *line)
{
    enum layer layer;
    const char *body = directive_body(line + strspn(line, " \t"), &layer);

    return body && body[strspn(body, " \t")] == '-';
}

static bool is_for_a_shell(const char *text)
{
    const char *first = text_next_line(&text);

    return !text_after(first, "#!") || strstr(first, "sh");
}

void check_late(struct lint *lint)
{
    const char *text = lint_text(lint);
    const char *body = text;
    unsigned first = 1;

    while (directive_next_line(&body))
        first++;
    if (!strstr(body, "#SBATCH") && !strstr(body, "#GSUB"))
        return;

    struct scanner scanner = {body, .is_shell = is_for_a_shell(text)};
    for (unsigned number = first; *scanner.at; number++, take(&scanner, "\n")) {
        if (skip_document_line(&scanner))
            continue;
        if (is_in_code(&scanner) && is_directive(scanner.at))
            lint_report(lint, lint_line(lint, number), "move it above that line",
                        "this directive is ignored, because the command on line %u ends the header",
                        first);
        scan_line(&scanner);
    }
}
