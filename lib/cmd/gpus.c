#include <stdlib.h>

#include "cmd/context.h"
#include "cmd/planning.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "plan/retype.h"
#include "report/gpus.h"

/* The question is about cards, so even `--hours 4` asks for one here. */
static void ask_for_card(struct request *request)
{
    if (!settings_have(&request->written, OPT_WORKLOAD))
        ARRAY_PUSH(&request->written,
                   {OPT_WORKLOAD, "workload", "train", .origin.layer = LAYER_COMMAND});
}

static void say_doubts(const struct context *context, const struct gpus_view *view)
{
    if (context->unread.text)
        ui_say(&(struct diag){SEVERITY_WARNING, .text = context->unread.text,
                              .hint = "these are the profile's figures alone"});
    if (view->snapshot && view->snapshot->is_partial)
        ui_say(&(struct diag){.text = "the site hides some of its nodes, which are not counted"});
    ARRAY_EACH(stock, &view->inventory) {
        const struct entry *note = section_entry(stock->card, KEY_NOTE);

        if (note && note->author == AUTHOR_CLUSTER && card_size_is_doubtful(stock->card))
            ui_say(&(struct diag){.text = note->text});
    }
}

static int show(const struct context *context, const struct gpus_view *view, bool as_json)
{
    int status = EXIT_SUCCESS;

    if (as_json)
        status = ui_output(report_gpus_json(view, &context->errors));
    else if (view->inventory.count)
        status = ui_output(report_gpus(view, ui_colour(stdout), ui_width(stdout)));
    if (view->inventory.count)
        say_doubts(context, view);
    /* The planner's hints are submissions, and no script was given here. */
    ARRAY_EACH(error, &context->errors)
        error->hint = error->hint
                          ? text_replace(error->hint, RETYPE_HINT "gsub ", RETYPE_HINT "gsub gpus ")
                          : NULL;
    ui_say_all(&context->errors);
    return context->errors.count ? EXIT_FAILURE : status;
}

/* A site that is named may be this one, or one far away. */
static bool open_site(struct context *context, const struct settings *options)
{
    if (!context_open(context, options, REACH_ALWAYS))
        return false;
    context->online = !settings_have(options, OPT_SITE) || context_is_of_host(context);
    return true;
}

int cmd_gpus(const struct strv *words)
{
    struct request request;
    struct context context;
    struct plan plan;
    int status = 0;

    if (!verb_read("gpus", words, &request, &status))
        return status;
    if (request.operands.count) {
        return refuse(
            &(struct diag){SEVERITY_ERROR, .text = "gsub gpus takes no arguments",
                           .hint = "for a script's own choice: gsub --dry-run --explain SCRIPT"},
            &request.written);
    }
    if (!open_site(&context, &request.written))
        return refuse_shown(&context.errors, &request.written);
    const bool is_judged = options_describe_job(&request.written, OPT_ACCOUNT);
    ask_for_card(&request);
    if (!plan_needs_load(&request))
        context_look(&context, LIVE_FRESH);
    planning_run(&context, &request, &plan);

    const struct candidates plain = inventory_candidates(&context.planned_site, context.snapshot);
    const struct gpus_view view = {&context.planned_site, context.snapshot,
                                   settings_value(&request.written, OPT_ACCOUNT), is_judged,
                                   report_gpus_select(is_judged ? &plan.candidates : &plain)};
    if (!is_judged && view.inventory.count)
        context.errors.count = 0;
    return show(&context, &view, settings_have(&request.written, OPT_JSON));
}
