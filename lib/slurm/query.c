#include "slurm/query.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cluster/standing.h"
#include "util/units.h"

/* The bits of AccountingStorageEnforce. They travel in every reply, so no series changes them, but
 * slurm.h does not name them. */
enum {
    ENFORCE_ASSOCIATIONS = 1 << 0,
    ENFORCE_LIMITS = 1 << 1,
    ENFORCE_QOS = 1 << 3,
};

/* Of nodes or tasks; 1 where it is not set. */
static uint64_t count_of(uint32_t count)
{
    return count && count < NO_VAL ? count : 1;
}

bool query_failed(const char *what, struct diag *error)
{
    return FAIL_HINT(error, NOWHERE, "see whether the controller is up: scontrol ping",
                     "cannot read %s: %s", what, slurm_strerror(errno));
}

struct records query_records(struct xlist *list)
{
    struct records records = {0};

    if (!list)
        return records;
    __auto_type cursor = slurm_list_iterator_create(list);
    for (void *record; (record = slurm_list_next(cursor));)
        ARRAY_PUSH(&records, record);
    slurm_list_iterator_destroy(cursor);
    return records;
}

bool query_mode_preempts(uint16_t mode)
{
    return mode & (PREEMPT_MODE_SUSPEND | PREEMPT_MODE_REQUEUE | PREEMPT_MODE_CANCEL);
}

static bool names_plugin(const char *plugins)
{
    return plugins && plugins[0] && !text_before(plugins, "/none");
}

static void add_settings(const slurm_conf_t *conf, struct snapshot *snapshot)
{
    static const char tasks_key[] = "max_array_tasks=";
    const char *tasks = conf->sched_params ? strcasestr(conf->sched_params, tasks_key) : NULL;

    snapshot->cluster = conf->cluster_name ? conf->cluster_name : "cluster";
    snapshot->rewrites_jobs = names_plugin(conf->job_submit_plugins);
    /* A federation keeps each cluster's number in the top bits of its job ids. */
    snapshot->is_federated = conf->next_job_id > MAX_JOB_ID;
    snapshot->preempts_by_qos = conf->preempt_type && text_before(conf->preempt_type, "qos");
    snapshot->tracks_memory = conf->select_type_param & SELECT_MEMORY;
    snapshot->enforces_accounts = conf->accounting_storage_enforce & ENFORCE_ASSOCIATIONS;
    snapshot->enforces_limits = conf->accounting_storage_enforce & ENFORCE_LIMITS;
    snapshot->enforces_qos = conf->accounting_storage_enforce & ENFORCE_QOS;
    snapshot->needs_every_partition = conf->enforce_part_limits == PARTITION_ENFORCE_ALL;
    snapshot->max_array_size = conf->max_array_sz;
    snapshot->max_array_tasks =
        tasks ? strtoull(tasks + strlen(tasks_key), NULL, 10) : conf->max_array_sz;
    snapshot->gres_names = text_split(conf->gres_plugins, ",");
}

static bool is_all(const char *list)
{
    return !list || !list[0] || strcasecmp(list, "ALL") == 0;
}

static struct access read_access(const char *allowed, const char *denied)
{
    return (struct access){text_split(is_all(allowed) ? NULL : allowed, ","),
                           text_split(denied, ",")};
}

static uint64_t read_limit(uint32_t value)
{
    return value >= NO_VAL ? NO_LIMIT : value;
}

/* The partition's, or else the cluster's, or 0. */
static uint64_t card_default(const slurm_conf_t *conf, const partition_info_t *info, uint16_t type)
{
    const struct records lists[] = {query_records(info->job_defaults_list),
                                    query_records(conf->job_defaults_list)};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        ARRAY_EACH(record, &lists[i]) {
            const job_defaults_t *item = *record;

            if (item->type == type)
                return item->value;
        }
    }
    return 0;
}

/* One field holds the figure per node, or with a flag the one per CPU. */
static void read_memory(const slurm_conf_t *conf, const partition_info_t *info,
                        struct partition *partition)
{
    const uint64_t most = info->max_mem_per_cpu ? info->max_mem_per_cpu : conf->max_mem_per_cpu;
    const uint64_t usual = info->def_mem_per_cpu ? info->def_mem_per_cpu : conf->def_mem_per_cpu;
    const uint64_t size = most & ~MEM_PER_CPU ? most & ~MEM_PER_CPU : NO_LIMIT;

    partition->max_ram_per_cpu = most & MEM_PER_CPU ? size : NO_LIMIT;
    partition->max_ram_per_node = most & MEM_PER_CPU ? NO_LIMIT : size;
    partition->default_ram_per_gpu = card_default(conf, info, JOB_DEF_MEM_PER_GPU);
    if ((usual & MEM_PER_CPU) && !partition->default_ram_per_gpu)
        partition->default_ram_per_cpu = usual & ~MEM_PER_CPU;
}

static struct partition read_partition(const slurm_conf_t *conf, const partition_info_t *info)
{
    const bool is_root = getuid() == 0;
    const bool is_trusted = is_root || getuid() == conf->slurm_user_id;
    struct partition partition = {
        .name = info->name,
        .is_default = info->flags & PART_FLAG_DEFAULT,
        .is_hidden = info->flags & PART_FLAG_HIDDEN,
        .is_whole_node = info->max_share == 0 || text_before(conf->select_type, "/linear"),
        .is_closed = !(info->state_up & PARTITION_SUBMIT),
        .is_stopped = !(info->state_up & PARTITION_SCHED),
        .needs_reservation = info->flags & PART_FLAG_REQ_RESV,
        .bars_user = ((info->flags & PART_FLAG_ROOT_ONLY) && !is_trusted) ||
                     ((info->flags & PART_FLAG_NO_ROOT) && is_root),
        .alternate = info->alternate,
        .qos = info->qos_char,
        .billing = info->billing_weights_str,
        .accounts = read_access(info->allow_accounts, info->deny_accounts),
        .qoses = read_access(info->allow_qos, info->deny_qos),
        .nodes = info->total_nodes,
        .max_time = info->max_time >= NO_VAL ? MINUTES_UNLIMITED : info->max_time,
        .default_time = info->default_time == NO_VAL ? 0 : info->default_time,
        .min_nodes = info->min_nodes,
        .default_cpus_per_gpu = card_default(conf, info, JOB_DEF_CPU_PER_GPU),
        .max_nodes = read_limit(info->max_nodes),
        .max_cpus_per_node = read_limit(info->max_cpus_per_node),
    };

    read_memory(conf, info, &partition);
    return partition;
}

/* The controller is the judge of AllowGroups: without SHOW_ALL it leaves out other groups'
 * partitions, and hidden ones, of which it thus tells nothing. */
static void mark_other_groups(const partition_info_msg_t *all, struct snapshot *snapshot)
{
    partition_info_msg_t *shown = NULL;

    for (uint32_t i = 0; i < all->record_count; i++) {
        struct partition *partition = &snapshot->partitions.items[i];
        bool is_shown = false;

        if (is_all(all->partition_array[i].allow_groups) || partition->is_hidden)
            continue;
        if (!shown && slurm_load_partitions(0, &shown, SHOW_LOCAL) != SLURM_SUCCESS)
            return;
        for (uint32_t j = 0; j < shown->record_count; j++)
            is_shown |= text_equal(shown->partition_array[j].name, partition->name);
        partition->bars_user |= !is_shown;
    }
}

/* `node_inx` holds pairs of first and last node, and ends in -1. */
static bool share_nodes(const partition_info_t *one, const partition_info_t *other)
{
    for (const int32_t *a = one->node_inx; a && a[0] >= 0; a += 2) {
        for (const int32_t *b = other->node_inx; b && b[0] >= 0; b += 2) {
            if (a[0] <= b[1] && b[0] <= a[1])
                return true;
        }
    }
    return false;
}

static bool yields_to_partition(const slurm_conf_t *conf, const partition_info_msg_t *all,
                                const partition_info_t *info)
{
    const uint16_t mode = info->preempt_mode == NO_VAL16 ? conf->preempt_mode : info->preempt_mode;

    for (uint32_t i = 0; query_mode_preempts(mode) && i < all->record_count; i++) {
        const partition_info_t *other = &all->partition_array[i];

        if (other->priority_tier > info->priority_tier && share_nodes(info, other))
            return true;
    }
    return false;
}

/* Where the QoS is in doubt, so is the job's safety. */
static bool yields_to_qos(const struct snapshot *snapshot, const struct partition *partition)
{
    struct standing standing;
    bool any = snapshot->hides_accounting;

    if (standing_usual(snapshot, partition, &standing) && standing.qos)
        return standing.qos->is_preemptible;
    const struct strv choices = standing_qos_choices(&standing);
    ARRAY_EACH(name, &choices)
        any |= snapshot_qos(snapshot, *name)->is_preemptible;
    return any;
}

static void add_partitions(const slurm_conf_t *conf, const partition_info_msg_t *all,
                           struct snapshot *snapshot)
{
    for (uint32_t i = 0; i < all->record_count; i++)
        ARRAY_PUSH(&snapshot->partitions, read_partition(conf, &all->partition_array[i]));
    mark_other_groups(all, snapshot);
    for (uint32_t i = 0; i < all->record_count; i++) {
        struct partition *partition = &snapshot->partitions.items[i];

        if (snapshot->preempts_by_qos)
            partition->is_preemptible = yields_to_qos(snapshot, partition);
        else if (names_plugin(conf->preempt_type))
            partition->is_preemptible = yields_to_partition(conf, all, &all->partition_array[i]);
        snapshot->is_partial |= snapshot_hides_nodes(snapshot, partition);
    }
}

static void add_reservations(const slurm_conf_t *conf, struct snapshot *snapshot)
{
    reserve_info_msg_t *all = NULL;
    const bool is_read = slurm_load_reservations(0, &all) == SLURM_SUCCESS && all;

    snapshot->hides_reservations = !is_read || (conf->private_data & PRIVATE_DATA_RESERVATIONS);
    for (uint32_t i = 0; is_read && i < all->record_count; i++) {
        const reserve_info_t *info = &all->reservation_array[i];
        const bool confines =
            info->node_cnt && !(info->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES));

        if (info->name)
            ARRAY_PUSH(&snapshot->reservations,
                       {info->name, info->partition, confines ? info->node_list : NULL});
    }
}

static void add_licences(struct snapshot *snapshot)
{
    license_info_msg_t *all = NULL;

    snapshot->hides_licences = slurm_load_licenses(0, &all, SHOW_ALL) != SLURM_SUCCESS || !all;
    for (uint32_t i = 0; !snapshot->hides_licences && i < all->num_lic; i++) {
        if (all->lic_array[i].name)
            ARRAY_PUSH(&snapshot->licences, {all->lic_array[i].name, all->lic_array[i].total});
    }
}

/* Whether a call succeeded, or failed only because the site keeps the data private. */
static bool is_answer(int result, struct snapshot *snapshot)
{
    const bool is_private = result != SLURM_SUCCESS && errno == ESLURM_ACCESS_DENIED;

    snapshot->is_partial |= is_private;
    return result == SLURM_SUCCESS || is_private;
}

bool query_snapshot(bool with_load, struct snapshot *snapshot, struct diag *error)
{
    const uint16_t show = SHOW_ALL | SHOW_LOCAL;
    slurm_conf_t *conf = NULL;
    partition_info_msg_t *partitions = NULL;
    node_info_msg_t *nodes = NULL;

    if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
        return query_failed("the cluster's settings", error);
    add_settings(conf, snapshot);
    if (!is_answer(slurm_load_partitions(0, &partitions, show), snapshot))
        return query_failed("the cluster's partitions", error);
    if (!is_answer(slurm_load_node(0, &nodes, show | SHOW_DETAIL | SHOW_MIXED), snapshot))
        return query_failed("the cluster's nodes", error);
    if (nodes && partitions)
        slurm_populate_node_partitions(nodes, partitions);
    if (nodes)
        query_add_nodes(conf, nodes, snapshot);
    if (names_plugin(conf->accounting_storage_type))
        snapshot->hides_accounting = !query_add_accounts(conf, snapshot);
    if (partitions)
        add_partitions(conf, partitions, snapshot);
    add_reservations(conf, snapshot);
    add_licences(snapshot);
    return !with_load || query_add_load(snapshot, error);
}

struct gres_items query_asked(const slurm_job_info_t *job, const char *name)
{
    const struct {
        const char *list;
        uint64_t times;
    } requests[] = {
        {job->tres_per_job, 1},
        {job->tres_per_node, count_of(job->num_nodes)},
        {job->tres_per_task, count_of(job->num_tasks)},
        {job->tres_per_socket, count_of(job->num_nodes)},
    };
    struct gres_items asked = {0};

    /* Where a job has several, they describe the same cards. */
    for (size_t i = 0; i < COUNT_OF(requests) && !asked.count; i++) {
        const struct gres_items items = gres_parse(requests[i].list);

        ARRAY_EACH(item, &items) {
            if (text_equal(item->name, name))
                ARRAY_PUSH(&asked, *item)->count *= requests[i].times;
        }
    }
    return asked;
}
