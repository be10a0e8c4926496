/* Ends a command that has failed. With --json, standard output still gets a document. */
#ifndef GSUB_CMD_REFUSE_H
#define GSUB_CMD_REFUSE_H

#include "request/setting.h"

/* Shows the error. Returns EXIT_FAILURE, as does the next. */
int refuse(const struct diag *error, const struct settings *options);

/* For errors that have been shown. */
int refuse_shown(const struct diags *errors, const struct settings *options);

#endif
