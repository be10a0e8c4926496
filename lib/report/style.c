#include "report/style.h"

#include <string.h>

#include "util/mem.h"
#include "util/quote.h"
#include "util/strbuf.h"

enum {
    GAP = 2
};

const char *style_apply(enum style style, bool colour, const char *text)
{
    return colour && style ? text_format("\033[%dm%s\033[0m", (int)style, text) : text;
}

size_t style_width(const char *text, size_t length)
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

struct row *table_add(struct table *table, enum style style, const char *const *cells)
{
    /* The rows of a table are much alike, and there may be a million. */
    const size_t room = table->count ? table->items[table->count - 1].count + 1 : 0;
    struct row *row = ARRAY_PUSH(table, {mem_alloc(room, sizeof(struct cell)), .capacity = room});

    for (; *cells; cells++)
        ARRAY_PUSH(row, {*cells, style});
    return row;
}

static const size_t *column_widths(const struct table *table, size_t widest)
{
    size_t columns = 0;

    ARRAY_EACH(row, table)
        columns = row->count > columns ? row->count : columns;
    size_t *widths = mem_alloc(columns, sizeof(*widths));
    ARRAY_EACH(row, table) {
        for (size_t i = 0; i + 1 < row->count; i++) {
            const char *text = quote_terminal(row->items[i].text);
            const size_t width = style_width(text, strlen(text));

            if (width > widths[i] && width <= widest)
                widths[i] = width;
        }
    }
    return widths;
}

const char *table_render(const struct table *table, size_t widest, bool colour)
{
    const size_t *widths = column_widths(table, widest);
    struct strbuf out = {0};

    ARRAY_EACH(row, table) {
        size_t owed = 0;

        for (size_t i = 0; i < row->count; i++) {
            const char *text = quote_terminal(row->items[i].text);
            const size_t width = style_width(text, strlen(text));

            if (width) {
                memset(strbuf_reserve(&out, owed), ' ', owed);
                out.length += owed;
                strbuf_add(&out, style_apply(row->items[i].style, colour, text));
                owed = 0;
            }
            owed += GAP + (width < widths[i] ? widths[i] - width : 0);
        }
        strbuf_add_char(&out, '\n');
    }
    return strbuf_text(&out);
}
