/* Slurm's reasons for a wait. */
#include "slurm/query_status.h"

struct meaning {
    enum job_state_reason reason;
    enum obstacle obstacle;
    enum limit_kind limit;
    const char *resource;
};

#define PLAIN(reason, obstacle)                                                                    \
    {                                                                                              \
        reason, OBSTACLE_##obstacle, LIMIT_KINDS, NULL                                             \
    }
#define LIMIT(reason, kind, resource)                                                              \
    {                                                                                              \
        reason, OBSTACLE_LIMIT, LIMIT_##kind, resource                                             \
    }

/* Each resource has the same reasons. */
#define RESOURCE(NAME, resource)                                                                   \
    LIMIT(WAIT_QOS_GRP_##NAME, GROUP, resource), LIMIT(WAIT_ASSOC_GRP_##NAME, GROUP, resource),    \
        LIMIT(WAIT_QOS_MAX_##NAME##_PER_JOB, PER_JOB, resource),                                   \
        LIMIT(WAIT_ASSOC_MAX_##NAME##_PER_JOB, PER_JOB, resource),                                 \
        LIMIT(WAIT_QOS_MAX_##NAME##_PER_USER, PER_USER, resource),                                 \
        LIMIT(WAIT_QOS_MAX_##NAME##_PER_ACCT, PER_ACCOUNT, resource),                              \
        LIMIT(WAIT_QOS_MAX_##NAME##_MINS_PER_JOB, MINUTES_PER_JOB, resource),                      \
        LIMIT(WAIT_ASSOC_MAX_##NAME##_MINS_PER_JOB, MINUTES_PER_JOB, resource),                    \
        LIMIT(WAIT_QOS_MIN_##NAME, MINIMUM, resource), PLAIN(WAIT_QOS_GRP_##NAME##_MIN, BUDGET),   \
        LIMIT(WAIT_QOS_GRP_##NAME##_RUN_MIN, GROUP_MINUTES, resource),                             \
        PLAIN(WAIT_ASSOC_GRP_##NAME##_MIN, BUDGET),                                                \
        LIMIT(WAIT_ASSOC_GRP_##NAME##_RUN_MIN, GROUP_MINUTES, resource)

#define ON_EACH_NODE(NAME, resource)                                                               \
    LIMIT(WAIT_QOS_MAX_##NAME##_PER_NODE, PER_NODE, resource),                                     \
        LIMIT(WAIT_ASSOC_MAX_##NAME##_PER_NODE, PER_NODE, resource)

#define RUN_MINUTES(NAME, resource)                                                                \
    LIMIT(WAIT_QOS_MAX_##NAME##_RUN_MINS_PER_USER, MINUTES_PER_USER, resource),                    \
        LIMIT(WAIT_QOS_MAX_##NAME##_RUN_MINS_PER_ACCT, MINUTES_PER_ACCOUNT, resource)

static const struct meaning meanings[] = {
    PLAIN(WAIT_NO_REASON, NONE_YET),
    PLAIN(FAIL_DEFER, NONE_YET),
    PLAIN(WAIT_PRIORITY, PRIORITY),
    PLAIN(WAIT_RESOURCES, RESOURCES),
    PLAIN(WAIT_DEPENDENCY, DEPENDENCY),
    PLAIN(WAIT_DEP_INVALID, DEAD_DEPENDENCY),
    PLAIN(WAIT_HELD_USER, USER_HOLD),
    PLAIN(WAIT_HELD, ADMIN_HOLD),
    PLAIN(WAIT_MAX_REQUEUE, REQUEUE_HOLD),
    PLAIN(WAIT_TIME, BEGIN_TIME),
    PLAIN(WAIT_ARRAY_TASK_LIMIT, ARRAY_THROTTLE),
    PLAIN(WAIT_NODE_NOT_AVAIL, NODES_AWAY),
    PLAIN(FAIL_DOWN_NODE, NODES_AWAY),
    PLAIN(WAIT_RESERVATION, RESERVATION),
    PLAIN(WAIT_RESV_DELETED, RESERVATION_GONE),
#if SINCE(2311) /* the first releases of 23.02 lack it */
    PLAIN(WAIT_RESV_INVALID, RESERVATION_GONE),
#endif
    PLAIN(WAIT_LICENSES, LICENSES),
    PLAIN(WAIT_CLEANING, STARTING),
    PLAIN(WAIT_PROLOG, STARTING),
    PLAIN(WAIT_PART_DOWN, PARTITION_DOWN),
    PLAIN(WAIT_PART_INACTIVE, PARTITION_DOWN),
    PLAIN(FAIL_DOWN_PARTITION, PARTITION_DOWN),
    PLAIN(WAIT_PART_TIME_LIMIT, PARTITION_TIME),
    PLAIN(WAIT_PART_NODE_LIMIT, PARTITION_SIZE),
    PLAIN(WAIT_PART_CONFIG, PARTITION_SIZE),
    PLAIN(WAIT_PN_MEM_LIMIT, PARTITION_SIZE),
    PLAIN(FAIL_BAD_CONSTRAINTS, CONSTRAINTS),
    PLAIN(WAIT_ACCOUNT, ACCOUNT),
    PLAIN(FAIL_ACCOUNT, ACCOUNT),
    PLAIN(WAIT_QOS, QOS),
    PLAIN(FAIL_QOS, QOS),
    PLAIN(WAIT_QOS_GRP_WALL, BUDGET),
    PLAIN(WAIT_ASSOC_GRP_WALL, BUDGET),
    PLAIN(WAIT_QOS_THRES, BUDGET),
    LIMIT(WAIT_QOS_MAX_WALL_PER_JOB, TIME, NULL),
    LIMIT(WAIT_ASSOC_MAX_WALL_PER_JOB, TIME, NULL),
    LIMIT(WAIT_QOS_MAX_JOB_PER_USER, RUNNING_JOBS, NULL),
    LIMIT(WAIT_QOS_MAX_JOB_PER_ACCT, RUNNING_JOBS, NULL),
    LIMIT(WAIT_ASSOC_MAX_JOBS, RUNNING_JOBS, NULL),
    LIMIT(WAIT_QOS_GRP_JOB, GROUP, NULL),
    LIMIT(WAIT_ASSOC_GRP_JOB, GROUP, NULL),
    RESOURCE(CPU, "cpu"),
    RESOURCE(MEM, "mem"),
    RESOURCE(NODE, "node"),
    RESOURCE(GRES, "gres/"),
    RESOURCE(BILLING, "billing"),
    ON_EACH_NODE(CPU, "cpu"),
    ON_EACH_NODE(MEM, "mem"),
    ON_EACH_NODE(GRES, "gres/"),
    ON_EACH_NODE(BILLING, "billing"),
#if SINCE(2405)
    RUN_MINUTES(CPU, "cpu"),
    RUN_MINUTES(MEM, "mem"),
    RUN_MINUTES(NODE, "node"),
    RUN_MINUTES(GRES, "gres/"),
    RUN_MINUTES(BILLING, "billing"),
#endif
};

static struct meaning meaning_of(uint32_t reason)
{
    for (const struct meaning *row = meanings; row < meanings + COUNT_OF(meanings); row++) {
        if (row->reason == reason)
            return *row;
    }
    return (struct meaning)PLAIN(reason, OTHER);
}

enum obstacle query_obstacle(uint32_t reason)
{
    return meaning_of(reason).obstacle;
}

void query_set_obstacle(struct job_status *job, uint32_t reason)
{
    const struct meaning meaning = meaning_of(reason);

    job->obstacle = meaning.obstacle;
    job->limit = meaning.limit;
    job->resource = meaning.resource;
}
