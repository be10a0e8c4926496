/* How the administrators want jobs sent from this machine. It follows from /etc/gsub and the
 * shipped profiles alone, so no choice of site and no file of a user's changes it. */
#ifndef GSUB_SITE_MANDATE_H
#define GSUB_SITE_MANDATE_H

#include "site/folders.h"

struct mandate {
    const char *only_sbatch; /* why every job must go through sbatch, or NULL */
    bool waives;             /* the site's cli_filter, SPANK plugins and wrapper may be skipped */
};

/* `cluster` may be NULL. */
struct mandate mandate_find(const struct profile_folders *folders, const char *cluster,
                            const char *host);

#endif
