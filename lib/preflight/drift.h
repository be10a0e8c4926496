/* Where a profile and the live cluster disagree. */
#ifndef GSUB_PREFLIGHT_DRIFT_H
#define GSUB_PREFLIGHT_DRIFT_H

#include "cluster/snapshot.h"
#include "site/site.h"

/* Adds an error for what would make a job fail or break a promise to its user, a warning for any
 * other difference, and a note for what the profile leaves unused. */
void drift_find(const struct site *site, const struct snapshot *snapshot, struct diags *found);

#endif
