/* The one table of profile keys. Reading, validation and the test of the manual all use it. */
#ifndef GSUB_SITE_SCHEMA_H
#define GSUB_SITE_SCHEMA_H

#include "util/text.h"

enum section_kind {
    SECTION_SITE,
    SECTION_GPU,
    SECTION_QUEUE,
    SECTION_WORKLOAD,
    SECTION_RULE,
    SECTION_EXAMPLE,
    SECTION_KINDS
};

enum key_id {
    KEY_NAME,
    KEY_TITLE,
    KEY_SOURCE,
    KEY_CHECKED,
    KEY_EXTENDS,
    KEY_FAMILY,
    KEY_MATCH_CLUSTER,
    KEY_MATCH_HOST,
    KEY_FORBID,
    KEY_FLOOR_GRES,
    KEY_LOGIN_IS_JOB,
    KEY_BACKEND,
    KEY_PLUGIN_OPTIONS,

    KEY_LABEL,
    KEY_ALIASES,
    KEY_MEMORY,
    KEY_TYPE,
    KEY_FEATURE,
    KEY_KIND,
    KEY_SHARDS,
    KEY_SHARD_MEMORY,

    KEY_GPUS,
    KEY_PREEMPTIBLE,
    KEY_SAFE_FEATURE,

    KEY_USE,
    KEY_USE_WHEN,
    KEY_BEST_WHEN,
    KEY_CHARGE,

    KEY_GPU_OPTION,
    KEY_CPU_OPTION,
    KEY_MEMORY_OPTION,
    KEY_NEEDS_TYPE,
    KEY_PER_NODE,
    KEY_NODE_CPUS,
    KEY_NODE_RAM,
    KEY_CPUS_PER_GPU,
    KEY_RAM_PER_GPU,
    KEY_RAM_PER_CPU,

    KEY_MAX_TIME,
    KEY_MAX_GPUS,
    KEY_MAX_GPUS_PER_USER,
    KEY_MAX_NODES,

    KEY_LIKE,
    KEY_TIME,
    KEY_GPU_MEM,

    KEY_WHEN,
    KEY_REFUSE,
    KEY_WARN,
    KEY_ADVISE,
    KEY_REVIEW,

    KEY_RUN,
    KEY_EXPECT,
    KEY_REFUSED,

    KEY_SET,
    KEY_DEFAULT,
    KEY_NOTE,
    KEY_ASSUMED,
    KEY_COUNT
};

/* The values of the keys that are choices, in the order of their words. */
enum card_kind {
    KIND_WHOLE,
    KIND_SLICE,
    KIND_SHARD,
};

enum use {
    USE_ALWAYS,
    USE_WHEN_NEEDED,
    USE_WHEN_NAMED,
    USE_NEVER,
};

enum profile_backend {
    BACKEND_AUTO,
    BACKEND_SBATCH,
    BACKEND_LIBSLURM, /* waives the hand-over; counts only from AUTHOR_ADMINISTRATOR */
};

enum key_type {
    TYPE_WORD,
    TYPE_WORDS,   /* a repeat continues the list */
    TYPE_OPTIONS, /* words that name Slurm's options */
    TYPE_KEYS,    /* words that name keys */
    TYPE_TEXT,    /* a repeat continues the text */
    TYPE_MESSAGE, /* text that may hold {facts} */
    TYPE_CHOICE,
    TYPE_SWITCH,
    TYPE_COUNT,
    TYPE_COUNT_RANGE,
    TYPE_SIZE,
    TYPE_SIZE_RANGE,
    TYPE_TIME,
    TYPE_FACTOR,
    TYPE_CONDITION, /* may repeat */
    TYPE_SETTING,   /* may repeat, once for each option */
};

struct key {
    const char *name;
    enum key_type type;
    unsigned sections;   /* 1 << kind, for each kind that takes it */
    const char *choices; /* separated by blanks */
};

extern const struct key key_table[KEY_COUNT];
extern const char *const section_kind_names[SECTION_KINDS];

/* KEY_COUNT if there is none. */
enum key_id key_by_name(const char *name);

bool key_fits(enum key_id key, enum section_kind kind);

/* The keys that a kind of section takes. */
struct strv key_names(enum section_kind kind);

#endif
