/* A sweep's lines, axes, blanks and stored form: words that are quoted must read back. */
#include "fuzz.h"

#include <string.h>

#include "sweep/grid.h"
#include "sweep/lines.h"
#include "sweep/template.h"
#include "util/quote.h"

static void read_back(const char *line)
{
    struct strv words = {0};
    struct strv again = {0};
    struct diag error;

    if (!lines_split(line, NOWHERE, &words, &error))
        return;
    REQUIRE(lines_split(quote_command(&words), NOWHERE, &again, &error));
    REQUIRE(again.count == words.count);
    for (size_t i = 0; i < words.count; i++)
        REQUIRE(text_equal(words.items[i], again.items[i]));
}

static void fuzz_one(const char *text, size_t size)
{
    const struct strv names = text_split("a b-c", " ");
    const struct sweep *stored = sweep_decode(text);
    struct blanks blanks = {.names = &names};
    struct settings written = {0};
    const char *code = NULL;
    struct diag error;
    struct grid grid;

    (void)size;
    read_back(text);
    if (template_fill(&blanks, text, &code, &error) && !strchr(text, '{'))
        REQUIRE(text_equal(code, text));
    if (stored)
        sweep_describe(stored, stored->items);
    ARRAY_PUSH(&written, {OPT_SWEEP, "sweep", .value = text_format("a=%s", text)});
    if (grid_read(&written, &grid, &error))
        REQUIRE(grid.points && grid.points <= SWEEP_MOST_ITEMS);
}
