/* The user's own command with a change, for a hint. */
#ifndef GSUB_PLAN_RETYPE_H
#define GSUB_PLAN_RETYPE_H

#include "request/request.h"

/* Begins a hint that is a whole command. */
#define RETYPE_HINT "try: "

/* For a shell: without the option `instead_of` (or another spelling of it), and with `words`. */
const char *retype_command(const struct request *request, enum option_id instead_of,
                           const char *words);

/* A change that may end a refusal. */
struct way_out {
    enum option_id instead_of;
    const char *words; /* NULL if there is none */
};

/* The request of the command that makes that change. */
const struct request *retype_request(const struct request *request, struct way_out way);

#endif
