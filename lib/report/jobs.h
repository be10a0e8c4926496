/* Views of jobs, for `gsub jobs` and `gsub why`. The text is safe for a terminal; gsub(1) describes
 * the JSON. */
#ifndef GSUB_REPORT_JOBS_H
#define GSUB_REPORT_JOBS_H

#include "jobs/diagnosis.h"
#include "jobs/holding.h"
#include "jobs/waste.h"

struct jobs_view {
    struct job_statuses jobs; /* those that have not ended */
    struct caps caps;
    struct wastes wastes;
};

const char *report_jobs(const struct jobs_view *view, bool colour, size_t width);
const char *report_jobs_json(const struct jobs_view *view);

const char *report_why(const struct diagnosis *diagnosis, bool colour, size_t width);
const char *report_why_json(const struct diagnosis *diagnosis);

#endif
