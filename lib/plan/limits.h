/* Holds a candidate's job against the profile's limits. */
#ifndef GSUB_PLAN_LIMITS_H
#define GSUB_PLAN_LIMITS_H

#include "plan/wish.h"

/* A shipped limit yields where the live cluster states a higher one. The cluster's own limits only
 * make the candidate a last resort: what they refuse is for the checks before submission to say. */
bool limits_check(const struct wish *wish, struct candidate *candidate);

#endif
