#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cmd/profile_live.h"
#include "cmd/ui.h"
#include "preflight/drift.h"
#include "site/detect.h"
#include "util/units.h"

bool profile_is_of_host(const struct context *context)
{
    const struct entry *patterns = section_entry(site_main(&context->site), KEY_MATCH_CLUSTER);
    const char *const names[] = {context->local.cluster, getenv("GSUB_SITE")};
    struct profile_folders folders;
    struct diag ignored;
    char host[HOST_NAME_MAX + 1] = "";
    const char *detected = NULL;

    if (!context->site.files.count)
        return true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && strcasecmp(names[i], context->site.name) == 0)
            return true;
    }
    if (detect_fits(patterns, names[0]))
        return true;
    gethostname(host, sizeof(host) - 1);
    return folders_find(&folders, &ignored) &&
           detect_site(&folders, names[0], host, &detected, &ignored) &&
           text_equal(detected, context->site.name);
}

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
    context->online = !is_named || profile_is_of_host(context);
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
