#include "cmd/review.h"

#include <signal.h>

#include "cmd/elsewhere.h"
#include "preflight/preflight.h"
#include "preflight/watch.h"

static void explain(struct context *context, const struct plan *plan, struct sent *sent)
{
    struct diag ignored;
    const struct snapshot *snapshot = context->snapshot && context->snapshot->is_fresh
                                          ? context->snapshot
                                          : live_snapshot(&context->local, LIVE_FRESH, &ignored);
    struct diag foreign;

    preflight_explain(plan, snapshot, &sent->causes);
    if (snapshot && elsewhere_recognise(context, snapshot, plan->request, &plan->options, &foreign))
        ARRAY_PUSH(&sent->causes, foreign)->severity = SEVERITY_NOTE;
}

void review_sent(struct context *context, const struct plan *plan, struct sent *sent)
{
    struct diag why;

    if (sent->outcome.kind == OUTCOME_REFUSED)
        explain(context, plan, sent);
    if (sent->outcome.kind != OUTCOME_ACCEPTED || settings_have(&plan->request->written, OPT_FORCE))
        return;
    const enum fate fate =
        watch_job(&context->local, plan, context->snapshot, sent->outcome.job_id, &why);
    if (fate == FATE_DOUBTFUL)
        ARRAY_PUSH(&sent->causes, why);
    if (fate != FATE_CANCELLED)
        return;
    if (sent->waiter) {
        kill(sent->waiter->pid, SIGTERM);
        child_finish(sent->waiter);
    }
    *sent = (struct sent){.outcome = {OUTCOME_FAILED, .error = why}};
}
