/* Writes an offer into a job's options, in the site's dialect. */
#ifndef GSUB_PLAN_SPELL_H
#define GSUB_PLAN_SPELL_H

#include "plan/offer.h"

/* `job` starts as the best candidate's. */
bool spell_offer(const struct wish *wish, const struct candidates *candidates,
                 const struct offer *offer, struct layered *job, struct diag *error);

/* Take out the memory floor of `site`, or that and the cards. The rest of --gres stays. */
void spell_strip_floor(const struct site *site, struct layered *job, const char *reason);
void spell_strip_cards(const struct site *site, struct layered *job, const char *reason);

/* Writes `count` cards (of `type`, or any) as --gres or one of the --gpus options. */
void spell_cards(struct layered *job, enum option_id option, const char *type, uint64_t count,
                 const char *reason);

/* Why a forbidden option goes. */
const char *spell_forbidden(const struct site *site);

#endif
