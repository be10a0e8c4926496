#include "cmd/help.h"

#include "cmd/ui.h"
#include "report/fold.h"
#include "report/style.h"
#include "util/nearest.h"
#include "util/strbuf.h"

enum {
    WIDEST_NAME = 28
};

static const char *columns(const struct table *table)
{
    return fold_text(table_render(table, WIDEST_NAME, false), FOLD_WIDTH);
}

static const char *label_of(const struct option *option)
{
    return text_format("  --%s%s%s", option->name, option->argument ? " " : "",
                       option->argument ? option->argument : "");
}

/* Those of the verb's options that have help, all of `flags` and none of `barred`. Intent first. */
static const char *list_options(const struct verb *verb, unsigned flags, unsigned barred)
{
    struct table table = {0};

    for (unsigned general = 0; general <= OPTION_GENERAL; general += OPTION_GENERAL) {
        for (enum option_id id = 0; id < OPT_COUNT; id++) {
            const struct option *option = &option_table[id];

            if (option->help && verb_takes(verb, id) && (option->flags & flags) == flags &&
                !(option->flags & barred) && (option->flags & OPTION_GENERAL) == general)
                TABLE_ADD(&table, STYLE_PLAIN, label_of(option), option->help);
        }
    }
    if (verb->extra.name && !flags)
        TABLE_ADD(&table, STYLE_PLAIN, label_of(&verb->extra), verb->extra.help);
    return columns(&table);
}

static const char *examples_of(const struct verb *verb)
{
    if (!verb->examples)
        return "";
    return text_format("Examples:\n  %s\n\n", text_replace(verb->examples, "\n", "\n  "));
}

static const char *overview(void)
{
    const struct strv names = verb_names();
    const char *verbs = text_format("Verbs:  %s", strv_join(&names, ", "));

    return text_format("%s"
                       "usage: gsub [INTENT] [SBATCH OPTIONS] SCRIPT [ARGS]\n"
                       "       gsub [INTENT] [SBATCH OPTIONS] -- COMMAND [ARGS]\n\n"
                       "Say what the job needs, and gsub writes this cluster's options for it:\n"
                       "%s\n%s"
                       "More:   gsub help options, gsub help verbs, gsub help VERB, man gsub\n",
                       examples_of(&verb_none), list_options(&verb_none, OPTION_COMMON, 0),
                       fold_text(verbs, FOLD_WIDTH));
}

static const char *all_options(void)
{
    return text_format("Intent, on the command line or in a #GSUB line:\n%s\n"
                       "Sweeps and checkpoints, likewise:\n%s\n"
                       "Options, besides all of sbatch's:\n%s",
                       list_options(&verb_none, 0, OPTION_GENERAL | OPTION_RUNNER),
                       list_options(&verb_none, OPTION_RUNNER, 0),
                       list_options(&verb_none, OPTION_GENERAL, 0));
}

static const char *all_verbs(void)
{
    struct table table = {0};

    for (const struct verb *verb = verb_table; verb->name; verb++)
        TABLE_ADD(&table, STYLE_PLAIN, text_format("  gsub %s", verb->name), verb->summary);
    return text_format("Verbs:\n%s\nFor one of them: gsub help VERB\n", columns(&table));
}

const char *help_text(const struct verb *verb)
{
    struct strbuf out = {0};

    if (!verb)
        return overview();
    const bool has_intent = verb->takes & OPTION_INTENT;
    struct verb named = *verb;
    named.takes = 0;
    const char *options = list_options(&named, 0, 0);

    strbuf_addf(&out, "gsub %s: %s\n\n%s", verb->name, verb->summary, examples_of(verb));
    strbuf_add(&out,
               fold_text(text_format("usage:  gsub %s %s", verb->name, verb->usage), FOLD_WIDTH));
    if (has_intent)
        strbuf_addf(&out, "\nIntent:\n%s", list_options(verb, OPTION_COMMON, OPTION_GENERAL));
    if (*options)
        strbuf_addf(&out, "\nOptions:\n%s", options);
    strbuf_addf(&out, "\nMore:   %sman gsub\n", has_intent ? "gsub help options, " : "");
    return strbuf_text(&out);
}

static const struct {
    const char *name;
    const char *(*text)(void);
} lists[] = {{"options", all_options}, {"verbs", all_verbs}};

struct strv help_topics(void)
{
    struct strv topics = verb_names();

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strv_add(&topics, lists[i].name);
    return topics;
}

int cmd_help(const struct strv *words)
{
    const struct strv topics = help_topics();
    struct request request;
    struct diag error;
    int status = 0;

    if (!verb_read("help", words, &request, &status))
        return status;
    const char *topic = request.operands.count ? request.operands.items[0] : NULL;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (text_equal(topic, lists[i].name))
            return ui_output(lists[i].text());
    }
    if (!topic || verb_find(topic))
        return ui_output(help_text(verb_find(topic)));
    diag_set(&error, NOWHERE, "there is no help on '%s'", topic);
    error.hint = nearest_hint(topic, &topics, "topics");
    return ui_fail(&error);
}
