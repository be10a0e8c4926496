
#include "cmd/profile_live.h"
#include "cmd/ui.h"
#include "preflight/drift.h"
#include "util/units.h"

const char *profile_compare(struct context *context, const struct request *request)
{
    const bool is_named = request->operands.count > 1 || settings_have(&request->written, OPT_SITE);
    struct diags found = {0};

    if (!context->site.files.count) {
        diags_add(&context->errors, SEVERITY_ERROR, NULL, NOWHERE,
                  "no profile matches this machine")
            ->hint = "name one, as in gsub profile check NAME; gsub profile init drafts one";
        return "";
    }
    context->online = !is_named || context_is_of_host(context);
    context_look(context, LIVE_FRESH);
    if (!context->snapshot) {
        if (context->online && !context->local.fault.text)
            ui_say(&(struct diag){.text = text_format("it was not compared with the cluster: %s",
                                                      context->unread.text)});
        return "";
    }
    drift_find(&context->site, context->snapshot, &found);
    ARRAY_EACH(diag, &found) {
        if (diag->severity == SEVERITY_ERROR)
            ARRAY_PUSH(&context->errors, *diag);
        else
            ui_say(diag);
    }
    return text_format("; %s from the live cluster",
                       found.count ? units_plural(found.count, "difference") : "no drift");
}
