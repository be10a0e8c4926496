#include "backend/logs.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "request/series.h"
#include "util/file.h"

/* What a pattern's letter stands for, or NULL if that is not known until the job starts. */
static const char *pattern_value(char letter, const struct plan *plan)
{
    const char *name = settings_value(&plan->options, OPT_JOB_NAME);
    const struct passwd *user = letter == 'u' ? getpwuid(getuid()) : NULL;

    if (letter == '%')
        return "%";
    if (letter == 'x')
        return name ? name : plan->request->script.name;
    return user ? user->pw_name : NULL;
}

/* `path` with its patterns filled in, up to the first that cannot be; `*rest` is what is left. */
static const char *fill_patterns(const char *path, const struct plan *plan, const char **rest)
{
    struct strbuf known = {0};

    for (; *path; path++) {
        const char *value = *path == '%' ? pattern_value(*++path, plan) : text_copy(path, 1);

        if (!value)
            break;
        strbuf_add(&known, value);
    }
    *rest = path;
    return strbuf_text(&known);
}

static void warn(struct diags *notes, const struct setting *log, const char *text, const char *hint)
{
    diags_add(notes, SEVERITY_WARNING, "log-folder", log->origin, "%s: %s", setting_typed(log),
              text)
        ->hint = hint;
}

static void prepare_log(const struct plan *plan, const struct setting *log, const char *work,
                        struct diags *notes)
{
    const char *rest = NULL;
    const char *known = fill_patterns(log->value, plan, &rest);
    const char *folder = path_folder(known);
    const char *full = path_join(work, folder);

    if (strchr(rest, '/') && !SINCE(2302))
        warn(notes, log, "this Slurm makes no folder for a % pattern, so the job will fail",
             "move the pattern into the file's name, as in logs/%j.out");
    if (file_is_folder(full))
        return;
    if (folder[0] == '~' || strpbrk(folder, "$\\"))
        warn(notes, log, "Slurm expands no ~ or variable, and there is no folder of that name",
             "write the path in full");
    else if (file_make_folders(full, ACCESSPERMS) && file_is_folder(full))
        diags_add(notes, SEVERITY_NOTE, "log-folder", log->origin, "created the folder %s", folder);
    else
        warn(notes, log, text_format("cannot create %s: %s", folder, strerror(errno)),
             "unless the nodes have that folder, the job will fail and leave no log");
}

struct diags logs_prepare(const struct plan *plan)
{
    const struct setting *output = settings_find(&plan->options, OPT_OUTPUT);
    const struct setting *errors = settings_find(&plan->options, OPT_ERROR);
    const char *work = settings_value(&plan->options, OPT_CHDIR);
    struct diags notes = {0};

    /* Another cluster's folders, or a node's own, are not this host's to make. */
    if (settings_have(&plan->options, OPT_CLUSTERS) || (work && !file_is_folder(work)))
        return notes;
    if (output)
        prepare_log(plan, output, work ? work : ".", &notes);
    if (errors && !(output && text_equal(path_folder(output->value), path_folder(errors->value))))
        prepare_log(plan, errors, work ? work : ".", &notes);
    return notes;
}
