/* The parts of `gsub profile` that read the live cluster. */
#ifndef GSUB_CMD_PROFILE_LIVE_H
#define GSUB_CMD_PROFILE_LIVE_H

#include "cmd/context.h"

/* `gsub profile init [NAME|FILE]`. Returns the exit status. */
int profile_init(const struct request *request);

/* For `gsub profile check`: compares the site with this host's cluster, if it is meant for that
 * one. Shows the harmless differences and adds the others to the context's errors. Returns words to
 * end the verdict with, which may be none. */
const char *profile_compare(struct context *context, const struct request *request);

#endif
