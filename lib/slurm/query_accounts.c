/* Accounts and QoS come from the controller's own copy, so the accounting daemon may be down. */
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include <slurm/slurmdb.h>

#include "slurm/query.h"
#include "util/strbuf.h"

struct accounting {
    const assoc_mgr_info_msg_t *reply;
    struct records associations;
    struct records qoses;
};

/* Where limits go, and whose they are. */
struct ledger {
    const assoc_mgr_info_msg_t *reply;
    struct limits *limits;
    const char *holder;
};

static void add_limit(const struct ledger *ledger, enum limit_kind kind, uint32_t value)
{
    if (value < NO_VAL)
        ARRAY_PUSH(ledger->limits, (struct limit){kind, NULL, value, ledger->holder});
}

static void add_resource_limits(const struct ledger *ledger, enum limit_kind kind,
                                const uint64_t *values)
{
    for (uint32_t i = 0; values && i < ledger->reply->tres_cnt; i++) {
        const char *resource = ledger->reply->tres_names[i];

        if (resource && values[i] < NO_VAL64)
            ARRAY_PUSH(ledger->limits, (struct limit){kind, resource, values[i], ledger->holder});
    }
}

/* slurm.h has the type of a set of bits but no call to read one. It is a mark, a length and the
 * bits; a set laid out in any other way counts as full. */
static bool may_hold(const bitstr_t *set, uint32_t bit)
{
    static const bitstr_t mark = 0x42434445;
    const uint32_t width = sizeof(*set) * CHAR_BIT;

    if (!set)
        return false;
    if (set[0] != mark || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return true;
    return bit < set[1] && ((uint64_t)set[2 + bit / width] >> (bit % width) & 1);
}

static bool can_be_preempted(const slurm_conf_t *conf, const struct accounting *accounting,
                             const slurmdb_qos_rec_t *qos)
{
    const uint16_t own = qos->preempt_mode == NO_VAL16 ? 0 : qos->preempt_mode;
    const uint16_t mode =
        own & ~(PREEMPT_MODE_WITHIN | PREEMPT_MODE_GANG) ? own : conf->preempt_mode;
    bool is_prey = (own | conf->preempt_mode) & PREEMPT_MODE_WITHIN;

    ARRAY_EACH(record, &accounting->qoses) {
        const slurmdb_qos_rec_t *other = *record;

        is_prey |= other != qos && may_hold(other->preempt_bitstr, qos->id);
    }
    return is_prey && query_mode_preempts(mode);
}

static struct qos read_qos(const assoc_mgr_info_msg_t *reply, const slurmdb_qos_rec_t *record)
{
    const double factor = record->limit_factor;
    struct qos qos = {
        .name = record->name,
        .lifts_max_time = record->flags & QOS_FLAG_PART_TIME_LIMIT,
        .lifts_max_nodes = record->flags & QOS_FLAG_PART_MAX_NODE,
        .lifts_min_nodes = record->flags & QOS_FLAG_PART_MIN_NODE,
        .beats_partition_qos = record->flags & QOS_FLAG_OVER_PART_QOS,
        .needs_reservation = record->flags & QOS_FLAG_REQ_RESV,
        .scales_time = record->flags & QOS_FLAG_USAGE_FACTOR_SAFE,
        .limit_factor = factor > 0 && factor < (double)NO_VAL ? (uint64_t)(factor * 1000) + 1 : 0,
    };
    const struct ledger ledger = {reply, &qos.limits, text_format("QoS %s", record->name)};

    add_limit(&ledger, LIMIT_TIME, record->max_wall_pj);
    add_limit(&ledger, LIMIT_RUNNING_JOBS, MIN(record->max_jobs_pu, record->max_jobs_pa));
    add_limit(&ledger, LIMIT_SUBMITTED_JOBS,
              MIN(record->max_submit_jobs_pu, record->max_submit_jobs_pa));
    add_limit(&ledger, LIMIT_GROUP_RUNNING_JOBS, record->grp_jobs);
    add_limit(&ledger, LIMIT_GROUP_SUBMITTED_JOBS, record->grp_submit_jobs);
    add_resource_limits(&ledger, LIMIT_PER_JOB, record->max_tres_pj_ctld);
    add_resource_limits(&ledger, LIMIT_PER_USER, record->max_tres_pu_ctld);
    add_resource_limits(&ledger, LIMIT_PER_ACCOUNT, record->max_tres_pa_ctld);
    add_resource_limits(&ledger, LIMIT_GROUP, record->grp_tres_ctld);
    add_resource_limits(&ledger, LIMIT_PER_NODE, record->max_tres_pn_ctld);
    add_resource_limits(&ledger, LIMIT_MINUTES_PER_JOB, record->max_tres_mins_pj_ctld);
    add_resource_limits(&ledger, LIMIT_MINUTES_PER_USER, record->max_tres_run_mins_pu_ctld);
    add_resource_limits(&ledger, LIMIT_MINUTES_PER_ACCOUNT, record->max_tres_run_mins_pa_ctld);
    add_resource_limits(&ledger, LIMIT_GROUP_MINUTES, record->grp_tres_run_mins_ctld);
    add_resource_limits(&ledger, LIMIT_MINIMUM, record->min_tres_pj_ctld);
    return qos;
}

static const char *qos_name(const struct accounting *accounting, unsigned long id)
{
    ARRAY_EACH(record, &accounting->qoses) {
        const slurmdb_qos_rec_t *qos = *record;

        if (qos->id == id)
            return qos->name;
    }
    return NULL;
}

static const slurmdb_assoc_rec_t *parent_of(const struct accounting *accounting,
                                            const slurmdb_assoc_rec_t *child)
{
    ARRAY_EACH(record, &accounting->associations) {
        const slurmdb_assoc_rec_t *association = *record;

        if (association->id == child->parent_id && association->acct)
            return association;
    }
    return NULL;
}

static void add_group_limits(const struct ledger *ledger, const slurmdb_assoc_rec_t *record)
{
    add_limit(ledger, LIMIT_GROUP_RUNNING_JOBS, record->grp_jobs);
    add_limit(ledger, LIMIT_GROUP_SUBMITTED_JOBS, record->grp_submit_jobs);
    add_resource_limits(ledger, LIMIT_GROUP, record->grp_tres_ctld);
    add_resource_limits(ledger, LIMIT_GROUP_MINUTES, record->grp_tres_run_mins_ctld);
}

static struct association read_association(const struct accounting *accounting,
                                           const slurmdb_assoc_rec_t *record)
{
    const struct records qos_ids = query_records(record->qos_list);
    struct association association = {
        .account = record->acct,
        .partition = record->partition && record->partition[0] ? record->partition : NULL,
        .default_qos = qos_name(accounting, record->def_qos_id),
    };
    struct ledger ledger = {accounting->reply, &association.limits,
                            text_format("account %s", record->acct)};

    ARRAY_EACH(id, &qos_ids) {
        const char *name = qos_name(accounting, strtoul(*id, NULL, 10));

        if (name)
            strv_add_once(&association.qoses, name);
    }
    /* These are inherited, so the user's own record has them. */
    add_limit(&ledger, LIMIT_TIME, record->max_wall_pj);
    add_limit(&ledger, LIMIT_RUNNING_JOBS, record->max_jobs);
    add_limit(&ledger, LIMIT_SUBMITTED_JOBS, record->max_submit_jobs);
    add_resource_limits(&ledger, LIMIT_PER_JOB, record->max_tres_ctld);
    add_resource_limits(&ledger, LIMIT_PER_NODE, record->max_tres_pn_ctld);
    add_resource_limits(&ledger, LIMIT_MINUTES_PER_JOB, record->max_tres_mins_ctld);
    add_group_limits(&ledger, record);
    for (const slurmdb_assoc_rec_t *above = record;
         (above = parent_of(accounting, above)) && !strv_has(&association.parents, above->acct);) {
        strv_add(&association.parents, above->acct);
        ledger.holder = text_format("account %s", above->acct);
        add_group_limits(&ledger, above);
    }
    return association;
}

bool query_add_accounts(const slurm_conf_t *conf, struct snapshot *snapshot)
{
    const struct passwd *user = getpwuid(getuid());
    assoc_mgr_info_request_msg_t request = {
        .flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_USERS | ASSOC_MGR_INFO_FLAG_QOS,
        .user_list = slurm_list_create(NULL),
    };
    assoc_mgr_info_msg_t *reply = NULL;

    if (!user)
        return false;
    struct strbuf name = {0};
    strbuf_add(&name, user->pw_name);
    slurm_list_append(request.user_list, name.data);
    if (slurm_load_assoc_mgr_info(&request, &reply) != SLURM_SUCCESS || !reply)
        return false;
    const struct accounting accounting = {reply, query_records(reply->assoc_list),
                                          query_records(reply->qos_list)};
    const struct records users = query_records(reply->user_list);
    ARRAY_EACH(record, &accounting.qoses) {
        ARRAY_PUSH(&snapshot->qoses, read_qos(reply, *record))->is_preemptible =
            snapshot->preempts_by_qos && can_be_preempted(conf, &accounting, *record);
    }
    ARRAY_EACH(record, &accounting.associations) {
        const slurmdb_assoc_rec_t *association = *record;

        if (association->user && association->acct)
            ARRAY_PUSH(&snapshot->associations, read_association(&accounting, association));
    }
    if (users.count)
        snapshot->default_account = ((const slurmdb_user_rec_t *)users.items[0])->default_acct;
    return snapshot->qoses.count;
}
