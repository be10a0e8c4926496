/* Holds a candidate's job against the size, the features and the names of its nodes. */
#ifndef GSUB_PLAN_NODES_H
#define GSUB_PLAN_NODES_H

#include "plan/wish.h"

/* Keeps the live nodes that meet the constraint and can hold the job. */
bool nodes_check(const struct wish *wish, struct candidate *candidate);

/* Whether those nodes, together, can hold a job of that shape. */
bool nodes_suffice(const struct shape *shape, const struct live_cards *cards);

#endif
