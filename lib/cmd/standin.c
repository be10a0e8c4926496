#include "cmd/standin.h"

#include <errno.h>
#include <stdlib.h>

#include "backend/restate.h"
#include "cmd/ui.h"
#include "host/child.h"
#include "host/local.h"
#include "lint/rule.h"
#include "util/units.h"

enum {
    STATUS_BAD_OPTION = 255
};

static bool is_called_sbatch(void)
{
    return text_equal(program_invocation_short_name, "sbatch");
}

bool standin_answers(const struct request *request, int *status)
{
    const struct settings *options = &request->written;
    struct child sbatch;
    struct strv argv = {0};
    struct diag error;

    if (!is_called_sbatch() ||
        !(settings_have(options, OPT_VERSION) || settings_have(options, OPT_HELP) ||
          settings_have(options, OPT_USAGE)))
        return false;
    const struct local_slurm local = local_slurm_find();
    if (!local.sbatch || local.fault.text)
        return false;
    const struct strv words = restate_command(request);
    const struct strv env = local_environment(&local);
    strv_add(&argv, local.sbatch);
    strv_add_all(&argv, &words);
    if (!child_run(&sbatch, &argv, &env, status, &error))
        return false;
    fputs(strbuf_text(&sbatch.errors.text), stderr);
    if (ui_output(strbuf_text(&sbatch.output.text)) != EXIT_SUCCESS)
        *status = EXIT_FAILURE;
    return true;
}

int standin_status(const struct diag *error)
{
    const char *chosen = getenv("SLURM_EXIT_ERROR");
    uint64_t status = 0;

    if (is_called_sbatch() && (text_equal(error->rule, RULE_BAD_OPTION) ||
                               text_equal(error->rule, lint_rules[RULE_UNKNOWN_OPTION].name)))
        return STATUS_BAD_OPTION;
    if (chosen && units_parse_count(chosen, &status) && (status & UINT8_MAX))
        return (int)(status & UINT8_MAX);
    return EXIT_FAILURE;
}
