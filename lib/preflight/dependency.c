#include "preflight/dependency.h"

#include <inttypes.h>
#include <string.h>

#include "cluster/live_job.h"
#include "preflight/preflight.h"
#include "util/units.h"

struct link {
    const char *kind; /* "afterok" */
    uint64_t id;
    bool names_task;
    uint64_t task;
};

/* Of "afterok:12_3:14+5,afterany:9". */
static struct link newest_link(const char *dependency)
{
    const struct strv words = text_split(dependency, ",?:");
    struct link newest = {0};
    const char *kind = NULL;

    ARRAY_EACH(word, &words) {
        const struct strv parts = text_split(text_copy(*word, strcspn(*word, "+(")), "_");
        struct link link = {.kind = kind};

        if (!parts.count || !units_parse_count(parts.items[0], &link.id)) {
            kind = text_lower(*word);
            continue;
        }
        link.names_task = parts.count > 1 && units_parse_count(parts.items[1], &link.task);
        if (link.id > newest.id || (link.id == newest.id && link.task > newest.task))
            newest = link;
    }
    return newest;
}

/* Slurm forgets an array's tasks one by one, so those that it shows need not be all. */
static bool can_never_hold(const struct link *link, const struct live_job *job)
{
    if (!job->has_ended || link->names_task)
        return false;
    if (text_equal(link->kind, "afterok"))
        return job->has_failed;
    return text_equal(link->kind, "afternotok") && !job->has_failed && !job->array_size;
}

void dependency_check(const struct local_slurm *local, const struct plan *plan,
                      const struct snapshot *snapshot, struct diags *found)
{
    const struct setting *setting = settings_find(&plan->options, OPT_DEPENDENCY);
    struct live_job job;
    struct diag ignored;
    uint64_t next = 0;

    if (!setting || !preflight_can_judge(plan, snapshot))
        return;
    const struct link link = newest_link(setting->value);
    const uint32_t id = (uint32_t)link.id;
    const bool is_vetted = !link.names_task && live_job_is_vetted(local, id);
    if (!id || is_vetted || !live_job_find(local, id, &job, &next, &ignored))
        return;
    if (next) {
        struct diag *diag = diags_add(found, SEVERITY_ERROR, "unknown-dependency", setting->origin,
                                      "the job depends on job %" PRIu32
                                      ", but the next id to be issued is %" PRIu64,
                                      id, next);

        strv_add(&diag->details, "Slurm would not wait for it");
        diag->hint = "squeue --me lists your jobs; in a script, take the id from gsub --parsable";
    } else if (can_never_hold(&link, &job) && !strchr(setting->value, '?')) {
        diags_add(found, SEVERITY_ERROR, "dead-dependency", setting->origin,
                  "the job can never start: it waits for job %" PRIu32
                  " to %s, and that has already %s",
                  id, job.has_failed ? "succeed" : "fail",
                  job.has_failed ? "failed or been cancelled" : "succeeded")
            ->hint =
            text_format("gsub why %" PRIu32 " says how it ended; afterany takes either end", id);
    } else if (link.names_task && job.is_known && link.task >= job.array_size) {
        diags_add(found, SEVERITY_WARNING, "unknown-dependency", setting->origin,
                  "Slurm holds no task %" PRIu64 " of job %" PRIu32
                  ", so the job cannot wait for it",
                  link.task, id)
            ->hint = text_format("squeue --array --jobs %" PRIu32 " lists its tasks", id);
    } else if (!job.has_ended) {
        live_job_vet(local, id);
    }
}
