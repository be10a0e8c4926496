/* Holds a candidate's job against the profile's limits and the size of the nodes. */
#ifndef GSUB_PLAN_LIMITS_H
#define GSUB_PLAN_LIMITS_H

#include "plan/wish.h"

/* A shipped limit yields where the live cluster states a higher one. The cluster's own limits only
 * make the candidate a last resort: what they refuse is for the checks before submission to say. */
bool limits_check(const struct wish *wish, struct candidate *candidate);

/* Keeps the live nodes that meet the constraint and can hold the job. */
bool limits_check_room(const struct wish *wish, struct candidate *candidate);

/* Whether those nodes, together, can hold a job of that shape. */
bool limits_nodes_suffice(const struct shape *shape, const struct live_cards *cards);

#endif
