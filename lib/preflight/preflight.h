/* The checks of a plan against the live cluster, before it is sent. */
#ifndef GSUB_PREFLIGHT_PREFLIGHT_H
#define GSUB_PREFLIGHT_PREFLIGHT_H

#include "plan/plan.h"

void preflight_check(const struct plan *plan, const struct snapshot *snapshot,
                     bool may_be_rewritten, struct diags *found);

#endif
