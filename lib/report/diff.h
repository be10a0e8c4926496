/* The plan for a person to read. The text is safe for a terminal. */
#ifndef GSUB_REPORT_DIFF_H
#define GSUB_REPORT_DIFF_H

#include "plan/plan.h"

/* The summary, then each change with its reason. For a job without intent it shows only what gsub
 * changes, which is "" for a healthy one, unless `in_full`. */
const char *report_diff(const struct plan *plan, bool in_full, bool colour);

/* Every candidate, and why it lost. */
const char *report_candidates(const struct plan *plan, bool colour);

#endif
