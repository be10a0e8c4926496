/* Help, made from the tables of options and verbs. */
#ifndef GSUB_CMD_HELP_H
#define GSUB_CMD_HELP_H

#include "cmd/verbs.h"

/* For one verb, or (NULL) for gsub. Either fits a screen of 80 by 24. */
const char *help_text(const struct verb *verb);

/* All that may follow `gsub help`. */
struct strv help_topics(void);

#endif
