/* Lists the candidates: each card in each queue, matched to what the live cluster really has. */
#ifndef GSUB_PLAN_SURVEY_H
#define GSUB_PLAN_SURVEY_H

#include "plan/wish.h"

struct candidates survey_candidates(const struct wish *wish);

#endif
