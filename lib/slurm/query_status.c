#include "slurm/query_status.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>

#include "request/gres.h"
#include "slurm/query.h"
#include "util/units.h"

enum phase query_phase(uint32_t state)
{
    static const enum phase phases[JOB_END] = {
        [JOB_PENDING] = PHASE_PENDING,     [JOB_RUNNING] = PHASE_RUNNING,
        [JOB_SUSPENDED] = PHASE_SUSPENDED, [JOB_COMPLETE] = PHASE_COMPLETED,
        [JOB_CANCELLED] = PHASE_CANCELLED, [JOB_FAILED] = PHASE_FAILED,
        [JOB_TIMEOUT] = PHASE_TIMEOUT,     [JOB_NODE_FAIL] = PHASE_NODE_FAIL,
        [JOB_PREEMPTED] = PHASE_PREEMPTED, [JOB_BOOT_FAIL] = PHASE_BOOT_FAIL,
        [JOB_DEADLINE] = PHASE_DEADLINE,   [JOB_OOM] = PHASE_OUT_OF_MEMORY,
    };
    const uint32_t base = state & JOB_STATE_BASE;

    return base < JOB_END ? phases[base] : PHASE_UNKNOWN;
}

void query_set_exit(struct job_status *job, uint32_t wait_status)
{
    const int status = wait_status < NO_VAL ? (int)(wait_status & UINT16_MAX) : 0;

    job->exit_code = WIFEXITED(status) ? (uint64_t)WEXITSTATUS(status) : 0;
    job->signal = WIFSIGNALED(status) ? (uint64_t)WTERMSIG(status) : 0;
}

uint64_t query_minutes(uint32_t time_limit)
{
    if (time_limit == INFINITE)
        return MINUTES_UNLIMITED;
    return time_limit == NO_VAL ? 0 : time_limit;
}

void query_add_resource(struct job_status *job, const char *name, uint64_t amount)
{
    const char *type = text_after(name, "gres/gpu:");

    if (text_equal(name, "cpu"))
        job->cpus = amount;
    else if (text_equal(name, "mem"))
        job->ram = amount;
    else if (text_equal(name, "node"))
        job->nodes = amount;
    else if (text_equal(name, "gres/shard"))
        job->shards = amount;
    else if (type || text_equal(name, "gres/gpu"))
        job->gpus = MAX(job->gpus, amount);
    if (type)
        job->gpu_type = type;
}

const char *query_user_name(uint32_t uid)
{
    const struct passwd *user = getpwuid(uid);

    return user ? text_format("%s", user->pw_name) : NULL;
}

static const char *or_null(const char *text)
{
    return text && *text ? text : NULL;
}

/* From "cpu=2,mem=1.50G,node=1". */
static void add_totals(const slurm_job_info_t *info, struct job_status *job)
{
    const bool is_placed = job->phase != PHASE_PENDING && or_null(info->tres_alloc_str);
    const struct strv items =
        text_split(is_placed ? info->tres_alloc_str : info->tres_req_str, ",");

    ARRAY_EACH(item, &items) {
        const char *equals = strchr(*item, '=');
        uint64_t amount = 0;

        if (equals && units_parse_size(equals + 1, UNIT_MIB, &amount))
            query_add_resource(job, text_copy(*item, (size_t)(equals - *item)), amount);
    }
}

static void count_cards(struct gres_items items, struct job_status *job)
{
    uint64_t gpus = 0;

    ARRAY_EACH(item, &items) {
        if (text_equal(item->name, "shard") && !job->shards)
            job->shards = item->count;
        if (!text_equal(item->name, "gpu"))
            continue;
        gpus += item->count;
        job->gpu_type = job->gpu_type ? job->gpu_type : item->type;
    }
    job->gpus = job->gpus ? job->gpus : gpus;
}

/* The totals name cards only where the site accounts for them. */
static void add_cards(const slurm_job_info_t *info, struct job_status *job)
{
    if (job->phase != PHASE_PENDING)
        count_cards(gres_parse(info->gres_total), job);
    count_cards(query_asked(info, "gpu"), job);
    count_cards(query_asked(info, "shard"), job);
}

static uint64_t seconds_run(const slurm_job_info_t *info, enum phase phase)
{
    const time_t end = phase == PHASE_RUNNING ? time(NULL) : info->end_time;
    const time_t since = info->suspend_time ? info->suspend_time : info->start_time;

    if (phase == PHASE_PENDING || !or_null(info->nodes))
        return 0;
    return (uint64_t)info->pre_sus_time +
           (uint64_t)(phase == PHASE_SUSPENDED || end < since ? 0 : end - since);
}

static struct job_status read_status(const slurm_job_info_t *info)
{
    struct job_status job = {
        .id = info->job_id,
        .array_id = info->array_job_id,
        .task = info->array_task_id == NO_VAL ? NO_TASK : info->array_task_id,
        .tasks = or_null(info->array_task_str),
        .name = info->name,
        .is_mine = info->user_id == getuid(),
        .is_batch = info->batch_flag,
        .phase = query_phase(info->job_state),
        .is_completing = info->job_state & JOB_COMPLETING,
        .restarts = info->restart_cnt,
        .remark = or_null(info->state_desc),
        .dependency = or_null(info->dependency),
        .submitted_at = (uint64_t)info->submit_time,
        .eligible_at = (uint64_t)info->eligible_time,
        .start_at = (uint64_t)info->start_time,
        .minutes = query_minutes(info->time_limit),
        .partition = info->partition,
        .account = or_null(info->account),
        .qos = or_null(info->qos),
        .node_list = or_null(info->nodes),
        .first_node = or_null(info->batch_host),
        .folder = info->work_dir,
        .command = or_null(info->command),
        .knows_logs = true,
        .output = or_null(info->std_out),
        .errors = or_null(info->std_err),
    };

    job.end_at = status_has_ended(&job) ? (uint64_t)info->end_time : 0;
    job.seconds = seconds_run(info, job.phase);
    query_set_exit(&job, info->exit_code);
    query_set_obstacle(&job, info->state_reason);
    /* The backfill scheduler gives a start, but no reason. */
    if (job.phase == PHASE_PENDING && job.obstacle == OBSTACLE_NONE_YET &&
        info->start_time > time(NULL))
        job.obstacle = OBSTACLE_RESOURCES;
    add_totals(info, &job);
    add_cards(info, &job);
    return job;
}

bool query_list_jobs(uint32_t id, struct job_statuses *jobs, struct diag *error)
{
    job_info_msg_t *reply = NULL;

    /* Or libslurm cuts a long list of an array's tasks short. */
    setenv("SLURM_BITSTR_LEN", "0", 1);
    const int result = id ? slurm_load_job(&reply, id, SHOW_ALL | SHOW_DETAIL)
                          : slurm_load_job_user(&reply, getuid(), SHOW_ALL | SHOW_DETAIL);
    if (result != SLURM_SUCCESS)
        return errno == ESLURM_INVALID_JOB_ID || query_failed(id ? "the job" : "your jobs", error);
    const char *user = reply->record_count ? query_user_name(reply->job_array[0].user_id) : NULL;
    for (uint32_t i = 0; i < reply->record_count; i++)
        ARRAY_PUSH(jobs, read_status(&reply->job_array[i]))->user = user;
    return true;
}
