/* Whether a partition's nodes could hold a job if all of them were up and idle. */
#ifndef GSUB_PREFLIGHT_ROOM_H
#define GSUB_PREFLIGHT_ROOM_H

#include "preflight/reach.h"

struct room {
    struct fault fault;
    uint64_t nodes; /* the fewest that the job could do with */
    struct class_list
        classes; /* those that can take part; none if there is a fault, or nodes are hidden */
};

struct room room_find(const struct snapshot *snapshot, const struct partition *partition,
                      const struct demand *demand);

#endif
