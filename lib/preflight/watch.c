#include "preflight/watch.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "cluster/live.h"
#include "cluster/live_job.h"
#include "preflight/preflight.h"
#include "util/clock.h"
#include "util/units.h"

/* The scheduler looks at a new job within 3 s, unless the site defers it. Each pause doubles. */
enum {
    FIRST_PAUSE_MS = 100,
    LAST_PAUSE_MS = 3200,
};

/* The job as Slurm holds it. What the site left alone keeps its origin. */
static struct settings options_of(const struct live_job *job, const struct plan *plan)
{
    const struct setting *exclusive = settings_find(&plan->options, OPT_EXCLUSIVE);
    struct settings options = {0};

    ARRAY_EACH(word, &job->options) {
        const size_t length = strcspn(*word, "=");
        const enum option_id id = option_by_name(text_copy(*word, length), DIALECT_SBATCH);
        const struct setting *planned = settings_find(&plan->options, id);
        struct setting setting;
        struct diag ignored;

        if (setting_make(id, *word + length + 1, NOWHERE, &setting, &ignored))
            ARRAY_PUSH(&options, planned && setting_equal(planned, &setting) ? *planned : setting);
    }
    if (exclusive)
        ARRAY_PUSH(&options, *exclusive);
    return options;
}

static enum outlook outlook_of(const struct live_job *job, const struct plan *plan,
                               const struct snapshot *snapshot, struct diag *why)
{
    const struct settings options = options_of(job, plan);

    return job->is_pending ? preflight_outlook(plan, &options, snapshot, why) : OUTLOOK_FAIR;
}

/* Slurm takes such a job, and ends it when the scheduler first looks at it. */
static bool misses_deadline(const struct local_slurm *local, const struct plan *plan, uint32_t id,
                            struct diag *why)
{
    const struct setting *deadline = settings_find(&plan->options, OPT_DEADLINE);
    struct live_job job;
    struct diag ignored;

    /* For a job with no time Slurm reports its partition's longest, which does not count. */
    if (!deadline || !settings_have(&plan->options, OPT_TIME) ||
        !live_job_read(local, id, &job, &ignored))
        return false;
    const struct settings options = options_of(&job, plan);
    const uint64_t minutes =
        settings_number(&options, OPT_TIME_MIN, settings_number(&options, OPT_TIME, 0));
    if (!job.seconds_to_deadline || minutes >= MINUTES_UNLIMITED ||
        minutes * 60 <= job.seconds_to_deadline ||
        !(job.missed_deadline || (job.is_pending && live_job_cancel(local, id, &ignored))))
        return false;
    diag_set(why, deadline->origin,
             "the job can never start: it asks for %s, and its deadline is %s away",
             units_duration(minutes), units_duration(units_divide(job.seconds_to_deadline, 60)));
    why->rule = "deadline";
    strv_add(&why->details,
             text_format("Slurm took it as job %" PRIu32 ", which has been ended", id));
    why->hint = "give a later --deadline, a shorter --time, or a --time-min that fits";
    return true;
}

static bool await_reason(const struct local_slurm *local, uint32_t id, struct live_job *job)
{
    struct diag ignored;

    for (uint64_t pause = FIRST_PAUSE_MS;
         job->is_pending && !job->has_reason && pause <= LAST_PAUSE_MS; pause *= 2) {
        clock_pause(pause);
        if (!live_job_read(local, id, job, &ignored))
            return false;
    }
    return true;
}

enum fate watch_job(const struct local_slurm *local, const struct plan *plan,
                    const struct snapshot *snapshot, uint32_t id, struct diag *why)
{
    struct live_job job;
    struct diag error = {0};

    if (preflight_can_judge(plan, snapshot) && misses_deadline(local, plan, id, why))
        return FATE_CANCELLED;
    if (!preflight_outlook(plan, &plan->options, snapshot, why) ||
        !live_job_read(local, id, &job, &error) || !outlook_of(&job, plan, snapshot, why))
        return FATE_SOUND;
    if (!snapshot->is_fresh)
        snapshot = live_snapshot(local, LIVE_FRESH, &error);
    if (!outlook_of(&job, plan, snapshot, why) || !await_reason(local, id, &job))
        return FATE_SOUND;
    const enum outlook outlook = outlook_of(&job, plan, snapshot, why);
    if (outlook == OUTLOOK_FAIR)
        return FATE_SOUND;
    const bool is_confirmed =
        outlook == OUTLOOK_STUCK ? job.waits_on_limit : job.waits_on_node_limit;
    if (is_confirmed && live_job_cancel(local, id, &error)) {
        strv_add(&why->details,
                 text_format("Slurm took it as job %" PRIu32 " but would never start "
                             "it, so gsub cancelled it",
                             id));
        return FATE_CANCELLED;
    }
    why->severity = SEVERITY_WARNING;
    if (error.text)
        strv_add(&why->details, error.text);
    strv_add(&why->details,
             text_format("job %" PRIu32 " is queued, but %s never start; "
                         "scancel %" PRIu32 " removes it",
                         id, outlook == OUTLOOK_STUCK ? "will probably" : "may", id));
    return FATE_DOUBTFUL;
}
