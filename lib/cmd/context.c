#include "cmd/context.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cmd/elsewhere.h"
#include "cmd/ui.h"
#include "lint/lint.h"
#include "preflight/dependency.h"
#include "preflight/names.h"
#include "preflight/preflight.h"
#include "preflight/trim.h"
#include "site/detect.h"
#include "site/draft.h"
#include "site/mandate.h"
#include "site/profile.h"
#include "sweep/runner.h"
#include "util/mem.h"

bool context_fail(struct context *context, struct diag error)
{
    ARRAY_PUSH(&context->errors, error);
    return false;
}

static bool find_old_site(struct context *context, const struct profile_folders *folders,
                          const struct setting *from)
{
    if (!from)
        return true;
    struct site *old = mem_alloc(1, sizeof(*old));
    context->site.from = old;
    return profile_load(folders, from->value, from->origin, old, &context->errors);
}

static void obey(struct local_slurm *local, struct mandate mandate)
{
    local->policy_is_waived = mandate.waives && local->conf;
    if (!local->policy)
        local->policy = mandate.only_sbatch;
}

static bool find_site(struct context *context, const struct settings *options)
{
    const struct setting *option = settings_find(options, OPT_SITE);
    const char *name = option ? option->value : getenv("GSUB_SITE");
    const char *cluster = context->local.cluster;
    struct origin asked = {LAYER_ENVIRONMENT, "GSUB_SITE", 0};
    struct profile_folders folders;
    const char *host = context->local.host;
    struct diag error;

    context->site_is_named = name && *name && !text_equal(name, "none");
    if (option)
        asked = option->origin;
    if (!folders_find(&folders, &error))
        return context_fail(context, error);
    obey(&context->local, mandate_find(&folders, cluster, host));
    if ((!name || !*name) && !detect_site(&folders, cluster, host, &name, &error))
        return context_fail(context, error);
    if (!name || text_equal(name, "none"))
        context->site = profile_blank(cluster ? cluster : "this cluster");
    else if (!profile_load(&folders, name, asked, &context->site, &context->errors))
        return false;
    return find_old_site(context, &folders, settings_find(options, OPT_FROM));
}

bool context_open(struct context *context, const struct settings *options, enum reach reach)
{
    *context = (struct context){.local = local_slurm_find()};
    if (!find_site(context, options)) {
        ui_say_all(&context->errors);
        return false;
    }
    context->planned_site = context->site;
    context->online =
        reach == REACH_ALWAYS || (reach == REACH_IF_UNNAMED && !context->site_is_named);
    return true;
}

void context_look(struct context *context, enum freshness freshness)
{
    struct diag why = context->local.fault;
    const struct snapshot *snapshot = NULL;

    if (context->online && !why.text)
        snapshot = live_snapshot(&context->local, freshness, &why);
    context->has_looked = true;
    context->has_load |= freshness == LIVE_WITH_LOAD;
    context->unread = why;
    if (snapshot) {
        context->snapshot = snapshot;
        context->planned_site = context->site;
    }
}

bool context_is_unchanged(const struct context *context, const struct context *before)
{
    return context->snapshot == before->snapshot && context->unread.text == before->unread.text &&
           profile_needs_draft(&context->planned_site) ==
               profile_needs_draft(&before->planned_site);
}

bool context_is_of_host(const struct context *context)
{
    const struct entry *patterns = section_entry(site_main(&context->site), KEY_MATCH_CLUSTER);
    const char *const names[] = {context->local.cluster, getenv("GSUB_SITE")};
    struct profile_folders folders;
    struct diag ignored;
    const char *host = context->local.host;
    const char *detected = NULL;

    if (!context->site.files.count)
        return true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && strcasecmp(names[i], context->site.name) == 0)
            return true;
    }
    if (detect_fits(patterns, names[0]))
        return true;
    return folders_find(&folders, &ignored) &&
           detect_site(&folders, names[0], host, &detected, &ignored) &&
           text_equal(detected, context->site.name);
}
