#include "cmd/wizard/questions.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "cmd/wizard/command.h"
#include "plan/shape.h"
#include "preflight/preflight.h"
#include "report/gpus.h"
#include "util/nearest.h"
#include "util/units.h"

#define ANY_CARD "any"

static const struct settings *written(const struct job *job)
{
    return &job->plan.request->written;
}

/* What the script or a variable says, under any answer or stand-in. NULL if they do not. */
static const struct setting *given(const struct job *job, enum option_id id)
{
    const struct setting *found = NULL;

    ARRAY_EACH(setting, written(job)) {
        if (setting->id == id && setting->origin.layer < LAYER_COMMAND)
            found = setting;
    }
    return found;
}

static bool is_test(const struct site *site, const char *workload)
{
    return text_equal(section_text(site_section(site, SECTION_WORKLOAD, workload), KEY_LIKE),
                      "test");
}

static bool job_is_test(const struct job *job)
{
    return is_test(&job->context.site, settings_value(written(job), OPT_WORKLOAD));
}

static bool asks_for_card(const struct job *job)
{
    return job->plan.best && job->plan.best->card;
}

static void prepare_command(struct job *job, struct offer *offer)
{
    offer->prompt.completes_files = true;
    offer->prompt.usual = command_usual(job);
}

static bool read_command(struct job *job, const struct offer *offer, const char *answer,
                         struct strv *words, struct diag *error)
{
    (void)offer;
    return command_read(job, answer, words, error);
}

static const char *describe_workload(const struct site *site, const char *name)
{
    const char *note = section_text(site_section(site, SECTION_WORKLOAD, name), KEY_NOTE);

    if (note)
        return note;
    return is_test(site, name) ? "trying it out: short, on the cheapest hardware that fits"
                               : "a real run, training or any other long work";
}

static void prepare_purpose(struct job *job, struct offer *offer)
{
    const struct site *site = &job->context.site;
    const struct strv names = site_names(site, SECTION_WORKLOAD);
    const struct setting *own = given(job, OPT_WORKLOAD);

    ARRAY_EACH(name, &names)
        ARRAY_PUSH(&offer->prompt.menu, {*name, describe_workload(site, *name)});
    offer->prompt.usual = own ? own->value : "test";
}

static bool read_purpose(struct job *job, const struct offer *offer, const char *answer,
                         struct strv *words, struct diag *error)
{
    /* The question's own words are answers too. */
    static const struct {
        const char *word;
        const char *workload;
    } spoken[] = {{"try", "test"}, {"trying", "test"}, {"real", "train"}};
    const struct strv said = text_split(text_after(answer, "a ") ? answer + 2 : answer, " ");
    const char *name = NULL;

    (void)job;
    if (!prompt_match(&offer->prompt.menu, answer, &name, error)) {
        name = NULL;
        for (size_t i = 0; i < COUNT_OF(spoken) && said.count; i++)
            name = strcasecmp(said.items[0], spoken[i].word) == 0 ? spoken[i].workload : name;
    }
    if (!name)
        return false;
    *words = job_option(OPT_WORKLOAD, name);
    return true;
}

/* Most jobs want one card, or the script's count, so this is asked only if that cannot be had. */
static void prepare_count(struct job *job, struct offer *offer)
{
    offer->usual_is_implied = job_can_work(job, TOPIC_COUNT + 1);
    offer->prompt.usual = "1";
    if (offer->usual_is_implied) {
        offer->relevance = job->is_cardless ? RELEVANCE_NONE : RELEVANCE_ON_REQUEST;
        offer->prompt.usual = text_format(
            "%" PRIu64, asks_for_card(job) && !job->plan.shape.gpus ? 1 : job->plan.shape.gpus);
    }
}

static bool read_count(struct job *job, const struct offer *offer, const char *answer,
                       struct strv *words, struct diag *error)
{
    uint64_t count = 0;

    (void)job;
    (void)offer;
    *words = job_option(OPT_GPUS, answer);
    return units_parse_count(answer, &count) ||
           FAIL(error, NOWHERE, "'%s' is not a whole number", answer);
}

/* Whether the script asks for the card by its type or by a feature. */
static bool is_in_script(const struct job *job, const struct section *card)
{
    struct strv names = counts_read(written(job)).types;
    const struct strv asked = text_split(settings_value(written(job), OPT_CONSTRAINT), "&|,()[]*");
    const struct strv features = section_words(card, KEY_FEATURE);

    ARRAY_EACH(name, &names) {
        if (card_is_called(card, *name))
            return true;
    }
    return features.count && strv_has(&asked, features.items[0]);
}

static struct cell free_cell(const struct stock *stock)
{
    const struct tally tally = report_gpus_count(stock);
    const char *text = text_format("%" PRIu64 " of %" PRIu64 " free", tally.free, tally.total);

    return (struct cell){tally.total ? text : "", tally.free ? STYLE_GREEN : STYLE_RED};
}

static void add_card_row(const struct stock *stock, struct table *table)
{
    const struct candidate *card = stock->places.items[0];
    const char *memory = text_format("%" PRIu64 " GB%s", card->memory / MIB_PER_GIB,
                                     section_assumes(stock->card, KEY_MEMORY) ? " (assumed)" : "");
    const bool needs_naming = card_use(stock->card) == USE_WHEN_NAMED;
    struct row *row = TABLE_ADD(table, STYLE_CYAN, text_format("  %s", stock->card->name));

    ARRAY_PUSH(row, {card->memory ? memory : "unknown", STYLE_PLAIN});
    ARRAY_PUSH(row, free_cell(stock));
    if (card->kind != KIND_WHOLE || needs_naming)
        ARRAY_PUSH(row, {needs_naming ? "only if you name it" : "part of a card", STYLE_DIM});
}

static void prepare_memory(struct job *job, struct offer *offer)
{
    const struct context *context = &job->context;
    const struct candidates all = inventory_candidates(&context->planned_site, context->snapshot);
    const struct inventory inventory = report_gpus_select(&all);
    const struct setting *size = given(job, OPT_GPU_MEM);
    const struct setting *own = size ? size : given(job, OPT_GPU);
    struct strv in_script = {0};

    if (inventory.count < 2 || !asks_for_card(job))
        offer->relevance = RELEVANCE_NONE;
    ARRAY_EACH(stock, &inventory) {
        add_card_row(stock, &offer->prompt.table);
        strv_add(&offer->prompt.words, stock->card->name);
        if (is_in_script(job, stock->card))
            strv_add(&in_script, stock->card->name);
    }
    /* --workload would otherwise move a real run off the card that it was written for. */
    if (!own && in_script.count && !job_is_test(job))
        offer->prompt.usual = strv_join(&in_script, ",");
    else
        offer->prompt.usual = own ? own->value : ANY_CARD;
    offer->usual_is_implied = own;
}

/* NULL unless each name in the comma list is a card's. */
static const char *read_cards(const struct job *job, const struct offer *offer, const char *list)
{
    const struct strv names = text_split(list, ",");
    struct strv cards = {0};

    ARRAY_EACH(typed, &names) {
        const char *name = text_trim(*typed);
        const struct section *card = site_card(&job->context.planned_site, name);

        if (!card && !strv_has(&offer->prompt.words, name))
            return NULL;
        strv_add(&cards, card ? card->name : name);
    }
    return cards.count ? strv_join(&cards, ",") : NULL;
}

static bool read_memory(struct job *job, const struct offer *offer, const char *answer,
                        struct strv *words, struct diag *error)
{
    const char *cards = read_cards(job, offer, answer);
    struct setting size;

    if (strcasecmp(answer, ANY_CARD) == 0)
        return true;
    if (setting_make(OPT_GPU_MEM, answer, NOWHERE, &size, error))
        *words = job_option(OPT_GPU_MEM, units_size(size.number));
    else if (cards)
        *words = job_option(OPT_GPU, cards);
    else if (!isdigit((unsigned char)*answer))
        return FAIL_HINT(error, NOWHERE, nearest_hint(answer, &offer->prompt.words, "cards"),
                         "'%s' is neither a size, such as 30G, nor a card here", answer);
    return words->count;
}

static void prepare_time(struct job *job, struct offer *offer)
{
    offer->usual_is_implied = true;
    if (job_can_work(job, TOPIC_TIME + 1) && job->plan.shape.minutes)
        offer->prompt.usual = units_duration(job->plan.shape.minutes);
}

static bool read_time(struct job *job, const struct offer *offer, const char *answer,
                      struct strv *words, struct diag *error)
{
    struct setting time;

    (void)job;
    (void)offer;
    if (!setting_make(OPT_HOURS, answer, NOWHERE, &time, error))
        return FAIL_HINT(error, NOWHERE, "type hours, as in 4, or a unit, as in 30m or 2d",
                         "'%s' is not a length of time", answer);
    *words = job_option(OPT_HOURS, units_hours(time.number));
    return true;
}

static void prepare_preemption(struct job *job, struct offer *offer)
{
    bool is_exposed = false;

    ARRAY_EACH(candidate, &job->plan.candidates)
        is_exposed |= candidate->verdict == VERDICT_CHOSEN && candidate->is_preemptible;
    job->words.of[TOPIC_PREEMPTION] = job_option(OPT_NO_PREEMPT, NULL);
    if (!is_exposed || job_is_test(job) || !job_can_work(job, TOPIC_PREEMPTION + 1))
        offer->relevance = RELEVANCE_NONE;
    job->words.of[TOPIC_PREEMPTION] = (struct strv){0};
    ARRAY_PUSH(&offer->prompt.menu, {"no", "wait for a card that cannot be taken away"});
    ARRAY_PUSH(&offer->prompt.menu, {"yes", "it saves checkpoints, so any card will do"});
    offer->prompt.usual = "no";
}

static bool read_preemption(struct job *job, const struct offer *offer, const char *answer,
                            struct strv *words, struct diag *error)
{
    const char *name = NULL;

    (void)job;
    if (!prompt_match(&offer->prompt.menu, answer, &name, error))
        return false;
    if (text_equal(name, "no"))
        *words = job_option(OPT_NO_PREEMPT, NULL);
    return true;
}

/* Why the job cannot run with the account that it now has; NULL if it can. The planner passes what
 * Slurm itself would reject. */
static const char *account_fault(struct job *job)
{
    struct diags rejections = {0};

    if (!job_can_work(job, TOPICS))
        return "cannot run this job";
    preflight_explain(&job->plan, job->context.snapshot, &rejections);
    ARRAY_EACH(rejection, &rejections) {
        if (rejection->rule &&
            (text_before(rejection->rule, "-account") || text_before(rejection->rule, "-qos")))
            return rejection->text;
    }
    return NULL;
}

/* Enter never picks an account: it only leaves the job with the one that it has anyway. */
static void prepare_account(struct job *job, struct offer *offer)
{
    const struct strv accounts = snapshot_accounts(job->context.snapshot);
    const struct snapshot *snapshot = job->context.snapshot;
    const bool works = job_can_work(job, TOPICS);
    const char *own = works ? settings_value(&job->plan.options, OPT_ACCOUNT) : NULL;
    const char *standing = snapshot ? snapshot->default_account : NULL;
    const bool has_choice = accounts.count > 1 || !snapshot || snapshot->hides_accounting;

    offer->usual_is_implied = true;
    if (works && (own || accounts.count < 2))
        offer->relevance = has_choice ? RELEVANCE_ON_REQUEST : RELEVANCE_NONE;
    if (works)
        offer->prompt.usual = own ? own : standing ? standing : "your default";
    ARRAY_EACH(account, &accounts) {
        job->words.of[TOPIC_ACCOUNT] = job_option(OPT_ACCOUNT, *account);
        ARRAY_PUSH(&offer->prompt.menu, {*account, account_fault(job)});
    }
    job->words.of[TOPIC_ACCOUNT] = (struct strv){0};
}

static bool read_account(struct job *job, const struct offer *offer, const char *answer,
                         struct strv *words, struct diag *error)
{
    const struct strv accounts = snapshot_accounts(job->context.snapshot);

    (void)offer;
    *words = job_option(OPT_ACCOUNT, answer);
    if (strpbrk(answer, TEXT_BLANKS))
        return FAIL(error, NOWHERE, "an account's name is one word");
    /* A site's plugin may make a real account of another name, so the planner lets it pass. */
    return !accounts.count || strv_has(&accounts, text_lower(answer)) || !job_doubts(job, answer) ||
           FAIL_HINT(error, NOWHERE, nearest_hint(answer, &accounts, "accounts you have"),
                     "'%s' is not one of your accounts", answer);
}

const struct question question_table[TOPICS] = {
    [TOPIC_COMMAND] = {"command", "What do you want to run?",
                       "Type a command as you would in your shell, such as python train.py, or "
                       "the name of a batch script. It runs in this folder, with the modules and "
                       "the environment that are loaded now. The default is a harmless trial.",
                       prepare_command, read_command},
    [TOPIC_PURPOSE] = {"purpose", "Are you trying it out, or is this a real run?",
                       "A test is short and takes little, so it usually starts sooner. Run one "
                       "first: a mistake then costs minutes instead of a day in the queue.",
                       prepare_purpose, read_purpose},
    [TOPIC_COUNT] = {"cards", "How many GPUs?",
                     "A program uses one GPU unless it was written for several, and more take "
                     "longer to get. 0 asks for none.",
                     prepare_count, read_count},
    [TOPIC_MEMORY] = {"memory", "How much GPU memory does it need? Type a size, or a card's name.",
                      "This is the memory of one card, such as 30G, not the computer's RAM. A "
                      "size lets the job take any card that holds it. If you do not know, take "
                      "any: should the job end with \"out of memory\", ask for the next size up.",
                      prepare_memory, read_memory},
    [TOPIC_TIME] = {"time", "How long may it run? Type hours, or a time such as 30m or 2d.",
                    "The job is stopped when this time is up, so leave a margin. It ends by "
                    "itself if it finishes early. A shorter limit often starts sooner.",
                    prepare_time, read_time},
    [TOPIC_PREEMPTION] = {"preemption", "May the job be stopped for someone else's, and restarted?",
                          "Some cards here can be taken back at any moment. The job then loses "
                          "all that it has not saved. Avoiding them may mean a longer wait.",
                          prepare_preemption, read_preemption},
    [TOPIC_ACCOUNT] = {"account", "Which account is the job charged to?",
                       "An account is a project's or a group's share of the cluster. If you are "
                       "not sure which to use, ask whoever leads your project.",
                       prepare_account, read_account},
};
