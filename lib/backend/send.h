/* Sends a plan to Slurm, once, through libslurm or the site's sbatch. It prints nothing, and one
 * process can send many. */
#ifndef GSUB_BACKEND_SEND_H
#define GSUB_BACKEND_SEND_H

#include "host/child.h"
#include "host/local.h"
#include "host/order.h"
#include "plan/plan.h"

/* Takes sbatch's standard error as it comes: it may be retrying, or a wrapper may be asking. */
typedef void send_relay(const char *text);

struct sent {
    struct outcome outcome;
    const char *handed_over; /* why sbatch sent it; NULL if libslurm did */
    struct diag stale;       /* has text if that reason is one that a new build would end */
    struct diags causes;     /* of a refusal or of doubt, for the caller to fill in */

    /* Only from sbatch. */
    const char *output;
    int status;
    struct child *waiter; /* sbatch itself, still running because of --wait; or NULL */
};

/* `relay` may be NULL. With --wait, send_wait() must follow an accepted job. */
struct sent send_plan(const struct local_slurm *local, const struct plan *plan, send_relay *relay);

/* Blocks until the job has ended, and gives the exit status of sbatch --wait. Fails if the job's
 * end cannot be learnt. */
bool send_wait(const struct local_slurm *local, const struct sent *sent, send_relay *relay,
               int *status, struct diag *error);

#endif
