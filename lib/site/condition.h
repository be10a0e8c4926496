/* A profile's conditions, such as `time > 1h or gpus > 1`, and the facts of a job that they test.
 */
#ifndef GSUB_SITE_CONDITION_H
#define GSUB_SITE_CONDITION_H

#include <stdint.h>

#include "util/diag.h"

enum fact_id {
    FACT_WORKLOAD,
    FACT_GPU,
    FACT_KIND,
    FACT_QUEUE,
    FACT_ACCOUNT,
    FACT_PARTITION,
    FACT_QOS,
    FACT_GRES,
    FACT_CONSTRAINT,
    FACT_WRITTEN,
    FACT_INTERACTIVE,
    FACT_PREEMPTIBLE,
    FACT_GPUS,
    FACT_GPUS_PER_NODE,
    FACT_NODES,
    FACT_TASKS,
    FACT_CPUS,
    FACT_CPUS_PER_GPU,
    FACT_RAM,
    FACT_RAM_PER_GPU,
    FACT_GPU_MEM,
    FACT_TIME,
    FACT_COUNT
};

struct fact {
    bool known; /* no comparison with an unknown fact holds, not even != */
    uint64_t number;
    struct strv words;
};

struct facts {
    struct fact of[FACT_COUNT];
};

enum relation {
    RELATION_EQUAL,
    RELATION_UNEQUAL,
    RELATION_BELOW,
    RELATION_AT_MOST,
    RELATION_ABOVE,
    RELATION_AT_LEAST,
};

struct comparison {
    enum fact_id fact;
    enum relation relation;
    uint64_t number;
    struct strv patterns;
};

/* Holds if any of its comparisons does. */
struct condition {
    ARRAY_OF(struct comparison);
};

bool condition_parse(const char *text, struct origin origin, struct condition *condition,
                     struct diag *error);

/* The first comparison that holds, or NULL. */
const struct comparison *condition_test(const struct condition *condition,
                                        const struct facts *facts);

/* Fails if `text` has a {name} that is no fact. */
bool facts_check_text(const char *text, struct origin origin, struct diag *error);

/* `text` with each {name} replaced by that fact, once: a fact's own braces stay text. */
const char *facts_fill(const struct facts *facts, const char *text);

#endif
