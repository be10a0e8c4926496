#include "preflight/watch.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "cluster/live.h"
#include "cluster/live_job.h"
#include "preflight/preflight.h"
#include "util/units.h"

/* The scheduler looks at a new job within 3 s, unless the site defers it. Each pause doubles. */
enum {
    FIRST_PAUSE_MS = 100,
    LAST_PAUSE_MS = 3200,
};

/* Of "afterok:12_3:14+5,afterany:9". */
static uint64_t highest_id(const char *dependency)
{
    const struct strv words = text_split(dependency, ",?:");
    uint64_t highest = 0;

    ARRAY_EACH(word, &words) {
        uint64_t id = 0;

        if (units_parse_count(text_copy(*word, strcspn(*word, "_+(")), &id))
            highest = MAX(highest, id);
    }
    return highest;
}

void watch_dependencies(const struct local_slurm *local, const struct plan *plan,
                        const struct snapshot *snapshot, struct diags *found)
{
    const struct setting *setting = settings_find(&plan->options, OPT_DEPENDENCY);

    if (!setting || !preflight_can_judge(plan, snapshot))
        return;
    const uint64_t id = highest_id(setting->value);
    const uint64_t next = id < snapshot->next_job_id ? 0 : live_job_unissued(local, (uint32_t)id);
    if (!next)
        return;
    struct diag *diag = diags_add(
        found, SEVERITY_ERROR, "unknown-dependency", setting->origin,
        "the job depends on job %" PRIu64 ", but the next id to be issued is %" PRIu64, id, next);
    strv_add(&diag->details, "Slurm would not wait for it");
    diag->hint = "squeue --me lists your jobs; in a script, take the id from gsub --parsable";
}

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

static bool is_stuck(const struct live_job *job, const struct plan *plan,
                     const struct snapshot *snapshot, struct diag *why)
{
    const struct settings options = options_of(job, plan);

    return job->is_pending && preflight_is_stuck(plan, &options, snapshot, why);
}

static bool await_reason(const struct local_slurm *local, uint32_t id, struct live_job *job)
{
    struct diag ignored;

    for (long pause = FIRST_PAUSE_MS; job->is_pending && !job->has_reason && pause <= LAST_PAUSE_MS;
         pause *= 2) {
        nanosleep(&(struct timespec){pause / 1000, pause % 1000 * 1000000}, NULL);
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

    if (!preflight_is_stuck(plan, &plan->options, snapshot, why) ||
        !live_job_read(local, id, &job, &error) || !is_stuck(&job, plan, snapshot, why))
        return FATE_SOUND;
    if (!snapshot->is_fresh)
        snapshot = live_snapshot(local, LIVE_FRESH, &error);
    if (!is_stuck(&job, plan, snapshot, why) || !await_reason(local, id, &job) ||
        !is_stuck(&job, plan, snapshot, why))
        return FATE_SOUND;
    if (job.waits_on_limit && live_job_cancel(local, id, &error)) {
        strv_add(&why->details,
                 text_format("Slurm took it as job %" PRIu32 " but would never start "
                             "it, so gsub cancelled it",
                             id));
        return FATE_CANCELLED;
    }
    why->severity = SEVERITY_WARNING;
    if (error.text)
        strv_add(&why->details, error.text);
    strv_add(&why->details, text_format("job %" PRIu32 " is queued, but will probably never start; "
                                        "scancel %" PRIu32 " removes it",
                                        id, id));
    return FATE_DOUBTFUL;
}
