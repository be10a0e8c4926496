#include "cmd/wizard/job.h"

#include "cmd/planning.h"
#include "util/mem.h"

/* Short enough for any queue. */
#define BRIEF_HOURS "0.1"

struct strv job_option(enum option_id id, const char *value)
{
    struct strv words = {0};

    strv_add(&words, text_format("--%s", option_table[id].name));
    if (value)
        strv_add(&words, value);
    return words;
}

static void add_option(struct strv *words, enum option_id id, const char *value)
{
    const struct strv option = job_option(id, value);

    strv_add_all(words, &option);
}

struct strv job_intent(const struct job *job, enum topic end)
{
    struct strv words = {0};

    for (enum topic topic = TOPIC_PURPOSE; topic < end; topic++)
        strv_add_all(&words, &job->words.of[topic]);
    if (job->is_cardless)
        add_option(&words, OPT_GPUS, "0");
    return words;
}

struct strv job_command_line(const struct job *job, bool with_command)
{
    const struct strv intent = job_intent(job, TOPICS);
    struct strv words = {0};

    if (job->site)
        add_option(&words, OPT_SITE, job->site);
    strv_add_all(&words, &intent);
    if (with_command)
        strv_add_all(&words, &job->words.of[TOPIC_COMMAND]);
    return words;
}

/* A script may name a site of its own. */
static bool open_context(struct job *job, const struct settings *options)
{
    const char *site = settings_value(options, OPT_SITE);
    const char *from = settings_value(options, OPT_FROM);
    const char *wanted = text_format("%s %s", site ? site : "", from ? from : "");

    if (text_equal(wanted, job->opened_for))
        return true;
    job->opened_for = NULL;
    if (!context_open(&job->context, options, REACH_ALWAYS)) {
        job->context.errors.count = 0; /* they have been shown */
        return false;
    }
    job->opened_for = wanted;
    job->context.keeps_load = true;
    job_look(job);
    return true;
}

void job_look(struct job *job)
{
    job->context.has_load = false;
    context_look(&job->context, LIVE_FRESH);
}

/* Each trial would ask about a job that is newer than the snapshot. */
static void catch_up(struct job *job, const struct settings *options)
{
    const char *dependency = settings_value(options, OPT_DEPENDENCY);

    if (dependency && !text_equal(dependency, job->dependency))
        job_look(job);
    job->dependency = dependency;
}

static bool plan_words(struct job *job, struct plan *plan)
{
    const struct strv words = job_command_line(job, true);
    struct request *request = mem_alloc(1, sizeof(*request));
    struct diag error;

    if (request_from_command(&words, DIALECT_SBATCH, request, &error) &&
        request_load_script(request, &error)) {
        if (!open_context(job, &request->written))
            return false;
        catch_up(job, &request->written);
        return planning_run(&job->context, request, plan);
    }
    job->context.errors = (struct diags){0};
    ARRAY_PUSH(&job->context.errors, error);
    return false;
}

bool job_doubts(struct job *job, const char *answer)
{
    const bool is_new = !strv_has(&job->doubted, answer);

    strv_add_once(&job->doubted, answer);
    return is_new;
}

/* Values that an answer to come might give. They only show that the job can work, and never reach
 * Slurm. */
static struct strv stand_ins(const struct job *job, enum topic topic, enum option_id *id)
{
    const struct strv accounts = snapshot_accounts(job->context.snapshot);

    switch (topic) {
    case TOPIC_PURPOSE:
        *id = OPT_WORKLOAD;
        return site_names(&job->context.site, SECTION_WORKLOAD);
    case TOPIC_COUNT:
        *id = OPT_GPUS;
        return text_split("1", "");
    case TOPIC_TIME:
        *id = OPT_HOURS;
        return text_split(BRIEF_HOURS, "");
    case TOPIC_ACCOUNT:
        *id = OPT_ACCOUNT;
        return accounts.count ? accounts : text_split("ACCOUNT", "");
    default:
        return (struct strv){0};
    }
}

/* Whether the last plan failed in a way that no stand-in can mend. */
static bool is_hopeless(const struct job *job)
{
    ARRAY_EACH(error, &job->context.errors) {
        if (text_equal(error->rule, "unknown-dependency"))
            return true;
    }
    return !job->opened_for;
}

static bool search(struct job *job, enum topic topic)
{
    enum option_id id = OPT_UNKNOWN;
    struct plan plan;

    if (topic == TOPICS) {
        if (!plan_words(job, &plan))
            return false;
        job->plan = plan;
        job->worked = job->words;
        return true;
    }
    const struct strv values = stand_ins(job, topic, &id);
    bool works = topic != TOPIC_PURPOSE && search(job, topic + 1);
    for (size_t i = 0; i < values.count && !works && !is_hopeless(job); i++) {
        job->words.of[topic] = job_option(id, values.items[i]);
        works = search(job, topic + 1);
    }
    job->words.of[topic] = (struct strv){0};
    return works;
}

bool job_can_work(struct job *job, enum topic open)
{
    const struct job_words given = job->words;
    struct plan plan;

    job->context.errors = (struct diags){0};
    if (search(job, open))
        return true;
    if (open == TOPICS || is_hopeless(job))
        return false;
    /* With the stand-ins that worked before, the errors are about the newest answer. */
    for (enum topic topic = open; topic < TOPICS; topic++)
        job->words.of[topic] = job->worked.of[topic];
    plan_words(job, &plan);
    job->words = given;
    return false;
}

bool job_open(struct job *job, const char *site)
{
    struct plan plan = {0};

    *job = (struct job){.site = site};
    job->words.of[TOPIC_COMMAND] = text_split("-- true", " ");
    job->words.of[TOPIC_PURPOSE] = job_option(OPT_WORKLOAD, "test");
    job->worked = job->words;
    if (!plan_words(job, &plan) && !job->opened_for)
        return false;
    job->is_cardless = plan.lacks_hardware && job->context.snapshot;
    return job_can_work(job, TOPIC_PURPOSE);
}
