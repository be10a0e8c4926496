/* Matches a profile's cards to the live cluster's nodes. */
#ifndef GSUB_PLAN_MATCH_H
#define GSUB_PLAN_MATCH_H

#include "plan/candidate.h"

/* The candidate for `card` in the queue of `blank`, as the profile alone describes it. */
struct candidate match_card(const struct candidate *blank, const struct section *card);

/* Finds the nodes of each of one queue's candidates, replaces assumed types by the real ones, and
 * appends a candidate for each card of the partition that the queue does not list. A stranger is a
 * queue that the profile lacks, so that its list of cards means nothing. */
void match_live(const struct site *site, const struct snapshot *snapshot,
                const struct candidate *blank, bool is_stranger, struct candidates *listed);

#endif
