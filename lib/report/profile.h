/* A site with its layers put together: each value with its file and line. */
#ifndef GSUB_REPORT_PROFILE_H
#define GSUB_REPORT_PROFILE_H

#include "site/site.h"

const char *report_profile(const struct site *site, bool colour);
const char *report_profile_json(const struct site *site);

#endif
