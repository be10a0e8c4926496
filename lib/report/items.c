#include "report/items.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/style.h"

enum {
    WIDEST_CELL = 16
};

static const char *state_name(int status)
{
    static const char *const names[] = {[-ITEM_NOT_RUN] = "not run",
                                        [-ITEM_STARTED] = "started",
                                        [-ITEM_STOPPED] = "stopped",
                                        [-ITEM_UNKNOWN] = "unknown"};

    if (status < 0)
        return names[-status];
    return status ? "failed" : "done";
}

static void add_row(struct table *table, const struct runner *runner, const struct results *results,
                    size_t place)
{
    const struct item *item = &runner->sweep->items[place];
    const int status = results ? results->statuses[place] : 0;
    struct row *row =
        TABLE_ADD(table, STYLE_PLAIN, text_format("%" PRIu64, runner_task(runner, item)),
                  text_format("%" PRIu64, item->number));

    if (status > 0)
        ARRAY_PUSH(row, {text_format("%s (%d)", state_name(status), status), STYLE_RED});
    else if (results)
        ARRAY_PUSH(row, {state_name(status), status ? STYLE_YELLOW : STYLE_GREEN});
    ARRAY_PUSH(row, {sweep_describe(runner->sweep, item), STYLE_PLAIN});
}

const char *report_items(const struct runner *runner, const struct results *results, size_t most,
                         bool colour)
{
    const size_t count = runner->sweep->count;
    struct table table = {0};

    if (results)
        TABLE_ADD(&table, STYLE_BOLD, "TASK", "ITEM", "STATE", "ARGUMENTS");
    else
        TABLE_ADD(&table, STYLE_BOLD, "TASK", "ITEM", "ARGUMENTS");
    for (size_t place = 0; place < count; place++) {
        if (count > most && place == most - 2) {
            TABLE_ADD(&table, STYLE_DIM, "...", "...", "--explain lists them all");
            place = count - 1;
        }
        add_row(&table, runner, results, place);
    }
    return table_render(&table, WIDEST_CELL, colour);
}

static json_t *item_json(const struct runner *runner, const struct item *item)
{
    const struct strv *names = &runner->sweep->names;
    const struct strv words = sweep_words(item);
    json_t *values = json_object();
    json_t *arguments = json_array();

    for (size_t i = 0; i < words.count; i++) {
        if (i < names->count)
            json_object_set_new(values, names->items[i], report_json_string(words.items[i]));
        else
            json_array_append_new(arguments, report_json_string(words.items[i]));
    }
    return json_pack("{sI sI so so}", "task", (json_int_t)runner_task(runner, item), "item",
                     (json_int_t)item->number, "values", values, "arguments", arguments);
}

json_t *report_items_json(const struct runner *runner, const struct results *results)
{
    json_t *array = json_array();

    for (size_t place = 0; place < runner->sweep->count; place++) {
        json_t *item = item_json(runner, &runner->sweep->items[place]);

        if (results) {
            const int status = results->statuses[place];

            json_object_set_new(item, "state", json_string(state_name(status)));
            json_object_set_new(item, "status", status < 0 ? json_null() : json_integer(status));
        }
        json_array_append_new(array, item);
    }
    return array;
}
