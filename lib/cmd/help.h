/* Help, made from the tables of options and verbs. */
#ifndef GSUB_CMD_HELP_H
#define GSUB_CMD_HELP_H

#include "cmd/verbs.h"

/* For one verb, or (NULL) for gsub. */
const char *help_text(const struct verb *verb);

#endif
