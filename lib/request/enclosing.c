#include "request/enclosing.h"

#include <stdlib.h>
#include <string.h>

#include "util/env.h"

/* Beginnings of names, so that the _HET_GROUP_n forms match too. What Slurm only reads, such as
 * SLURM_CONF, SLURM_ACCOUNT or SLURM_TIME_FORMAT, is not here. */
static const char slurm_outputs[] =
    "ACCTG_FREQ ARBITRARY_NODELIST ARRAY_ CLUSTER_NAME CONTAINER CORE_SPEC CPUS_ CPU_BIND_ "
    "CPU_FREQ_REQ DISTRIBUTION DIST_ GET_USER_ENV GPUS GPU_ GTIDS HET_ JOBID JOB_ LAUNCH_NODE "
    "LABELIO LOCALID MEM_BIND_ MEM_PER_ NETWORK NNODES NODEID NODELIST NODE_ALIASES NPROCS NTASKS "
    "OOM_KILL_STEP OPEN_MODE OVERCOMMIT PACK_ PMI2_ PMIXP_ PMIX_MAPPING PRIO_PROCESS PROCID "
    "PROFILE PTY_ RESTART_COUNT RESV_PORTS RLIMIT_ SCRIPT_CONTEXT SHARDS_ SPANK_ SRUN_COMM_ "
    "SRUN_TLS_ STEP SUBMIT_ TASKS_PER_NODE TASK_PID THREADS_PER_CORE THREAD_SPEC TOPOLOGY_ TRES_ "
    "UMASK "
    "WORKING_CLUSTER";
static const char other_outputs[] =
    "SLURMD_ SRUN_DEBUG _SLURM_SPANK_OPTION_ SBATCH_CPU_BIND_ SBATCH_MEM_BIND_ "
    "CUDA_VISIBLE_DEVICES CUDA_MPS_ACTIVE_THREAD_PERCENTAGE ROCR_VISIBLE_DEVICES "
    "GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK PMI_FD PMI_JOBID PMI_RANK PMI_SIZE PMIX_NAMESPACE "
    "PMIX_RANK PMIX_SERVER_";

const char *enclosing_job(void)
{
    const char *id = getenv("SLURM_JOB_ID");

    if (!id)
        id = getenv("SLURM_JOBID");
    return id && *id ? id : NULL;
}

static bool begins_with_any(const char *name, const char *list)
{
    for (const char *word = list; *word; word += *word == ' ') {
        const size_t length = strcspn(word, " ");

        if (strncmp(name, word, length) == 0)
            return true;
        word += length;
    }
    return false;
}

bool enclosing_job_owns(const char *name)
{
    const char *rest = text_after(name, "SLURM_");
    const char *value = getenv(name);

    if (!value || !enclosing_job())
        return false;
    /* These three kinds are set by Slurm and by users alike; the value tells by whom. */
    if (text_before(name, "_CPU_BIND") || text_before(name, "_MEM_BIND")) {
        const char *first_word = getenv(text_format("%s_VERBOSE", name));

        return first_word && text_after(value, first_word);
    }
    if (text_equal(name, "SLURM_EXPORT_ENV"))
        return !text_equal(text_lower(value), "all");
    if (text_equal(name, "SRUN_CPUS_PER_TASK"))
        return text_equal(value, getenv("SLURM_CPUS_PER_TASK"));
    return rest ? begins_with_any(rest, slurm_outputs) : begins_with_any(name, other_outputs);
}

struct strv enclosing_job_removed(void)
{
    const struct strv all = env_of_process();
    struct strv kept = {0};

    if (!enclosing_job())
        return all;
    ARRAY_EACH(entry, &all) {
        if (!enclosing_job_owns(env_name(*entry)))
            strv_add(&kept, *entry);
    }
    return kept;
}
