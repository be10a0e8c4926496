/* The folders of a job's logs. Where one is missing the job fails at once and leaves no trace. */
#ifndef GSUB_BACKEND_LOGS_H
#define GSUB_BACKEND_LOGS_H

#include "plan/plan.h"

/* Creates those that are missing. Returns a note for each, and a warning for each doubtful path. */
struct diags logs_prepare(const struct plan *plan);

#endif
