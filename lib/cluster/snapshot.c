#include "cluster/snapshot.h"

#include <strings.h>
#include <sys/param.h>

#include "request/layout.h"
#include "util/hosts.h"

const struct partition *snapshot_partition(const struct snapshot *snapshot, const char *name)
{
    ARRAY_EACH(partition, &snapshot->partitions) {
        if (name ? text_equal(partition->name, name) : partition->is_default)
            return partition;
    }
    return NULL;
}

/* Alternates may form a ring. */
static const struct partition *open_alternate(const struct snapshot *snapshot,
                                              const struct partition *named)
{
    const struct partition *partition = named;

    for (size_t hops = 0; partition && hops < snapshot->partitions.count; hops++) {
        if (!partition->is_closed)
            return partition;
        if (!partition->alternate)
            break;
        partition = snapshot_partition(snapshot, partition->alternate);
    }
    return named;
}

struct partition_list snapshot_partitions(const struct snapshot *snapshot, const char *names)
{
    struct strv words = text_split(names, ",");
    struct partition_list list = {0};

    if (!words.count)
        strv_add(&words, NULL);
    ARRAY_EACH(name, &words)
        ARRAY_PUSH(&list, open_alternate(snapshot, snapshot_partition(snapshot, *name)));
    return list;
}

bool snapshot_hides_nodes(const struct snapshot *snapshot, const struct partition *partition)
{
    uint64_t seen = 0;

    ARRAY_EACH(class, &snapshot->classes)
        seen += strv_has(&class->partitions, partition->name) ? class->nodes : 0;
    return seen < partition->nodes;
}

bool snapshot_has_cards(const struct snapshot *snapshot, const struct partition *partition)
{
    ARRAY_EACH(class, &snapshot->classes) {
        if (class_gres_count(class, "gpu", NULL) && strv_has(&class->partitions, partition->name))
            return true;
    }
    return false;
}

struct strv snapshot_features(const struct snapshot *snapshot)
{
    struct strv features = {0};

    ARRAY_EACH(class, &snapshot->classes)
        strv_add_all(&features, &class->features);
    strv_sort_distinct(&features);
    return features;
}

struct strv snapshot_accounts(const struct snapshot *snapshot)
{
    struct strv accounts = {0};

    for (size_t i = 0; snapshot && i < snapshot->associations.count; i++)
        strv_add_once(&accounts, snapshot->associations.items[i].account);
    return accounts;
}

const struct qos *snapshot_qos(const struct snapshot *snapshot, const char *name)
{
    ARRAY_EACH(qos, &snapshot->qoses) {
        if (name && strcasecmp(qos->name, name) == 0)
            return qos;
    }
    return NULL;
}

const struct reservation *snapshot_reservation(const struct snapshot *snapshot, const char *name)
{
    ARRAY_EACH(reservation, &snapshot->reservations) {
        if (text_equal(reservation->name, name))
            return reservation;
    }
    return NULL;
}

struct strv snapshot_reserved_hosts(const struct snapshot *snapshot, const char *names)
{
    const struct strv words = text_split(names, ",");
    struct strv lists = {0};

    ARRAY_EACH(name, &words) {
        const struct reservation *reservation = snapshot_reservation(snapshot, *name);

        if (!reservation || !reservation->hosts)
            return (struct strv){0};
        strv_add(&lists, reservation->hosts);
    }
    return hosts_expand(strv_join(&lists, ","));
}

uint64_t class_cpus(const struct node_class *class, const struct settings *options)
{
    struct layout layout;
    struct diag ignored;

    if (class->threads <= 1 ||
        !(settings_have(options, OPT_HINT) || settings_have(options, OPT_THREADS_PER_CORE)) ||
        layout_tasks(options, 0, &layout, &ignored) != RECKONING_EXACT || !layout.threads_per_core)
        return class->cpus;
    return class->cpus / class->threads * MIN(layout.threads_per_core, class->threads);
}

uint64_t class_gres_count(const struct node_class *class, const char *name, const char *type)
{
    uint64_t count = 0;

    ARRAY_EACH(gres, &class->gres) {
        if (text_equal(gres->name, name) && (!type || text_equal(gres->type, type)))
            count += gres->count;
    }
    return count;
}

bool gres_is_card(const struct live_gres *gres)
{
    return text_equal(gres->name, "gpu") && gres->count;
}

uint64_t snapshot_queued_cards(const struct snapshot *snapshot, const char *partition,
                               const char *type)
{
    uint64_t count = 0;

    ARRAY_EACH(queued, &snapshot->queued) {
        if (text_equal(queued->partition, partition) && (!type || text_equal(queued->type, type)))
            count += queued->count;
    }
    return count;
}
