#include "preflight/room.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "request/series.h"
#include "util/nearest.h"
#include "util/units.h"

struct search {
    const struct snapshot *snapshot;
    const struct partition *partition;
    const struct demand *demand;
    const struct need *need; /* the one being measured */
    struct room room;
    unsigned progress;
};

/* How much of something each node of a class can give the job. */
typedef uint64_t measure(const struct search *search, const struct node_class *class);

static bool is_short_of_threads(const struct search *search)
{
    const struct settings *options = search->demand->options;

    ARRAY_EACH(class, &search->snapshot->classes) {
        if (strv_has(&class->partitions, search->partition->name) &&
            (class_cpus(class, options) < class->cpus ||
             settings_number(options, OPT_NTASKS_PER_CORE, NO_LIMIT) < class->threads))
            return true;
    }
    return false;
}

static bool fail(struct search *search, struct fault fault)
{
    search->room.fault = fault;
    search->room.fault.progress = search->progress;
    /* Later series accept more --gpus than the job's nodes can have. */
    search->room.fault.is_accepted =
        SINCE(2302) && search->need && search->need->setting->id == OPT_GPUS &&
        search->need->item.count > 1 && !text_equal(fault.diag.rule, "unknown-gpu-type");
    if (fault.allowed && !search->need && is_short_of_threads(search))
        strv_add(&search->room.fault.diag.details,
                 "the job leaves some hardware threads of each core unused");
    search->room.classes.count = 0;
    return false;
}

static uint64_t cpus_of(const struct search *search, const struct node_class *class)
{
    return MIN(class_cpus(class, search->demand->options), search->partition->max_cpus_per_node);
}

/* Where Slurm does not hand memory out, it only compares --mem with the node's. */
static uint64_t usable_ram(const struct search *search, const struct node_class *class)
{
    return search->snapshot->tracks_memory || settings_have(search->demand->options, OPT_MEM)
               ? class->ram
               : NO_LIMIT;
}

/* Slurm meets MaxMemPerCPU by adding cores, so the node's cores bound its RAM. */
static uint64_t ram_of(const struct search *search, const struct node_class *class)
{
    return MIN(usable_ram(search, class),
               demand_product(cpus_of(search, class), search->partition->max_ram_per_cpu));
}

/* A node's shards may be listed without the type of their card. */
static uint64_t gres_of(const struct search *search, const struct node_class *class)
{
    const struct gres_item *item = &search->need->item;

    return class_gres_count(class, item->name, text_equal(item->name, "gpu") ? item->type : NULL);
}

static uint64_t per(uint64_t whole, uint64_t each)
{
    return each ? whole / each : NO_LIMIT;
}

static uint64_t usable_gres_of(const struct search *search, const struct node_class *class)
{
    const struct settings *options = search->demand->options;
    const uint64_t by_cpus =
        per(cpus_of(search, class), settings_number(options, OPT_CPUS_PER_GPU, 0));
    const uint64_t by_ram =
        per(usable_ram(search, class), settings_number(options, OPT_MEM_PER_GPU, 0));
    const uint64_t count = gres_of(search, class);

    return text_equal(search->need->item.name, "gpu") ? MIN(count, MIN(by_cpus, by_ram)) : count;
}

static uint64_t tasks_of(const struct search *search, const struct node_class *class)
{
    const struct demand *demand = search->demand;
    const uint64_t by_ram =
        per(usable_ram(search, class), settings_number(demand->options, OPT_MEM_PER_CPU, 0));
    const uint64_t by_cpus = per(MIN(cpus_of(search, class), by_ram), demand->cpus_per_task);
    uint64_t tasks = MIN(by_cpus, demand->most_tasks_on_node);
    const uint64_t per_core = settings_number(demand->options, OPT_NTASKS_PER_CORE, 0);

    if (per_core && demand->cpus_per_task)
        tasks = MIN(tasks, class->cpus / MAX(class->threads, 1) * per_core);
    ARRAY_EACH(need, &demand->needs) {
        const uint64_t by_gres =
            per(gres_of(&(struct search){.need = need}, class), need->for_each_task);

        tasks = MIN(tasks, by_gres);
    }
    return MIN(tasks, UINT32_MAX);
}

static uint64_t count_nodes(const struct class_list *classes)
{
    uint64_t nodes = 0;

    ARRAY_EACH(class, classes)
        nodes += (*class)->nodes;
    return nodes;
}

/* Goes before "node" once some have been ruled out. */
static const char *qualifier(const struct search *search)
{
    return count_nodes(&search->room.classes) < search->partition->nodes ? "suitable " : "";
}

static bool keep_features(struct search *search)
{
    const struct demand *demand = search->demand;
    const struct setting *setting = settings_find(demand->options, OPT_CONSTRAINT);
    const char *suitable = qualifier(search);
    struct class_list kept = {0};

    /* While Slurm tries a preference, it stands in for the constraint. */
    ARRAY_EACH(class, &search->room.classes) {
        if (constraint_matches(&demand->constraint, &(*class)->features) ||
            (demand->preference.count &&
             constraint_matches(&demand->preference, &(*class)->features)))
            ARRAY_PUSH(&kept, *class);
    }
    search->room.classes = kept;
    return kept.count ||
           fail(search, fault_make("no-such-node", setting,
                                   "no %snode of the partition %s has the features %s", suitable,
                                   search->partition->name, setting->value));
}

static struct strv types_anywhere(const struct snapshot *snapshot, const char *name)
{
    struct strv types = {0};

    ARRAY_EACH(class, &snapshot->classes) {
        ARRAY_EACH(gres, &class->gres) {
            if (gres->type && text_equal(gres->name, name))
                strv_add_once(&types, gres->type);
        }
    }
    return types;
}

static struct fault lack_gres(const struct search *search, const char *suitable)
{
    const struct need *need = search->need;
    const struct gres_item *item = &need->item;
    const struct strv types = types_anywhere(search->snapshot, item->name);
    const char *noun = text_equal(item->name, "gpu") ? "GPU" : item->name;

    if (!item->type || strv_has(&types, item->type) || search->snapshot->is_partial) {
        return fault_make(
            "no-such-node", need->setting, "no %snode of the partition %s has any %s%s%s", suitable,
            search->partition->name, item->type ? item->type : "", item->type ? " " : "", noun);
    }
    struct fault fault = fault_make("unknown-gpu-type", need->setting,
                                    "the cluster has no %s of the type '%s'", noun, item->type);
    const char *nearest = nearest_name(item->type, &types);
    fault.diag.hint = types.count ? nearest_hint(item->type, &types, "types")
                                  : "its cards have no types, so leave the type out";
    if (nearest) {
        fault.cure = need->setting->id;
        fault.cure_value = text_replace(need->setting->value, item->type, nearest);
    }
    return fault;
}

/* Keeps the classes that have `asked` of a resource on each node. */
static bool keep_enough(struct search *search, const char *resource, uint64_t asked, measure *has)
{
    const char *suitable = qualifier(search);
    struct class_list kept = {0};
    uint64_t most = 0;

    search->progress++;
    ARRAY_EACH(class, &search->room.classes) {
        const uint64_t amount = has(search, *class);

        most = MAX(most, amount);
        if (amount >= asked)
            ARRAY_PUSH(&kept, *class);
    }
    search->room.classes = kept;
    if (kept.count)
        return true;
    if (!most && has == gres_of)
        return fail(search, lack_gres(search, suitable));
    search->progress++;
    struct fault fault = fault_excess(
        "node-size", search->demand, resource, asked, most,
        text_format(" on one node, and the largest %snode of the partition %s offers %s", suitable,
                    search->partition->name, fault_amount(resource, most)));
    fault.limit = "what a node can give";
    return fail(search, fault);
}

/* Whether a job can have the node to itself, as 1 or 0. */
static uint64_t whole_of(const struct search *search, const struct node_class *class)
{
    return class->cpus <= search->partition->max_cpus_per_node;
}

static bool keep_whole_nodes(struct search *search)
{
    const struct setting *exclusive = settings_find(search->demand->options, OPT_EXCLUSIVE);

    return !search->demand->is_exclusive || keep_enough(search, "node", 1, whole_of) ||
           fail(search, fault_make("node-size", exclusive,
                                   "the job asks for whole nodes, and the partition %s gives out "
                                   "%s of each at most (MaxCPUsPerNode)",
                                   search->partition->name,
                                   fault_amount("cpu", search->partition->max_cpus_per_node)));
}

/* A job that has a node to itself gets --mem-per-cpu for every core of it. */
static uint64_t ram_per_cpu_of(const struct search *search, const struct node_class *class)
{
    return per(usable_ram(search, class), cpus_of(search, class));
}

static bool keep_ram_per_cpu(struct search *search)
{
    const struct setting *setting = settings_find(search->demand->options, OPT_MEM_PER_CPU);

    if (!setting || !(search->demand->is_exclusive || search->partition->is_whole_node) ||
        keep_enough(search, "mem", setting->number, ram_per_cpu_of))
        return true;
    search->room.fault.diag.text =
        text_format("the job takes whole nodes, and no suitable one of the partition %s has %s of "
                    "host RAM for each of its cores",
                    search->partition->name, units_size(setting->number));
    return false;
}

static bool keep_large_nodes(struct search *search)
{
    const struct demand *demand = search->demand;

    ARRAY_EACH(need, &demand->needs) {
        search->need = need;
        if (!keep_enough(search, fault_resource(&need->item), need->on_each_node, gres_of))
            return false;
    }
    search->need = NULL;
    return keep_enough(search, "cpu", demand_cpus_on_node(demand), cpus_of) &&
           keep_enough(search, "mem", demand_ram_on_node(demand), ram_of) &&
           keep_ram_per_cpu(search);
}

static bool has_named_nodes(struct search *search)
{
    const char *missing = reach_missing_host(search->demand, &search->room.classes);

    return !missing ||
           fail(search,
                fault_make(
                    "no-such-node", settings_find(search->demand->options, OPT_NODELIST),
                    "the node %s lacks the features, cards, cores or RAM that the job asks for",
                    missing));
}

struct supply {
    uint64_t each;
    uint64_t nodes;
};

static int largest_first(const void *a, const void *b)
{
    const uint64_t one = ((const struct supply *)a)->each;
    const uint64_t other = ((const struct supply *)b)->each;

    return (one < other) - (one > other);
}

/* Raises the count of nodes to what `total` takes, in units of `unit` of the resource. */
static bool spread(struct search *search, const char *resource, uint64_t total, uint64_t unit,
                   measure *has)
{
    struct {
        ARRAY_OF(struct supply);
    } supplies = {0};
    uint64_t nodes = 0;
    uint64_t held = 0;

    search->progress++;
    ARRAY_EACH(class, &search->room.classes)
        ARRAY_PUSH(&supplies, (struct supply){has(search, *class), (*class)->nodes});
    if (supplies.count)
        qsort(supplies.items, supplies.count, sizeof(*supplies.items), largest_first);
    ARRAY_EACH(supply, &supplies) {
        if (!supply->each || held >= total)
            break;
        const uint64_t wanted = units_divide(total - held, supply->each);
        const uint64_t taken = MIN(MIN(wanted, supply->nodes), search->demand->most_nodes - nodes);
        nodes += taken;
        held += taken * supply->each;
    }
    search->room.nodes = MAX(search->room.nodes, nodes);
    if (held >= total)
        return true;
    const char *bound = text_format(", and %s of the partition %s can give it %s at most",
                                    units_plural(nodes, "suitable node"), search->partition->name,
                                    fault_amount(resource, held * unit));
    return fail(search, fault_excess("cluster-size", search->demand, resource,
                                     demand_product(total, unit), held * unit, bound));
}

static bool has_enough_nodes(struct search *search)
{
    const struct demand *demand = search->demand;
    const uint64_t suitable = count_nodes(&search->room.classes);

    search->progress++;
    if (suitable < search->room.nodes) {
        const char *bound =
            text_format(", and the partition %s has %" PRIu64 "%s", search->partition->name,
                        suitable, suitable < search->partition->nodes ? " that suit it" : "");

        return fail(search, fault_excess("cluster-size", demand, "node", search->room.nodes,
                                         suitable, bound));
    }
    ARRAY_EACH(need, &demand->needs) {
        search->need = need;
        if (!spread(search, fault_resource(&need->item), need->in_all, 1, usable_gres_of))
            return false;
    }
    search->need = NULL;
    return spread(search, "cpu", demand->tasks, MAX(demand->cpus_per_task, 1), tasks_of);
}

struct room room_find(const struct snapshot *snapshot, const struct partition *partition,
                      const struct demand *demand)
{
    struct demand sized = *demand;
    struct search search = {snapshot, partition, &sized, .room.nodes = demand->least_nodes};

    /* Only --mem=0 is resolved: ram_of() allows for the cores that Slurm adds. */
    sized.ram_per_node = demand_within(demand, snapshot, partition).ram_per_node;
    if (snapshot_hides_nodes(snapshot, partition))
        return search.room;
    const struct fault unreached = reach_find(snapshot, partition, demand, &search.room.classes);
    if (unreached.diag.text)
        fail(&search, unreached);
    else if (keep_features(&search) && keep_whole_nodes(&search) && keep_large_nodes(&search) &&
             has_named_nodes(&search))
        has_enough_nodes(&search);
    return search.room;
}
