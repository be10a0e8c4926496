/* One reason why a job cannot run, and the change that would remove it. */
#ifndef GSUB_PREFLIGHT_FAULT_H
#define GSUB_PREFLIGHT_FAULT_H

#include "preflight/demand.h"

/* `{0}` is no fault. */
struct fault {
    struct diag diag;
    bool is_accepted;    /* Slurm may take the job all the same, and leave it waiting */
    bool is_uncertain;   /* it holds on an idle cluster, but Slurm may lay the job out otherwise */
    uint64_t allowed;    /* the limit that the job is past, if it is one */
    const char *limit;   /* its name, if a default that is past it may be cut */
    unsigned progress;   /* how many checks the job passed first */
    enum option_id cure; /* an option to change, or OPT_UNKNOWN */
    const char *cure_value;
};

struct faults {
    ARRAY_OF(struct fault);
};

/* `culprit`, the option at fault, may be NULL. */
struct fault fault_make(const char *rule, const struct setting *culprit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The job asks for `asked` of a resource ("cpu", "mem", "node", "gres/gpu:a100") where `allowed` is
 * the most. `bound` ends the sentence "the job asks for 8 GPUs". The cure scales an option down. */
struct fault fault_excess(const char *rule, const struct demand *demand, const char *resource,
                          uint64_t asked, uint64_t allowed, const char *bound);

/* The same for time, which the option `id` gives. `asked` may be the partition's default. */
struct fault fault_overtime(const char *rule, const struct demand *demand, enum option_id id,
                            uint64_t asked, uint64_t allowed, const char *bound);

/* "8 cores", "64G of host RAM", "2 a100 GPUs". */
const char *fault_amount(const char *resource, uint64_t amount);

/* The name that limits use for an item: "gres/gpu:a100". */
const char *fault_resource(const struct gres_item *item);

#endif
