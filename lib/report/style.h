/* Colour, and text in columns. */
#ifndef GSUB_REPORT_STYLE_H
#define GSUB_REPORT_STYLE_H

#include "util/text.h"

/* The values are the terminal's own codes. */
enum style {
    STYLE_PLAIN = 0,
    STYLE_BOLD = 1,
    STYLE_DIM = 2,
    STYLE_RED = 31,
    STYLE_GREEN = 32,
    STYLE_YELLOW = 33,
    STYLE_CYAN = 36,
};

struct cell {
    const char *text; /* raw: it is made safe for a terminal when it is rendered */
    enum style style;
};

struct row {
    ARRAY_OF(struct cell);
};

struct table {
    ARRAY_OF(struct row);
};

const char *style_apply(enum style style, bool colour, const char *text);

/* The columns that so many bytes of UTF-8 take. Colour codes take none. */
size_t style_width(const char *text, size_t length);

/* Starts a row of `cells`, which ends in NULL. More can be pushed onto the result. */
struct row *table_add(struct table *table, enum style style, const char *const *cells);
#define TABLE_ADD(table, style, ...)                                                               \
    table_add(table, style, (const char *const[]){__VA_ARGS__, NULL})

/* Aligns the columns. A cell wider than `widest` overflows instead of widening its column. */
const char *table_render(const struct table *table, size_t widest, bool colour);

#endif
