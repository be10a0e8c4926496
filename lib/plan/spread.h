/* How many nodes a candidate's cards take, and the option that asks for them so. */
#ifndef GSUB_PLAN_SPREAD_H
#define GSUB_PLAN_SPREAD_H

#include "plan/wish.h"

/* Spreads the cards evenly over the fewest nodes, or over those that were asked for. */
bool spread_cards(const struct wish *wish, struct candidate *candidate);

/* The option that will carry the count of cards; OPT_UNKNOWN where the nodes alone give them. */
enum option_id spread_option(const struct wish *wish, const struct candidate *candidate);

/* The most cards, below `gpus`, that spread evenly over as few nodes as could hold them, and over
 * no more than `nodes`. */
uint64_t spread_most(uint64_t gpus, uint64_t capacity, uint64_t nodes);

#endif
