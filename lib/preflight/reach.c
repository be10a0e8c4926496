#include "preflight/reach.h"

#include <stdlib.h>
#include <string.h>

#include "util/hosts.h"
#include "util/mem.h"

static int by_name(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

static bool is_listed(const char *name, const struct strv *sorted)
{
    return sorted->count &&
           bsearch(name, sorted->items, sorted->count, sizeof(*sorted->items), by_name);
}

/* Keeps the nodes that are among `names`, or with `keeps_listed` false all the others. */
static struct class_list narrow(const struct class_list *classes, const struct strv *names,
                                bool keeps_listed)
{
    struct class_list left = {0};

    ARRAY_EACH(class, classes) {
        const struct strv hosts = hosts_expand((*class)->hosts);
        struct node_class *part = mem_alloc(1, sizeof(*part));
        struct strv kept = {0};

        ARRAY_EACH(host, &hosts) {
            if (is_listed(*host, names) == keeps_listed)
                strv_add(&kept, *host);
        }
        *part = **class;
        part->nodes = kept.count;
        part->hosts = strv_join(&kept, ",");
        if (kept.count)
            ARRAY_PUSH(&left, part);
    }
    return left;
}

const char *reach_missing_host(const struct demand *demand, const struct class_list *classes)
{
    struct strv lists = {0};

    if (!demand->needs_every_host)
        return NULL;
    ARRAY_EACH(class, classes)
        strv_add(&lists, (*class)->hosts);
    const struct strv hosts = hosts_expand(strv_join(&lists, ","));
    ARRAY_EACH(host, &demand->hosts) {
        if (!is_listed(*host, &hosts))
            return *host;
    }
    return NULL;
}

struct fault reach_find(const struct snapshot *snapshot, const struct partition *partition,
                        const struct demand *demand, struct class_list *classes)
{
    const struct settings *options = demand->options;
    /* Slurm adds other nodes to a list that is too short for the job. */
    const bool stays_in_list =
        demand->hosts.count >= demand->most_nodes && demand->hosts.count >= partition->min_nodes;
    const struct {
        enum option_id id;
        struct strv names;
        bool keeps_listed;
    } filters[] = {
        {OPT_NODELIST, stays_in_list ? demand->hosts : (struct strv){0}, true},
        {OPT_RESERVATION,
         snapshot_reserved_hosts(snapshot, settings_value(options, OPT_RESERVATION)), true},
        {OPT_EXCLUDE, hosts_expand(settings_value(options, OPT_EXCLUDE)), false},
    };

    ARRAY_EACH(class, &snapshot->classes) {
        if (strv_has(&class->partitions, partition->name))
            ARRAY_PUSH(classes, class);
    }
    if (!classes->count)
        return fault_make("no-such-node", settings_find(options, OPT_PARTITION),
                          "the partition %s has no nodes", partition->name);
    const char *missing = reach_missing_host(demand, classes);
    if (missing)
        return fault_make("no-such-node", settings_find(options, OPT_NODELIST),
                          "the node %s is not in the partition %s", missing, partition->name);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const struct setting *setting = settings_find(options, filters[i].id);

        if (!filters[i].names.count)
            continue;
        *classes = narrow(classes, &filters[i].names, filters[i].keeps_listed);
        missing = reach_missing_host(demand, classes);
        if (missing)
            return fault_make("no-such-node", setting,
                              "the job asks for the node %s, which %s rules out", missing,
                              setting_typed(setting));
        if (!classes->count)
            return fault_make("no-such-node", setting, "%s leaves no node of the partition %s",
                              setting_typed(setting), partition->name);
    }
    return (struct fault){0};
}
