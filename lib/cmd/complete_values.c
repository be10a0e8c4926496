#include "cmd/complete_values.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/context.h"
#include "history/history.h"
#include "report/gpus.h"
#include "site/draft.h"
#include "site/profile.h"
#include "util/file.h"
#include "util/quote.h"

enum {
    MOST_JOBS = 20
};

void complete_add(struct completion *completion, const char *word, const char *description)
{
    if (!word || !*word || !text_after(word, completion->stem) ||
        !text_equal(word, quote_terminal(word)) || strv_has(&completion->matches, word))
        return;
    strv_add(&completion->matches, word);
    strbuf_add(&completion->lines, word);
    if (description && *description)
        strbuf_addf(&completion->lines, "\t%s", quote_terminal(description));
    strbuf_add_char(&completion->lines, '\n');
}

void complete_add_all(struct completion *completion, const struct strv *words)
{
    ARRAY_EACH(word, words)
        complete_add(completion, *word, NULL);
}

static void add_words(struct completion *completion, const char *text, const char *separators)
{
    const struct strv words = text_split(text, separators);

    complete_add_all(completion, &words);
}

/* Only as far as the end of [site]: reading every profile in full would make Tab lag. */
static struct site read_head(struct profile_source source)
{
    struct strbuf content = {0};
    struct diags ignored = {0};
    struct stat status;

    if (stat(source.label, &status) == 0 && S_ISREG(status.st_mode))
        file_read(source.label, (size_t)PROFILE_LIMIT_KIB * 1024, &content);
    source.text = strbuf_text(&content);
    const char *head = strstr(source.text, "[site]");
    const char *end = head ? strstr(head, "\n[") : NULL;
    if (end)
        source.text = text_copy(source.text, (size_t)(end - source.text));
    return layer_read(&source, &ignored);
}

void complete_sites(struct completion *completion)
{
    struct profile_folders folders;
    struct diag error;

    if (!folders_find(&folders, &error))
        return;
    const struct strv names = folders_names(&folders);
    ARRAY_EACH(name, &names) {
        if (!text_after(*name, completion->stem))
            continue;
        const struct profile_sources sources = folders_sources(&folders, *name);
        const struct site lowest = read_head(sources.items[0]);

        if (!site_is_family(&lowest))
            complete_add(completion, *name, section_text(site_main(&lowest), KEY_TITLE));
    }
}

void complete_jobs(struct completion *completion)
{
    const struct history_entries recent = history_recent(local_slurm_find().cluster, MOST_JOBS);
    struct record record;
    struct diag error;

    ARRAY_EACH(entry, &recent) {
        const char *id = text_format("%" PRIu32, entry->job_id);

        if (text_after(id, completion->stem))
            complete_add(completion, id,
                         history_read(entry, &record, &error) ? record.script.name : NULL);
    }
}

/* The site that the line is about. Without a cache, or for another site, the snapshot is empty. */
struct known {
    struct site site;
    struct snapshot snapshot;
};

static struct known recall(const struct completion *completion)
{
    struct context context;
    struct diag why;

    if (!context_open(&context, &completion->written, REACH_NEVER))
        return (struct known){.site = profile_blank("")};
    struct known known = {.site = context.site};
    const bool is_here =
        !settings_have(&completion->written, OPT_SITE) || context_is_of_host(&context);
    const struct snapshot *cached =
        is_here ? live_snapshot(&context.local, LIVE_CACHED_ONLY, &why) : NULL;

    if (cached)
        known.snapshot = *cached;
    return known;
}

static void add_workloads(struct completion *completion)
{
    const struct known known = recall(completion);
    const struct strv names = site_names(&known.site, SECTION_WORKLOAD);

    complete_add_all(completion, &names);
}

static void add_cards(struct completion *completion)
{
    struct known known = recall(completion);
    const struct snapshot *snapshot = known.snapshot.classes.count ? &known.snapshot : NULL;
    struct diags faults = {0};

    if (snapshot && profile_needs_draft(&known.site) &&
        !profile_add_draft(&known.site, draft_profile(snapshot), &faults))
        return;
    const struct candidates candidates = inventory_candidates(&known.site, snapshot);
    const struct inventory inventory = report_gpus_select(&candidates);
    ARRAY_EACH(stock, &inventory)
        complete_add(completion, stock->card->name, candidate_title(stock->places.items[0]));
}

/* The values that the profile gives the option. */
static void add_from_profile(struct completion *completion, const struct site *site,
                             enum option_id id)
{
    ARRAY_EACH(section, &site->sections) {
        ARRAY_EACH(entry, &section->entries) {
            if (entry->option == id && entry->value && !strchr(entry->value, '{'))
                add_words(completion, entry->value, ",");
        }
    }
}

static void add_partitions(struct completion *completion)
{
    const struct known known = recall(completion);

    ARRAY_EACH(partition, &known.snapshot.partitions) {
        if (!partition->is_hidden && !partition->bars_user)
            complete_add(completion, partition->name, NULL);
    }
    if (!known.snapshot.partitions.count)
        add_from_profile(completion, &known.site, OPT_PARTITION);
}

static void add_accounts(struct completion *completion)
{
    const struct known known = recall(completion);

    const struct strv accounts = snapshot_accounts(&known.snapshot);

    complete_add_all(completion, &accounts);
    if (!accounts.count)
        add_from_profile(completion, &known.site, OPT_ACCOUNT);
}

static void add_qoses(struct completion *completion)
{
    const struct known known = recall(completion);

    ARRAY_EACH(association, &known.snapshot.associations)
        complete_add_all(completion, &association->qoses);
    if (!known.snapshot.associations.count)
        add_from_profile(completion, &known.site, OPT_QOS);
}

static void add_features(struct completion *completion)
{
    const struct known known = recall(completion);

    ARRAY_EACH(class, &known.snapshot.classes)
        complete_add_all(completion, &class->features);
    ARRAY_EACH(section, &known.site.sections) {
        if (!known.snapshot.classes.count)
            add_words(completion, section_text(section, KEY_FEATURE), TEXT_BLANKS ",");
    }
}

/* NAME, then NAME:TYPE. */
static void add_gres(struct completion *completion)
{
    const struct known known = recall(completion);
    const bool wants_type = text_before(completion->before, ":");

    ARRAY_EACH(class, &known.snapshot.classes) {
        ARRAY_EACH(gres, &class->gres) {
            if (!wants_type)
                complete_add(completion, gres->name, NULL);
            else if (text_before(completion->before, text_format("%s:", gres->name)))
                complete_add(completion, gres->type, gres->label);
        }
    }
}

static void add_dependencies(struct completion *completion)
{
    const struct strv kinds = text_split(option_table[OPT_DEPENDENCY].words, " ");

    if (text_before(completion->before, ":")) {
        complete_jobs(completion);
        return;
    }
    ARRAY_EACH(kind, &kinds)
        complete_add(completion, text_equal(*kind, "singleton") ? *kind : text_format("%s:", *kind),
                     NULL);
}

static const struct {
    void (*add)(struct completion *completion);
    const char *separators; /* of a list's items */
    enum shell_part shell_part;
} sources[OPT_COUNT] = {
    [OPT_WORKLOAD] = {.add = add_workloads},
    [OPT_GPU] = {add_cards, .separators = ","},
    [OPT_PREFER_GPU] = {.add = add_cards},
    [OPT_SITE] = {complete_sites, .separators = ","},
    [OPT_FROM] = {.add = complete_sites},
    [OPT_PARTITION] = {add_partitions, .separators = ","},
    [OPT_ACCOUNT] = {.add = add_accounts},
    [OPT_QOS] = {.add = add_qoses},
    [OPT_CONSTRAINT] = {add_features, .separators = ",&|[("},
    [OPT_PREFER] = {add_features, .separators = ",&|[("},
    [OPT_GRES] = {add_gres, .separators = ",:"},
    [OPT_DEPENDENCY] = {add_dependencies, .separators = ",?:"},
    [OPT_JOBID] = {.add = complete_jobs},
    [OPT_MAIL_TYPE] = {.separators = ","},
    [OPT_GRES_FLAGS] = {.separators = ","},
    [OPT_PROFILE] = {.separators = ","},
    [OPT_PROPAGATE] = {.separators = ","},
    [OPT_CHDIR] = {.shell_part = SHELL_FOLDERS},
    [OPT_EACH] = {.shell_part = SHELL_FILES},
    [OPT_BBF] = {.shell_part = SHELL_FILES},
    [OPT_CONTAINER] = {.shell_part = SHELL_FILES},
    [OPT_EPILOG] = {.shell_part = SHELL_FILES},
    [OPT_ERROR] = {.shell_part = SHELL_FILES},
    [OPT_EXPORT_FILE] = {.shell_part = SHELL_FILES},
    [OPT_INPUT] = {.shell_part = SHELL_FILES},
    [OPT_NODEFILE] = {.shell_part = SHELL_FILES},
    [OPT_OUTPUT] = {.shell_part = SHELL_FILES},
    [OPT_PROLOG] = {.shell_part = SHELL_FILES},
    [OPT_TASK_EPILOG] = {.shell_part = SHELL_FILES},
    [OPT_TASK_PROLOG] = {.shell_part = SHELL_FILES},
};

void complete_value(struct completion *completion, enum option_id id)
{
    const struct option *option = &option_table[id];
    const char *value = completion->stem;
    const char *separators = sources[id].separators ? sources[id].separators : "";

    for (const char *at = value; (at = strpbrk(at, separators));)
        completion->stem = ++at;
    completion->before = text_copy(value, (size_t)(completion->stem - value));
    completion->shell_part =
        text_equal(option->argument, "FILE") ? SHELL_FILES : sources[id].shell_part;
    if (sources[id].add)
        sources[id].add(completion);
    else
        add_words(completion, option->type == VALUE_CHOICE ? option->argument : option->words,
                  " |");
}
