#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/batch.h"
#include "cmd/deliver.h"
#include "cmd/help.h"
#include "cmd/pause.h"
#include "cmd/refuse.h"
#include "cmd/show.h"
#include "cmd/ui.h"
#include "plan/summary.h"
#include "report/json.h"
#include "report/print.h"
#include "request/indexes.h"
#include "sweep/runner.h"
#include "util/mem.h"
#include "util/quote.h"
#include "util/units.h"

/* Scripts go in order and the first failure stops them, so a count says which were queued. */
struct progress {
    size_t done;
    uint32_t *ids;  /* of each script that is done; 0 where there is no job */
    bool is_unsure; /* of the next script */
    bool has_bar;
    json_t *jobs; /* with --json, an entry for each script that is done; else NULL */
};

static bool has(const struct batch *batch, enum option_id id)
{
    return settings_have(&batch->command->written, id);
}

static bool check_command(const struct request *command, struct diag *error)
{
    const struct settings *options = &command->written;

    if (settings_have(options, OPT_WRAP))
        return FAIL_HINT(error, NOWHERE, "to run one command on many inputs, use --each",
                         "gsub many takes scripts, not --wrap");
    if (!command->operands.count)
        return FAIL_HINT(error, NOWHERE, "usage: gsub many [INTENT] [SBATCH OPTIONS] SCRIPT...",
                         "no script is named");
    if (text_equal(settings_value(options, OPT_PRINT), "script"))
        return FAIL_HINT(error, NOWHERE, "use --print command",
                         "gsub many cannot print one script");
    return show_check_options(options, error);
}

/* The cursor stays at the start, so that a message takes the bar's place. */
static void draw_bar(const struct progress *progress, size_t count)
{
    static const char full[] = "####################";
    const int width = (int)strlen(full);

    if (progress->has_bar)
        fprintf(stderr, "[%-*.*s] %zu/%zu\r", width, (int)(progress->done * strlen(full) / count),
                full, progress->done, count);
}

static void erase_bar(const struct progress *progress)
{
    if (progress->has_bar)
        fputs("\033[K", stderr);
}

static json_t *job_json(const char *script, const char *state, uint32_t id)
{
    return json_pack("{so ss so}", "script", report_json_string(script), "state", state, "job_id",
                     report_json_amount(id));
}

static const char *result_line(const struct batch *batch, const struct plan *plan,
                               const struct outcome *outcome)
{
    if (has(batch, OPT_PRINT))
        return print_command(runner_view(plan));
    if (!outcome->job_id || has(batch, OPT_QUIET) || has(batch, OPT_JSON))
        return "";
    return text_format("%" PRIu32 "%s%s\n", outcome->job_id, outcome->cluster ? ";" : "",
                       outcome->cluster ? outcome->cluster : "");
}

static bool send_one(struct batch *batch, const struct plan *plan, struct progress *progress,
                     struct outcome *outcome)
{
    pause_hold();
    const struct sent sent = deliver_once(&batch->context, plan);
    pause_allow();
    *outcome = sent.outcome;
    if (outcome->kind == OUTCOME_ACCEPTED || outcome->kind == OUTCOME_TESTED)
        return true;
    progress->is_unsure = outcome->kind == OUTCOME_UNKNOWN;
    ARRAY_PUSH(&batch->errors, deliver_error(plan, &sent));
    return false;
}

static bool take_next(struct batch *batch, struct progress *progress)
{
    struct outcome outcome = {0};
    struct plan plan;

    if (!batch_plan(batch, progress->done, &plan)) {
        batch->errors = batch->context.errors;
        ui_say_all(&batch->errors);
        return false;
    }
    if (has(batch, OPT_PRINT) && !show_can_print(&plan, ARRAY_PUSH(&batch->errors, {0}))) {
        ui_say_all(&batch->errors);
        return false;
    }
    batch->errors = (struct diags){0};
    if (!options_only_show(&batch->command->written) && !send_one(batch, &plan, progress, &outcome))
        return false;
    if (progress->jobs) {
        json_t *job = job_json(plan.request->script.label, outcome.job_id ? "queued" : "planned",
                               outcome.job_id);

        json_object_set_new(job, "summary", report_json_string(summary_of(&plan)));
        json_array_append_new(progress->jobs, job);
    }
    progress->ids[progress->done++] = outcome.job_id;
    erase_bar(progress);
    return ui_output_code(result_line(batch, &plan, &outcome)) == EXIT_SUCCESS;
}

static bool take_all(struct batch *batch, struct progress *progress)
{
    const size_t count = batch->command->operands.count;

    while (progress->done < count && !pause_asked()) {
        const struct mem_mark *mark = mem_mark();

        draw_bar(progress, count);
        if (!take_next(batch, progress))
            return false;
        mem_release(mark);
    }
    return progress->done == count;
}

static const char *list_ids(const struct progress *progress)
{
    struct index_ranges ids = {0};

    for (size_t i = 0; i < progress->done; i++)
        indexes_add(&ids, progress->ids[i]);
    return indexes_text(&ids, ", ");
}

/* `words` are the command's: its options, then the scripts. */
static const char *command_for_rest(const struct strv *words, size_t scripts, size_t first)
{
    struct strv rest = text_split("gsub many", " ");

    for (size_t i = 0; i < words->count; i++) {
        if (i < words->count - scripts || i >= words->count - scripts + first)
            strv_add(&rest, words->items[i]);
    }
    return quote_shown(&rest);
}

static struct diag account(const struct strv *words, const struct strv *scripts,
                           const struct progress *progress)
{
    const size_t done = progress->done;
    const size_t first_unsent = done + progress->is_unsure;
    struct diag diag;

    diag_set(&diag, NOWHERE, "%s with %zu of %s queued", pause_asked() ? "interrupted" : "stopped",
             done, units_plural(scripts->count, "script"));
    diag.rule = "stopped";
    if (done)
        strv_add(&diag.details,
                 text_format("queued: the first %zu, up to %s, as job%s %s", done,
                             scripts->items[done - 1], done > 1 ? "s" : "", list_ids(progress)));
    if (progress->is_unsure)
        strv_add(&diag.details, text_format("unknown: %s; squeue --me shows whether it was queued",
                                            scripts->items[done]));
    if (first_unsent < scripts->count) {
        strv_add(&diag.details,
                 text_format("not queued: the last %zu, from %s", scripts->count - first_unsent,
                             scripts->items[first_unsent]));
        diag.hint = text_format("to submit those: %s",
                                command_for_rest(words, scripts->count, first_unsent));
    }
    return diag;
}

static int output_json(const struct batch *batch, const struct progress *progress)
{
    const struct strv *scripts = &batch->command->operands;

    for (size_t i = progress->done; i < scripts->count; i++) {
        const bool is_unsure = progress->is_unsure && i == progress->done;

        json_array_append_new(progress->jobs,
                              job_json(scripts->items[i], is_unsure ? "unknown" : "not queued", 0));
    }
    return ui_output(report_json_text(
        json_pack("{so so}", "jobs", progress->jobs, "errors", report_json_diags(&batch->errors))));
}

static bool is_agreed(const struct batch *batch)
{
    const struct request *command = batch->command;
    bool agreed = true;

    if (has(batch, OPT_CONFIRM) && !options_only_show(&command->written))
        return show_confirm(text_format("Submit %s?", units_plural(command->operands.count, "job")),
                            &agreed) == EXIT_SUCCESS;
    return agreed;
}

static int run_batch(const struct strv *words, struct batch *batch)
{
    const struct strv *scripts = &batch->command->operands;
    const bool submits = !options_only_show(&batch->command->written) && !has(batch, OPT_TEST_ONLY);
    struct progress progress = {
        .ids = mem_alloc(scripts->count, sizeof(*progress.ids)),
        .has_bar = submits && !has(batch, OPT_QUIET) && isatty(STDERR_FILENO) &&
                   !text_equal(getenv("TERM"), "dumb"),
    };
    const bool starts = batch_review(batch) && is_agreed(batch);

    progress.jobs = has(batch, OPT_JSON) ? json_array() : NULL;
    if (starts && submits)
        pause_begin();
    bool is_whole = starts && take_all(batch, &progress);
    const bool is_accounted = starts && submits && !is_whole;
    erase_bar(&progress);
    if (is_accounted)
        ui_say(ARRAY_PUSH(&batch->errors, account(words, scripts, &progress)));
    if (progress.jobs && output_json(batch, &progress) != EXIT_SUCCESS && is_whole) {
        is_whole = false;
        if (submits)
            ui_say(ARRAY_PUSH(&batch->errors, account(words, scripts, &progress)));
    }
    if (!is_whole)
        pause_end();
    return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_many(const struct strv *words)
{
    struct request command;
    struct batch batch = {.command = &command};
    struct diag error;

    if (!request_from_command(words, DIALECT_SBATCH, &command, &error))
        return refuse(&error, &command.written);
    if (has(&batch, OPT_HELP))
        return ui_output(help_text(verb_find("many")));
    if (!check_command(&command, &error))
        return refuse(&error, &command.written);
    if (!context_open(&batch.context, &command.written,
                      options_only_show(&command.written) ? REACH_IF_UNNAMED : REACH_ALWAYS))
        return refuse_shown(&batch.context.errors, &command.written);
    return run_batch(words, &batch);
}
