#include "util/quote.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "util/strbuf.h"

static bool only_has(const char *word, const char *punctuation)
{
    for (const char *at = word; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
            return false;
    }
    return *word != '\0';
}

/* How much of `--name=value` can stay outside the quotes. */
static size_t option_prefix(const char *word)
{
    const size_t length = strspn(word, "-" TEXT_SMALL_LETTERS);

    return word[0] == '-' && word[length] == '=' ? length + 1 : 0;
}

const char *quote_shell(const char *word)
{
    struct strbuf quoted = {0};
    const size_t bare = option_prefix(word);

    if (only_has(word, "%+,-./:=@_") && word[0] != '=')
        return word;
    strbuf_add_bytes(&quoted, word, bare);
    strbuf_add_char(&quoted, '\'');
    for (const char *at = word + bare; *at; at++) {
        if (*at == '\'')
            strbuf_add(&quoted, "'\\''");
        else
            strbuf_add_char(&quoted, *at);
        /* sbatch refuses CR LF, and looks for #PBS even inside a command. */
        if (text_after(at, "\r\n") || text_after(at, "\n#"))
            strbuf_add(&quoted, "''");
    }
    strbuf_add_char(&quoted, '\'');
    return strbuf_text(&quoted);
}

const char *quote_command(const struct strv *words)
{
    struct strv quoted = {0};

    ARRAY_EACH(word, words)
        strv_add(&quoted, quote_shell(*word));
    return strv_join(&quoted, " ");
}

const char *quote_directive(const char *word)
{
    const size_t bare = option_prefix(word);

    if (strchr(word, '\n'))
        return NULL;
    if (!strpbrk(word, TEXT_BLANKS "\"'#\\"))
        return word;
    return text_format("%.*s\"%s\"", (int)bare, word,
                       text_replace(text_replace(word + bare, "\\", "\\\\"), "\"", "\\\""));
}

const char *quote_unused(const char *stem, const char *text)
{
    if (!strstr(text, stem))
        return stem;
    return quote_unused(text_format("%s_%" PRIx64 "_", stem, text_hash(text, strlen(text))), text);
}

const char *quote_here_document(const char *text, const char *rest)
{
    const char *end = quote_unused("GSUB_END", text);

    return text_format("<<'%s'%s\n%s%s%s\n", end, rest, text, text_before(text, "\n") ? "" : "\n",
                       end);
}

/* The length of the printable character at `at`, or 0. */
static size_t printable_length(const unsigned char *at)
{
    if (*at < 0x80)
        return *at >= ' ' && *at != 0x7F;
    if (*at < 0xC2 || *at > 0xF4 || (*at == 0xC2 && at[1] < 0xA0))
        return 0;
    /* A lax terminal would decode an overlong form, which may hide a control character. */
    if ((*at == 0xE0 && at[1] < 0xA0) || (*at == 0xF0 && at[1] < 0x90) ||
        (*at == 0xED && at[1] > 0x9F) || (*at == 0xF4 && at[1] > 0x8F))
        return 0;
    const size_t length = 2U + (*at >= 0xE0) + (*at >= 0xF0);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    }
    return length;
}

const char *quote_terminal(const char *text)
{
    struct strbuf safe = {0};

    for (const char *at = text;; text = ++at) {
        for (size_t length; *at && (length = printable_length((const unsigned char *)at));)
            at += length;
        if (!*at && !safe.length)
            return text;
        strbuf_add_bytes(&safe, text, (size_t)(at - text));
        if (!*at)
            return strbuf_text(&safe);
        strbuf_addf(&safe, "\\x%02x", (unsigned char)*at);
    }
}

const char *quote_shown(const struct strv *words)
{
    struct strv quoted = {0};

    ARRAY_EACH(word, words) {
        const char *escaped = text_replace(text_replace(*word, "\\", "\\\\"), "'", "\\'");
        const char *shown = quote_terminal(escaped);
        strv_add(&quoted,
                 text_equal(shown, escaped) ? quote_shell(*word) : text_format("$'%s'", shown));
    }
    return strv_join(&quoted, " ");
}
