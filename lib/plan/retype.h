/* The user's own command with a change, for a hint. */
#ifndef GSUB_PLAN_RETYPE_H
#define GSUB_PLAN_RETYPE_H

#include "request/request.h"

/* For a shell: without the option `instead_of` (or another spelling of it), and with `words`. */
const char *retype_command(const struct request *request, enum option_id instead_of,
                           const char *words);

#endif
