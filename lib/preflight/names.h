/* What Slurm rejects wherever the job is to run: names that the cluster lacks or that the user may
 * not use, and an array above the limit. */
#ifndef GSUB_PREFLIGHT_NAMES_H
#define GSUB_PREFLIGHT_NAMES_H

#include "preflight/fault.h"

struct faults names_check(const struct snapshot *snapshot, const struct demand *demand);

/* The first name in --reservation that the snapshot lacks, or NULL. */
const char *names_unknown_reservation(const struct snapshot *snapshot,
                                      const struct settings *options);

#endif
