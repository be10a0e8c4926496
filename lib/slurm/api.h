/* All that gsub knows of the libslurm module, slurm.so. No Slurm type appears here.
 *
 * The module has a memory pool of its own: what it returns lasts until the process ends, or for as
 * long as the row says, whatever the caller releases. */
#ifndef GSUB_SLURM_API_H
#define GSUB_SLURM_API_H

#include "util/diag.h"

/* The name of the module's one exported symbol, a `const struct slurm_api`. */
#define SLURM_API_SYMBOL "gsub_slurm_api"

struct slurm_api {
    /* A module from another build is refused on these three, which must stay first. */
    const char *version; /* GSUB_VERSION */
    size_t size;         /* of this struct */
    unsigned series;     /* GSUB_SLURM_SERIES */

    /* slurm_init, for the loader alone. */
    void (*start)(void);
};

#endif
