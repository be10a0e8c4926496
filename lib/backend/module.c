#include "backend/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "util/places.h"

static const struct slurm_api *loaded;
static char *conf_used;

static const struct slurm_api *open_module(struct diag *error)
{
    const char *path = places_module("slurm.so");
    /* Slurm's plugins take their symbols from libslurm, so it must be global. */
    void *handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    const struct slurm_api *api = handle ? dlsym(handle, SLURM_API_SYMBOL) : NULL;

    if (!api)
        diag_set(error, NOWHERE, "the libslurm module does not load: %s", dlerror());
    else if (!text_equal(api->version, GSUB_VERSION) || api->size != sizeof(*api) ||
             api->series != GSUB_SLURM_SERIES)
        diag_set(error, NOWHERE, "%s is from another build of gsub", path);
    else
        return api;
    error->hint = "build and install gsub again, against this cluster's Slurm";
    return NULL;
}

const struct slurm_api *module_load(const struct local_slurm *local, struct diag *error)
{
    if (local->fault.text) {
        *error = local->fault;
        return NULL;
    }
    if (!loaded && (loaded = open_module(error))) {
        loaded->start();
        const char *conf = getenv("SLURM_CONF");
        conf_used = conf ? strdup(conf) : NULL;
    }
    return loaded;
}

const char *module_conf(void)
{
    return conf_used;
}
