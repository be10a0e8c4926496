#include "plan/shape.h"

#include <sys/param.h>

#include "request/gres.h"
#include "util/hosts.h"
#include "util/units.h"

/* No cluster comes near it, and products of two such counts cannot overflow. */
#define MOST ((uint64_t)INT32_MAX)

static uint64_t product(uint64_t a, uint64_t b)
{
    return MIN(MIN(a, MOST) * MIN(b, MOST), MOST);
}

static uint64_t read_count(const char *text)
{
    uint64_t count = 0;

    return text && units_parse_count(text, &count) ? count : 0;
}

static void read_cards(const struct settings *options, const struct setting *setting,
                       struct counts *counts)
{
    const struct gres_items cards = gres_cards(setting);
    const uint64_t count = MIN(gres_total(&cards), MOST);

    if (!cards.count)
        return;
    if (!counts->request || setting->origin.layer >= counts->request->origin.layer)
        counts->request = setting;
    ARRAY_EACH(card, &cards) {
        if (card->type)
            strv_add_once(&counts->types, card->type);
    }
    counts->is_mps |= text_equal(cards.items[0].name, "mps");
    if (!text_equal(cards.items[0].name, "gpu"))
        counts->shards = count;
    else if (setting->id == OPT_GPUS)
        counts->total = count;
    else if (setting->id == OPT_GPUS_PER_TASK || setting->id == OPT_TRES_PER_TASK)
        counts->per_task = count;
    else if (setting->id == OPT_GPUS_PER_SOCKET)
        counts->per_node =
            product(count, MAX(read_count(settings_value(options, OPT_SOCKETS_PER_NODE)), 1));
    else
        counts->per_node = count;
}

struct counts counts_read(const struct settings *options)
{
    const struct strv bounds = text_split(settings_value(options, OPT_NODES), "-,:");
    struct counts counts = {
        .tasks = settings_number(options, OPT_NTASKS, 0),
        .tasks_per_node = settings_number(options, OPT_NTASKS_PER_NODE, 0),
        .tasks_per_gpu = settings_number(options, OPT_NTASKS_PER_GPU, 0),
    };

    ARRAY_EACH(setting, options)
        read_cards(options, setting, &counts);
    if (bounds.count) {
        counts.nodes = read_count(bounds.items[0]);
        counts.nodes_vary =
            !counts.nodes || !text_equal(bounds.items[0], bounds.items[bounds.count - 1]);
        counts.most_nodes = read_count(bounds.items[bounds.count - 1]);
        /* sbatch cuts the nodes down to the tasks. */
        counts.nodes = counts.tasks ? MIN(counts.nodes, counts.tasks) : counts.nodes;
    } else if (counts.tasks && counts.tasks_per_node) {
        counts.nodes = units_divide(counts.tasks, counts.tasks_per_node);
    } else if (counts.total && counts.per_node) {
        counts.nodes = units_divide(counts.total, counts.per_node);
    } else {
        counts.nodes = hosts_expand(settings_value(options, OPT_NODELIST)).count;
        counts.nodes_vary = settings_have(options, OPT_NODEFILE) ||
                            (settings_have(options, OPT_NODELIST) && !counts.nodes);
    }
    return counts;
}

uint64_t counts_gpus(const struct counts *counts)
{
    const uint64_t nodes = MAX(counts->nodes, 1);
    const uint64_t tasks =
        counts->tasks ? counts->tasks : product(nodes, MAX(counts->tasks_per_node, 1));

    if (counts->total)
        return counts->total;
    if (counts->per_node)
        return product(counts->per_node, nodes);
    if (counts->per_task)
        return product(counts->per_task, tasks);
    if (counts->tasks_per_gpu && counts->tasks)
        return units_divide(counts->tasks, counts->tasks_per_gpu);
    return counts->shards ? nodes : 0;
}

uint64_t counts_exact_nodes(const struct counts *counts)
{
    if (counts->nodes_vary)
        return 0;
    if (counts->nodes)
        return counts->nodes;
    return counts->tasks == 1 || (!counts->tasks && counts->total <= 1);
}

static uint64_t tasks_on_a_node(const struct counts *counts, const struct shape *shape)
{
    if (counts->tasks)
        return units_divide(counts->tasks, shape->nodes);
    if (counts->tasks_per_node)
        return counts->tasks_per_node;
    if (counts->tasks_per_gpu && shape->gpus)
        return product(counts->tasks_per_gpu, shape->gpus_per_node);
    return counts->per_task ? units_divide(shape->gpus_per_node, counts->per_task) : 1;
}

struct shape shape_measure(const struct settings *options, uint64_t gpus, uint64_t nodes)
{
    const struct counts counts = counts_read(options);
    const uint64_t cpus_per_gpu = settings_number(options, OPT_CPUS_PER_GPU, 0);
    const char *exclusive = settings_value(options, OPT_EXCLUSIVE);
    struct shape shape = {gpus, MAX(nodes, 1), units_divide(gpus, nodes),
                          .minutes = settings_number(options, OPT_TIME, 0)};

    shape.is_open = counts.nodes_vary || (!counts.nodes && counts.tasks > 1);
    /* --exclusive=user and its like keep others off the node, but give the job no more of it. */
    shape.takes_node = settings_have(options, OPT_EXCLUSIVE) &&
                       (!exclusive || !*exclusive || text_equal(exclusive, "exclusive"));
    shape.tasks_per_node = tasks_on_a_node(&counts, &shape);
    shape.cpus_per_node =
        cpus_per_gpu && gpus
            ? product(cpus_per_gpu, shape.gpus_per_node)
            : product(settings_number(options, OPT_CPUS_PER_TASK, 1), shape.tasks_per_node);
    shape.cpus_per_node = MAX(shape.cpus_per_node, settings_number(options, OPT_MINCPUS, 1));
    shape.ram_per_node =
        settings_number(options, OPT_MEM, 0) +
        product(settings_number(options, OPT_MEM_PER_CPU, 0), shape.cpus_per_node) +
        product(settings_number(options, OPT_MEM_PER_GPU, 0), shape.gpus_per_node);
    return shape;
}

struct shape shape_of(const struct settings *options)
{
    const struct counts counts = counts_read(options);

    return shape_measure(options, counts_gpus(&counts), counts.nodes);
}

struct shape shape_of_script(const struct request *request)
{
    struct settings directives = {0};

    ARRAY_EACH(setting, &request->written) {
        if (setting->origin.layer == LAYER_SBATCH)
            ARRAY_PUSH(&directives, *setting);
    }
    return shape_of(&directives);
}

bool shape_spans(const struct shape *shape)
{
    return shape->nodes > 1 || shape->is_open;
}
