/* A candidate is one card in one queue, sized for the job and judged. */
#ifndef GSUB_PLAN_CANDIDATE_H
#define GSUB_PLAN_CANDIDATE_H

#include "cluster/snapshot.h"
#include "plan/retype.h"
#include "request/layers.h"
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
    bool is_open;    /* Slurm may use more than `nodes` nodes */
    bool takes_node; /* it gets every core of its nodes */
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
    const struct live_gres *gres;
    uint64_t nodes; /* those of the class that the job may use */
};

struct live_cards {
    ARRAY_OF(struct live_card);
};

/* The checks, in the order in which they are made. When all candidates fail, the one that came
 * furthest explains the refusal best. */
enum check {
    CHECK_OFFERED,
    CHECK_NAMED,
    CHECK_KIND,
    CHECK_MEMORY,
    CHECK_PREEMPTION,
    CHECK_WRITTEN,
    CHECK_PRESENT,
    CHECK_USE_WHEN, /* made last, but it explains less than a limit does */
    CHECK_LAYOUT,
    CHECK_LIMITS,
    CHECK_ROOM,
    CHECK_OPT_IN,
    CHECK_SPELLING,
};

struct objection {
    enum check check;
    uint64_t nearness; /* among those that fail one check, the highest came closest */
    bool is_usual;     /* it lost to a limit, and would have needed no naming */
    struct diag diag;
    struct way_out way_out;
};

enum scope {
    SCOPE_WORKLOAD,
    SCOPE_QUEUE,
    SCOPE_CARD,
    SCOPE_SITE,
    SCOPE_COUNT
};

struct candidate {
    const struct section *card; /* NULL for a job with no card */
    const struct section *queue;
    const struct section *scopes[SCOPE_COUNT]; /* the first that has a key wins */
    bool is_unlisted;                          /* the cluster has it and the profile does not */
    bool is_outsider; /* in the partition, but the profile has it only in another queue */
    bool is_absent;   /* the profile has it and the cluster does not */

    /* How a request names it, once matched to the live cluster. Each may be NULL. */
    const char *partition;
    const char *type;
    struct strv features; /* the first selects it */
    struct live_cards live;

    enum card_kind kind;
    uint64_t memory;
    uint64_t capacity; /* cards on one node; 0 if unknown */

    /* What judging finds. */
    bool card_is_named;
    bool queue_is_named;
    bool is_preemptible; /* for this job */
    bool is_doubtful;    /* past a limit that may not hold: a last resort */
    struct shape shape;
    struct layered job; /* the options here, but for the request that selects the card */
    struct facts facts;
    struct diags notes;
    struct diags findings; /* for `gsub check` alone */
    unsigned advised;      /* 1 << fact, for each that a rule has spoken of */
    enum verdict verdict;
    struct objection objection; /* why it is not chosen */
};

struct candidates {
    ARRAY_OF(struct candidate);
};

/* The entry of the narrowest scope that has one, or NULL. */
const struct entry *candidate_entry(const struct candidate *candidate, enum key_id key);
uint64_t candidate_number(const struct candidate *candidate, enum key_id key, uint64_t otherwise);

/* The lowest of `least` and what any scope states. */
uint64_t candidate_limit(const struct candidate *candidate, enum key_id key, uint64_t least);

/* The option that a key such as memory-option names; OPT_UNKNOWN for `none`. */
enum option_id candidate_option(const struct candidate *candidate, enum key_id key);

/* Records why it loses, and returns false. */
bool candidate_reject(struct candidate *candidate, enum verdict verdict, enum check check,
                      struct origin origin, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Adds a way out to the objection, and returns false. */
bool candidate_suggest(struct candidate *candidate, enum option_id instead_of, const char *words);

/* The price of a card in a queue, in millionths of the usual. Either may be NULL. */
uint64_t candidate_charge(const struct section *card, const struct section *queue);

/* Whether it has passed every check. */
bool candidate_is_fit(const struct candidate *candidate);

/* Whether `name` is one of its card's, in the profile or on the live cluster. */
bool candidate_is_called(const struct candidate *candidate, const char *name);

/* "chosen", or why it is not. */
const char *candidate_outcome(const struct candidate *candidate);

/* "A100", or "no GPU". */
const char *candidate_label(const struct candidate *candidate);

/* "A100 (80 GB)" */
const char *candidate_title(const struct candidate *candidate);

#endif
