/* How many nodes a candidate's cards take, and the option that asks for them so. */
#ifndef GSUB_PLAN_SPREAD_H
#define GSUB_PLAN_SPREAD_H

#include "plan/wish.h"

/* Spreads the cards evenly over the fewest nodes, or over those that were asked for. */
bool spread_cards(const struct wish *wish, struct candidate *candidate);

/* The option that will carry the count of cards; OPT_UNKNOWN where the nodes alone give them. */
enum option_id spread_option(const struct wish *wish, const struct candidate *candidate);

#endif
