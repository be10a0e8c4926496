/* Writes the text of a runner. */
#ifndef GSUB_SWEEP_COMPOSE_H
#define GSUB_SWEEP_COMPOSE_H

#include "sweep/runner.h"

/* Fills in `text`, and the store if one is needed. Fails where the items would not reach the
 * script, so that every task would do the same. */
bool compose_runner(const struct plan *plan, struct runner *runner, struct diag *error);

#endif
