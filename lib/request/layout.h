/* The nodes, tasks and cores that sbatch infers from a job's options before it sends them, and the
 * combinations that it refuses. The controller makes neither these inferences nor these checks. */
#ifndef GSUB_REQUEST_LAYOUT_H
#define GSUB_REQUEST_LAYOUT_H

#include "request/setting.h"

enum reckoning {
    RECKONING_EXACT,
    RECKONING_INVALID, /* sbatch would refuse it */
    RECKONING_UNSURE,  /* only sbatch can say */
};

/* 0 is "not sent". */
struct layout {
    uint64_t min_nodes;
    uint64_t max_nodes;
    uint64_t tasks;
    uint64_t min_cpus;
    uint64_t min_cpus_per_node;
    uint64_t cpus_per_task;
    uint64_t tasks_per_node;
    uint64_t tasks_per_socket;
    uint64_t tasks_per_core;
    uint64_t tasks_per_gpu;
    uint64_t sockets_per_node;
    uint64_t cores_per_socket;
    uint64_t threads_per_core;
    const char *hint;    /* --hint, unless another option overrules it */
    const char *warning; /* or NULL */
};

/* Unless the reckoning is exact, `why` is filled. */

/* From all but the GPU options. `hosts` is the number of names in --nodelist. */
enum reckoning layout_tasks(const struct settings *options, uint64_t hosts, struct layout *layout,
                            struct diag *why);

/* Completes the result of layout_tasks() from the GPU options. */
enum reckoning layout_cards(const struct settings *options, struct layout *layout,
                            struct diag *why);

/* Both in turn. */
enum reckoning layout_whole(const struct settings *options, uint64_t hosts, struct layout *layout,
                            struct diag *why);

/* Whether it is the GPU options that sbatch would refuse. */
bool layout_cards_conflict(const struct settings *options, uint64_t hosts);

/* For those and their callers. */
enum reckoning reckoning_unsure(const struct setting *setting, struct diag *why);
enum reckoning reckoning_bad_value(const struct setting *setting, const char *expected,
                                   struct diag *why);
enum reckoning reckoning_conflict(const struct setting *one, const struct setting *other,
                                  const char *reason, struct diag *why);

#endif
