#include "cmd/help.h"

#include "cmd/ui.h"
#include "report/style.h"
#include "util/nearest.h"

enum {
    WIDEST_NAME = 26
};

static const char *options_with(enum option_flag flag)
{
    struct table table = {0};

    for (enum option_id id = 0; id < OPT_COUNT; id++) {
        const struct option *option = &option_table[id];

        if (option->help && (option->flags & flag))
            TABLE_ADD(
                &table, STYLE_PLAIN,
                text_format("  --%s %s", option->name, option->argument ? option->argument : ""),
                option->help);
    }
    return table_render(&table, WIDEST_NAME, false);
}

const char *help_text(const struct verb *verb)
{
    struct table verbs = {0};

    if (verb)
        return text_format("usage: gsub %s %s\n\n%s; see gsub(1)\n", verb->name, verb->usage,
                           verb->summary);
    for (verb = verb_table; verb->name; verb++)
        TABLE_ADD(&verbs, STYLE_PLAIN, text_format("  %s", verb->name), verb->summary);
    return text_format("usage: gsub [INTENT] [SBATCH OPTIONS] SCRIPT [ARGS]\n"
                       "       gsub [INTENT] [SBATCH OPTIONS] -- COMMAND [ARGS]\n\n"
                       "  gsub --workload test -- python train.py\n"
                       "  gsub --workload train --gpu-mem 30G --hours 4 train.sh\n\n"
                       "Intent:\n%s\nOptions, besides all of sbatch's:\n%s\nVerbs:\n%s",
                       options_with(OPTION_INTENT), options_with(OPTION_GENERAL),
                       table_render(&verbs, WIDEST_NAME, false));
}

int cmd_help(const struct strv *words)
{
    const struct verb *verb = words->count ? verb_find(words->items[0]) : NULL;
    struct strv names = {0};
    struct diag error;

    if (verb || !words->count || words->items[0][0] == '-')
        return ui_output(help_text(verb));
    for (verb = verb_table; verb->name; verb++)
        strv_add(&names, verb->name);
    diag_set(&error, NOWHERE, "unknown verb '%s'", words->items[0]);
    error.hint = nearest_hint(words->items[0], &names, "verbs");
    return ui_fail(&error);
}
