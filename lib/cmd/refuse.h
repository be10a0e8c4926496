#ifndef GSUB_CMD_REFUSE_H
#define GSUB_CMD_REFUSE_H

#include "request/setting.h"

/* Shows an error, as JSON too if `options` ask for that, and returns EXIT_FAILURE. */
int verb_refuse(const struct diag *error, const struct settings *options);

#endif
