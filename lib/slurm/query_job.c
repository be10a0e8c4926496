#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>

#include "request/gres.h"
#include "request/indexes.h"
#include "slurm/query_status.h"

/* Notes a reason that goes with the limits in a snapshot. Those on a total also appear while the
 * user's other jobs fill it, so none is proof by itself. */
static void note_limit(uint32_t reason, struct live_job *job)
{
    static const bool is_limit[OBSTACLE_COUNT] = {
        [OBSTACLE_LIMIT] = true,
        [OBSTACLE_PARTITION_TIME] = true,
        [OBSTACLE_PARTITION_SIZE] = true,
        [OBSTACLE_ACCOUNT] = true,
        [OBSTACLE_QOS] = true,
        [OBSTACLE_CONSTRAINTS] = true,
    };
    struct job_status status = {0};

    query_set_obstacle(&status, reason);
    if (text_equal(status.resource, "billing"))
        return;
    job->waits_on_limit = is_limit[status.obstacle];
    job->waits_on_node_limit = status.limit == LIMIT_PER_NODE;
}

static void add_text(struct strv *options, const char *name, const char *value)
{
    if (value && *value)
        strv_add(options, text_format("%s=%s", name, value));
}

/* Slurm marks a field that is not set with one of its two highest values. */
static void add_number(struct strv *options, const char *name, uint64_t value, uint64_t unset)
{
    if (value && value < unset)
        strv_add(options, text_format("%s=%" PRIu64, name, value));
}

/* From a list of resources to the value of one of the --gpus options. */
static void add_cards(struct strv *options, const char *name, const char *list)
{
    const struct gres_items items = gres_parse(list);
    struct strv cards = {0};

    ARRAY_EACH(item, &items) {
        if (text_equal(item->name, "gpu")) {
            strv_add(&cards, text_format("%s%s%" PRIu64, item->type ? item->type : "",
                                         item->type ? ":" : "", item->count));
        }
    }
    add_text(options, name, strv_join(&cards, ","));
}

static struct strv read_options(const slurm_job_info_t *job)
{
    const bool is_per_cpu = job->pn_min_memory & MEM_PER_CPU;
    struct strv options = {0};

    add_text(&options, "partition", job->partition);
    add_text(&options, "account", job->account);
    add_text(&options, "qos", job->qos);
    add_text(&options, "reservation", job->resv_name);
    add_text(&options, "nodelist", job->req_nodes);
    add_text(&options, "exclude", job->exc_nodes);
    add_text(&options, "constraint", job->features);
    add_text(&options, "prefer", job->prefer);
    add_text(&options, "time", job->time_limit == INFINITE ? "UNLIMITED" : NULL);
    add_number(&options, "time", job->time_limit, NO_VAL);
    add_number(&options, "time-min", job->time_min, NO_VAL);
    /* With no upper bound the count of nodes is only Slurm's estimate. Later series report the
     * count of tasks as the bound then. */
    const bool is_implied = job->max_nodes == job->num_tasks && job->num_nodes < job->max_nodes;
    if (job->max_nodes && job->max_nodes < NO_VAL && !is_implied)
        add_text(&options, "nodes", text_format("%u-%u", job->num_nodes, job->max_nodes));
    add_number(&options, "ntasks", job->num_tasks, NO_VAL);
    add_number(&options, "ntasks-per-node", job->ntasks_per_node, NO_VAL16);
    add_number(&options, "cpus-per-task", job->cpus_per_task, NO_VAL16);
    add_number(&options, is_per_cpu ? "mem-per-cpu" : "mem", job->pn_min_memory & ~MEM_PER_CPU,
               NO_VAL64 & ~MEM_PER_CPU);
    add_text(&options, "gres", job->tres_per_node);
    add_cards(&options, "gpus", job->tres_per_job);
    add_cards(&options, "gpus-per-task", job->tres_per_task);
    add_cards(&options, "gpus-per-socket", job->tres_per_socket);
    return options;
}

static uint64_t array_size(const slurm_job_info_t *record)
{
    struct indexes indexes;

    /* libslurm cuts a long list short. */
    if (record->array_task_str)
        return indexes_measure(record->array_task_str, &indexes) ? indexes.highest + 1 : NO_LIMIT;
    return record->array_task_id < NO_VAL ? (uint64_t)record->array_task_id + 1 : 0;
}

bool query_job(uint32_t id, struct live_job *job, struct diag *error)
{
    job_info_msg_t *reply = NULL;

    *job = (struct live_job){0};
    if (slurm_load_job(&reply, id, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
        return errno == ESLURM_INVALID_JOB_ID || query_failed("the job", error);
    if (!reply->record_count)
        return true;
    const slurm_job_info_t *first = &reply->job_array[0];
    *job = (struct live_job){
        .is_known = true,
        .is_pending = true,
        .has_reason = first->state_reason != WAIT_NO_REASON,
        .has_ended = true,
        .seconds_to_deadline = first->deadline > first->submit_time
                                   ? (uint64_t)(first->deadline - first->submit_time)
                                   : 0,
        .options = read_options(first),
    };
    note_limit(first->state_reason, job);
    /* An array has a record for each task that has started, and one for the rest. */
    for (uint32_t i = 0; i < reply->record_count; i++) {
        const slurm_job_info_t *record = &reply->job_array[i];
        const uint32_t state = record->job_state;

        job->is_pending &= (state & JOB_STATE_BASE) == JOB_PENDING;
        /* With a flag it is still being cleared up, and may be requeued. */
        job->has_ended &= state >= JOB_COMPLETE && state < JOB_END;
        job->has_failed |= state > JOB_COMPLETE && state < JOB_END;
        job->missed_deadline |= state == JOB_DEADLINE;
        job->array_size = MAX(job->array_size, array_size(record));
    }
    return true;
}

bool query_next_job_id(uint64_t *id, struct diag *error)
{
    slurm_conf_t *conf = NULL;

    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
        return query_failed("the cluster's settings", error);
    *id = conf->next_job_id;
    return true;
}

bool query_withdraw(uint32_t id, struct diag *error)
{
    return slurm_kill_job2(text_format("%u", id), SIGKILL, 0, NULL) == SLURM_SUCCESS ||
           FAIL(error, NOWHERE, "cannot cancel job %u: %s", id, slurm_strerror(errno));
}
