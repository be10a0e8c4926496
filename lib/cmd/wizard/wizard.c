/* gsub wizard: asks what the job needs, shows the plan and its command, and offers what to do. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/deliver.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "cmd/wizard/questions.h"
#include "cmd/wizard/save.h"
#include "report/diff.h"
#include "util/quote.h"

struct answer {
    const char *typed; /* "" for the usual one; NULL if there is none yet */
    const char *shown; /* what holds, as text */
    enum relevance relevance;
    bool is_due; /* to be asked even if it has an answer */
};

struct wizard {
    struct job job;
    struct answer answers[TOPICS];
    const char *diff; /* as last shown; NULL when it must be shown again */
    bool is_over;
    int status;
};

static void report_all(const struct diags *list)
{
    ARRAY_EACH(diag, list)
        prompt_report(diag);
}

/* Gives the job this answer if it can work with it. Otherwise `errors` say why not. */
static bool accept_answer(struct job *job, enum topic topic, const struct offer *offer,
                          const char *typed, struct diags *errors)
{
    const char *answer = *typed ? typed : offer->prompt.usual;
    const bool is_implied = !*typed && offer->usual_is_implied;
    struct strv words = {0};
    struct diag error;

    *errors = (struct diags){0};
    if (!answer) {
        /* The errors say why nothing is usual. */
        job->words.of[topic] = words;
        if (!job_can_work(job, topic + 1))
            *errors = job->context.errors;
        diags_add(errors, SEVERITY_NOTE, NULL, NOWHERE, "there is no default, so type an answer");
        return false;
    }
    if (!is_implied && !question_table[topic].read(job, offer, answer, &words, &error)) {
        ARRAY_PUSH(errors, error);
        return false;
    }
    job->words.of[topic] = words;
    if (job_can_work(job, topic + 1))
        return true;
    *errors = job->context.errors;
    return false;
}

/* False for "go back". */
static bool ask(struct wizard *wizard, enum topic topic, const struct offer *offer)
{
    struct answer *answer = &wizard->answers[topic];
    const char *earlier = answer->typed ? answer->typed : "";
    struct prompt prompt = offer->prompt;
    struct diags errors;

    if (*earlier)
        prompt.usual = earlier;
    prompt_show(&prompt);
    for (const char *typed; (typed = prompt_read(&prompt)); report_all(&errors)) {
        if (!accept_answer(&wizard->job, topic, offer, *typed ? typed : earlier, &errors))
            continue;
        /* A test's time is no guide to a real run's. */
        if (topic == TOPIC_PURPOSE && *typed && !text_equal(typed, answer->shown))
            wizard->answers[TOPIC_TIME].typed = NULL;
        answer->typed = *typed ? typed : earlier;
        return true;
    }
    return false;
}

/* Keeps an earlier answer while it still works, and otherwise asks. False for "go back". */
static bool settle(struct wizard *wizard, enum topic topic)
{
    const struct question *question = &question_table[topic];
    struct answer *answer = &wizard->answers[topic];
    struct job *job = &wizard->job;
    struct offer offer = {RELEVANCE_ASKED,
                          .prompt = {question->text, .explanation = question->explanation}};
    struct diags errors = {0};

    for (enum topic open = topic; open < TOPICS; open++)
        job->words.of[open] = (struct strv){0};
    if (topic != TOPIC_COMMAND)
        job_can_work(job, topic);
    question->prepare(job, &offer);
    answer->relevance = offer.relevance;
    if (offer.relevance == RELEVANCE_NONE)
        return true;
    const char *earlier = answer->typed || offer.relevance == RELEVANCE_ASKED ? answer->typed : "";
    if (answer->is_due || !earlier || !accept_answer(job, topic, &offer, earlier, &errors)) {
        report_all(&errors);
        answer->is_due = true;
        if (!ask(wizard, topic, &offer))
            return false;
    }
    answer->is_due = false;
    answer->shown = answer->typed && *answer->typed ? answer->typed : offer.prompt.usual;
    return true;
}

/* Makes the last question that was put before `topic` due again. */
static void step_back(struct wizard *wizard, enum topic topic)
{
    while (topic > TOPIC_COMMAND) {
        const struct answer *answer = &wizard->answers[--topic];

        if (answer->typed && answer->relevance != RELEVANCE_NONE)
            break;
    }
    wizard->answers[topic].is_due = true;
}

static void settle_all(struct wizard *wizard)
{
    for (enum topic topic = 0; topic < TOPICS;) {
        if (settle(wizard, topic)) {
            topic++;
        } else {
            step_back(wizard, topic);
            topic = 0;
        }
    }
}

static void show_job(struct wizard *wizard, const char *diff)
{
    const struct strv words = job_command_line(&wizard->job, true);

    wizard->diff = diff;
    fputc('\n', stderr);
    prompt_put(diff);
    report_all(&wizard->job.plan.notes);
    fputc('\n', stderr);
    prompt_say(STYLE_BOLD, "Next time, this command does the same:");
    /* Never folded, so that it can be copied. */
    fprintf(stderr, "  gsub %s\n", quote_shown(&words));
}

/* Plans again, since the script may have been edited. NULL, having said why, if that fails. */
static const char *current_diff(struct wizard *wizard)
{
    if (job_can_work(&wizard->job, TOPICS))
        return report_diff(&wizard->job.plan, true, ui_colour(stderr));
    report_all(&wizard->job.context.errors);
    wizard->answers[TOPIC_COMMAND].is_due = true;
    return NULL;
}

static void submit(struct wizard *wizard)
{
    /* What is free may have changed while the menu was open. */
    if (wizard->job.context.has_load)
        job_look(&wizard->job);
    if (!text_equal(current_diff(wizard), wizard->diff)) {
        prompt_say(STYLE_YELLOW, "The job has changed since it was shown, and was not submitted.");
        return;
    }
    prompt_pause();
    const struct sent sent = deliver_send(&wizard->job.context, &wizard->job.plan);
    const enum outcome_kind kind = sent.outcome.kind;

    if (kind == OUTCOME_ACCEPTED) {
        wizard->status =
            ui_output(text_format("Submitted batch job %" PRIu32 "\n", sent.outcome.job_id));
        prompt_say(STYLE_PLAIN, "gsub jobs shows how it is doing, and gsub logs what it prints.");
    } else if (kind == OUTCOME_TESTED) {
        wizard->status = ui_output(sent.output ? sent.output : "");
    } else if (kind == OUTCOME_UNKNOWN) {
        wizard->status = EXIT_FAILURE;
    } else {
        /* No job exists, so it is safe to change it and try again. */
        prompt_resume();
        return;
    }
    wizard->is_over = true;
}

/* cmd_shell() returns only if no shell was opened, and then the answers are still there. */
static void open_shell(struct wizard *wizard)
{
    const struct strv words = job_command_line(&wizard->job, false);

    fprintf(stderr, "\n  gsub shell %s\n\n", quote_shown(&words));
    prompt_pause();
    cmd_shell(&words);
    prompt_resume();
}

static void save(struct wizard *wizard)
{
    save_script(&wizard->job);
}

static void change(struct wizard *wizard)
{
    struct prompt prompt = {"Which answer do you want to change?",
                            .explanation = "The others stay, as long as they still fit."};

    for (enum topic topic = 0; topic < TOPICS; topic++) {
        if (wizard->answers[topic].relevance != RELEVANCE_NONE)
            ARRAY_PUSH(&prompt.menu, {question_table[topic].name, wizard->answers[topic].shown});
    }
    const char *name = prompt_choose(&prompt);
    for (enum topic topic = 0; topic < TOPICS; topic++)
        wizard->answers[topic].is_due = text_equal(name, question_table[topic].name);
    wizard->diff = NULL;
}

static void remember(struct wizard *wizard)
{
    if (!save_account(&wizard->job))
        return;
    wizard->job.opened_for = ""; /* so that the profile is read again */
    wizard->diff = NULL;
    /* The profile now supplies it, unless the script or a variable names another. */
    ARRAY_EACH(setting, &wizard->job.plan.request->written) {
        if (setting->id == OPT_ACCOUNT && setting->origin.layer < LAYER_COMMAND)
            return;
    }
    wizard->answers[TOPIC_ACCOUNT].typed = NULL;
}

static void quit(struct wizard *wizard)
{
    prompt_say(STYLE_PLAIN, "Nothing was submitted.");
    wizard->status = EXIT_SUCCESS;
    wizard->is_over = true;
}

static bool has_slurm(const struct job *job)
{
    return !job->context.local.fault.text;
}

static const struct {
    struct choice choice;
    void (*run)(struct wizard *wizard);
    bool (*is_possible)(const struct job *job); /* NULL for always */
} actions[] = {
    {{"submit", "put the job in the queue"}, submit, has_slurm},
    {{"shell", "open a terminal on such hardware instead"}, open_shell, has_slurm},
    {{"save", "write a script that gsub can submit on any cluster"}, save, NULL},
    {{"change", "change an answer, or the number of cards"}, change, NULL},
    {{"remember", "keep this account for later jobs"}, remember, save_can_remember},
    {{"quit", "leave without submitting"}, quit, NULL},
};

static void act(struct wizard *wizard)
{
    struct prompt prompt = {
        "What now?", .explanation =
                         "The lines above with + are the options that gsub gives Slurm, each with "
                         "its reason; those with - are left out. Nothing has been submitted yet."};

    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (!actions[i].is_possible || actions[i].is_possible(&wizard->job))
            ARRAY_PUSH(&prompt.menu, actions[i].choice);
    }
    prompt.usual = prompt.menu.items[0].name;
    const char *name = prompt_choose(&prompt);
    if (!name) {
        step_back(wizard, TOPICS);
        wizard->diff = NULL;
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_equal(name, actions[i].choice.name))
            actions[i].run(wizard);
    }
}

static void greet(const struct job *job)
{
    const struct context *context = &job->context;
    const char *title = section_text(site_main(&context->site), KEY_TITLE);

    prompt_say(STYLE_BOLD, text_format("A job for %s", title ? title : context->site.name));
    prompt_say(STYLE_PLAIN,
               "Enter takes the [default], Tab completes, ? explains, < goes back, Ctrl-C quits");
    if (context->unread.text)
        prompt_report(&(struct diag){SEVERITY_WARNING, .text = context->unread.text,
                                     .hint = "the wizard goes by the site's profile alone"});
    if (job->is_cardless)
        prompt_report(&(struct diag){SEVERITY_NOTE, .text = "this cluster shows no GPUs"});
}

int cmd_wizard(const struct strv *words)
{
    struct wizard wizard = {0};
    struct request request;
    struct diag error;

    if (!verb_read("wizard", words, &request, &wizard.status))
        return wizard.status;
    if (request.operands.count)
        return ui_fail(&(struct diag){SEVERITY_ERROR, .text = "gsub wizard takes no arguments",
                                      .hint = "run gsub wizard, and it asks what to run"});
    if (!prompt_open(&error))
        return ui_fail(&error);
    if (!job_open(&wizard.job, settings_value(&request.written, OPT_SITE))) {
        ui_say_all(&wizard.job.context.errors);
        return EXIT_FAILURE;
    }
    greet(&wizard.job);
    while (!wizard.is_over) {
        settle_all(&wizard);
        const char *diff = current_diff(&wizard);

        if (diff && !text_equal(diff, wizard.diff))
            show_job(&wizard, diff);
        if (diff)
            act(&wizard);
    }
    return wizard.status;
}
