#include "report/sites.h"

#include <string.h>
#include <sys/param.h>

#include "plan/summary.h"
#include "report/json.h"
#include "report/style.h"
#include "util/quote.h"
#include "util/strbuf.h"
#include "util/units.h"

enum column {
    COLUMN_SITE,
    COLUMN_CARD,
    COLUMN_QUEUE,
    COLUMN_TIME,
    COLUMN_LIMIT,
    COLUMN_COUNT
};

enum {
    SCREEN = 80,
    GAP = 2
};

/* With the gaps, these fill the screen. */
static const size_t widest[COLUMN_COUNT] = {12, 26, 18, 8, 8};

struct cells {
    const char *of[COLUMN_COUNT];
};

static const char *queue_of(const struct plan *plan)
{
    const char *partition = settings_value(&plan->options, OPT_PARTITION);

    return partition ? text_replace(partition, ",", ", ") : "site's choice";
}

/* The longest that the profile lets a job run there; 0 if it does not say. */
static uint64_t limit_of(const struct plan *plan)
{
    const uint64_t limit =
        plan->best ? candidate_limit(plan->best, KEY_MAX_TIME, NO_LIMIT) : NO_LIMIT;

    return limit == NO_LIMIT ? 0 : limit;
}

static const char *duration(uint64_t minutes)
{
    return minutes ? units_duration(minutes) : "-";
}

/* Where a limit is set is for the site's own check, and for JSON. */
static const char *reason_of(const struct diag *diag)
{
    struct strv parts = {0};

    strv_add(&parts, diag->text);
    ARRAY_EACH(detail, &diag->details) {
        if (*detail != diag->basis)
            strv_add(&parts, *detail);
    }
    if (diag->hint && diag->severity == SEVERITY_WARNING)
        strv_add(&parts, diag->hint);
    return strv_join(&parts, "; ");
}

/* A row of its own, under the site's. */
static struct cells cells_of_warning(const struct diag *warning)
{
    return (struct cells){{"", text_format("warning: %s", reason_of(warning))}};
}

/* A site that cannot has only its reason, in the card's column. */
static struct cells cells_of(const struct site_answer *answer)
{
    const struct plan *plan = answer->plan;

    if (!plan)
        return (struct cells){
            {answer->site, text_format("cannot: %s", reason_of(&answer->errors.items[0]))}};
    return (struct cells){{answer->site, summary_cards(plan), queue_of(plan),
                           duration(plan->shape.minutes), duration(limit_of(plan))}};
}

/* Takes the next line of at most `width` bytes from `*text`: whole words where they fit. */
static const char *take_line(const char **text, size_t width)
{
    const char *start = *text;
    size_t length = strnlen(start, width + 1);

    if (length > width) {
        const char *space = memrchr(start, ' ', length);

        length = space ? (size_t)(space - start) : width;
        while ((start[length] & 0xC0) == 0x80)
            length--;
    }
    *text = start + length + strspn(start + length, " ");
    return text_copy(start, length);
}

static void add_row(struct strbuf *out, struct cells cells, const size_t *widths, enum style style,
                    bool colour)
{
    const size_t columns = cells.of[COLUMN_QUEUE] ? COLUMN_COUNT : COLUMN_QUEUE;

    for (size_t i = 0; i < columns; i++)
        cells.of[i] = quote_terminal(cells.of[i]);
    for (bool has_more = true; has_more;) {
        struct strbuf line = {0};

        has_more = false;
        for (size_t i = 0; i < columns; i++) {
            const size_t width = i + 1 == columns ? SCREEN - line.length : widths[i];

            strbuf_addf(&line, "%-*s", (int)(width + GAP), take_line(&cells.of[i], width));
            has_more |= *cells.of[i] != '\0';
        }
        while (line.length && line.data[line.length - 1] == ' ')
            line.data[--line.length] = '\0';
        strbuf_addf(out, "%s\n", style_apply(style, colour, strbuf_text(&line)));
    }
}

const char *report_sites(const struct site_answers *answers, const char *heading, bool colour)
{
    static const struct cells titles = {{"SITE", "CARD", "QUEUE", "TIME", "LIMIT"}};
    size_t widths[COLUMN_COUNT];
    struct strbuf out = {0};

    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        widths[i] = strlen(titles.of[i]);
        ARRAY_EACH(answer, answers) {
            if (answer->plan || i == COLUMN_SITE)
                widths[i] = MAX(widths[i], strnlen(cells_of(answer).of[i], widest[i]));
        }
    }
    if (heading)
        strbuf_addf(&out, "%s:\n", quote_terminal(heading));
    add_row(&out, titles, widths, STYLE_BOLD, colour);
    ARRAY_EACH(answer, answers) {
        add_row(&out, cells_of(answer), widths, answer->plan ? STYLE_PLAIN : STYLE_RED, colour);
        for (size_t i = 0; answer->plan && i < answer->warnings.count; i++)
            add_row(&out, cells_of_warning(&answer->warnings.items[i]), widths, STYLE_YELLOW,
                    colour);
    }
    return strbuf_text(&out);
}

const char *report_markdown_text(const char *text)
{
    struct strbuf out = {0};

    for (const char *start = quote_terminal(text), *at = start; *at; at++) {
        const bool begins_a_link = text_after(at, "://") || (*at == '.' && at - start >= 3 &&
                                                             strncmp(at - 3, "www", 3) == 0);

        if (strchr("\\`*_[]<>|&~$#@!{}", *at) || begins_a_link)
            strbuf_add_char(&out, '\\');
        strbuf_add_char(&out, *at);
    }
    return strbuf_text(&out);
}

static void add_markdown_row(struct strbuf *out, struct cells cells)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        strbuf_addf(out, "| %s ", report_markdown_text(cells.of[i] ? cells.of[i] : ""));
    strbuf_add(out, "|\n");
}

const char *report_sites_markdown(const struct site_answers *answers, const char *heading)
{
    struct strbuf out = {0};

    if (heading)
        strbuf_addf(&out, "**%s**\n\n", report_markdown_text(heading));
    strbuf_add(&out, "| Site | Card | Queue | Time | Limit |\n|---|---|---|---|---|\n");
    ARRAY_EACH(answer, answers) {
        add_markdown_row(&out, cells_of(answer));
        for (size_t i = 0; answer->plan && i < answer->warnings.count; i++)
            add_markdown_row(&out, cells_of_warning(&answer->warnings.items[i]));
    }
    return strbuf_text(&out);
}

json_t *report_sites_json(const struct site_answers *answers)
{
    json_t *array = json_array();

    ARRAY_EACH(answer, answers) {
        const struct plan *plan = answer->plan;
        const char *queue = plan ? settings_value(&plan->options, OPT_PARTITION) : NULL;

        json_array_append_new(array,
                              json_pack("{so so so so so so so so}", "script",
                                        report_json_string(answer->script), "site",
                                        report_json_string(answer->site), "card",
                                        report_json_string(plan ? summary_cards(plan) : NULL),
                                        "queue", report_json_string(queue), "limit_minutes",
                                        report_json_amount(plan ? limit_of(plan) : 0), "plan",
                                        plan ? report_json_plan(plan) : json_null(), "errors",
                                        report_json_diags(&answer->errors), "warnings",
                                        report_json_diags(&answer->warnings)));
    }
    return array;
}
