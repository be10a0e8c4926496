/* The faults that show only once a profile's layers are put together. */
#ifndef GSUB_SITE_VALIDATE_H
#define GSUB_SITE_VALIDATE_H

#include "site/site.h"

void validate_site(const struct site *site, struct diags *faults);

#endif
