/* The nodes of a partition that --nodelist, --exclude and --reservation leave to a job. */
#ifndef GSUB_PREFLIGHT_REACH_H
#define GSUB_PREFLIGHT_REACH_H

#include "preflight/fault.h"

struct class_list {
    ARRAY_OF(const struct node_class *);
};

/* A class of which only a part is left is a smaller copy. With a fault, `classes` means nothing. */
struct fault reach_find(const struct snapshot *snapshot, const struct partition *partition,
                        const struct demand *demand, struct class_list *classes);

/* A node that the job must have and that `classes` lack, or NULL. */
const char *reach_missing_host(const struct demand *demand, const struct class_list *classes);

#endif
