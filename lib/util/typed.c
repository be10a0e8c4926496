#include "util/typed.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n"
#define NAME_CHARACTERS TEXT_LETTERS TEXT_DIGITS "_"

/* A shell leaves a name in braces as it is. */
static bool is_placeholder(const char *at)
{
    return *at == '{' && at[1 + strspn(at + 1, NAME_CHARACTERS "-")] == '}';
}

static bool is_special(const char *at, char quote)
{
    return quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?[{", *at) && !is_placeholder(at);
}

static bool is_escape(const char *at, char quote)
{
    return *at == '\\' && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
}

const char *typed_step(const char *at, char *quote, struct strbuf *word)
{
    if (is_escape(at, *quote)) {
        if (at[1])
            strbuf_add_char(word, *++at);
    } else if (*at == *quote) {
        *quote = 0;
    } else if (!*quote && (*at == '\'' || *at == '"')) {
        *quote = *at;
    } else {
        strbuf_add_char(word, *at);
    }
    return at + 1;
}

/* Returns where the word ends. */
static const char *read_word(const char *at, struct typed_line *typed)
{
    const char *home = getenv("HOME");
    struct strbuf word = {0};
    char quote = 0;

    if (home && text_after(at, "~/")) {
        strbuf_add(&word, home);
        at++;
    }
    typed->needs_shell |= *at == '~' || *at == '#';
    for (; *at && (quote || !strchr(BLANKS, *at)); at = typed_step(at, &quote, &word)) {
        typed->is_open |= is_escape(at, quote) && !at[1];
        typed->needs_shell |= is_special(at, quote);
    }
    typed->is_open |= quote != 0;
    strv_add(&typed->words, strbuf_text(&word));
    return at;
}

struct typed_line typed_split(const char *line)
{
    const char *at = line + strspn(line, BLANKS);
    struct typed_line typed = {.needs_shell = at[strspn(at, NAME_CHARACTERS)] == '='};

    while (*at) {
        at = read_word(at, &typed);
        typed.ends_in_word = !*at;
        at += strspn(at, BLANKS);
    }
    return typed;
}
