#include "jobs/holding.h"

#include <sys/param.h>

#include "cluster/standing.h"
#include "util/mem.h"
#include "util/units.h"

uint64_t holding_of(const struct job_status *job, const char *resource)
{
    const struct {
        const char *resource;
        uint64_t amount;
    } amounts[] = {
        {NULL, 1},
        {"cpu", job->cpus},
        {"mem", job->ram},
        {"node", job->nodes},
        {"gres/gpu", job->gpus},
        {"gres/shard", job->shards},
    };
    const char *type = resource ? text_after(resource, "gres/gpu:") : NULL;

    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        if (text_equal(amounts[i].resource, resource))
            return amounts[i].amount;
    }
    return type && text_equal(type, job->gpu_type) ? job->gpus : 0;
}

static bool holds(const struct job_status *job)
{
    return job->phase == PHASE_RUNNING || job->phase == PHASE_SUSPENDED;
}

bool holding_standing(const struct snapshot *snapshot, const struct job_status *job,
                      struct standing *standing)
{
    const struct partition_list partitions = snapshot_partitions(snapshot, job->partition);

    if (!partitions.count || !partitions.items[0])
        return false;
    *standing = standing_find(snapshot, partitions.items[0], job->account, job->qos);
    return true;
}

static struct limits limits_of(const struct snapshot *snapshot, const struct job_status *job)
{
    struct standing standing;

    return holding_standing(snapshot, job, &standing) ? standing_limits(&standing)
                                                      : (struct limits){0};
}

uint64_t holding_under(const struct snapshot *snapshot, const struct job_statuses *jobs,
                       const struct limit *limit)
{
    uint64_t held = 0;

    ARRAY_EACH(job, jobs) {
        const struct mem_mark *mark = mem_mark();
        const struct limits limits = holds(job) ? limits_of(snapshot, job) : (struct limits){0};
        bool is_subject = false;

        ARRAY_EACH(own, &limits)
            is_subject |= text_equal(own->holder, limit->holder);
        held += is_subject ? holding_of(job, limit->resource) : 0;
        mem_release(mark);
    }
    return held;
}

static bool has_cap(const struct caps *caps, const struct cap *wanted)
{
    ARRAY_EACH(cap, caps) {
        if (text_equal(cap->holder, wanted->holder) &&
            text_equal(cap->resource, wanted->resource) && cap->is_shared == wanted->is_shared)
            return true;
    }
    return false;
}

static void add_live_caps(const struct snapshot *snapshot, const struct job_statuses *jobs,
                          struct caps *caps)
{
    const struct job_status *last = NULL;

    ARRAY_EACH(job, jobs) {
        if (!job->gpus ||
            (last && text_equal(last->partition, job->partition) &&
             text_equal(last->qos, job->qos) && text_equal(last->account, job->account) &&
             text_equal(last->gpu_type, job->gpu_type)))
            continue;
        const struct limits limits = limits_of(snapshot, last = job);
        ARRAY_EACH(limit, &limits) {
            const bool is_shared = limit->kind == LIMIT_PER_ACCOUNT || limit->kind == LIMIT_GROUP;
            const struct cap cap = {limit->holder, limit->resource, limit->value,
                                    .is_shared = is_shared};

            if ((is_shared || limit->kind == LIMIT_PER_USER) && limit->resource &&
                text_after(limit->resource, "gres/gpu") && holding_of(job, limit->resource) &&
                !has_cap(caps, &cap))
                ARRAY_PUSH(caps, cap)->held = holding_under(snapshot, jobs, limit);
        }
    }
}

static bool is_within(const struct job_status *job, const struct section *section)
{
    const struct strv partitions = text_split(job->partition, ",");
    const char *partition = section_option(section, KEY_SET, OPT_PARTITION);

    if (section->kind == SECTION_GPU)
        return job->gpu_type && card_is_called(section, job->gpu_type);
    return section->kind == SECTION_SITE || (partition && strv_has(&partitions, partition));
}

static void add_profile_cap(const struct site *site, const struct section *section,
                            const struct job_statuses *jobs, struct caps *caps)
{
    struct cap cap = {site->name, "gres/gpu",
                      .most = section_number(section, KEY_MAX_GPUS_PER_USER, 0)};
    bool is_used = section->kind == SECTION_SITE;

    if (!cap.most)
        return;
    if (section->kind == SECTION_GPU)
        cap.resource = text_format("gres/gpu:%s", section->name);
    if (section->kind == SECTION_QUEUE)
        cap.holder = text_format("the queue %s", section->name);
    ARRAY_EACH(job, jobs) {
        const bool counts = job->gpus && is_within(job, section);

        is_used |= counts;
        cap.held += counts && holds(job) ? job->gpus : 0;
    }
    if (is_used)
        ARRAY_PUSH(caps, cap);
}

struct caps holding_caps(const struct site *site, const struct snapshot *snapshot,
                         const struct job_statuses *jobs)
{
    struct caps caps = {0};

    if (snapshot)
        add_live_caps(snapshot, jobs, &caps);
    if (caps.count)
        return caps;
    ARRAY_EACH(section, &site->sections)
        add_profile_cap(site, section, jobs, &caps);
    return caps;
}

uint64_t holding_enough_time(uint64_t seconds)
{
    const uint64_t minutes = units_divide(seconds * 3 / 2, 60);
    const uint64_t step = minutes > MINUTES_PER_HOUR ? 30 : 10;

    return MAX(units_divide(minutes, step), 1) * step;
}
