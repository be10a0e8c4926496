#include "report/fold.h"

#include <string.h>

#include "util/strbuf.h"
#include "util/text.h"

enum {
    NARROWEST_COLUMN = 20
};

static size_t visible_width(const char *text, size_t length)
{
    size_t width = 0;

    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\033')
            i += strcspn(text + i, "m");
        else
            width += (text[i] & 0xC0) != 0x80;
    }
    return width;
}

static void fold_line(const char *line, size_t width, struct strbuf *out)
{
    size_t column = 0;
    size_t indent = 0;

    while (*line) {
        const size_t gap = strspn(line, " ");
        const size_t length = strcspn(line + gap, " ");
        const size_t shown = visible_width(line + gap, length);

        if ((gap > 1 || !column) && column + gap + NARROWEST_COLUMN <= width)
            indent = column + gap;
        if (column > indent && column + gap + shown > width) {
            strbuf_addf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else {
            strbuf_add_bytes(out, line, gap);
            column += gap;
        }
        strbuf_add_bytes(out, line + gap, length);
        column += shown;
        line += gap + length;
    }
    strbuf_add_char(out, '\n');
}

const char *fold_text(const char *text, size_t width)
{
    struct strbuf out = {0};

    for (const char *line; (line = text_next_line(&text));)
        fold_line(line, width, &out);
    return strbuf_text(&out);
}
