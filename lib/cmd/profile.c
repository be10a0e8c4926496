#include <stdlib.h>
#include <string.h>

#include "cmd/context.h"
#include "cmd/profile_live.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "plan/example.h"
#include "report/profile.h"
#include "site/draft.h"
#include "site/profile.h"
#include "util/nearest.h"
#include "util/units.h"

/* The site that the operand names, as a file or by name; else the current one. */
static bool open_subject(const struct request *request, struct context *context)
{
    const char *subject = request->operands.count > 1 ? request->operands.items[1] : NULL;
    const bool is_file = subject && (strchr(subject, '/') || text_before(subject, ".ini"));
    struct settings options = request->written;
    struct profile_folders folders;
    struct diag error;

    if (subject)
        ARRAY_PUSH(&options,
                   {OPT_SITE, "site", is_file ? "none" : subject, .origin.layer = LAYER_COMMAND});
    if (!context_open(context, &options, subject ? REACH_NEVER : REACH_ALWAYS))
        return false;
    if (!is_file)
        return true;
    if (!folders_find(&folders, &error))
        ARRAY_PUSH(&context->errors, error);
    else
        profile_load_file(&folders, subject, &context->site, &context->errors);
    ui_say_all(&context->errors);
    return !context->errors.count;
}

static int show(const struct request *request)
{
    struct context context;

    if (!open_subject(request, &context))
        return refuse_shown(&context.errors, &request->written);
    if (profile_needs_draft(&context.site))
        context_look(&context, LIVE_RECENT);
    if (context.snapshot)
        profile_add_draft(&context.site, draft_profile(context.snapshot), &context.errors);
    if (!context.site.files.count && !context.snapshot)
        diags_add(&context.errors, SEVERITY_ERROR, NULL, NOWHERE, "no profile matches this machine")
            ->hint = "name one, as in gsub profile show NAME; gsub sites lists them";
    ui_say_all(&context.errors);
    if (context.errors.count)
        return refuse_shown(&context.errors, &request->written);
    if (settings_have(&request->written, OPT_JSON))
        return ui_output(report_profile_json(&context.site));
    return ui_output(report_profile(&context.site, ui_colour(stdout)));
}

static int check(const struct request *request)
{
    struct context context;

    if (!open_subject(request, &context))
        return EXIT_FAILURE;
    const size_t examples = examples_run(&context.site, &context.errors);
    const char *drift = profile_compare(&context, request);
    ui_say_all(&context.errors);
    if (context.errors.count)
        return EXIT_FAILURE;
    return ui_output(text_format("%s: no faults; %s passed%s\n", context.site.name,
                                 units_plural(examples, "example"), drift));
}

int cmd_profile(const struct strv *words)
{
    static const struct {
        const char *name;
        int (*run)(const struct request *request);
    } actions[] = {{"show", show}, {"check", check}, {"init", profile_init}};
    struct request request;
    struct strv names = {0};
    struct diag error;
    int status = 0;

    if (!verb_read("profile", words, &request, &status))
        return status;
    const char *action = request.operands.count ? request.operands.items[0] : "";
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_equal(action, actions[i].name) && request.operands.count <= 2)
            return actions[i].run(&request);
        strv_add(&names, actions[i].name);
    }
    diag_set(&error, NOWHERE, "usage: gsub profile %s", verb_find("profile")->usage);
    if (*action && !strv_has(&names, action))
        error.hint = nearest_hint(action, &names, "actions");
    return ui_fail(&error);
}
