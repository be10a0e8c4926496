/* Settles which of the written options are in force. */
#ifndef GSUB_REQUEST_LAYERS_H
#define GSUB_REQUEST_LAYERS_H

#include "request/request.h"

struct layered {
    struct settings options; /* in force, gsub's own among them; one of each unless it adds up */
    struct settings dropped; /* beaten by a different option, each with its reason */
};

/* Without intent this is sbatch's precedence, except that the higher layer wins where sbatch would
 * fail on two spellings of one thing. With intent a higher layer replaces a whole family. */
bool layers_resolve(const struct request *request, struct layered *result, struct diag *error);

#endif
