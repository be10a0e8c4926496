/* Jobs as the accounting daemon has them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <slurm/slurmdb.h>

#include "request/indexes.h"
#include "slurm/query.h"
#include "slurm/query_status.h"
#include "util/mem.h"
#include "util/units.h"
#include "util/writable.h"

enum {
    BYTES_PER_MIB = 1 << 20,
    USUAL_SAMPLE_SECONDS = 30,
};

/* Records name resources by number. */
struct resource {
    const char *name;
    unsigned long id;
};

struct resources {
    ARRAY_OF(struct resource);
};

/* A step's memory comes into use, or goes out of it. */
struct change {
    time_t at;
    int64_t mib;
};

static struct resources read_resources(void *connection)
{
    const struct records records =
        query_records(slurmdb_tres_get(connection, &(slurmdb_tres_cond_t){0}));
    struct resources resources = {0};

    ARRAY_EACH(item, &records) {
        const slurmdb_tres_rec_t *tres = *item;
        const bool is_named = tres->name && *tres->name;

        ARRAY_PUSH(
            &resources,
            {is_named ? text_format("%s/%s", tres->type, tres->name) : tres->type, tres->id});
    }
    return resources;
}

/* From a list such as "1=4,2=8192". */
static uint64_t amount_in(const char *list, unsigned long id)
{
    for (const char *at = list; at && *at; at = strchr(at, ',')) {
        char *end = NULL;

        at += *at == ',';
        if (strtoul(at, &end, 10) == id && *end == '=') {
            const uint64_t amount = strtoull(end + 1, NULL, 10);

            return amount < NO_VAL64 ? amount : 0;
        }
    }
    return 0;
}

static uint64_t amount_of(const char *list, const struct resources *resources, const char *name)
{
    ARRAY_EACH(resource, resources) {
        if (text_equal(resource->name, name))
            return amount_in(list, resource->id);
    }
    return 0;
}

static int compare_changes(const void *one, const void *other)
{
    const struct change *a = one;
    const struct change *b = other;

    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->mib > b->mib) - (a->mib < b->mib);
}

/* Slurm keeps each step's largest task. All tasks are taken to be as large, and steps that overlap
 * to peak together. */
static uint64_t peak_ram(const struct records *steps, const struct resources *resources)
{
    struct {
        ARRAY_OF(struct change);
    } changes = {0};
    int64_t in_use = 0;
    int64_t peak = 0;

    ARRAY_EACH(item, steps) {
        const slurmdb_step_rec_t *step = *item;
        const uint64_t bytes = amount_of(step->stats.tres_usage_in_max, resources, "mem") *
                               units_divide(MAX(step->ntasks, 1), MAX(step->nnodes, 1));
        const int64_t mib = (int64_t)units_divide(bytes, BYTES_PER_MIB);

        ARRAY_PUSH(&changes, {step->start, mib});
        ARRAY_PUSH(&changes, {MAX(step->end, step->start + 1), -mib});
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof(*changes.items), compare_changes);
    ARRAY_EACH(change, &changes) {
        in_use += change->mib;
        peak = MAX(peak, in_use);
    }
    return (uint64_t)peak;
}

static void add_steps(const struct records steps, const struct resources *resources,
                      struct job_status *job)
{
    struct usage *usage = &job->usage;

    usage->peak_ram = peak_ram(&steps, resources);
    ARRAY_EACH(item, &steps) {
        const slurmdb_step_rec_t *step = *item;
        const uint64_t busy = amount_of(step->stats.tres_usage_in_tot, resources, "gres/gpuutil");
        const uint64_t bytes = amount_of(step->stats.tres_usage_in_max, resources, "gres/gpumem");

        if (step->step_id.step_id == SLURM_BATCH_SCRIPT) {
            job->is_batch = true;
            job->first_node = step->nodes;
        }
        job->is_from_accounts &= step->end != 0 || job->phase == PHASE_NODE_FAIL;
        job->step_lacked_memory |= query_phase(step->state) == PHASE_OUT_OF_MEMORY;
        if (step->tot_cpu_sec < NO_VAL)
            usage->cpu_milliseconds += step->tot_cpu_sec * 1000 + step->tot_cpu_usec / 1000;
        usage->gpu_percent = MAX(usage->gpu_percent, busy);
        usage->peak_gpu_memory = MAX(usage->peak_gpu_memory, units_divide(bytes, BYTES_PER_MIB));
    }
    job->is_batch |= !steps.count;
    job->is_from_accounts &= steps.count || job->phase == PHASE_CANCELLED;
}

/* Accounting has the tasks that never started as a mask, such as 0x1C. */
static const char *task_list(const char *text)
{
    const char *digits = text ? text_after(text, "0x") : NULL;
    const size_t length = digits ? strlen(digits) : 0;
    struct index_ranges tasks = {0};

    if (!digits)
        return text && *text ? text : NULL;
    for (size_t bit = 0; bit < length * 4; bit++) {
        if (strtoul(text_copy(digits + length - 1 - bit / 4, 1), NULL, 16) >> bit % 4 & 1)
            indexes_add(&tasks, bit);
    }
    return tasks.count ? indexes_text(&tasks, ",") : NULL;
}

static struct job_status read_run(const slurmdb_job_rec_t *record,
                                  const struct resources *resources)
{
    const bool is_placed = record->tres_alloc_str && *record->tres_alloc_str;
    struct job_status job = {
        .id = record->jobid,
        .array_id = record->array_job_id,
        .task = record->array_task_id == NO_VAL ? NO_TASK : record->array_task_id,
        .tasks = record->array_task_id == NO_VAL ? task_list(record->array_task_str) : NULL,
        .name = record->jobname,
        .is_mine = true,
        .phase = query_phase(record->state),
        .submitted_at = (uint64_t)record->submit,
        .start_at = is_placed ? (uint64_t)record->start : 0,
        .end_at = (uint64_t)record->end,
        .seconds = record->elapsed,
        .minutes = query_minutes(record->timelimit),
        .partition = record->partition,
        .account = record->account,
        .node_list = is_placed ? record->nodes : NULL,
        .folder = record->work_dir,
    };

    job.is_from_accounts = status_has_ended(&job);
    if (job.phase == PHASE_CANCELLED && record->requid < NO_VAL)
        job.cancelled_by = query_user_name(record->requid);
    job.output = ACCOUNTED_LOG(record, std_out);
    job.errors = ACCOUNTED_LOG(record, std_err);
    job.knows_logs = job.output && *job.output;
    job.errors = job.errors && *job.errors ? job.errors : NULL;
    query_set_exit(&job, record->exitcode);
    query_set_obstacle(&job, record->state_reason_prev);
    ARRAY_EACH(resource, resources) {
        const uint64_t amount =
            amount_in(is_placed ? record->tres_alloc_str : record->tres_req_str, resource->id);

        if (amount)
            query_add_resource(&job, resource->name, amount);
    }
    return job;
}

static int compare_runs(const void *one, const void *other)
{
    const slurmdb_job_rec_t *a = *(void *const *)one;
    const slurmdb_job_rec_t *b = *(void *const *)other;

    if (a->jobid != b->jobid)
        return a->jobid < b->jobid ? -1 : 1;
    /* An array's own record stays behind when its last task takes the id. */
    if (a->submit == b->submit)
        return (a->array_task_id != NO_VAL) - (b->array_task_id != NO_VAL);
    return (a->submit > b->submit) - (a->submit < b->submit);
}

/* A requeued job is submitted anew as its run ends. Any other pair is an id that was reused. */
static bool restarts(const slurmdb_job_rec_t *earlier, const slurmdb_job_rec_t *later)
{
    enum {
        LONGEST_GAP = 24 * 60 * 60
    };

    return earlier->jobid == later->jobid && earlier->array_task_id == later->array_task_id &&
           later->submit - earlier->end < LONGEST_GAP &&
           text_equal(earlier->jobname, later->jobname);
}

static void add_latest_runs(const struct records *runs, const struct resources *resources,
                            struct job_statuses *jobs)
{
    uint64_t count = 0;
    enum phase earlier_phase = PHASE_UNKNOWN;
    struct records steps = {0};

    if (runs->count)
        qsort(runs->items, runs->count, sizeof(*runs->items), compare_runs);
    for (size_t i = 0; i < runs->count; i++) {
        slurmdb_job_rec_t *run = runs->items[i];
        const slurmdb_job_rec_t *before = i ? runs->items[i - 1] : NULL;
        const bool is_superseded =
            i + 1 < runs->count &&
            ((const slurmdb_job_rec_t *)runs->items[i + 1])->jobid == run->jobid;

        /* A job that loses a node goes on in a new record, which looks submitted at that time. */
        if (before && before->jobid == run->jobid && (before->state & JOB_RESIZING)) {
            run->submit = before->submit;
        } else {
            count = before && restarts(before, run) ? count + 1 : 0;
            earlier_phase = count ? query_phase(before->state) : PHASE_UNKNOWN;
            steps = (struct records){0};
        }
        const struct records own = query_records(run->steps);
        ARRAY_EACH(step, &own)
            ARRAY_PUSH(&steps, *step);
        const bool is_husk =
            run->array_job_id && run->array_task_id == NO_VAL && !task_list(run->array_task_str);

        if (is_husk || is_superseded)
            continue;
        struct job_status *job = ARRAY_PUSH(jobs, read_run(run, resources));
        add_steps(steps, resources, job);
        job->restarts = count;
        job->earlier_phase = earlier_phase;
    }
}

static struct xlist *list_of(const char *text)
{
    struct xlist *list = slurm_list_create(NULL);

    slurm_list_append(list, writable(text));
    return list;
}

static struct xlist *selection_of(const struct job_ids *ids)
{
    struct xlist *list = slurm_list_create(NULL);

    ARRAY_EACH(id, ids) {
        slurm_selected_step_t *selected = mem_alloc(1, sizeof(*selected));

        *selected = (slurm_selected_step_t){
            .array_task_id = NO_VAL,
            .het_job_offset = NO_VAL,
            .step_id = {.job_id = *id, .step_het_comp = NO_VAL, .step_id = NO_VAL},
        };
        slurm_list_append(list, selected);
    }
    return list;
}

/* JobAcctGatherFrequency is "30", or "task=30,energy=0". */
static uint64_t sample_seconds(const char *setting)
{
    const char *task = setting ? strcasestr(setting, "task=") : NULL;
    uint64_t seconds = USUAL_SAMPLE_SECONDS;

    if (task)
        return strtoull(task + strlen("task="), NULL, 10);
    return setting && units_parse_count(setting, &seconds) ? seconds : USUAL_SAMPLE_SECONDS;
}

bool query_recall_jobs(const struct job_ids *ids, struct job_statuses *jobs, struct diag *error)
{
    slurm_conf_t *conf = NULL;

    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
        return query_failed("the cluster's settings", error);
    if (!conf->accounting_storage_type || !text_before(conf->accounting_storage_type, "slurmdbd"))
        return FAIL(error, NOWHERE, "this cluster keeps no accounting");
    slurmdb_job_cond_t wanted = {
        .cluster_list = list_of(conf->cluster_name),
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC,
        .step_list = selection_of(ids),
        .userid_list = list_of(text_format("%u", getuid())),
    };
    /* The handle is not NULL even if it failed. */
    errno = 0;
    void *connection = slurmdb_connection_get(NULL);
    struct xlist *found = errno ? NULL : slurmdb_jobs_get(connection, &wanted);
    if (!found)
        return FAIL(error, NOWHERE, "accounting cannot be read: %s",
                    errno        ? slurm_strerror(errno)
                    : connection ? "its daemon gave no answer"
                                 : "this host's slurm.conf has no AccountingStorageType");
    const struct records runs = query_records(found);
    const struct resources resources = read_resources(connection);
    const char *user = query_user_name(getuid());
    add_latest_runs(&runs, &resources, jobs);
    ARRAY_EACH(job, jobs) {
        job->user = user;
        job->usage.sample_seconds = sample_seconds(conf->job_acct_gather_freq);
    }
    slurmdb_connection_close(&connection);
    return true;
}
