/* --launcher: the layout of tasks for distributed training, and what they need to meet. */
#ifndef GSUB_PLAN_LAUNCH_H
#define GSUB_PLAN_LAUNCH_H

#include "plan/plan.h"
#include "plan/wish.h"

/* Reads --launcher. If that, --from or a smaller --gpus decides the layout, sets aside the options
 * that gave one. */
bool launch_read(struct wish *wish, struct diag *error);

/* Writes the layout for a candidate whose nodes are settled. */
void launch_lay_out(const struct wish *wish, struct candidate *candidate);

/* With --launcher, gives the plan a copy of its request whose script exports the rendezvous. */
bool launch_prepare(struct plan *plan, struct diag *error);

#endif
