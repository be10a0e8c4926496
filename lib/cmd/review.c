#include "cmd/review.h"

#include <signal.h>
#include <string.h>

#include "cmd/elsewhere.h"
#include "lint/lint.h"
#include "lint/rule.h"
#include "preflight/preflight.h"
#include "preflight/watch.h"

/* Slurm's own word for a malformed value, such as the empty id in `-d afterok:`, names nothing. */
static void add_invalid_values(const struct plan *plan, struct diags *causes)
{
    struct diags findings = {0};

    lint_request(plan->request, plan, NULL, &findings);
    ARRAY_EACH(finding, &findings) {
        if (text_equal(finding->rule, lint_rules[RULE_INVALID_VALUE].name))
            ARRAY_PUSH(causes, *finding)->severity = SEVERITY_ERROR;
    }
}

/* Slurm has one word for a script or a value of any option that is too long. */
static void add_long_texts(const struct plan *plan, struct diags *causes)
{
    enum {
        USUAL_SCRIPT_MIB = 4,
        LONGEST_VALUE = 1024
    };
    const struct script *script = &plan->request->script;

    if (strlen(script->text) > (size_t)USUAL_SCRIPT_MIB << 20) {
        diags_add(causes, SEVERITY_ERROR, "too-long", (struct origin){.source = script->label},
                  "the script is larger than Slurm takes (max_script_size, %d MiB by default)",
                  USUAL_SCRIPT_MIB)
            ->hint = "move its data or commands into a file that the script reads";
        return;
    }
    ARRAY_EACH(setting, &plan->options) {
        if (setting->value && strlen(setting->value) > LONGEST_VALUE && setting->id != OPT_WRAP &&
            setting->id != OPT_EXPORT)
            diags_add(causes, SEVERITY_ERROR, "too-long", setting->origin,
                      "--%s has %zu bytes, and Slurm takes %d in most options", setting->name,
                      strlen(setting->value), LONGEST_VALUE);
    }
}

static void explain(struct context *context, const struct plan *plan, struct sent *sent)
{
    struct diag foreign;

    if (sent->outcome.text && text_before(sent->outcome.text, "too long"))
        add_long_texts(plan, &sent->causes);
    add_invalid_values(plan, &sent->causes);
    if (sent->causes.count)
        return;
    if (!context->snapshot || !context->snapshot->is_fresh)
        context_look(context, LIVE_FRESH);
    if (!context->snapshot || !context->snapshot->is_fresh)
        return;
    preflight_explain(plan, context->snapshot, &sent->causes);
    if (elsewhere_recognise(context, context->snapshot, plan->request, &plan->options, &foreign))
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
