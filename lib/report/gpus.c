#include "report/gpus.h"

#include <inttypes.h>
#include <sys/param.h>

#include "report/fold.h"
#include "report/json.h"
#include "report/style.h"
#include "util/strbuf.h"
#include "util/units.h"

#define FULL_BAR "##########"
#define EMPTY_BAR ".........."

enum {
    BAR_WIDTH = sizeof(FULL_BAR) - 1,
    WIDEST_CELL = 44,
};

/* What one job may have in a queue; 0 where no limit is known. */
struct terms {
    uint64_t minutes;
    uint64_t gpus;
    uint64_t nodes;
    bool is_preemptible;
    bool is_whole_node;
    bool needs_naming;
};

struct inventory report_gpus_select(const struct candidates *candidates)
{
    struct candidates offered = {0};

    ARRAY_EACH(candidate, candidates) {
        if (candidate->is_absent || queue_use(candidate->queue) == USE_NEVER ||
            card_use(candidate->card) == USE_NEVER)
            continue;
        /* Unsigned, so that an unknown size, 0, comes last. */
        struct candidate *at = ARRAY_PUSH(&offered, *candidate);
        for (; at > offered.items && at[-1].memory - 1 > candidate->memory - 1; at--)
            *at = at[-1];
        *at = *candidate;
    }
    return inventory_take(&offered);
}

struct tally report_gpus_count(const struct stock *stock)
{
    struct tally tally = {0};

    ARRAY_EACH(live, &stock->live) {
        tally.total += live->class->nodes * live->gres->count;
        tally.down += (live->class->nodes - live->class->nodes_up) * live->gres->count;
        tally.free += live->gres->free;
    }
    ARRAY_EACH(place, &stock->places)
        tally.per_node = MAX(tally.per_node, (*place)->capacity);
    return tally;
}

static struct terms read_terms(const struct gpus_view *view, const struct candidate *candidate)
{
    struct standing standing;
    const bool is_live = inventory_standing(view->snapshot, candidate, view->account, &standing);
    const uint64_t minutes = candidate_limit(
        candidate, KEY_MAX_TIME, is_live ? standing_max_time(&standing) : MINUTES_UNLIMITED);
    const uint64_t per_user =
        candidate_limit(candidate, KEY_MAX_GPUS_PER_USER,
                        is_live ? standing_most(&standing, "gres/gpu") : NO_LIMIT);
    const uint64_t gpus = candidate_limit(candidate, KEY_MAX_GPUS, per_user);
    const uint64_t nodes = candidate_limit(candidate, KEY_MAX_NODES,
                                           is_live ? standing.partition->max_nodes : NO_LIMIT);

    return (struct terms){
        minutes == MINUTES_UNLIMITED ? 0 : minutes,
        gpus == NO_LIMIT ? 0 : gpus,
        nodes == NO_LIMIT ? 0 : nodes,
        section_number(candidate->queue, KEY_PREEMPTIBLE, false) ||
            (is_live && standing_is_preemptible(&standing)),
        is_live && standing.partition->is_whole_node,
        candidate->is_unlisted || queue_use(candidate->queue) == USE_WHEN_NAMED ||
            card_use(candidate->card) == USE_WHEN_NAMED,
    };
}

static const char *terms_text(struct terms terms)
{
    const char *const parts[] = {
        terms.minutes ? units_duration(terms.minutes) : NULL,
        terms.gpus ? units_plural(terms.gpus, "card") : NULL,
        terms.nodes ? units_plural(terms.nodes, "node") : NULL,
        terms.is_preemptible ? "preemptible" : NULL,
        terms.is_whole_node ? "whole nodes" : NULL,
        terms.needs_naming ? "only if named" : NULL,
    };
    struct strv known = {0};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i])
            strv_add(&known, parts[i]);
    }
    return known.count ? strv_join(&known, ", ") : "-";
}

/* The bar is empty only if none is free, and full only if all are. */
static struct cell free_cell(struct tally tally)
{
    if (!tally.total)
        return (struct cell){"-", STYLE_DIM};
    const uint64_t share = MAX(tally.free * BAR_WIDTH / tally.total, tally.free > 0);
    const int filled = (int)MIN(share, BAR_WIDTH);
    const char *down = tally.down ? text_format(", %" PRIu64 " down", tally.down) : "";
    return (struct cell){text_format("[%.*s%.*s] %" PRIu64 "/%" PRIu64 "%s", filled, FULL_BAR,
                                     BAR_WIDTH - filled, EMPTY_BAR, tally.free, tally.total, down),
                         tally.free ? STYLE_GREEN : STYLE_RED};
}

static const char *memory_text(const struct candidate *candidate)
{
    if (!candidate->memory)
        return candidate->kind == KIND_SHARD ? "shared" : "unknown";
    return text_format("%" PRIu64 " GB%s", candidate->memory / MIB_PER_GIB,
                       card_size_is_doubtful(candidate->card) ? "?" : "");
}

static struct cell fit_cell(const struct candidate *candidate)
{
    if (!candidate_is_fit(candidate))
        return (struct cell){text_format("no: %s", candidate_outcome(candidate)), STYLE_DIM};
    return (struct cell){candidate->verdict == VERDICT_CHOSEN ? "yes, chosen" : "yes", STYLE_GREEN};
}

static void add_stock(const struct gpus_view *view, const struct stock *stock, struct table *table)
{
    const struct tally tally = report_gpus_count(stock);

    ARRAY_EACH(place, &stock->places) {
        const bool is_first = place == stock->places.items;
        const char *per_node = tally.per_node ? text_format("%" PRIu64, tally.per_node) : "-";
        struct row *row = TABLE_ADD(table, STYLE_PLAIN, is_first ? stock->card->name : "",
                                    is_first ? memory_text(*place) : "");

        if (view->snapshot)
            ARRAY_PUSH(row, is_first ? free_cell(tally) : (struct cell){"", STYLE_PLAIN});
        ARRAY_PUSH(row, {is_first ? per_node : "", STYLE_PLAIN});
        ARRAY_PUSH(row, {(*place)->queue->name, STYLE_PLAIN});
        ARRAY_PUSH(row, {terms_text(read_terms(view, *place)), STYLE_PLAIN});
        if (view->is_judged)
            ARRAY_PUSH(row, fit_cell(*place));
    }
}

/* The first `split` cells of each row on a line, if it has any, and the others under it. */
static const char *render_stacked(const struct table *table, size_t split, bool colour)
{
    struct table cards = {0};
    struct table queues = {0};
    struct strbuf out = {0};

    ARRAY_EACH(row, table) {
        struct row *card = ARRAY_PUSH(&cards, {0});
        struct row *queue = ARRAY_PUSH(&queues, {0});

        for (size_t i = 0; i < row->count; i++)
            ARRAY_PUSH(i < split ? card : queue, row->items[i]);
    }
    const char *above = table_render(&cards, WIDEST_CELL, colour);
    const char *below = table_render(&queues, WIDEST_CELL, colour);
    for (const char *line; (line = text_next_line(&above));)
        strbuf_addf(&out, "%s%s    %s\n", line, *line ? "\n" : "", text_next_line(&below));
    return strbuf_text(&out);
}

const char *report_gpus(const struct gpus_view *view, bool colour, size_t width)
{
    const char *const headings[] = {"GPU",   "MEMORY", view->snapshot ? "FREE" : NULL, "PER NODE",
                                    "QUEUE", "LIMITS", view->is_judged ? "FITS" : NULL};
    struct table table = {0};
    struct row *row = ARRAY_PUSH(&table, {0});

    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        if (headings[i])
            ARRAY_PUSH(row, {headings[i], STYLE_BOLD});
    }
    ARRAY_EACH(stock, &view->inventory)
        add_stock(view, stock, &table);
    const char *wide = table_render(&table, WIDEST_CELL, colour);
    const size_t of_queue = view->is_judged ? 3 : 2;
    if (fold_fits(wide, width))
        return wide;
    return fold_text(render_stacked(&table, table.items[0].count - of_queue, colour), width);
}

static json_t *place_json(const struct gpus_view *view, const struct candidate *candidate)
{
    const struct terms terms = read_terms(view, candidate);
    json_t *place =
        json_pack("{so so so so so sb sb sb}", "name", report_json_string(candidate->queue->name),
                  "partition", report_json_string(candidate->partition), "max_minutes",
                  report_json_amount(terms.minutes), "max_gpus", report_json_amount(terms.gpus),
                  "max_nodes", report_json_amount(terms.nodes), "preemptible", terms.is_preemptible,
                  "whole_nodes", terms.is_whole_node, "only_if_named", terms.needs_naming);

    if (view->is_judged) {
        json_object_update_new(place,
                               json_pack("{sb sb so}", "fits", candidate_is_fit(candidate),
                                         "chosen", candidate->verdict == VERDICT_CHOSEN, "reason",
                                         report_json_string(candidate_outcome(candidate))));
    }
    return place;
}

static json_t *count_json(struct tally tally, uint64_t count)
{
    return tally.total ? json_integer((json_int_t)count) : json_null();
}

const char *report_gpus_json(const struct gpus_view *view, const struct diags *errors)
{
    json_t *cards = json_array();

    ARRAY_EACH(stock, &view->inventory) {
        const struct tally tally = report_gpus_count(stock);
        json_t *queues = json_array();

        ARRAY_EACH(place, &stock->places)
            json_array_append_new(queues, place_json(view, *place));
        json_array_append_new(
            cards,
            json_pack("{so so so so so so so so}", "name", report_json_string(stock->card->name),
                      "label", report_json_string(card_label(stock->card)), "memory_mib",
                      report_json_amount(stock->places.items[0]->memory), "per_node",
                      report_json_amount(tally.per_node), "total", count_json(tally, tally.total),
                      "free", count_json(tally, tally.free), "down", count_json(tally, tally.down),
                      "queues", queues));
    }
    return report_json_text(json_pack("{so so so}", "site", report_json_string(view->site->name),
                                      "gpus", cards, "errors", report_json_diags(errors)));
}
