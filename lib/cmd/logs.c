#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "cmd/viewer.h"
#include "jobs/find.h"
#include "jobs/log.h"
#include "report/json.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/mem.h"

enum {
    TICK_MS = 250,
    /* The controller is asked again after a tenth of the time so far, within these bounds. */
    FEWEST_TICKS = 2,
    MOST_TICKS = 80,
};

static void warn(const char *text)
{
    ui_say(&(struct diag){SEVERITY_WARNING, .text = text});
}

/* Before a job starts, a file of that name is another job's. */
static bool paths_of(const struct job_status *job, struct strv *paths, struct diag *why)
{
    *paths = (struct strv){0};
    if (job->is_batch && job->phase != PHASE_UNKNOWN && !job->node_list && !job->restarts)
        return FAIL(why, NOWHERE,
                    status_has_ended(job) ? "it never started" : "it has not started");
    return log_paths(job, paths, why);
}

/* Returns whether any of the jobs may write more. */
static bool take_jobs(struct viewer *viewer, const struct job_statuses *jobs, struct diag *lack)
{
    bool goes_on = false;
    struct strv paths;

    viewer_rest(viewer);
    ARRAY_EACH(job, jobs) {
        const bool is_live = job->is_batch && (status_is_active(job) || job->is_completing);

        goes_on |= is_live;
        if (!paths_of(job, &paths, lack))
            continue;
        ARRAY_EACH(path, &paths)
            viewer_add(viewer, *path, is_live);
    }
    return goes_on;
}

static void follow(const struct local_slurm *local, struct job_name name, struct viewer *viewer)
{
    bool was_answered = true;
    bool goes_on = true;

    for (uint64_t ticks = 0; goes_on && !viewer->has_failed;) {
        const struct mem_mark *mark = mem_mark();
        const uint64_t until = ticks + MIN(MAX(ticks / 10, FEWEST_TICKS), MOST_TICKS);
        struct job_statuses jobs;
        struct diag error;

        for (; ticks < until; ticks++) {
            clock_pause(TICK_MS);
            viewer_show(viewer);
        }
        const bool is_answered = job_find_live(local, name, &jobs, &error);
        if (is_answered)
            goes_on = take_jobs(viewer, &jobs, &error);
        else if (was_answered)
            warn(text_format("%s; still following", error.text));
        was_answered = is_answered;
        mem_release(mark);
    }
    viewer_show(viewer);
}

static int list_logs(const struct found *found)
{
    json_t *logs = json_array();
    struct strv paths;
    struct diag ignored;

    ARRAY_EACH(job, &found->jobs) {
        if (!paths_of(job, &paths, &ignored))
            continue;
        ARRAY_EACH(path, &paths)
            json_array_append_new(
                logs,
                json_pack("{so so sb}", "task",
                          job->task == NO_TASK ? json_null() : json_integer((json_int_t)job->task),
                          "path", report_json_string(*path), "exists", file_exists(*path)));
    }
    return ui_output(
        report_json_text(json_pack("{sI so}", "job_id", (json_int_t)found->name.id, "logs", logs)));
}

static void warn_of_reuse(const struct job_statuses *jobs)
{
    uint64_t size = 0;
    uint64_t changed_at = 0;
    struct strv paths;
    struct diag ignored;
    const int fd = jobs->count == 1 && paths_of(jobs->items, &paths, &ignored)
                       ? log_open(paths.items[0], &size, &changed_at)
                       : -1;

    if (fd < 0)
        return;
    close(fd);
    if (log_is_newer(jobs->items, changed_at))
        warn(text_format("%s has been written to since the job ended", paths.items[0]));
}

static int refuse_empty(const struct found *found, const char *reason)
{
    const char *label = found->name.task == NO_TASK ? text_format("%" PRIu32, found->name.id)
                                                    : status_label(found->jobs.items);
    struct diag error;

    diag_set(&error, NOWHERE, "job %s has no log to show%s%s", label, reason ? ": " : "",
             reason ? reason : "");
    error.hint = text_format("gsub why %s", label);
    return ui_fail(&error);
}

static int show_logs(const struct local_slurm *local, const struct found *found, bool follows)
{
    struct viewer viewer = {.has_titles =
                                found->name.task == NO_TASK && found->jobs.items->array_id};
    struct diag lack = {0};
    const bool goes_on = take_jobs(&viewer, &found->jobs, &lack);

    viewer_show(&viewer);
    warn_of_reuse(&found->jobs);
    if (follows && goes_on) {
        if (!viewer.first && lack.text)
            ui_say(
                &(struct diag){SEVERITY_NOTE, .text = text_format("waiting for job %" PRIu32 ": %s",
                                                                  found->name.id, lack.text)});
        follow(local, found->name, &viewer);
        lack.text = NULL;
    }
    if (!viewer_close(&viewer))
        return refuse_empty(found, lack.text);
    if (follows && found->no_controller)
        return ui_fail(
            &(struct diag){SEVERITY_ERROR,
                           .text = text_format("cannot follow the job: %s", found->no_controller)});
    return viewer.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_logs(const struct strv *words)
{
    struct strv rest = {0};
    struct request request;
    struct job_name name;
    struct found found;
    struct diag error;
    int status = 0;

    /* Not in the option table, from which a submission would take it too. */
    ARRAY_EACH(word, words) {
        if (!text_equal(*word, "-f") && !text_equal(*word, "--follow"))
            strv_add(&rest, *word);
    }
    if (!verb_read("logs", &rest, &request, &status))
        return status;
    const bool follows = rest.count < words->count;
    const bool as_json = settings_have(&request.written, OPT_JSON);
    const struct local_slurm local = local_slurm_find();
    if (as_json && follows)
        diag_set(&error, NOWHERE, "--json only lists the logs, and so cannot follow them");
    else if (job_name_read(&request.operands, &name, &error) &&
             job_find(&local, name, false, &found, &error))
        return as_json ? list_logs(&found) : show_logs(&local, &found, follows);
    return refuse(&error, &request.written);
}
