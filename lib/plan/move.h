/* Reads a script that was written for another site back into intent. */
#ifndef GSUB_PLAN_MOVE_H
#define GSUB_PLAN_MOVE_H

#include "plan/wish.h"

/* For `wish->site->from`. Sets aside the directives that name something of that site, and keeps
 * what they meant: the memory of the cards, their count, and safety from preemption. */
bool move_script(struct wish *wish, struct diag *error);

#endif
