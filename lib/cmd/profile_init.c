#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/profile_live.h"
#include "cmd/ui.h"
#include "site/draft.h"
#include "site/profile.h"
#include "util/file.h"
#include "util/places.h"
#include "util/quote.h"

/* A name stands for a file in the user's own folder. */
static bool find_target(const char *subject, const char **path, struct diag *error)
{
    *path = subject;
    if (strchr(subject, '/') || text_before(subject, ".ini"))
        return true;
    if (!places_config())
        return FAIL_HINT(error, NOWHERE, "name a file: gsub profile init ./site.ini",
                         "HOME is not set, so there is no folder for your profiles");
    *path = text_format("%s/%s.ini", places_config(), text_lower(subject));
    return (*subject && *subject != '.') ||
           FAIL(error, NOWHERE, "'%s' cannot name a profile", subject);
}

static bool save(const char *path, const char *text, bool may_replace, struct diag *error)
{
    if (file_make_folders(path_folder(path), ACCESSPERMS) && file_create(path, text))
        return true;
    if (errno == EEXIST && !may_replace)
        return FAIL_HINT(error, NOWHERE,
                         "--force replaces it; gsub profile check shows where it has drifted",
                         "%s exists", path);
    return (errno == EEXIST && file_rewrite(path, text)) ||
           FAIL(error, NOWHERE, "cannot write %s: %s", path, strerror(errno));
}

static bool make_draft(const char **text, const char **name, struct diag *error)
{
    const struct local_slurm local = local_slurm_find();
    const struct snapshot *snapshot = live_snapshot(&local, LIVE_FRESH, error);
    struct site site = profile_blank("draft");
    struct diags faults = {0};

    if (!snapshot)
        return false;
    *text = draft_profile(snapshot);
    *name = draft_site_name(snapshot);
    profile_add_draft(&site, *text, &faults);
    if (profile_needs_draft(&site))
        ui_say(&(struct diag){
            SEVERITY_WARNING,
            .text = text_format("%s shows you no partition with cards", snapshot->cluster),
            .hint = "write its [gpu] and [queue] sections by hand; see gsub-profile(5)"});
    return true;
}

int profile_init(const struct request *request)
{
    const char *subject = request->operands.count > 1 ? request->operands.items[1] : NULL;
    const char *path = NULL;
    const char *text = NULL;
    const char *name = NULL;
    struct diag error;

    if (settings_have(&request->written, OPT_SITE) || settings_have(&request->written, OPT_JSON)) {
        diag_set(&error, NOWHERE, "gsub profile init drafts this host's cluster, as INI text");
        error.hint = "leave out --site and --json";
        return ui_fail(&error);
    }
    if ((subject && !find_target(subject, &path, &error)) || !make_draft(&text, &name, &error) ||
        (path && !save(path, text, settings_have(&request->written, OPT_FORCE), &error)))
        return ui_fail(&error);
    if (path) {
        ui_say(&(struct diag){
            .text = text_format("wrote %s", path),
            .hint = text_format("edit it, then run: gsub profile check %s", quote_shell(subject))});
        return EXIT_SUCCESS;
    }
    const int status = ui_output(text);
    if (isatty(STDOUT_FILENO))
        ui_say(&(struct diag){
            .text = text_format("to save it among your profiles: gsub profile init %s", name)});
    return status;
}
