/* A job's standing in one partition: the account and QoS that it would run under, whether the
 * partition admits them, and the limits that then hold. */
#ifndef GSUB_CLUSTER_STANDING_H
#define GSUB_CLUSTER_STANDING_H

#include "cluster/snapshot.h"

struct standing {
    const struct snapshot *snapshot;
    const struct partition *partition;
    const struct association *association; /* NULL if the user has none that fits, or none shows */
    const struct qos *qos;                 /* NULL if it is not known */
};

/* NULL for `account` or `qos` means the user's default. */
struct standing standing_find(const struct snapshot *snapshot, const struct partition *partition,
                              const char *account, const char *qos);

/* The standing with the default account, or else the first that the partition admits, and with the
 * default QoS, or else the only one that it admits. `qos` is NULL if there are several. False if
 * the user cannot run there at all. */
bool standing_usual(const struct snapshot *snapshot, const struct partition *partition,
                    struct standing *standing);

/* Both are true where the site hides what would decide it. */
bool standing_account_admitted(const struct standing *standing);
bool standing_qos_admitted(const struct standing *standing);

/* The names of the QoS that the association may use and the partition admits. */
struct strv standing_qos_choices(const struct standing *standing);

/* In Slurm's order of precedence: a limit of the partition's QoS replaces the same one of the job's
 * QoS, which replaces the association's, even where it is higher. */
struct limits standing_limits(const struct standing *standing);

/* The most of a resource that one job can hold, or NO_LIMIT. */
uint64_t standing_most(const struct standing *standing, const char *resource);

/* The partition's longest time, or that of accounting if less. MINUTES_UNLIMITED for none. */
uint64_t standing_max_time(const struct standing *standing);

bool standing_is_preemptible(const struct standing *standing);

#endif
