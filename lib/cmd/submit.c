#include <string.h>
#include <unistd.h>

#include "cmd/deliver.h"
#include "cmd/help.h"
#include "cmd/refuse.h"
#include "cmd/show.h"
#include "cmd/standin.h"
#include "cmd/ui.h"
#include "util/nearest.h"

/* `gsub sties` was not meant as a script. */
static const char *verb_hint(const struct strv *words, const struct request *request)
{
    const struct strv names = verb_names();

    if (!request->operands.count || request->operands.count != words->count ||
        access(words->items[0], F_OK) == 0)
        return NULL;

    const char *nearest =
        strchr(words->items[0], '.') ? NULL : nearest_name(words->items[0], &names);
    return nearest ? text_format("did you mean gsub %s?", nearest) : NULL;
}

static bool load_script(const struct strv *words, struct request *request, struct diag *error)
{
    const bool lacks_script = request_lacks_script(request);

    if (lacks_script && request->after_dashes && isatty(STDIN_FILENO))
        return FAIL(error, NOWHERE, "no command follows --");
    /* A plan needs no script, so a dry run does not wait for one to be typed. */
    if (lacks_script && options_only_show(&request->written) && isatty(STDIN_FILENO))
        return true;
    if (lacks_script && isatty(STDIN_FILENO))
        fputs("gsub: reading the script from the terminal; end it with Ctrl-D\n", stderr);
    if (request_load_script(request, error))
        return true;
    if (lacks_script && options_only_show(&request->written) &&
        text_before(error->text, "is empty"))
        return true;
    if (!error->hint)
        error->hint = verb_hint(words, request);

    /* A mistyped option may have taken the script's name for its value, or left its own behind. */
    const struct setting *unknown = settings_find(&request->written, OPT_UNKNOWN);
    if (unknown && unknown->origin.layer == LAYER_COMMAND && !error->origin.line)
        return FAIL_HINT(error, NOWHERE, option_suggestion(unknown->name, request->dialect),
                         "unknown option '--%s'", unknown->name);
    return false;
}

static int fail(const struct request *request, const struct diag *error)
{
    refuse(error, &request->written);
    return standin_status(error);
}

int cmd_submit(const struct strv *words)
{
    struct request request;
    struct context context = {0};
    struct plan plan;
    struct diag error;
    int status = 0;

    if (!request_from_command(words, DIALECT_SBATCH, &request, &error))
        return fail(&request, &error);
    if (standin_answers(&request, &status))
        return status;
    if (settings_have(&request.written, OPT_HELP) || settings_have(&request.written, OPT_USAGE))
        return ui_output(help_text(NULL));
    if (settings_have(&request.written, OPT_VERSION))
        return ui_output("gsub " GSUB_VERSION "\n");
    if (!load_script(words, &request, &error))
        return fail(&request, &error);
    if (show_plan(&context, &request, &plan, &status))
        return deliver(&context, &plan);
    return context.errors.count ? standin_status(&context.errors.items[0]) : status;
}
