#include "preflight/demand.h"

#include <sys/param.h>

#include "plan/shape.h"
#include "request/series.h"
#include "util/hosts.h"
#include "util/units.h"

uint64_t demand_product(uint64_t a, uint64_t b)
{
    uint64_t product = 0;

    return __builtin_mul_overflow(a, b, &product) ? NO_LIMIT : product;
}

/* Beside --ntasks-per-node, Slurm 26.05 adds no node for --gpus, nor does 24.11 where the cards
 * divide those tasks evenly. */
static bool may_spread_cards(const struct counts *counts)
{
    if (counts->total <= 1)
        return false;
    if (!counts->tasks_per_node || counts->per_node || counts->per_task)
        return true;
    return GSUB_SLURM_SERIES == 2411 ? counts->tasks_per_node % counts->total != 0 : !SINCE(2605);
}

/* Slurm also takes other names than a node's own, such as its host name. */
static struct strv known_hosts(const struct snapshot *snapshot, const char *list)
{
    const struct strv named = hosts_expand(list);
    size_t known = 0;

    for (size_t i = 0; known < named.count && i < snapshot->classes.count; i++) {
        const struct strv hosts = hosts_expand(snapshot->classes.items[i].hosts);

        known += hosts_shared(&named, &hosts);
    }
    return known == named.count ? named : (struct strv){0};
}

static void read_nodes(const struct counts *counts, struct demand *demand)
{
    const struct settings *options = demand->options;
    const struct strv bounds = text_split(settings_value(options, OPT_NODES), "-");
    const uint64_t hosts = demand->hosts.count;
    uint64_t most = 0;

    demand->least_nodes = MAX(counts->nodes, 1);
    demand->most_nodes = counts->tasks ? counts->tasks : NO_LIMIT;
    /* A list of hosts can raise --nodes. */
    if ((settings_have(options, OPT_NODELIST) && !hosts) || settings_have(options, OPT_NODEFILE))
        return;
    if (bounds.count && units_parse_count(bounds.items[bounds.count - 1], &most) &&
        most >= demand->least_nodes) {
        demand->most_nodes = MIN(most, demand->most_nodes);
        demand->states_nodes = true;
    } else if (!bounds.count && !counts->tasks && !counts->tasks_per_gpu &&
               !may_spread_cards(counts)) {
        /* Unless a partition's MinNodes raises it, which only adds copies of that node. */
        demand->most_nodes = MAX(hosts, 1);
    }
    demand->needs_every_host = hosts && hosts <= demand->most_nodes;
    if (demand->needs_every_host)
        demand->least_nodes = MAX(demand->least_nodes, hosts);
}

static void read_tasks(const struct counts *counts, struct demand *demand)
{
    const struct settings *options = demand->options;

    demand->tasks = counts->tasks;
    if (!counts->tasks && counts->tasks_per_gpu)
        demand->tasks = demand_product(counts->tasks_per_gpu, counts_gpus(counts));
    /* Beside --ntasks, --ntasks-per-node is only a ceiling. */
    demand->most_tasks_on_node = counts->tasks_per_node ? counts->tasks_per_node : NO_LIMIT;
    demand->least_tasks_on_node = demand->tasks ? 1 : MAX(counts->tasks_per_node, 1);
    if (demand->most_nodes == 1)
        demand->least_tasks_on_node = MAX(demand->least_tasks_on_node, demand->tasks);
    if (!settings_have(options, OPT_OVERCOMMIT))
        demand->cpus_per_task = MAX(settings_number(options, OPT_CPUS_PER_TASK, 1), 1);
}

static void add_needs(const struct setting *setting, struct demand *demand)
{
    const bool is_per_task = setting->id == OPT_GPUS_PER_TASK || setting->id == OPT_TRES_PER_TASK;
    const struct gres_items items =
        setting->id == OPT_GRES ? gres_parse(setting->value) : gres_cards(setting);

    ARRAY_EACH(item, &items) {
        struct need need = {setting, *item, .on_each_node = item->count};

        if (is_per_task) {
            need.for_each_task = item->count;
            need.on_each_node = demand_product(item->count, demand->least_tasks_on_node);
            need.in_all = demand_product(item->count, demand->tasks);
        } else if (setting->id == OPT_GPUS) {
            need.in_all = item->count;
            need.on_each_node = demand->most_nodes == 1 ? item->count : items.count == 1;
        }
        if (item->count)
            ARRAY_PUSH(&demand->needs, need);
    }
}

static struct constraint read_constraint(const struct settings *options, enum option_id id)
{
    struct constraint constraint = {0};
    struct diag ignored;

    return constraint_parse(settings_value(options, id), NOWHERE, &constraint, &ignored)
               ? constraint
               : (struct constraint){0};
}

struct demand demand_read(const struct snapshot *snapshot, const struct settings *options)
{
    const struct reservation *reservation =
        snapshot_reservation(snapshot, settings_value(options, OPT_RESERVATION));
    const char *partitions = settings_value(options, OPT_PARTITION);
    const struct counts counts = counts_read(options);
    const struct setting *gres = settings_find(options, OPT_GRES);
    struct demand demand = {
        options,
        .partitions = !partitions && reservation ? reservation->partition : partitions,
        .hosts = known_hosts(snapshot, settings_value(options, OPT_NODELIST)),
        .minutes = settings_number(options, OPT_TIME_MIN, settings_number(options, OPT_TIME, 0)),
        .least_cpus_on_node = settings_number(options, OPT_MINCPUS, 1),
        .ram_per_cpu = settings_number(options, OPT_MEM_PER_CPU, 0),
        .ram_per_node = settings_number(options, OPT_MEM, 0),
        .is_exclusive =
            settings_have(options, OPT_EXCLUSIVE) && !settings_value(options, OPT_EXCLUSIVE),
        .cards_are_unclear =
            gres && gres_cards(gres).count && settings_have(options, OPT_GPUS_PER_NODE),
        .constraint = read_constraint(options, OPT_CONSTRAINT),
        .preference = read_constraint(options, OPT_PREFER),
    };

    read_nodes(&counts, &demand);
    read_tasks(&counts, &demand);
    ARRAY_EACH(setting, options) {
        if (!demand.cards_are_unclear && setting == settings_find(options, setting->id))
            add_needs(setting, &demand);
    }
    return demand;
}

/* Slurm takes its figures from one node of the partition, which has no less. */
static struct node_class least_node(const struct snapshot *snapshot,
                                    const struct partition *partition)
{
    struct node_class least = {.cpus = NO_LIMIT, .ram = NO_LIMIT};

    ARRAY_EACH(class, &snapshot->classes) {
        if (!strv_has(&class->partitions, partition->name))
            continue;
        least.cpus = MIN(least.cpus, class->cpus);
        least.ram = MIN(least.ram, class->ram);
    }
    return least.ram == NO_LIMIT || snapshot_hides_nodes(snapshot, partition)
               ? (struct node_class){0}
               : least;
}

uint64_t demand_ram_against_limit(const struct demand *demand, const struct snapshot *snapshot,
                                  const struct partition *partition)
{
    const uint64_t whole =
        demand->is_exclusive || partition->is_whole_node ? least_node(snapshot, partition).cpus : 0;

    return demand_ram(demand, 1, MAX(demand_cpus_on_node(demand), whole), 0);
}

struct demand demand_within(const struct demand *demand, const struct snapshot *snapshot,
                            const struct partition *partition)
{
    const uint64_t most = partition->max_ram_per_cpu;
    struct demand within = *demand;

    if (settings_number(demand->options, OPT_MEM, 1) == 0)
        within.ram_per_node = least_node(snapshot, partition).ram;
    if (most == NO_LIMIT || !demand->cpus_per_task)
        return within;
    within.least_cpus_on_node =
        MAX(within.least_cpus_on_node, units_divide(within.ram_per_node, most));
    if (demand->ram_per_cpu > most) {
        const uint64_t factor = units_divide(demand->ram_per_cpu, most);

        within.cpus_per_task = demand_product(demand->cpus_per_task, factor);
        within.ram_per_cpu = units_divide(demand->ram_per_cpu, factor);
    }
    if (demand_cpus_on_node(&within) > demand_cpus_on_node(demand))
        within.added_cpus = text_format(
            "Slurm gives it a core for each %s of host RAM in the partition %s (MaxMemPerCPU)",
            units_size(most), partition->name);
    return within;
}

/* The items of one option add up, while two options describe the same cards. */
static uint64_t count_gres(const struct demand *demand, const char *name, const char *type,
                           uint64_t nodes, bool in_all)
{
    const struct setting *setting = NULL;
    uint64_t most = 0;
    uint64_t sum = 0;

    ARRAY_EACH(need, &demand->needs) {
        if (!text_equal(need->item.name, name) || (type && !text_equal(need->item.type, type)))
            continue;
        const uint64_t count =
            MAX(demand_product(need->on_each_node, nodes), in_all ? need->in_all : 0);
        /* An untyped item may stand for the typed ones beside it. */
        sum = need->setting == setting && need->item.type ? sum + count : count;
        setting = need->item.type ? need->setting : NULL;
        most = MAX(most, sum);
    }
    return most;
}

uint64_t demand_gres_on_node(const struct demand *demand, const char *name, const char *type)
{
    return count_gres(demand, name, type, 1, false);
}

uint64_t demand_gres(const struct demand *demand, const char *name, const char *type,
                     uint64_t nodes)
{
    return count_gres(demand, name, type, nodes, true);
}

static uint64_t count_cpus(const struct demand *demand, uint64_t nodes, uint64_t tasks,
                           uint64_t cards)
{
    const struct settings *options = demand->options;
    const uint64_t for_tasks = demand_product(tasks, demand->cpus_per_task);
    const uint64_t for_cards = demand_product(cards, settings_number(options, OPT_CPUS_PER_GPU, 0));
    const uint64_t for_nodes = demand_product(nodes, demand->least_cpus_on_node);

    return MAX(MAX(for_tasks, for_cards), for_nodes);
}

uint64_t demand_cpus_on_node(const struct demand *demand)
{
    return count_cpus(demand, 1, demand->least_tasks_on_node,
                      demand_gres_on_node(demand, "gpu", NULL));
}

uint64_t demand_cpus(const struct demand *demand, uint64_t nodes)
{
    const uint64_t tasks = MAX(demand->tasks, demand_product(nodes, demand->least_tasks_on_node));

    return count_cpus(demand, nodes, tasks, demand_gres(demand, "gpu", NULL, nodes));
}

uint64_t demand_ram(const struct demand *demand, uint64_t nodes, uint64_t cpus, uint64_t cards)
{
    const struct settings *options = demand->options;

    if (settings_have(options, OPT_MEM))
        return demand_product(nodes, demand->ram_per_node);
    if (settings_have(options, OPT_MEM_PER_CPU))
        return demand_product(cpus, demand->ram_per_cpu);
    return demand_product(cards, settings_number(options, OPT_MEM_PER_GPU, 0));
}

uint64_t demand_ram_on_node(const struct demand *demand)
{
    return demand_ram(demand, 1, demand_cpus_on_node(demand),
                      demand_gres_on_node(demand, "gpu", NULL));
}
