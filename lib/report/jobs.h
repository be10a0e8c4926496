/* What `gsub jobs` prints. The text is safe for a terminal; gsub(1) describes the JSON. */
#ifndef GSUB_REPORT_JOBS_H
#define GSUB_REPORT_JOBS_H

#include <jansson.h>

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

/* One job, and any text about jobs, as both that and `gsub why` give them. */
json_t *report_job_json(const struct job_status *job);
json_t *report_job_text(const char *text);

#endif
