/* The facts of a candidate's job, for a profile's conditions and texts. */
#ifndef GSUB_PLAN_FACTS_H
#define GSUB_PLAN_FACTS_H

#include "plan/wish.h"

struct facts facts_of(const struct wish *wish, const struct candidate *candidate);

/* Where the user wrote what a comparison is about; NOWHERE if it was gsub's choice. */
struct origin facts_origin(const struct wish *wish, const struct candidate *candidate,
                           const struct comparison *comparison);

/* The same for a fact. */
struct origin facts_origin_of(const struct wish *wish, const struct candidate *candidate,
                              enum fact_id fact);

#endif
