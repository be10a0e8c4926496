#include <inttypes.h>
#include <string.h>

#include "history/sweeps.h"
#include "jobs/inquest.h"
#include "request/indexes.h"
#include "util/clock.h"
#include "util/units.h"

static bool has_failed(const struct job_status *job)
{
    return status_has_ended(job) && job->phase != PHASE_COMPLETED;
}

/* Higher needs explaining more. */
static unsigned urgency(const struct job_status *job)
{
    if (has_failed(job))
        return job->phase == PHASE_CANCELLED && !job->node_list ? 4 : 5;
    if (status_is_active(job))
        return job->phase == PHASE_PENDING ? 3 : 2;
    return job->phase == PHASE_COMPLETED;
}

static const struct job_status *choose_task(const struct job_statuses *jobs)
{
    const struct job_status *chosen = jobs->items;

    ARRAY_EACH(job, jobs) {
        const bool is_longer = job->phase == PHASE_COMPLETED && chosen->phase == PHASE_COMPLETED &&
                               job->seconds > chosen->seconds;

        if (urgency(job) > urgency(chosen) || is_longer)
            chosen = job;
    }
    return chosen;
}

/* "1,4-6": the tasks in one phase. They come in order, and those that never started last. */
static const char *tasks_in(const struct job_statuses *jobs, enum phase phase)
{
    struct index_ranges tasks = {0};

    ARRAY_EACH(job, jobs) {
        struct index_ranges waiting = {0};

        if (job->phase == phase && job->tasks)
            indexes_read(job->tasks, &waiting);
        else if (job->phase == phase && job->task != NO_TASK)
            indexes_add(&tasks, job->task);
        ARRAY_EACH(range, &waiting)
            ARRAY_PUSH(&tasks, *range);
    }
    return indexes_text(&tasks, ",");
}

/* The tasks that ended as this one did. `is_sole` says that all the others completed. */
static const char *selection_of(const struct inquest *inquest, bool is_sole)
{
    const struct found *found = inquest->result.found;
    const struct job_status *chosen = inquest->job;
    const bool is_sweep = found->record && sweeps_recall(found->record);
    const struct settings sent = record_options(found->record);
    const char *array = settings_value(&sent, OPT_ARRAY);
    const char *at_once = array && !is_sweep ? strchr(array, '%') : NULL;
    /* Forgotten tasks did not all end alike. */
    const char *tasks = chosen->phase == PHASE_UNKNOWN ? text_format("%" PRIu64, chosen->task)
                                                       : tasks_in(&found->jobs, chosen->phase);

    if (is_sweep && is_sole && found->name.task == NO_TASK && !status_is_active(chosen))
        return "--failed";
    return *tasks ? text_format("--array=%s%s", tasks, at_once ? at_once : "") : NULL;
}

static void describe_array(struct inquest *inquest)
{
    const struct job_statuses *jobs = &inquest->result.found->jobs;
    const struct job_status *chosen = inquest->job;
    uint64_t counts[PHASE_COUNT] = {0};
    uint64_t total = 0;

    ARRAY_EACH(job, jobs) {
        counts[job->phase] += status_count(job);
        total += status_count(job);
    }
    for (enum phase phase = 0; phase < PHASE_COUNT && jobs->count > 1; phase++) {
        if (counts[phase])
            INQUEST_DETAIL(inquest, "%s of the array %s: %s", units_plural(counts[phase], "task"),
                           phase_name(phase), tasks_in(jobs, phase));
    }
    if (chosen->phase == PHASE_COMPLETED || (jobs->count == 1 && chosen->tasks))
        return;
    inquest->selection =
        selection_of(inquest, counts[chosen->phase] + counts[PHASE_COMPLETED] == total);
    if (counts[chosen->phase] > 1 && (has_failed(chosen) || chosen->phase == PHASE_UNKNOWN))
        INQUEST_UNKNOWN(inquest,
                        "whether the other tasks ended for the same reason: gsub why %" PRIu32
                        "_TASK explains each",
                        status_submission(chosen));
}

static void describe_restarts(struct inquest *inquest)
{
    const struct job_status *job = inquest->job;
    /* Until the next run starts, the log is the last one's. */
    const bool has_old_log = job->phase == PHASE_PENDING;
    const char *const *clues = inquest->log.clues;
    const char *cause = NULL;

    if (clues[CLUE_CHECKPOINT] &&
        strstr(clues[CLUE_CHECKPOINT], text_format(", %" PRIu64 " of ", job->restarts)))
        cause = "its time limit was near (--checkpoint)";
    else if (job->earlier_phase == PHASE_PREEMPTED || (has_old_log && clues[CLUE_PREEMPTION]))
        cause = "it was preempted";
    else if (job->earlier_phase == PHASE_NODE_FAIL || (has_old_log && clues[CLUE_NODE_FAILURE]))
        cause = "a node failed";
    INQUEST_DETAIL(inquest, "it has been requeued %s%s%s", units_plural(job->restarts, "time"),
                   cause ? ", last because " : "", cause ? cause : "");
    if (!cause)
        INQUEST_UNKNOWN(inquest, "why it was requeued: neither accounting nor the log says");
}

static void describe_running(struct inquest *inquest)
{
    const struct job_status *job = inquest->job;

    if (job->phase == PHASE_SUSPENDED)
        inquest_conclude(inquest, "suspended",
                         "it is suspended, for a more urgent job or by an administrator");
    else
        inquest_conclude(inquest, "running", text_format("it is running on %s", job->node_list));
    INQUEST_DETAIL(inquest, "time: %s of %s so far", clock_span(job->seconds),
                   units_duration(job->minutes));
    if (job->is_batch)
        inquest_step(inquest, "follow its log", text_format("gsub logs %s -f", status_label(job)));
    INQUEST_UNKNOWN(inquest, "what it uses: accounting has that only when it has ended");
}

/* Its status then says nothing. The log is appended to, so an earlier line may be another job's. */
static bool has_spent_requeues(const struct inquest *inquest)
{
    const struct log_reading *log = &inquest->log;

    return log->clues[CLUE_NO_REQUEUE] && log->last_lines.count &&
           text_equal(log->last_lines.items[log->last_lines.count - 1],
                      log->clues[CLUE_NO_REQUEUE]);
}

static void describe_unfinished(struct inquest *inquest)
{
    inquest_conclude(inquest, "timeout", "it had not finished when its requeues ran out");
    strv_add(&inquest->result.quoted, inquest->log.clues[CLUE_NO_REQUEUE]);
    inquest_suggest(inquest, "let it go on from what it has saved", "");
}

/* A sweep's own records outlast Slurm's memory of it. Turns to the task of the first item that they
 * show to have failed, and returns whether any item is left to do. */
static bool recall_sweep(struct inquest *inquest)
{
    const struct found *found = inquest->result.found;
    const struct runner *runner = found->record ? sweeps_recall(found->record) : NULL;
    uint64_t task = NO_TASK;
    bool is_done = true;

    if (!runner || found->name.task != NO_TASK || found->no_controller ||
        status_is_active(inquest->job))
        return false;
    const struct results results = sweeps_results(found->record, runner->sweep);
    if (results.are_lost)
        return false;
    INQUEST_DETAIL(inquest, "%s; gsub items %" PRIu32 " lists them",
                   files_summary(runner->sweep, &results), found->name.id);
    for (size_t i = runner->sweep->count; i-- > 0;) {
        is_done &= !results.statuses[i];
        if (results.statuses[i] && results.statuses[i] != ITEM_NOT_RUN &&
            results.statuses[i] != ITEM_UNKNOWN)
            task = runner_task(runner, &runner->sweep->items[i]);
    }
    ARRAY_EACH(job, &found->jobs) {
        if (!has_failed(inquest->job) && job->phase == PHASE_UNKNOWN && job->task == task)
            inquest->job = inquest->result.job = job;
    }
    return !is_done;
}

struct diagnosis diagnose(const struct local_slurm *local, const struct found *found,
                          diagnosis_trial *trial)
{
    const struct job_status *job = choose_task(&found->jobs);
    struct inquest inquest = {
        {found, job, .usage = job->usage}, local, job, found->record, .trial = trial};
    const bool has_items_left = recall_sweep(&inquest);

    job = inquest.job;
    const bool has_run = job->node_list || job->phase == PHASE_UNKNOWN;
    if (job->array_id)
        describe_array(&inquest);
    if (job->is_mine && (status_is_active(job) ? job->restarts > 0 : has_run))
        inquest.log = log_read(job);
    inquest.result.logs = inquest.log.paths;
    if (job->phase == PHASE_PENDING)
        inquest_waiting(&inquest);
    else if (status_is_active(job))
        describe_running(&inquest);
    else if (has_spent_requeues(&inquest))
        describe_unfinished(&inquest);
    else if (job->phase == PHASE_COMPLETED)
        inquest_finished(&inquest);
    else
        inquest_ended(&inquest);
    if (job->restarts)
        describe_restarts(&inquest);
    if (has_items_left && job->phase == PHASE_UNKNOWN) {
        inquest.selection = "--failed";
        inquest_suggest(&inquest, "run the items that are not done", "");
    }
    return inquest.result;
}
