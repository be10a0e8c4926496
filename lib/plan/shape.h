/* Reads the size of a job out of its options. */
#ifndef GSUB_PLAN_SHAPE_H
#define GSUB_PLAN_SHAPE_H

#include "plan/candidate.h"

/* What the options say about cards, nodes and tasks. 0 where they say nothing. */
struct counts {
    const struct setting *request; /* the highest option that asks for cards, or NULL */
    uint64_t total;
    uint64_t per_node; /* --gpus-per-socket too */
    uint64_t per_task;
    uint64_t shards;
    bool is_mps; /* `shards` counts MPS shares */
    struct strv types;

    uint64_t nodes;      /* the least */
    uint64_t most_nodes; /* the top of a range */
    bool nodes_vary;
    uint64_t tasks;
    uint64_t tasks_per_node;
    uint64_t tasks_per_gpu;
};

struct counts counts_read(const struct settings *options);

/* The cards in all; 0 if none are asked for. */
uint64_t counts_gpus(const struct counts *counts);

/* The nodes that the job is sure to get; 0 if Slurm is free to choose. */
uint64_t counts_exact_nodes(const struct counts *counts);

/* The shape of a job with `gpus` cards on `nodes` nodes, and the tasks, cores, RAM and time that
 * `options` give. */
struct shape shape_measure(const struct settings *options, uint64_t gpus, uint64_t nodes);

/* The same, with cards and nodes as written. */
struct shape shape_of(const struct settings *options);

/* The same, from the #SBATCH lines alone. */
struct shape shape_of_script(const struct request *request);

/* Whether the job has, or may get, more than one node. */
bool shape_spans(const struct shape *shape);

#endif
