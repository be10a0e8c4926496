/* A job's description while it is being written. Each step does what sbatch would, or gives up:
 * nothing is approximated. */
#ifndef GSUB_SLURM_DRAFT_H
#define GSUB_SLURM_DRAFT_H

#include "host/order.h"
#include "request/layout.h"
#include "slurm/compat.h"
#include "util/writable.h"

struct draft {
    const struct job_order *order;
    const struct settings *options;
    job_desc_msg_t job;    /* its strings belong to the pool */
    struct strv variables; /* what the options add to the job's environment */
    const char *warning;
    struct diag why; /* unless the reckoning is exact */
};

/* The steps, in order. */
enum reckoning draft_fields(struct draft *draft);
enum reckoning draft_resources(struct draft *draft);
enum reckoning draft_environment(struct draft *draft);

/* Options whose values need reading, as draft_fields() calls them. */
enum reckoning draft_begin(struct draft *draft, const struct setting *setting);
enum reckoning draft_deadline(struct draft *draft, const struct setting *setting);
enum reckoning draft_exclusive(struct draft *draft, const struct setting *setting);
enum reckoning draft_gres_flags(struct draft *draft, const struct setting *setting);
enum reckoning draft_kill_on_invalid_dep(struct draft *draft, const struct setting *setting);
enum reckoning draft_mail_type(struct draft *draft, const struct setting *setting);
enum reckoning draft_nice(struct draft *draft, const struct setting *setting);
enum reckoning draft_no_kill(struct draft *draft, const struct setting *setting);
enum reckoning draft_open_mode(struct draft *draft, const struct setting *setting);
enum reckoning draft_signal(struct draft *draft, const struct setting *setting);
enum reckoning draft_wait_all_nodes(struct draft *draft, const struct setting *setting);

#endif
