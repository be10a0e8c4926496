#include "slurm/api.h"

#include "slurm/compat.h"

static void start(void)
{
    slurm_init(NULL);
}

__attribute__((visibility("default"))) const struct slurm_api gsub_slurm_api = {
    .version = GSUB_VERSION,
    .size = sizeof(struct slurm_api),
    .series = GSUB_SLURM_SERIES,
    .start = start,
};
