/* What to tell the user about the chosen candidates. */
#ifndef GSUB_PLAN_ADVICE_H
#define GSUB_PLAN_ADVICE_H

#include "plan/offer.h"

/* Adds the profile's notes, its rules' remarks, and advice on cores and RAM; each text once. */
void advice_collect(const struct wish *wish, const struct candidates *candidates,
                    const struct offer *offer, struct diags *notes);

#endif
