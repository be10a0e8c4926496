#include "cmd/again.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/again_sweep.h"
#include "cmd/deliver.h"
#include "cmd/planning.h"
#include "cmd/refuse.h"
#include "cmd/show.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "jobs/chain.h"
#include "jobs/find.h"
#include "plan/retype.h"
#include "report/json.h"
#include "report/rerun.h"
#include "sweep/sweep.h"
#include "util/quote.h"

static bool plan_replay(struct context *context, const struct replay *replay,
                        struct request *request, struct plan *plan)
{
    struct diag error;

    if (replay_request(replay, request, &error))
        return planning_run(context, request, plan);
    *plan = (struct plan){request, .site = &context->planned_site};
    context->errors = (struct diags){0};
    return context_fail(context, error);
}

bool again_plan(struct context *context, struct replay replay, struct request *request,
                struct plan *plan)
{
    const struct settings *changes = &replay.changes;

    replay.frees_card = settings_have(changes, OPT_WORKLOAD);
    if (plan_replay(context, &replay, request, plan))
        return true;
    if (replay.frees_card ||
        (!settings_have(changes, OPT_GPU_MEM) && !settings_have(changes, OPT_GPU) &&
         !settings_have(changes, OPT_NO_PREEMPT) && !settings_have(changes, OPT_WHOLE_GPU)))
        return false;
    replay.frees_card = true;
    return plan_replay(context, &replay, request, plan);
}

bool again_read_record(const char *verb, const struct strv *operands, struct record *record,
                       struct diag *error)
{
    const struct local_slurm local = local_slurm_find();
    struct history_entry entry;
    struct job_name name;

    if (!job_name_read(operands, &name, error))
        return false;
    if (name.task != NO_TASK)
        return FAIL_HINT(error, NOWHERE,
                         text_equal(verb, "again")
                             ? text_format("for that task alone: gsub again %" PRIu32
                                           " --array=%" PRIu64,
                                           name.id, name.task)
                             : NULL,
                         "gsub %s takes a whole job, not the task %s", verb, operands->items[0]);
    if (history_find(local.cluster, name.id, &entry))
        return history_read(&entry, record, error);
    return FAIL_HINT(
        error, NOWHERE, "it holds the batch jobs that gsub has submitted on this cluster",
        "%s is in the history", name.id ? text_format("no job %" PRIu32, name.id) : "no job");
}

/* The command that takes the script from its file, as it is now. */
static const char *fresh_command(const struct record *record, const struct request *request)
{
    const struct strv folder = text_split(record->folder ? record->folder : ".", "");

    return text_format("cd %s && %s", quote_shown(&folder),
                       retype_command(request, OPT_DRY_RUN, ""));
}

/* False if the command cannot go on. */
static bool check_file(const struct record *record, const struct request *request,
                       struct diags *notes)
{
    const enum file_state state = replay_file_state(record);
    const bool needs_file = text_equal(settings_value(&request->written, OPT_PRINT), "command");

    if (state == FILE_SAME)
        return true;
    struct diag *note = diags_add(
        notes, needs_file ? SEVERITY_ERROR : SEVERITY_WARNING, "script-changed", NOWHERE,
        "%s %s since job %" PRIu64 "; %s", record->script.label,
        state == FILE_GONE ? "has gone" : "has changed", record->job_id,
        needs_file ? "sbatch would not read the stored script" : "this is the stored script");
    if (needs_file)
        note->hint = "use --print script";
    else if (state == FILE_CHANGED && !request->heterogeneous)
        note->hint = text_format("for the file as it is now: %s", fresh_command(record, request));
    return !needs_file;
}

static void show_comparison(const struct record *record, const struct plan *plan)
{
    const struct settings *options = &plan->request->written;
    const bool is_result = settings_have(options, OPT_DRY_RUN) &&
                           !settings_have(options, OPT_JSON) && !settings_have(options, OPT_PRINT);
    FILE *stream = is_result ? stdout : stderr;

    if (!settings_have(options, OPT_QUIET))
        fputs(report_rerun(record, plan, ui_colour(stream)), stream);
}

/* Slurm leaves jobs that depend on the old one waiting for ever. */
static void show_dependants(const struct local_slurm *local, const struct record *record,
                            const struct job_statuses *mine)
{
    const struct history_entries retries = chain_retries(local->cluster, record);

    ARRAY_EACH(job, mine) {
        if (retries.count && job->phase == PHASE_PENDING && job->dependency &&
            chain_failed_id(job->dependency) == record->job_id) {
            const char *id = text_format("%" PRIu32, retries.items[0].job_id);

            ui_say(&(struct diag){
                SEVERITY_NOTE,
                .text = text_format("job %s still waits for job %" PRIu64 ", and so for ever",
                                    status_label(job), record->job_id),
                .hint = text_format("to have it wait for the new job: %s", chain_relink(job, id))});
        }
    }
}

static void show_twin(const struct record *record, const struct job_statuses *mine)
{
    ARRAY_EACH(job, mine) {
        if (status_is_active(job) && job_has_record(job, record)) {
            ui_say(&(struct diag){
                SEVERITY_WARNING,
                .text = text_format("job %" PRIu64 " has not ended, and this does not replace it",
                                    record->job_id),
                .hint = text_format("scancel %" PRIu64 " ends it", record->job_id)});
            return;
        }
    }
}

/* sbatch submitted it, or its record could not be written. */
static void show_newer(const struct record *record, const struct job_statuses *mine)
{
    const uint32_t id = job_latest(mine, (uint32_t)record->job_id, record->submitted_at);

    if (id != record->job_id)
        ui_say(
            &(struct diag){SEVERITY_WARNING,
                           .text = text_format("your latest job, %" PRIu32
                                               ", is not in the history; this repeats job %" PRIu64,
                                               id, record->job_id)});
}

static struct diag dead_dependency(const struct replay *replay, const struct chain_review *review)
{
    struct strv words = {0};
    struct diag error;

    ARRAY_EACH(change, &replay->changes)
        strv_add_all(&words, &change->typed);
    strv_add(&words, text_format("--dependency=%s", strv_join(&review->terms, ",")));
    if (replay->arguments) {
        strv_add(&words, "--");
        strv_add_all(&words, replay->arguments);
    }
    diag_set(&error, NOWHERE,
             "job %" PRIu64 " depends on job %" PRIu32 ", which did not end as it must",
             replay->record->job_id, review->dead);
    error.rule = "dead-dependency";
    error.hint = text_format(
        "%s: gsub again %" PRIu64 " %s",
        review->retry ? text_format("to wait for job %" PRIu32 ", which repeats it", review->retry)
                      : "to run it without that job",
        replay->record->job_id, quote_shown(&words));
    return error;
}

/* The jobs that the last run waited for may have ended since. */
static bool review_dependency(const struct context *context, struct replay *replay,
                              struct request *request, struct diag *error)
{
    const struct setting *stored = settings_find(&request->written, OPT_DEPENDENCY);
    struct strv words = {0};
    struct request change;

    if (!stored || stored->origin.layer != LAYER_COMMAND || !context->online ||
        replay->record->remote || request->heterogeneous ||
        settings_have(&replay->changes, OPT_DEPENDENCY) ||
        settings_have(&replay->changes, OPT_FORCE))
        return true;
    const struct chain_review review = chain_review(&context->local, stored->value);
    if (review.dead) {
        *error = dead_dependency(replay, &review);
        return false;
    }
    ARRAY_EACH(id, &review.untold)
        ui_say(&(struct diag){
            SEVERITY_WARNING,
            .text = text_format(
                "Slurm has forgotten job %s, so this job starts however that one ended", *id)});
    if (!review.has_changed)
        return true;
    strv_add(&words, text_format("--dependency=%s", strv_join(&review.terms, ",")));
    if (!request_from_command(&words, DIALECT_SBATCH, &change, error))
        return false;
    ARRAY_PUSH(&replay->changes, *settings_find(&change.written, OPT_DEPENDENCY));
    return replay_request(replay, request, error);
}

static int resubmit(struct replay *replay, bool means_latest, struct request *request)
{
    const struct record *record = replay->record;
    const bool submits = !options_only_show(&request->written);
    struct job_statuses mine = {0};
    struct diags notes = {0};
    struct context context;
    struct plan plan;
    struct diag ignored;
    struct diag error;
    int status = 0;

    if (!show_open(&context, &request->written, &status))
        return status;
    /* New items may come from a pipe, and planning may take two tries. */
    if (sweep_option(&replay->changes) && !sweep_read(request, &replay->sweep, &error))
        return refuse(&error, &request->written);
    if (!review_dependency(&context, replay, request, &error))
        return refuse(&error, &request->written);
    if (again_plan(&context, *replay, request, &plan))
        show_comparison(record, &plan);
    if (!check_file(record, request, &notes))
        return refuse(notes.items, &request->written);
    ui_say_all(&notes);
    if (submits && context.snapshot && status_ask(&context.local, 0, &mine, &ignored))
        show_twin(record, &mine);
    if (means_latest)
        show_newer(record, &mine);
    if (!show_planned(&context, &plan, &status))
        return status;
    status = deliver(&context, &plan);
    if (status == EXIT_SUCCESS)
        show_dependants(&context.local, record, &mine);
    return status;
}

int cmd_again(const struct strv *words)
{
    struct strv options = {0};
    struct strv arguments = {0};
    struct record record;
    struct replay replay = {.record = &record};
    struct request typed;
    struct request request;
    struct diag error;
    bool is_done = false;
    int status = 0;

    ARRAY_EACH(word, words) {
        if (!replay.arguments && text_equal(*word, "--"))
            replay.arguments = &arguments;
        else
            strv_add(replay.arguments ? &arguments : &options, *word);
    }
    if (!verb_read("again", &options, &typed, &status))
        return status;
    replay.changes = typed.written;
    if (again_read_record("again", &typed.operands, &record, &error) &&
        again_choose_items(&replay, &is_done, &error) && !is_done &&
        replay_enter(&replay, &error) && replay_request(&replay, &request, &error))
        return resubmit(&replay, !typed.operands.count, &request);
    if (is_done)
        return ui_output(settings_have(&typed.written, OPT_JSON)
                             ? report_json_errors(NULL, &(struct diags){0})
                             : "");
    return refuse(&error, &typed.written);
}
