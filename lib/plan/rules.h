/* Applies a profile's `set`, `default`, `note` and [rule] sections to a candidate. */
#ifndef GSUB_PLAN_RULES_H
#define GSUB_PLAN_RULES_H

#include "plan/wish.h"

/* The options of the site, the card, the queue and the workload, in that order. */
bool rules_apply_scopes(const struct wish *wish, struct candidate *candidate);

/* Each [rule] whose conditions hold, in the profile's order. Leaves the facts up to date. */
bool rules_apply(const struct wish *wish, struct candidate *candidate);

/* Whether all of a section's conditions under `key` hold; true if it has none. */
bool rules_hold(const struct section *section, enum key_id key, const struct facts *facts);

/* Those conditions as written. */
const char *rules_text(const struct section *section, enum key_id key);

#endif
