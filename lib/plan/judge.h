/* Decides whether a candidate meets the wish, and works out the job that it would give. */
#ifndef GSUB_PLAN_JUDGE_H
#define GSUB_PLAN_JUDGE_H

#include "plan/wish.h"

/* Leaves it VERDICT_ELIGIBLE, or records the first objection. */
void judge_candidate(const struct wish *wish, struct candidate *candidate);

#endif
