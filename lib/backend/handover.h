/* Gives a plan to the site's sbatch. Only lib/backend calls these. */
#ifndef GSUB_BACKEND_HANDOVER_H
#define GSUB_BACKEND_HANDOVER_H

#include "backend/send.h"

void handover_send(const struct local_slurm *local, const struct plan *plan, send_relay *relay,
                   struct sent *sent);

/* Follows an sbatch that is waiting for its job, and returns its exit status. */
int handover_wait(struct child *sbatch, send_relay *relay);

#endif
