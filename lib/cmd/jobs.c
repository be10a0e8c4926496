#include <stdlib.h>

#include "cmd/context.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "report/jobs.h"
#include "site/draft.h"
#include "site/profile.h"

/* Running jobs first, then as they were submitted. */
static int compare_jobs(const void *one, const void *other)
{
    const struct job_status *a = one;
    const struct job_status *b = other;

    if ((a->phase == PHASE_PENDING) != (b->phase == PHASE_PENDING))
        return a->phase == PHASE_PENDING ? 1 : -1;
    if (status_submission(a) != status_submission(b))
        return status_submission(a) < status_submission(b) ? -1 : 1;
    return (a->task > b->task) - (a->task < b->task);
}

static void judge(struct context *context, const struct job_statuses *all, struct jobs_view *view)
{
    struct site *site = &context->planned_site;
    bool has_cards = false;

    ARRAY_EACH(job, &view->jobs)
        has_cards |= job->gpus > 0;
    if (has_cards)
        context_look(context, LIVE_RECENT);
    if (context->snapshot && profile_needs_draft(site))
        profile_add_draft(site, draft_profile(context->snapshot), &context->errors);
    view->caps = holding_caps(&context->site, context->snapshot, &view->jobs);
    view->wastes = waste_find(&context->local, site, context->snapshot, all);
}

int cmd_jobs(const struct strv *words)
{
    struct jobs_view view = {0};
    struct job_statuses all;
    struct request request;
    struct context context;
    struct diag error;
    int status = 0;

    if (!verb_read("jobs", words, &request, &status))
        return status;
    if (request.operands.count)
        return refuse(&(struct diag){SEVERITY_ERROR, .text = "gsub jobs takes no arguments",
                                     .hint = "for one job: gsub why JOB"},
                      &request.written);
    if (!context_open(&context, &request.written, REACH_ALWAYS))
        return refuse_shown(&context.errors, &request.written);
    if (!status_ask(&context.local, 0, &all, &error)) {
        strv_add(&error.details, "squeue --me lists your jobs without gsub");
        return refuse(&error, &request.written);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(*all.items), compare_jobs);
    ARRAY_EACH(job, &all) {
        if (status_is_active(job))
            ARRAY_PUSH(&view.jobs, *job);
    }
    if (view.jobs.count)
        judge(&context, &all, &view);
    return ui_output(settings_have(&request.written, OPT_JSON)
                         ? report_jobs_json(&view)
                         : report_jobs(&view, ui_colour(stdout), ui_width(stdout)));
}
