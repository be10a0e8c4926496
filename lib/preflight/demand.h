/* The least that a job's options ask for. Slurm may round any of it up, so a limit below these
 * figures is certain to bind, and one above them may still. */
#ifndef GSUB_PREFLIGHT_DEMAND_H
#define GSUB_PREFLIGHT_DEMAND_H

#include "cluster/snapshot.h"
#include "plan/constraint.h"
#include "request/gres.h"

/* Cards, or another generic resource. */
struct need {
    const struct setting *setting;
    struct gres_item item;
    uint64_t on_each_node;
    uint64_t for_each_task; /* 0 unless it is asked for that way */
    uint64_t in_all;        /* 0 if that follows from the number of nodes */
};

struct demand {
    const struct settings *options;
    const char *partitions; /* its own or its reservation's; NULL for the default one */
    struct strv hosts;      /* of --nodelist, sorted; none unless the cluster has them all */
    bool needs_every_host;  /* else Slurm picks among them */
    uint64_t minutes;       /* 0 if the job names none */
    uint64_t least_nodes;
    uint64_t most_nodes; /* NO_LIMIT if Slurm may choose */
    bool states_nodes;   /* --nodes gave both of those */
    uint64_t tasks;      /* in all; 0 if that follows from the number of nodes */
    uint64_t least_tasks_on_node;
    uint64_t most_tasks_on_node; /* or NO_LIMIT */
    uint64_t cpus_per_task;      /* 0 where tasks do not take cores of their own */
    uint64_t least_cpus_on_node;
    uint64_t ram_per_cpu;   /* 0 unless it is asked for that way */
    uint64_t ram_per_node;  /* likewise */
    const char *added_cpus; /* why it has more cores than it names, or NULL */
    struct {
        ARRAY_OF(struct need);
    } needs;
    bool is_exclusive;      /* of all other jobs, not just of other users' */
    bool cards_are_unclear; /* two options count them, and Slurm keeps either */
    struct constraint constraint;
    struct constraint preference;
};

struct demand demand_read(const struct snapshot *snapshot, const struct settings *options);

/* As the partition changes it: --mem=0 stands for a node's RAM, and Slurm meets MaxMemPerCPU by
 * adding cores. */
struct demand demand_within(const struct demand *demand, const struct snapshot *snapshot,
                            const struct partition *partition);

/* Of a resource, on any one node and over `nodes` nodes. A NULL `type` counts every type. */
uint64_t demand_gres_on_node(const struct demand *demand, const char *name, const char *type);
uint64_t demand_gres(const struct demand *demand, const char *name, const char *type,
                     uint64_t nodes);

uint64_t demand_cpus_on_node(const struct demand *demand);
uint64_t demand_cpus(const struct demand *demand, uint64_t nodes);

/* The RAM that goes with that many nodes, cores and cards. */
uint64_t demand_ram(const struct demand *demand, uint64_t nodes, uint64_t cpus, uint64_t cards);
uint64_t demand_ram_on_node(const struct demand *demand);

/* What Slurm compares with MaxMemPerNode: on a whole node, --mem-per-cpu counts for every core. */
uint64_t demand_ram_against_limit(const struct demand *demand, const struct snapshot *snapshot,
                                  const struct partition *partition);

/* `a` times `b`, or NO_LIMIT if that overflows. */
uint64_t demand_product(uint64_t a, uint64_t b);

#endif
