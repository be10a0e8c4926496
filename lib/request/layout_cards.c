/* What the GPU options imply for nodes, tasks and cores. Slurm works on each type of card apart;
 * a job that names more than one is left to sbatch. */
#include "request/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "request/gres.h"
#include "request/series.h"

/* The cards that one option asks for. */
struct share {
    uint64_t count;
    const struct setting *setting;
};

struct cards {
    const struct settings *options;
    struct layout *layout;
    struct diag *why;

    struct share job, node, socket, task;
    const struct setting *first;  /* to ask for whole cards */
    const struct setting *shared; /* asks for shards or MPS */
    const char *type;
    uint64_t total; /* the most that any one option implies */
};

static void raise_to(uint64_t *value, uint64_t least)
{
    if (*value < least)
        *value = least;
}

/* Whether every Slurm series reads the item as gres_parse() did. */
static bool is_plain(const struct gres_item *item, enum option_id id)
{
    const char *text = text_after(item->text, SINCE(2311) ? "gres/" : "gres:");
    const char *stem = item->type ? text_format("gpu:%s", item->type) : "gpu";

    if (!text)
        text = item->text;
    if (text_equal(text, text_format("%s:%" PRIu64, stem, item->count)))
        return true;
    return text_equal(text, stem) && id != OPT_GPUS_PER_TASK &&
           !(item->type && isdigit((unsigned char)*item->type));
}

/* `times` is how often the count recurs in the job, or 0 if that is not known. */
static enum reckoning read_share(struct cards *cards, enum option_id id, struct share *share,
                                 uint64_t times)
{
    const struct setting *setting = settings_find(cards->options, id);
    const struct gres_items items = setting ? gres_cards(setting) : (struct gres_items){0};

    if (setting && id != OPT_GRES && (items.count != 1 || strchr(setting->value, ',')))
        return reckoning_unsure(setting, cards->why);
    ARRAY_EACH(item, &items) {
        const bool is_gpu = text_equal(item->name, "gpu");

        if (is_gpu && !is_plain(item, id))
            return reckoning_unsure(setting, cards->why);
        if (item->count && !is_gpu)
            cards->shared = setting;
        if (!item->count || !is_gpu)
            continue;
        if (cards->first && !text_equal(cards->type, item->type))
            return reckoning_unsure(setting, cards->why);
        cards->first = cards->first ? cards->first : setting;
        cards->type = item->type;
        *share = (struct share){item->count, setting};
        raise_to(&cards->total, item->count * (times ? times : 1));
    }
    return RECKONING_EXACT;
}

static uint64_t count_sockets(const struct layout *layout)
{
    if (layout->min_nodes && layout->sockets_per_node)
        return layout->min_nodes * layout->sockets_per_node;
    if (layout->tasks && layout->tasks_per_socket)
        return (layout->tasks + layout->tasks_per_socket - 1) / layout->tasks_per_socket;
    return SINCE(2405) ? layout->sockets_per_node : 0;
}

static enum reckoning read_shares(struct cards *cards)
{
    const struct layout *layout = cards->layout;
    const struct {
        enum option_id id;
        struct share *share;
        uint64_t times;
    } sources[] = {
        {OPT_GPUS, &cards->job, 1},
        {OPT_GPUS_PER_NODE, &cards->node, layout->min_nodes},
        {OPT_GRES, &cards->node, layout->min_nodes},
        {OPT_GPUS_PER_SOCKET, &cards->socket, count_sockets(layout)},
        {OPT_GPUS_PER_TASK, &cards->task, layout->tasks},
    };
    enum reckoning reckoning = RECKONING_EXACT;

    for (size_t i = 0; i < COUNT_OF(sources) && reckoning == RECKONING_EXACT; i++)
        reckoning = read_share(cards, sources[i].id, sources[i].share, sources[i].times);
    return reckoning;
}

static void assume_tasks(const struct settings *options, struct layout *layout)
{
    const bool per_task =
        settings_have(options, OPT_GPUS_PER_TASK) || (SINCE(2311) && layout->cpus_per_task);

    if (layout->tasks || !layout->min_nodes || layout->min_nodes != layout->max_nodes)
        return;
    if (layout->tasks_per_gpu)
        layout->tasks = layout->min_nodes * layout->tasks_per_gpu;
    else if (per_task && layout->tasks_per_node)
        layout->tasks = layout->min_nodes * layout->tasks_per_node;
    else if (per_task && !layout->cpus_per_task)
        layout->tasks = layout->min_nodes;
}

static bool needs(const struct cards *cards, const struct setting *setting, const char *what,
                  const char *hint)
{
    return FAIL_HINT(cards->why, setting->origin, hint, "%s needs %s", setting_typed(setting),
                     what);
}

static bool conflict(const struct cards *cards, const struct setting *one,
                     const struct setting *other, const char *reason)
{
    reckoning_conflict(one, other, reason, cards->why);
    return false;
}

static const struct setting *find_tasks_per_gpu(const struct cards *cards)
{
    const struct setting *setting = settings_find(cards->options, OPT_NTASKS_PER_TRES);

    return setting ? setting : settings_find(cards->options, OPT_NTASKS_PER_GPU);
}

/* --ntasks-per-gpu gives the tasks from the cards, or else the cards from the tasks. */
static bool apply_tasks_per_gpu(struct cards *cards)
{
    struct layout *layout = cards->layout;
    const struct setting *setting = find_tasks_per_gpu(cards);

    if (!setting)
        return true;
    if (cards->first) {
        layout->tasks = cards->total * setting->number;
        return true;
    }
    if (!layout->tasks || layout->tasks % setting->number)
        return needs(cards, setting, "a count of GPUs, or of tasks that is a multiple of it",
                     "add --gpus=1");
    cards->first = setting;
    cards->total = layout->tasks / setting->number;
    cards->job = (struct share){cards->total, setting};
    return true;
}

/* Where both are given, `whole` is made of `part`s, and that many is `*count`. */
static bool divide(const struct cards *cards, struct share whole, struct share part,
                   const char *unit, uint64_t *count)
{
    if (!whole.count || !part.count)
        return true;
    if (whole.count % part.count)
        return conflict(cards, whole.setting, part.setting,
                        "the first is not a multiple of the second");
    const uint64_t implied = whole.count / part.count;
    if (*count && *count != implied)
        return conflict(
            cards, whole.setting, part.setting,
            text_format("that makes %" PRIu64 " %s, not %" PRIu64, implied, unit, *count));
    *count = implied;
    return true;
}

static bool fit_nodes(struct cards *cards)
{
    struct layout *layout = cards->layout;
    uint64_t nodes = 0;

    if (!divide(cards, cards->job, cards->node, "nodes", &nodes))
        return false;
    if (nodes && (nodes < layout->min_nodes || (layout->max_nodes && nodes > layout->max_nodes)))
        return conflict(cards, cards->job.setting, cards->node.setting,
                        text_format("that makes a node count of %" PRIu64
                                    ", which the job's other options rule out",
                                    nodes));
    if (nodes)
        layout->min_nodes = layout->max_nodes = nodes;
    return true;
}

static bool fit_sockets(struct cards *cards)
{
    struct layout *layout = cards->layout;

    if (cards->socket.count && !layout->sockets_per_node)
        return needs(cards, cards->socket.setting, "a count of sockets",
                     "add --sockets-per-node=1");
    if (cards->job.count && cards->socket.count > cards->job.count)
        return conflict(cards, cards->job.setting, cards->socket.setting,
                        "one socket would have more than the job");
    return divide(cards, cards->node, cards->socket, "sockets", &layout->sockets_per_node);
}

static bool fit_tasks(struct cards *cards)
{
    struct layout *layout = cards->layout;

    if (!cards->task.count)
        return true;
    if (!divide(cards, cards->job, cards->task, "tasks", &layout->tasks))
        return false;
    if (!layout->tasks)
        return needs(cards, cards->task.setting, "a count of tasks", "add --ntasks=1");
    if (!cards->job.count)
        cards->job = (struct share){layout->tasks * cards->task.count, cards->task.setting};
    /* --cpus-per-gpu belongs to the untyped card, and so says nothing of a typed one. */
    if (!cards->type && !layout->cpus_per_task)
        layout->cpus_per_task =
            settings_number(cards->options, OPT_CPUS_PER_GPU, 0) * cards->task.count;
    return divide(cards, cards->node, cards->task, "tasks per node", &layout->tasks_per_node) &&
           divide(cards, cards->socket, cards->task, "tasks per socket", &layout->tasks_per_socket);
}

static bool fit_job(struct cards *cards)
{
    struct layout *layout = cards->layout;

    if (cards->job.count && cards->job.count < layout->min_nodes)
        return FAIL_HINT(
            cards->why, cards->job.setting->origin, "ask for fewer nodes or for more GPUs",
            "%s gives fewer GPUs than the job's %" PRIu64 " nodes, and each node needs one",
            setting_typed(cards->job.setting), layout->min_nodes);
    if (cards->job.count && cards->job.count < layout->max_nodes)
        layout->max_nodes = cards->job.count;
    return true;
}

static bool check_companions(const struct cards *cards)
{
    const struct setting *memory = settings_find(cards->options, OPT_MEM_PER_GPU);
    const struct setting *cpus = settings_find(cards->options, OPT_CPUS_PER_GPU);

    if (cards->first && cards->shared)
        return cards->first == cards->shared
                   ? needs(cards, cards->first, "whole GPUs or shares of one, not both", NULL)
                   : conflict(cards, cards->first, cards->shared,
                              "a job has whole GPUs or shares of one");
    if (!cards->first && memory)
        return needs(cards, memory, "a request for GPUs", "add --gpus=1, or use --mem");
    if (!cards->first && cpus && (cards->shared || SINCE(2302)))
        return needs(cards, cpus, "a request for GPUs", "add --gpus=1, or use --cpus-per-task");
    return true;
}

/* Slurm passes over a count of zero in some of its checks and not in others. */
static const struct setting *find_zero(const struct cards *cards)
{
    const struct setting *per_task = settings_find(cards->options, OPT_GPUS_PER_TASK);
    const struct setting *memory = settings_find(cards->options, OPT_MEM_PER_GPU);
    const struct layout *layout = cards->layout;

    if (per_task && !cards->task.count && SINCE(2311))
        return per_task;
    if (cards->first)
        return NULL;
    if (memory && !memory->number)
        return memory;
    return layout->tasks && layout->tasks < layout->tasks_per_gpu ? find_tasks_per_gpu(cards)
                                                                  : NULL;
}

static void raise_cpus(const struct cards *cards, struct layout *layout)
{
    const struct gres_items others = gres_parse(settings_value(cards->options, OPT_GRES));

    if (SINCE(2405))
        raise_to(&layout->min_cpus,
                 settings_number(cards->options, OPT_CPUS_PER_GPU, 0) * cards->total);
    if ((cards->first || gres_total(&others)) && SINCE(2505))
        raise_to(&layout->min_cpus, layout->cpus_per_task * layout->tasks);
}

enum reckoning layout_cards(const struct settings *options, struct layout *layout, struct diag *why)
{
    struct cards cards = {options, layout, .why = why};
    const struct setting *per_node = settings_find(options, OPT_GPUS_PER_NODE);
    const struct setting *gres = settings_find(options, OPT_GRES);

    if (per_node && gres && SINCE(2605) &&
        (text_after(gres->value, "gpu") || strstr(gres->value, ",gpu") ||
         strstr(gres->value, "gres/gpu")))
        return reckoning_conflict(per_node, gres, "Slurm takes only one of them", why);
    assume_tasks(options, layout);
    const enum reckoning reckoning = read_shares(&cards);
    if (reckoning != RECKONING_EXACT)
        return reckoning;
    /* Merging a typed card with --cpus-per-gpu makes Slurm forget the conflict with shards. */
    if (cards.type && cards.shared && settings_have(options, OPT_CPUS_PER_GPU))
        return reckoning_unsure(cards.shared, why);
    const struct setting *zero = find_zero(&cards);
    if (zero)
        return reckoning_unsure(zero, why);
    if (!apply_tasks_per_gpu(&cards) || !check_companions(&cards) || !fit_nodes(&cards) ||
        !fit_sockets(&cards) || !fit_tasks(&cards) || !fit_job(&cards))
        return RECKONING_INVALID;
    raise_cpus(&cards, layout);
    return RECKONING_EXACT;
}

enum reckoning layout_whole(const struct settings *options, uint64_t hosts, struct layout *layout,
                            struct diag *why)
{
    const enum reckoning reckoning = layout_tasks(options, hosts, layout, why);

    return reckoning == RECKONING_EXACT ? layout_cards(options, layout, why) : reckoning;
}

bool layout_cards_conflict(const struct settings *options, uint64_t hosts)
{
    struct layout layout;
    struct diag why;

    return layout_tasks(options, hosts, &layout, &why) == RECKONING_EXACT &&
           layout_cards(options, &layout, &why) == RECKONING_INVALID;
}
