#include "site/schema.h"

enum {
    IN_SITE = 1 << SECTION_SITE,
    IN_GPU = 1 << SECTION_GPU,
    IN_QUEUE = 1 << SECTION_QUEUE,
    IN_WORKLOAD = 1 << SECTION_WORKLOAD,
    IN_RULE = 1 << SECTION_RULE,
    IN_EXAMPLE = 1 << SECTION_EXAMPLE,
    IN_HARDWARE = IN_SITE | IN_GPU | IN_QUEUE,
    IN_SCOPES = IN_HARDWARE | IN_WORKLOAD,
};

const char *const section_kind_names[SECTION_KINDS] = {
    [SECTION_SITE] = "site",         [SECTION_GPU] = "gpu",   [SECTION_QUEUE] = "queue",
    [SECTION_WORKLOAD] = "workload", [SECTION_RULE] = "rule", [SECTION_EXAMPLE] = "example",
};

const struct key key_table[KEY_COUNT] = {
    [KEY_NAME] = {"name", TYPE_WORD, IN_SITE, NULL},
    [KEY_TITLE] = {"title", TYPE_TEXT, IN_SITE, NULL},
    [KEY_SOURCE] = {"source", TYPE_TEXT, IN_SITE | IN_EXAMPLE, NULL},
    [KEY_CHECKED] = {"checked", TYPE_TEXT, IN_SITE, NULL},
    [KEY_EXTENDS] = {"extends", TYPE_WORD, IN_SITE, NULL},
    [KEY_FAMILY] = {"family", TYPE_SWITCH, IN_SITE, NULL},
    [KEY_MATCH_CLUSTER] = {"match-cluster", TYPE_WORDS, IN_SITE, NULL},
    [KEY_MATCH_HOST] = {"match-host", TYPE_WORDS, IN_SITE, NULL},
    [KEY_FORBID] = {"forbid", TYPE_OPTIONS, IN_SITE, NULL},
    [KEY_FLOOR_GRES] = {"floor-gres", TYPE_WORD, IN_SITE, NULL},
    [KEY_LOGIN_IS_JOB] = {"login-is-job", TYPE_SWITCH, IN_SITE, NULL},
    [KEY_BACKEND] = {"backend", TYPE_CHOICE, IN_SITE, "auto sbatch libslurm"},
    [KEY_PLUGIN_OPTIONS] = {"plugin-options", TYPE_WORDS, IN_SITE, NULL},

    [KEY_LABEL] = {"label", TYPE_TEXT, IN_GPU, NULL},
    [KEY_ALIASES] = {"aliases", TYPE_WORDS, IN_GPU, NULL},
    [KEY_MEMORY] = {"memory", TYPE_SIZE, IN_GPU, NULL},
    [KEY_TYPE] = {"type", TYPE_WORD, IN_GPU, NULL},
    [KEY_FEATURE] = {"feature", TYPE_WORDS, IN_GPU, NULL},
    [KEY_KIND] = {"kind", TYPE_CHOICE, IN_GPU, "whole slice shard"},
    [KEY_SHARDS] = {"shards", TYPE_COUNT, IN_GPU, NULL},
    [KEY_SHARD_MEMORY] = {"shard-memory", TYPE_SIZE, IN_GPU, NULL},

    [KEY_GPUS] = {"gpus", TYPE_WORDS, IN_QUEUE, NULL},
    [KEY_PREEMPTIBLE] = {"preemptible", TYPE_SWITCH, IN_QUEUE, NULL},
    [KEY_SAFE_FEATURE] = {"safe-feature", TYPE_WORD, IN_QUEUE, NULL},

    [KEY_USE] = {"use", TYPE_CHOICE, IN_GPU | IN_QUEUE, "always when-needed when-named never"},
    [KEY_USE_WHEN] = {"use-when", TYPE_CONDITION, IN_GPU | IN_QUEUE, NULL},
    [KEY_BEST_WHEN] = {"best-when", TYPE_CONDITION, IN_GPU | IN_QUEUE, NULL},
    [KEY_CHARGE] = {"charge", TYPE_FACTOR, IN_GPU | IN_QUEUE, NULL},

    [KEY_GPU_OPTION] = {"gpu-option", TYPE_CHOICE, IN_SCOPES,
                        "gres gpus gpus-per-node gpus-per-task none"},
    [KEY_CPU_OPTION] = {"cpu-option", TYPE_CHOICE, IN_SCOPES,
                        "cpus-per-task cpus-per-gpu ntasks none"},
    [KEY_MEMORY_OPTION] = {"memory-option", TYPE_CHOICE, IN_SCOPES,
                           "mem mem-per-cpu mem-per-gpu none"},
    [KEY_NEEDS_TYPE] = {"needs-type", TYPE_SWITCH, IN_HARDWARE, NULL},
    [KEY_PER_NODE] = {"per-node", TYPE_COUNT, IN_HARDWARE, NULL},
    [KEY_NODE_CPUS] = {"node-cpus", TYPE_COUNT, IN_HARDWARE, NULL},
    [KEY_NODE_RAM] = {"node-ram", TYPE_SIZE, IN_HARDWARE, NULL},
    [KEY_CPUS_PER_GPU] = {"cpus-per-gpu", TYPE_COUNT_RANGE, IN_SCOPES, NULL},
    [KEY_RAM_PER_GPU] = {"ram-per-gpu", TYPE_SIZE_RANGE, IN_SCOPES, NULL},
    [KEY_RAM_PER_CPU] = {"ram-per-cpu", TYPE_SIZE, IN_SCOPES, NULL},

    [KEY_MAX_TIME] = {"max-time", TYPE_TIME, IN_HARDWARE, NULL},
    [KEY_MAX_GPUS] = {"max-gpus", TYPE_COUNT, IN_HARDWARE, NULL},
    [KEY_MAX_GPUS_PER_USER] = {"max-gpus-per-user", TYPE_COUNT, IN_HARDWARE, NULL},
    [KEY_MAX_NODES] = {"max-nodes", TYPE_COUNT, IN_HARDWARE, NULL},

    [KEY_LIKE] = {"like", TYPE_CHOICE, IN_WORKLOAD, "train test"},
    [KEY_TIME] = {"time", TYPE_TIME, IN_WORKLOAD, NULL},
    [KEY_GPU_MEM] = {"gpu-mem", TYPE_SIZE, IN_WORKLOAD, NULL},

    [KEY_WHEN] = {"when", TYPE_CONDITION, IN_RULE, NULL},
    [KEY_REFUSE] = {"refuse", TYPE_MESSAGE, IN_RULE, NULL},
    [KEY_WARN] = {"warn", TYPE_MESSAGE, IN_RULE, NULL},
    [KEY_ADVISE] = {"advise", TYPE_MESSAGE, IN_RULE, NULL},
    [KEY_REVIEW] = {"review", TYPE_MESSAGE, IN_RULE, NULL},

    [KEY_RUN] = {"run", TYPE_TEXT, IN_EXAMPLE, NULL},
    [KEY_EXPECT] = {"expect", TYPE_TEXT, IN_EXAMPLE, NULL},
    [KEY_REFUSED] = {"refused", TYPE_TEXT, IN_EXAMPLE, NULL},

    [KEY_SET] = {"set", TYPE_SETTING, IN_SCOPES | IN_RULE, NULL},
    [KEY_DEFAULT] = {"default", TYPE_SETTING, IN_SCOPES | IN_RULE, NULL},
    [KEY_NOTE] = {"note", TYPE_MESSAGE, IN_SCOPES | IN_RULE, NULL},
    [KEY_ASSUMED] = {"assumed", TYPE_KEYS, IN_SCOPES | IN_RULE, NULL},
};

enum key_id key_by_name(const char *name)
{
    enum key_id key = 0;

    while (key < KEY_COUNT && !text_equal(key_table[key].name, name))
        key++;
    return key;
}

bool key_fits(enum key_id key, enum section_kind kind)
{
    return key < KEY_COUNT && (key_table[key].sections & (1U << kind));
}

struct strv key_names(enum section_kind kind)
{
    struct strv names = {0};

    for (enum key_id key = 0; key < KEY_COUNT; key++) {
        if (key_fits(key, kind))
            strv_add(&names, key_table[key].name);
    }
    return names;
}
