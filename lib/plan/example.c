#include "plan/example.h"

#include <string.h>

#include "plan/plan.h"
#include "request/directive.h"

static bool read_request(const struct site *site, const struct entry *run, struct request *request,
                         struct diag *error)
{
    struct word_reader reader = {.dialect = DIALECT_SBATCH};

    if (!directive_split(run->text, (struct origin){.layer = LAYER_COMMAND}, &reader.words, error))
        return false;
    const char *first = reader.words.count ? reader.words.items[0].text : NULL;
    if (text_equal(first, "run") || text_equal(first, "shell")) {
        reader.dialect = DIALECT_SRUN;
        reader.next++;
    }
    *request = (struct request){.dialect = reader.dialect};
    if (!words_read_options(&reader, &request->written, error))
        return false;
    const struct setting *unknown = settings_find(&request->written, OPT_UNKNOWN);
    const struct strv added = section_words(site_main(site), KEY_PLUGIN_OPTIONS);
    if (unknown && !strv_has(&added, unknown->name))
        return FAIL(error, NOWHERE, "unknown option '--%s'", unknown->name);
    return reader.next == reader.words.count ||
           FAIL(error, NOWHERE, "'%s' is not an option", reader.words.items[reader.next].text);
}

/* How the plan differs from one NAME[=[VALUE]], or NULL. */
static const char *mismatch(const struct plan *plan, const char *expected)
{
    const char *equals = strchrnul(expected, '=');
    const char *name = text_copy(expected, (size_t)(equals - expected));
    const enum option_id id = option_by_name(name + strspn(name, "-"), plan->request->dialect);
    const struct setting *given = settings_find(&plan->options, id);
    struct setting wanted;
    struct diag error;

    if (!id)
        return text_format("'%s' is not an option", name);
    if (text_equal(equals, "="))
        return given ? text_format("expected no --%s, but got %s", name, setting_word(given))
                     : NULL;
    if (!setting_make(id, *equals ? equals + 1 : NULL, NOWHERE, &wanted, &error))
        return error.text;
    if (given && setting_equal(given, &wanted))
        return NULL;
    return text_format("expected %s, but got %s", setting_word(&wanted),
                       given ? setting_word(given) : "none");
}

static void add_fault(struct diags *faults, const struct section *example,
                      const struct entry *entry, const char *text)
{
    diags_add(faults, SEVERITY_ERROR, "example", entry ? entry->origin : example->origin,
              "[example %s]: %s", example->name, text);
}

static void run_example(const struct site *site, const struct section *example,
                        struct diags *faults)
{
    const struct entry *run = section_entry(example, KEY_RUN);
    const struct entry *expect = section_entry(example, KEY_EXPECT);
    const struct entry *refused = section_entry(example, KEY_REFUSED);
    struct request request;
    struct plan plan;
    struct diag error;

    if (!run || !expect == !refused) {
        add_fault(faults, example, NULL, "it needs run, and either expect or refused");
    } else if (!read_request(site, run, &request, &error)) {
        add_fault(faults, example, run, error.text);
    } else if (!plan_make(&request, site, NULL, &plan, &error)) {
        const char *said = text_format("%s %s", error.text, strv_join(&error.details, " "));

        if (!refused || !strstr(said, refused->text))
            add_fault(faults, example, refused ? refused : expect,
                      text_format("refused with: %s", error.text));
    } else if (refused) {
        add_fault(faults, example, refused, "it is not refused");
    } else {
        const struct strv words = text_split(expect->text, TEXT_BLANKS);

        ARRAY_EACH(word, &words) {
            const char *difference = mismatch(&plan, *word);

            if (difference)
                add_fault(faults, example, expect, difference);
        }
    }
}

size_t examples_run(const struct site *site, struct diags *faults)
{
    enum author highest = AUTHOR_SHIPPED;
    size_t count = 0;

    ARRAY_EACH(section, &site->sections) {
        ARRAY_EACH(entry, &section->entries) {
            if (entry->author > highest && entry->author != AUTHOR_CLUSTER)
                highest = entry->author;
        }
    }
    ARRAY_EACH(example, &site->sections) {
        const struct entry *run = section_entry(example, KEY_RUN);

        if (example->kind == SECTION_EXAMPLE &&
            (!run || run->author == highest ||
             text_equal(run->origin.source, site->files.items[site->files.count - 1]))) {
            run_example(site, example, faults);
            count++;
        }
    }
    return count;
}
