/* gsub's own options, typed after the script. */
#include <string.h>

#include "lint/rule.h"

/* Programs have a --gpu or a --dry-run of their own, but hardly these. */
static bool is_distinctive(enum option_id id)
{
    return id == OPT_WORKLOAD || id == OPT_GPU_MEM || id == OPT_PREFER_GPU ||
           id == OPT_NO_PREEMPT || id == OPT_WHOLE_GPU || id == OPT_SOONEST;
}

void check_late_option(struct lint *lint)
{
    const struct script *script = &lint->request->script;

    ARRAY_EACH(word, &script->arguments) {
        const char *name = text_after(*word, "--");
        const enum option_id id =
            name ? option_by_name(text_copy(name, strcspn(name, "=")), DIALECT_SBATCH)
                 : OPT_UNKNOWN;
        if (!option_is_own(id) || settings_have(&lint->request->written, id) ||
            strstr(script->text, option_table[id].name))
            continue;
        if (is_distinctive(id) ||
            (script_is_for_shell(script->text) && !script_reads_arguments(script->text)))
            lint_report(lint, (struct origin){.layer = LAYER_COMMAND},
                        "put gsub's options before the script",
                        "--%s follows the script, so it is the script's argument and not gsub's",
                        option_table[id].name);
    }
}
