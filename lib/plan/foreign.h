/* Notices a GPU script that was written for another site. */
#ifndef GSUB_PLAN_FOREIGN_H
#define GSUB_PLAN_FOREIGN_H

#include "cluster/snapshot.h"
#include "site/site.h"

/* A name in a directive: a partition, a QoS, a GRES, a type of card or a feature. */
struct mention {
    const struct setting *setting;
    const char *name;
};

struct mentions {
    ARRAY_OF(struct mention);
};

/* Those in `options` that neither the site's profile nor the cluster (NULL offline) has. None for a
 * script that asks for no GPU. */
struct mentions foreign_mentions(const struct settings *options, const struct site *site,
                                 const struct snapshot *snapshot);

/* Whether the site's profile has that name, in that role. */
bool foreign_is_known(const struct site *site, const struct mention *mention);

/* All that the script mentions. */
struct mentions foreign_all_mentions(const struct settings *options);

#endif
