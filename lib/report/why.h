/* What `gsub why` prints. The text is safe for a terminal; gsub(1) describes the JSON. */
#ifndef GSUB_REPORT_WHY_H
#define GSUB_REPORT_WHY_H

#include "jobs/diagnosis.h"

const char *report_why(const struct diagnosis *diagnosis, bool colour, size_t width);
const char *report_why_json(const struct diagnosis *diagnosis);

#endif
