/* Says why no candidate will do, and what would. Where the hint is a command, `*way` is its change.
 */
#ifndef GSUB_PLAN_REFUSAL_H
#define GSUB_PLAN_REFUSAL_H

#include "plan/wish.h"

/* Fails if the wish names a card that no candidate is, and names the nearest. */
bool refusal_check_names(const struct wish *wish, const struct candidates *candidates,
                         struct diag *error);

/* Fails if an even spread takes more nodes than the cards need, and nobody asked for that. */
bool refusal_check_layout(const struct wish *wish, const struct candidate *best,
                          struct way_out *way, struct diag *error);

/* The candidate that came closest; NULL if there are none. */
const struct candidate *refusal_closest(const struct candidates *candidates);

/* For a candidate whose partition is not known: the nearest that is. NULL if it is known. */
const char *refusal_partition_hint(const struct wish *wish, const struct candidate *closest);

struct diag refusal_explain(const struct wish *wish, const struct candidates *candidates,
                            struct way_out *way);

#endif
