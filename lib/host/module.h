/* Loads the libslurm module on first use, so that gsub starts whatever happens to libslurm. */
#ifndef GSUB_HOST_MODULE_H
#define GSUB_HOST_MODULE_H

#include "host/local.h"
#include "host/slurm_api.h"

/* The module, with slurm_init called once; or NULL and why.
 *
 * slurm_init ends the process if it dislikes the configuration, and where `local->conf` is NULL it
 * searches DNS for a controller. An optional query belongs in a child process. */
const struct slurm_api *module_load(const struct local_slurm *local, struct diag *error);

/* False for a gsub that was built without Slurm's headers, and so does not know the series. */
bool module_is_built(void);

/* The slurm.conf that slurm_init read. NULL before module_load(), or if it was fetched. */
const char *module_conf(void);

#endif
