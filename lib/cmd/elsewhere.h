/* Tells the user of a script from another site how to move it. */
#ifndef GSUB_CMD_ELSEWHERE_H
#define GSUB_CMD_ELSEWHERE_H

#include "cmd/context.h"

/* True, with the error to show, if `options` hold a directive that names something which this site
 * lacks and another profile has. Reads the other profiles only then. */
bool elsewhere_recognise(const struct context *context, const struct snapshot *snapshot,
                         const struct request *request, const struct settings *options,
                         struct diag *error);

#endif
