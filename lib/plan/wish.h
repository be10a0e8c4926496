/* What the user wants, gathered from the intent and from the options that Slurm would get. */
#ifndef GSUB_PLAN_WISH_H
#define GSUB_PLAN_WISH_H

#include "plan/constraint.h"
#include "plan/shape.h"

enum task_layout {
    TASKS_AS_WRITTEN,
    TASKS_PER_NODE,
    TASKS_PER_GPU,
};

struct wish {
    const struct request *request;
    const struct site *site;
    const struct snapshot *snapshot;
    struct settings own; /* gsub's options */
    struct layered job;  /* Slurm's, with the time settled */
    struct counts counts;

    const struct section *workload; /* or NULL */
    enum layer layer;               /* of the highest intent that bears on the card */
    bool is_test;
    bool is_forced;     /* limits and rules only warn */
    bool keeps_request; /* no intent bears on the card, so the GPU request stays as written */
    bool only_reviews;  /* the job has no intent and is judged as it stands */
    bool time_is_default;
    uint64_t gpus;
    uint64_t gpu_mem;
    struct origin gpu_mem_origin;
    const struct setting *typed; /* the request that gives `counts.types`, or NULL */
    struct strv named;           /* by --gpu */

    enum task_layout task_layout;
    uint64_t tasks_per_card; /* for TASKS_PER_GPU */
    struct diags notes;
    struct strv card_features; /* every feature that marks a card of this site */

    /* What binds in this attempt; see wish_attempt(). */
    bool kind_binds; /* the choice of card or shard in the GPU request */
    bool type_binds;
    struct constraint constraint;
    struct strv partitions;
    const char *qos;
};

bool wish_read(const struct request *request, const struct site *site,
               const struct snapshot *snapshot, struct wish *wish, struct diag *error);

/* A copy of `wish` that says which of the cards and queues written in Slurm's terms bind. Those
 * below an intent that chooses anew never do; those at or above all intent always do; the rest
 * only if they are kept. */
bool wish_attempt(const struct wish *wish, bool keep_card, bool keep_queue, struct wish *attempt,
                  struct diag *error);

/* Whether a node of that card may meet `constraint`, for all that the profile knows of it. */
bool wish_may_meet(const struct wish *wish, const struct candidate *candidate,
                   const struct constraint *constraint);

bool wish_has(const struct wish *wish, enum option_id own);

/* Whether nothing that the user wrote outranks the intent for the option `id`. */
bool wish_outranks(const struct wish *wish, const struct layered *job, enum option_id id);

#endif
