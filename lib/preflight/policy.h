/* The fixed rules of a partition, a QoS and an account: those that no amount of waiting changes. */
#ifndef GSUB_PREFLIGHT_POLICY_H
#define GSUB_PREFLIGHT_POLICY_H

#include "cluster/standing.h"
#include "preflight/room.h"

/* Who may use the partition, and its own limits. */
struct fault policy_of_partition(const struct standing *standing, const struct demand *demand,
                                 const struct room *room);

/* The limits of the QoS and the association. */
struct fault policy_of_accounting(const struct standing *standing, const struct demand *demand,
                                  const struct room *room);

/* The job's time: its own, or the partition's default where that is certain to apply; else 0. */
uint64_t policy_minutes(const struct standing *standing, const struct demand *demand);

#endif
