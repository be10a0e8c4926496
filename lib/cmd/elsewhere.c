#include "cmd/elsewhere.h"

#include "plan/foreign.h"
#include "plan/retype.h"
#include "site/profile.h"

enum {
    MOST_NAMED = 4
};

static size_t count_known(const struct site *site, const struct mentions *mentions)
{
    size_t count = 0;

    ARRAY_EACH(mention, mentions)
        count += foreign_is_known(site, mention);
    return count;
}

/* The sites that have `strange`, and the most of what else the script names. */
static struct strv likely_sites(const struct mention *strange, const struct mentions *all)
{
    struct profile_folders folders;
    struct strv likely = {0};
    struct diag ignored;
    size_t most = 0;

    if (!folders_find(&folders, &ignored))
        return likely;
    const struct strv names = folders_names(&folders);
    ARRAY_EACH(name, &names) {
        struct diags faults = {0};
        struct site site;

        if (!profile_load(&folders, *name, NOWHERE, &site, &faults) || site_is_family(&site) ||
            !foreign_is_known(&site, strange))
            continue;
        const size_t known = count_known(&site, all);
        if (known > most)
            likely.count = 0;
        if (known >= most) {
            most = known;
            strv_add(&likely, *name);
        }
    }
    return likely;
}

bool elsewhere_recognise(const struct context *context, const struct snapshot *snapshot,
                         const struct request *request, const struct settings *options,
                         struct diag *error)
{
    const struct mentions strange = foreign_mentions(options, &context->site, snapshot);

    if (context->site.from)
        return false;
    ARRAY_EACH(mention, &strange) {
        const struct mentions all = foreign_all_mentions(&request->written);
        const struct strv sites = likely_sites(mention, &all);

        if (!sites.count)
            continue;
        diag_set(error, mention->setting->origin,
                 "%s%s has no '%s' for --%s; the script seems written for %s",
                 snapshot ? "" : "the profile ", context->site.name, mention->name,
                 mention->setting->name,
                 sites.count > MOST_NAMED ? "another site" : strv_prose(&sites, "or"));
        error->rule = "foreign-script";
        error->hint = text_format(
            "to plan it for this site: %s",
            retype_command(request, OPT_FROM,
                           text_format("--from %s", sites.count == 1 ? sites.items[0] : "SITE")));
        return true;
    }
    return false;
}
