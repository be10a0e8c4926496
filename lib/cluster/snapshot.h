/* What the live cluster looks like, as a plain value. Sizes are in MiB and times in minutes. */
#ifndef GSUB_CLUSTER_SNAPSHOT_H
#define GSUB_CLUSTER_SNAPSHOT_H

#include <stdint.h>

#include "request/setting.h"
#include "util/text.h"

struct live_gres {
    const char *name;
    const char *type; /* NULL if it has none */
    uint64_t count;   /* on each node */
    uint64_t free;    /* over the whole class, on nodes that take jobs now */

    /* For a card: what the catalogue makes of its type, or else of its node's features. */
    const char *model;   /* such as "l40s"; NULL if unknown */
    const char *feature; /* the node's feature that names this model, or NULL */
    uint64_t memory;     /* the least that the name can mean; 0 if unknown */
    bool is_slice;
};

/* Nodes that are alike. */
struct node_class {
    uint64_t nodes;
    uint64_t cpus; /* that jobs can use, on each node */
    uint64_t ram;
    struct strv features;
    struct strv partitions;
    struct {
        ARRAY_OF(struct live_gres);
    } gres;
};

struct partition {
    const char *name;
    bool is_default;
    bool is_preemptible;
    bool is_whole_node;
    uint64_t max_time; /* MINUTES_UNLIMITED for none */
};

struct snapshot {
    const char *cluster;
    bool is_fresh;   /* read from the controller by this process, not from the cache */
    bool is_partial; /* the site hides some nodes or partitions, so absence proves nothing */
    const char *default_account; /* NULL if unknown */
    struct {
        ARRAY_OF(struct node_class);
    } classes;
    struct {
        ARRAY_OF(struct partition);
    } partitions;
};

/* By name; NULL names the default one. NULL if there is none. */
const struct partition *snapshot_partition(const struct snapshot *snapshot, const char *name);

/* The most cards that one job of this user can hold with the account, QoS and partition in
 * `options`. 0 if the cluster states no such limit or hides it. */
uint64_t snapshot_gpu_limit(const struct snapshot *snapshot, const struct settings *options);

/* Cards of `type` (NULL for any) that pending jobs want in `partition`. 0 unless the snapshot was
 * taken with the load. */
uint64_t snapshot_queued_cards(const struct snapshot *snapshot, const char *partition,
                               const char *type);

#endif
