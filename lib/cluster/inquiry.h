/* Puts a question to the controller from a child process, with a deadline. libslurm may exit, block
 * or print, and an optional query must do none of those to gsub. */
#ifndef GSUB_CLUSTER_INQUIRY_H
#define GSUB_CLUSTER_INQUIRY_H

#include "cluster/codec.h"
#include "host/module.h"

/* Seconds. The longer one outlasts Slurm's default MessageTimeout, so that Slurm names the cause.
 */
enum {
    INQUIRY_BRIEF = 3,
    INQUIRY_PATIENT = 12,
};

struct inquiry {
    /* Runs in the child, and fills in `data`. */
    bool (*ask)(const struct slurm_api *slurm, void *data, struct diag *error);
    /* Carries the answer from the child's `data` to the parent's. */
    void (*code)(struct codec *codec, void *data);
    void *data;
    unsigned seconds;
};

bool inquiry_make(const struct local_slurm *local, const struct inquiry *inquiry,
                  struct diag *error);

#endif
