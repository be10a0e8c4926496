/* Writes --prefer. Slurm uses it in place of --constraint, so it must repeat every hard term; and
 * Slurm refuses a job whose preference no node meets, so it must never be idle. */
#ifndef GSUB_PLAN_PREFER_H
#define GSUB_PLAN_PREFER_H

#include "plan/offer.h"

/* The preference is --prefer-gpu, else a written --prefer, else the smallest card on offer. `base`
 * is the job's constraint without the offer's cards, or NULL. */
bool prefer_spell(const struct wish *wish, const struct candidates *candidates,
                  const struct offer *offer, const char *base, struct layered *job,
                  struct diag *error);

#endif
