/* A profile drafted from the live cluster. `gsub profile init` writes it, and a site with no
 * profile is planned from it. */
#ifndef GSUB_SITE_DRAFT_H
#define GSUB_SITE_DRAFT_H

#include "cluster/snapshot.h"

/* Commented INI text. It never sets an account, and leaves out, with a comment, any card or
 * partition whose name a profile would read as more than a name. */
const char *draft_profile(const struct snapshot *snapshot);

/* The name under which a profile is taken to be for this cluster. */
const char *draft_site_name(const struct snapshot *snapshot);

#endif
