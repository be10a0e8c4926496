/* Dependencies that Slurm would silently drop, or wait on for ever. */
#ifndef GSUB_PREFLIGHT_DEPENDENCY_H
#define GSUB_PREFLIGHT_DEPENDENCY_H

#include "host/local.h"
#include "plan/plan.h"

/* Asks the controller about the newest job that --dependency names, unless the last submission did.
 * Adds an error if no job has had that id or it has ended the wrong way, and a warning if it has no
 * such task. */
void dependency_check(const struct local_slurm *local, const struct plan *plan,
                      const struct snapshot *snapshot, struct diags *found);

#endif
