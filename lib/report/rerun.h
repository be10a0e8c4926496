/* A plan against the job that it repeats. The text is safe for a terminal. */
#ifndef GSUB_REPORT_RERUN_H
#define GSUB_REPORT_RERUN_H

#include "history/record.h"

const char *report_rerun(const struct record *last, const struct plan *plan, bool colour);

#endif
