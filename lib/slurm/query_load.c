#include <stdlib.h>
#include <sys/param.h>

#include "request/gres.h"
#include "request/indexes.h"
#include "slurm/query.h"
#include "slurm/query_status.h"

/* A job that is held, or waits for another, a date, a limit or a budget, is in nobody's way. */
static bool competes(const slurm_job_info_t *job)
{
    static const bool is_in_line[OBSTACLE_COUNT] = {
        [OBSTACLE_OTHER] = true,     [OBSTACLE_NONE_YET] = true,   [OBSTACLE_PRIORITY] = true,
        [OBSTACLE_RESOURCES] = true, [OBSTACLE_NODES_AWAY] = true, [OBSTACLE_STARTING] = true,
    };

    return (job->job_state & JOB_STATE_BASE) == JOB_PENDING && job->priority &&
           is_in_line[query_obstacle(job->state_reason)];
}

/* The tasks of an array that have not started share one record. */
static uint64_t copies(const slurm_job_info_t *job)
{
    struct indexes range;

    if (!job->array_task_str || !indexes_measure(job->array_task_str, &range))
        return 1;
    return job->array_max_tasks ? MIN(range.count, job->array_max_tasks) : range.count;
}

static void add_queued(struct snapshot *snapshot, struct queued_cards more)
{
    ARRAY_EACH(queued, &snapshot->queued) {
        if (text_equal(queued->partition, more.partition) && text_equal(queued->type, more.type)) {
            queued->count += more.count;
            return;
        }
    }
    ARRAY_PUSH(&snapshot->queued, more);
}

static void add_job(const slurm_job_info_t *job, struct snapshot *snapshot)
{
    const struct gres_items cards = query_asked(job, "gpu");
    const struct strv partitions = text_split(job->partition, ",");

    ARRAY_EACH(card, &cards) {
        ARRAY_EACH(partition, &partitions)
            add_queued(snapshot,
                       (struct queued_cards){*partition, card->type, card->count * copies(job)});
    }
}

bool query_add_load(struct snapshot *snapshot, struct diag *error)
{
    job_info_msg_t *jobs = NULL;

    /* Or libslurm cuts a long list of an array's tasks short. */
    setenv("SLURM_BITSTR_LEN", "0", 1);
    if (slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
        return query_failed("the queue", error);
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        if (competes(&jobs->job_array[i]))
            add_job(&jobs->job_array[i], snapshot);
    }
    return true;
}
