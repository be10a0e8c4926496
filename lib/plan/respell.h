/* Turns each option that the site forbids into its exact equivalent. */
#ifndef GSUB_PLAN_RESPELL_H
#define GSUB_PLAN_RESPELL_H

#include "plan/wish.h"

/* Fails, with a suggestion, where there is none; under --force the option then stays. `best` is
 * the chosen candidate, or NULL. */
bool respell_forbidden(const struct wish *wish, const struct candidate *best, struct layered *job,
                       struct diag *error);

#endif
