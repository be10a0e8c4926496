/* Merges the best candidates into what one job can ask for.
 *
 * A request reaches more than it names: an untyped one reaches every card of its partition. An
 * offer is made only if all that it reaches is acceptable, so a requirement holds wherever Slurm
 * places the job. */
#ifndef GSUB_PLAN_OFFER_H
#define GSUB_PLAN_OFFER_H

#include "plan/wish.h"

struct offer {
    struct candidate *best;
    const struct candidate *preferred; /* the card of --prefer-gpu, if it is offered */
    struct strv partitions;
    const char *type;     /* or NULL */
    struct strv features; /* any of them */
    bool has_floor;       /* the site's memory floor is asked for */
};

/* Marks what it offers VERDICT_CHOSEN and tells the rest why they lost. False if none can be. */
bool offer_make(const struct wish *wish, const struct candidates *candidates, struct offer *offer);

#endif
