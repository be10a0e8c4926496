/* Finds commands that work: each is put through the same checks as the job that failed. */
#ifndef GSUB_PREFLIGHT_REMEDY_H
#define GSUB_PREFLIGHT_REMEDY_H

#include "plan/plan.h"

/* Gives `diag` a hint: the job in another partition or QoS, or cut down, or both ways out. An
 * earlier hint becomes a detail. With no way out, `diag` stays as it is. */
void remedy_suggest(const struct plan *plan, const struct snapshot *snapshot, struct diag *diag);

#endif
