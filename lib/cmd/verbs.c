#include "cmd/verbs.h"

#include "cmd/help.h"
#include "cmd/ui.h"
#include "request/words.h"

const struct verb verb_table[] = {
    {"run", cmd_run, "[INTENT] [SRUN OPTIONS] -- COMMAND [ARGS]", "run a command through srun"},
    {"shell", cmd_shell, "[INTENT] [SRUN OPTIONS] | --job ID",
     "open a terminal in a new or running job"},
    {"gpus", cmd_gpus, "[INTENT] [--json]", "list the cards, their limits and what is free"},
    {"check", cmd_check, "[--site NAME[,...]|all] [--json|--markdown] [INTENT] [SCRIPT...]",
     "review scripts without submitting them"},
    {"sites", cmd_sites, "[--json]", "list the site profiles"},
    {"profile", cmd_profile, "show|check|init [NAME|FILE]", "show, check or draft a profile"},
    {"help", cmd_help, "[VERB]", "show help"},
    {0},
};

const struct verb *verb_find(const char *name)
{
    for (const struct verb *verb = verb_table; verb->name; verb++) {
        if (text_equal(verb->name, name))
            return verb;
    }
    return NULL;
}

static bool is_allowed(const enum option_id *allowed, enum option_id id)
{
    for (; *allowed; allowed++) {
        if (*allowed == id ||
            (*allowed == OPT_WORKLOAD && !(option_table[id].flags & OPTION_GENERAL)))
            return true;
    }
    return false;
}

static bool read_all(const struct strv *words, struct request *request, struct diag *error)
{
    struct word_reader reader = {.dialect = DIALECT_SBATCH};

    *request = (struct request){.dialect = DIALECT_SBATCH};
    ARRAY_EACH(word, words)
        ARRAY_PUSH(&reader.words, {*word, {.layer = LAYER_COMMAND}});
    while (reader.next < words->count) {
        if (!reader.saw_dashes && !words_read_options(&reader, &request->written, error))
            return false;
        if (reader.next < words->count)
            strv_add(&request->operands, words->items[reader.next++]);
    }
    return true;
}

bool verb_read(const char *name, const struct strv *words, const enum option_id *allowed,
               struct request *request, int *status)
{
    struct diag error;

    if (!read_all(words, request, &error)) {
        *status = ui_fail(&error);
        return false;
    }
    if (settings_have(&request->written, OPT_HELP)) {
        *status = ui_output(help_text(verb_find(name)));
        return false;
    }
    ARRAY_EACH(setting, &request->written) {
        if (is_allowed(allowed, setting->id))
            continue;
        diag_set(&error, NOWHERE, "gsub %s has no option '--%s'", name, setting->name);
        error.hint = text_format("usage: gsub %s %s", name, verb_find(name)->usage);
        *status = ui_fail(&error);
        return false;
    }
    return true;
}
