/* Nodes, tasks, cores and GPUs: the layout and the TRES strings, and their variables. */
#include "slurm/draft.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "request/gres.h"
#include "util/env.h"
#include "util/mem.h"

static enum reckoning write_nodelist(struct draft *draft, uint64_t *hosts)
{
    const struct setting *setting = settings_find(draft->options, OPT_NODELIST);

    if (!setting)
        return RECKONING_EXACT;
    /* A slash makes it a file of names, and braces a matter for the topology plugin. */
    __auto_type list = strpbrk(setting->value, "/{") ? NULL : slurm_hostlist_create(setting->value);
    if (!list)
        return reckoning_unsure(setting, &draft->why);
    const size_t room = 2 * strlen(setting->value) + 1;
    draft->job.req_nodes = mem_alloc(room, 1);
    slurm_hostlist_uniq(list);
    *hosts = (uint64_t)slurm_hostlist_count(list);
    const bool fits = slurm_hostlist_ranged_string(list, room, draft->job.req_nodes) > 0;
    slurm_hostlist_destroy(list);
    return fits ? RECKONING_EXACT : reckoning_unsure(setting, &draft->why);
}

static void export_count(struct draft *draft, const char *name, uint64_t count)
{
    if (count)
        env_set(&draft->variables, name, text_format("%" PRIu64, count));
}

/* The job's variables and flags tell what was asked for, before the GPU options add to it. */
static void export_layout(struct draft *draft, const struct layout *layout)
{
    export_count(draft, "SLURM_NTASKS", layout->tasks);
    export_count(draft, "SLURM_NPROCS", layout->tasks);
    export_count(draft, "SLURM_CPUS_PER_TASK", layout->cpus_per_task);
    export_count(draft, "SLURM_NTASKS_PER_NODE", layout->tasks_per_node);
    export_count(draft, "SLURM_NTASKS_PER_SOCKET", layout->tasks_per_socket);
    export_count(draft, "SLURM_NTASKS_PER_CORE", layout->tasks_per_core);
    export_count(draft, "SLURM_THREADS_PER_CORE", layout->threads_per_core);
    export_count(draft,
                 settings_have(draft->options, OPT_NTASKS_PER_TRES) ? "SLURM_NTASKS_PER_TRES"
                                                                    : "SLURM_NTASKS_PER_GPU",
                 layout->tasks_per_gpu);
    env_set(&draft->variables, "SLURM_HINT", layout->hint);
    if (layout->tasks)
        draft->job.bitflags |= JOB_NTASKS_SET;
    if (layout->cpus_per_task)
        draft->job.bitflags |= JOB_CPUS_SET;
    draft->warning = layout->warning;
}

static bool store16(uint16_t *member, uint64_t count)
{
    if (count)
        *member = (uint16_t)count;
    return count <= UINT16_MAX;
}

static bool store32(uint32_t *member, uint64_t count)
{
    if (count)
        *member = (uint32_t)count;
    return count <= INT32_MAX;
}

static bool store_layout(job_desc_msg_t *job, const struct layout *layout)
{
    return store32(&job->min_nodes, layout->min_nodes) &&
           store32(&job->max_nodes, layout->max_nodes) && store32(&job->num_tasks, layout->tasks) &&
           store32(&job->min_cpus, layout->min_cpus) &&
           store16(&job->pn_min_cpus, layout->min_cpus_per_node) &&
           store16(&job->cpus_per_task, layout->cpus_per_task) &&
           store16(&job->ntasks_per_node, layout->tasks_per_node) &&
           store16(&job->ntasks_per_socket, layout->tasks_per_socket) &&
           store16(&job->ntasks_per_core, layout->tasks_per_core) &&
           store16(&job->ntasks_per_tres, layout->tasks_per_gpu) &&
           store16(&job->sockets_per_node, layout->sockets_per_node) &&
           store16(&job->cores_per_socket, layout->cores_per_socket) &&
           store16(&job->threads_per_core, layout->threads_per_core);
}

static enum reckoning write_layout(struct draft *draft)
{
    struct layout layout;
    uint64_t hosts = 0;
    enum reckoning reckoning = write_nodelist(draft, &hosts);

    if (reckoning == RECKONING_EXACT)
        reckoning = layout_tasks(draft->options, hosts, &layout, &draft->why);
    if (reckoning != RECKONING_EXACT)
        return reckoning;
    export_layout(draft, &layout);
    reckoning = layout_cards(draft->options, &layout, &draft->why);
    if (reckoning != RECKONING_EXACT || store_layout(&draft->job, &layout))
        return reckoning;
    diag_set(&draft->why, NOWHERE, "a count of nodes, tasks or cores is too large for Slurm");
    return RECKONING_UNSURE;
}

/* The option's value as a TRES of the gpu; it also goes to `variable`. */
static char *gpu_tres(struct draft *draft, enum option_id id, const char *variable)
{
    const struct setting *setting = settings_find(draft->options, id);

    if (!setting)
        return NULL;
    const char *value = option_table[id].type == VALUE_TEXT
                            ? setting->value
                            : text_format("%" PRIu64, setting->number);
    env_set(&draft->variables, variable, value);
    return writable(text_format("%sgpu:%s", GRES_PREFIX, value));
}

static char *joined(const char *first, const char *second)
{
    if (first && second)
        return writable(text_format("%s,%s", first, second));
    return writable(first ? first : second);
}

static enum reckoning write_gres(struct draft *draft)
{
    const struct setting *setting = settings_find(draft->options, OPT_GRES);

    if (!setting || strcasecmp(setting->value, "none") == 0)
        return RECKONING_EXACT;
    const struct strv items = text_split(setting->value, ",");
    if (!items.count || !text_equal(strv_join(&items, ","), setting->value) ||
        strcasecmp(setting->value, "help") == 0 || strcasecmp(setting->value, "list") == 0)
        return reckoning_unsure(setting, &draft->why);
    ARRAY_EACH(item, &items) {
        const char *bare = text_after(*item, GRES_PREFIX);

        draft->job.tres_per_node =
            joined(draft->job.tres_per_node, text_format("%s%s", GRES_PREFIX, bare ? bare : *item));
    }
    return RECKONING_EXACT;
}

static enum reckoning write_binding(struct draft *draft)
{
    static const char *const plain[] = {
        "closest",
        "none",
        "@(per_task|single):+([0-9])",
        "map_gpu:+([0-9])*(,+([0-9]))",
    };
    const struct setting *setting = settings_find(draft->options, OPT_GPU_BIND);

    if (!setting)
        return RECKONING_EXACT;
    const char *mode = text_after(setting->value, "verbose,");
    draft->job.tres_bind =
        writable(text_format("%sgpu:%s", SINCE(2311) ? GRES_PREFIX : "", setting->value));
    if (!SINCE(2311))
        env_set(&draft->variables, "SLURM_GPU_BIND", setting->value);
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (fnmatch(plain[i], mode ? mode : setting->value, FNM_EXTMATCH) == 0)
            return RECKONING_EXACT;
    }
    return reckoning_unsure(setting, &draft->why);
}

/* From 23.11 the cores and cards of a task are one list, and its cards are bound to it. */
static void write_task_tres(struct draft *draft)
{
    const struct setting *cpus = settings_find(draft->options, OPT_CPUS_PER_TASK);
    const struct setting *gpus = settings_find(draft->options, OPT_GPUS_PER_TASK);
    const struct gres_items cards = gpus ? gres_cards(gpus) : (struct gres_items){0};
    const char separator = SINCE(2405) ? '=' : ':';
    job_desc_msg_t *job = &draft->job;

    if (cpus)
        job->tres_per_task = writable(text_format("cpu%c%" PRIu64, separator, cpus->number));
    ARRAY_EACH(card, &cards) {
        job->tres_per_task = joined(
            job->tres_per_task, text_format("gres/gpu%s%s%c%" PRIu64, card->type ? ":" : "",
                                            card->type ? card->type : "", separator, card->count));
        if (!job->tres_bind)
            job->tres_bind = writable(text_format("gres/gpu:per_task:%" PRIu64, card->count));
    }
    env_set(&draft->variables, "SLURM_TRES_PER_TASK", job->tres_per_task);
    env_set(&draft->variables, "SLURM_TRES_BIND", job->tres_bind);
}

enum reckoning draft_resources(struct draft *draft)
{
    job_desc_msg_t *job = &draft->job;
    enum reckoning reckoning = write_layout(draft);

    if (reckoning == RECKONING_EXACT)
        reckoning = write_binding(draft);
    if (reckoning != RECKONING_EXACT)
        return reckoning;
    job->tres_per_job = gpu_tres(draft, OPT_GPUS, "SLURM_GPUS");
    job->tres_per_node = gpu_tres(draft, OPT_GPUS_PER_NODE, "SLURM_GPUS_PER_NODE");
    job->tres_per_socket = gpu_tres(draft, OPT_GPUS_PER_SOCKET, "SLURM_GPUS_PER_SOCKET");
    job->cpus_per_tres = gpu_tres(draft, OPT_CPUS_PER_GPU, "SLURM_CPUS_PER_GPU");
    job->mem_per_tres = gpu_tres(draft, OPT_MEM_PER_GPU, "SLURM_MEM_PER_GPU");
    if (SINCE(2311))
        write_task_tres(draft);
    else
        job->tres_per_task = gpu_tres(draft, OPT_GPUS_PER_TASK, "SLURM_GPUS_PER_TASK");
    return write_gres(draft);
}
