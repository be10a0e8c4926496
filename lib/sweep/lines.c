#include "sweep/lines.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "sweep/sweep.h"
#include "util/file.h"
#include "util/mem.h"
#include "util/quote.h"
#include "util/typed.h"

enum {
    /* Linux starts no program with a longer argument. */
    LONGEST_LINE_KIB = 127,
};

/* What a word processor or a web page puts in place of the shell's own characters. */
static const char *impostor(const char *at, bool begins_word)
{
    if (text_after(at, "\u00A0"))
        return "a no-break space";
    if (text_after(at, "\u201C") || text_after(at, "\u2018"))
        return "a typographic quote";
    if (begins_word &&
        (text_after(at, "\u2013") || text_after(at, "\u2014") || text_after(at, "\u2212")))
        return "a typographic dash";
    return NULL;
}

static bool read_word(const char **cursor, struct origin origin, struct strbuf *word,
                      struct diag *error)
{
    const char *at = *cursor;
    char quote = '\0';

    for (; *at && (quote || !strchr(TEXT_BLANKS, *at)); at = typed_step(at, &quote, word)) {
        const char *fake = quote || !(*at & 0x80) ? NULL : impostor(at, at == *cursor);

        if (fake)
            return FAIL_HINT(error, origin, "retype it, or put the word in plain quotes to keep it",
                             "the line has %s", fake);
        if (*at == '\\' && !quote && !at[1])
            return FAIL_HINT(error, origin, "write each item on one line",
                             "the line ends in a backslash");
    }
    *cursor = at;
    return !quote ||
           FAIL_HINT(error, origin, text_format("for the character itself, write \\%c", quote),
                     "the quote %c is never closed", quote);
}

bool lines_split(const char *line, struct origin origin, struct strv *words, struct diag *error)
{
    while (*(line += strspn(line, TEXT_BLANKS)) && *line != '#') {
        struct strbuf word = {0};

        if (!read_word(&line, origin, &word, error))
            return false;
        strv_add(words, strbuf_text(&word));
    }
    return true;
}

static bool load(const struct setting *each, struct origin file, const char **text,
                 struct diag *error)
{
    const size_t limit = (size_t)SWEEP_MOST_MIB << 20;
    struct strbuf content = {0};

    if (text_equal(each->value, "-") ? !file_read_fd(STDIN_FILENO, limit, &content)
                                     : !file_read(each->value, limit, &content))
        return errno == EFBIG
                   ? FAIL(error, file, "the list of items is larger than %d MiB", SWEEP_MOST_MIB)
                   : FAIL(error, each->origin, "cannot read the items in '%s': %s", file.source,
                          strerror(errno));
    *text = strbuf_text(&content);
    if (text_after(*text, "\xFF\xFE") || text_after(*text, "\xFE\xFF"))
        return FAIL_HINT(error, file, "save it as UTF-8", "the list of items is saved as UTF-16");
    if (strlen(*text) != content.length)
        return FAIL_HINT(error, file, "give a text file with one item on each line",
                         "the list of items holds a NUL byte");
    if (text_after(text_skip_bom(*text), "#!"))
        return FAIL_HINT(error, file, "write gsub --each ITEMS SCRIPT",
                         "this is a script, not a list of items");
    if (!strchr(*text, '\n'))
        *text = text_replace(*text, "\r", "\n");
    return true;
}

/* Adds the line at `*cursor` to `quoted`, and leaves nothing else in the pool: there may be a
 * million lines. */
static bool requote(const char **cursor, struct origin origin, struct strbuf *quoted,
                    struct diag *error)
{
    const size_t length = strcspn(*cursor, "\n");
    struct strv words = {0};

    if (length > (size_t)LONGEST_LINE_KIB << 10)
        return FAIL(error, origin, "the line is longer than %d KiB", LONGEST_LINE_KIB);
    /* Quoting makes at most four bytes of one. */
    strbuf_reserve(quoted, 4 * (length + 1));
    const struct mem_mark *mark = mem_mark();
    const char *line = text_skip_bom(text_next_line(cursor));
    const char *bare = text_before(line, "\r");
    if (!lines_split(bare ? bare : line, origin, &words, error))
        return false;
    ARRAY_EACH(word, &words) {
        strbuf_add_char(quoted, ' ');
        strbuf_add(quoted, quote_shell(*word));
    }
    if (words.count)
        strbuf_add_char(quoted, '\n');
    mem_release(mark);
    return true;
}

bool lines_read(const struct setting *each, struct strv *lines, struct diag *error)
{
    const struct origin file = {.source = text_equal(each->value, "-") ? "stdin" : each->value};
    struct origin origin = file;
    struct strbuf quoted = {0};
    const char *text = NULL;

    if (!load(each, file, &text, error))
        return false;
    strbuf_reserve(&quoted, 2 * strlen(text));
    while (*text) {
        if (++origin.line > 2 * SWEEP_MOST_ITEMS)
            return FAIL(error, file, "the list has more than %d lines", 2 * SWEEP_MOST_ITEMS);
        if (!requote(&text, origin, &quoted, error))
            return false;
    }
    *lines = text_split(strbuf_text(&quoted), "\n");
    return lines->count || FAIL(error, file, "the list has no items");
}
