/* A plan in one line of raw text. */
#ifndef GSUB_PLAN_SUMMARY_H
#define GSUB_PLAN_SUMMARY_H

#include "plan/plan.h"

/* "1 x A100 (80 GB)", or what stands in its place. */
const char *summary_cards(const struct plan *plan);

/* "1 x A100 (80 GB), 8 cores, 82G host RAM, 4 h" */
const char *summary_of(const struct plan *plan);

#endif
