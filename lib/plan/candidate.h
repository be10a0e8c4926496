/* A candidate is one card in one queue, sized for the job and judged. */
#ifndef GSUB_PLAN_CANDIDATE_H
#define GSUB_PLAN_CANDIDATE_H

#include "cluster/snapshot.h"
#include "site/site.h"

/* The size of a job. 0 is unknown, or left to Slurm. */
struct shape {
    uint64_t gpus; /* in all */
    uint64_t nodes;
    uint64_t gpus_per_node;
    uint64_t tasks_per_node;
    uint64_t cpus_per_node;
    uint64_t ram_per_node; /* MiB */
    uint64_t minutes;
};

/* In rising order of objection. */
enum verdict {
    VERDICT_CHOSEN,     /* offered to Slurm */
    VERDICT_ELIGIBLE,   /* it would do, but another ranks higher */
    VERDICT_TOLERATED,  /* never picked, but no harm if the job lands on it */
    VERDICT_IMPOSSIBLE, /* Slurm will not run the job there, whatever is asked */
    VERDICT_FORBIDDEN,  /* the job must not be able to land on it */
};

struct live_card {
    const struct node_class *class;
    const struct live_gres *gres; /* NULL for a job with no card */
};

struct candidate {
    const struct section *card; /* NULL for a job with no card */
    const struct section *queue;
    const struct section *scopes[4]; /* workload, queue, card, site: the first with a key wins */

    /* How a request names it, once matched to the live cluster. Each may be NULL. */
    const char *partition;
    const char *type;
    struct strv features;
    struct {
        ARRAY_OF(struct live_card);
    } live;
    bool is_unlisted; /* the cluster has it and the profile does not */

    enum card_kind kind;
    uint64_t memory;
    uint64_t shards;
    bool is_preemptible; /* for this job */

    struct shape shape;
    struct settings sizing;   /* nodes, cores and RAM that gsub would add */
    struct settings sets;     /* from `set`, with facts filled in */
    struct settings defaults; /* from `default` */
    struct facts facts;
    struct diags notes;
    struct diags findings;

    enum verdict verdict;
    struct diag objection; /* why it is not chosen */
    unsigned progress;     /* how many checks it passed first */
};

struct candidates {
    ARRAY_OF(struct candidate);
};

/* The entry of the narrowest scope that has one, or NULL. */
const struct entry *candidate_entry(const struct candidate *candidate, enum key_id key);
uint64_t candidate_number(const struct candidate *candidate, enum key_id key, uint64_t otherwise);

/* The option that a key such as memory-option names; OPT_UNKNOWN for `none`. */
enum option_id candidate_option(const struct candidate *candidate, enum key_id key);

/* "A100", or "no GPU". */
const char *candidate_label(const struct candidate *candidate);

/* "A100 (80 GB)" */
const char *candidate_title(const struct candidate *candidate);

#endif
