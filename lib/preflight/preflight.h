/* Compares a planned job with the cluster. Nothing here does any I/O.
 *
 * Slurm is the judge of what it rejects, so such a job is sent, and the rejection explained. Only a
 * job that it would accept and never start is refused. Whatever is in doubt counts for the job. */
#ifndef GSUB_PREFLIGHT_PREFLIGHT_H
#define GSUB_PREFLIGHT_PREFLIGHT_H

#include "plan/plan.h"

/* Adds an error if the job would wait for ever, or if a dry run shows that Slurm would reject it.
 * `snapshot` may be NULL.
 *
 * Where the job `may_be_rewritten` on its way, or the snapshot shows that it may, there is no
 * error: see preflight/watch.h. A dry run and srun, which leave nothing to watch, get a warning. */
void preflight_check(const struct plan *plan, const struct snapshot *snapshot,
                     bool may_be_rewritten, struct diags *found);

/* Adds an error for each cause that the snapshot shows of Slurm's rejecting the job or never
 * starting it. It may find none. */
void preflight_explain(const struct plan *plan, const struct snapshot *snapshot,
                       struct diags *found);

enum outlook {
    OUTLOOK_FAIR,    /* it will start, or Slurm will reject it */
    OUTLOOK_SUSPECT, /* it would not start on an idle cluster, but might by chance on a busy one */
    OUTLOOK_STUCK,   /* it would wait for ever */
};

/* For a job with exactly these options. Unless it is fair, `why` speaks of the plan, which they
 * came from. */
enum outlook preflight_outlook(const struct plan *plan, const struct settings *options,
                               const struct snapshot *snapshot, struct diag *why);

/* Whether something that gsub cannot see may change the job or lift a limit. */
bool preflight_is_beyond_sight(const struct plan *plan, const struct snapshot *snapshot);

/* Whether the options describe the whole job, and it is for this cluster and this user. */
bool preflight_can_judge(const struct plan *plan, const struct snapshot *snapshot);

#endif
