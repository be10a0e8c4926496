/* The options that stand alone, and the script. */
#include "slurm/draft.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "util/env.h"
#include "util/file.h"

enum field_kind {
    FIELD_UNSUPPORTED,
    FIELD_ELSEWHERE, /* another step's, or gsub's own business */
    FIELD_TEXT,      /* the value goes to a string */
    FIELD_SWITCH,    /* `value` goes to a 16-bit member */
    FIELD_BIT,       /* `value` joins the bit flags */
    FIELD_READ,
};

struct field {
    enum field_kind kind;
    size_t offset;
    uint64_t value;
    enum reckoning (*read)(struct draft *draft, const struct setting *setting);
};

/* clang-format off */
#define ELSEWHERE {.kind = FIELD_ELSEWHERE}
#define TEXT(member) {FIELD_TEXT, .offset = offsetof(job_desc_msg_t, member)}
#define SWITCH(member, to) {FIELD_SWITCH, offsetof(job_desc_msg_t, member), .value = (to)}
#define BIT(flag) {FIELD_BIT, .value = (flag)}
#define READ(function) {FIELD_READ, .read = (function)}
/* clang-format on */

/* An option with no row is left to sbatch. */
static const struct field fields[OPT_COUNT] = {
    [OPT_ACCOUNT] = TEXT(account),
    [OPT_ARRAY] = TEXT(array_inx),
    [OPT_BATCH] = TEXT(batch_features),
    [OPT_BB] = TEXT(burst_buffer),
    [OPT_BEGIN] = READ(draft_begin),
    [OPT_CHDIR] = ELSEWHERE,
    [OPT_CLUSTER_CONSTRAINT] = TEXT(cluster_features),
    [OPT_COMMENT] = TEXT(comment),
    [OPT_CONSTRAINT] = TEXT(features),
    [OPT_CONTIGUOUS] = SWITCH(contiguous, 1),
    [OPT_CORES_PER_SOCKET] = ELSEWHERE,
    [OPT_CPUS_PER_GPU] = ELSEWHERE,
    [OPT_CPUS_PER_TASK] = ELSEWHERE,
    [OPT_DEADLINE] = READ(draft_deadline),
    [OPT_DEPENDENCY] = TEXT(dependency),
    [OPT_ERROR] = ELSEWHERE,
    [OPT_EXCLUDE] = TEXT(exc_nodes),
    [OPT_EXCLUSIVE] = READ(draft_exclusive),
    [OPT_EXPORT] = ELSEWHERE,
    [OPT_EXTRA] = TEXT(extra),
    [OPT_GET_USER_ENV] = ELSEWHERE,
    [OPT_GPU_BIND] = ELSEWHERE,
    [OPT_GPUS] = ELSEWHERE,
    [OPT_GPUS_PER_NODE] = ELSEWHERE,
    [OPT_GPUS_PER_SOCKET] = ELSEWHERE,
    [OPT_GPUS_PER_TASK] = ELSEWHERE,
    [OPT_GRES] = ELSEWHERE,
    [OPT_GRES_FLAGS] = READ(draft_gres_flags),
    [OPT_HINT] = ELSEWHERE,
    [OPT_HOLD] = ELSEWHERE,
    [OPT_IGNORE_PBS] = ELSEWHERE,
    [OPT_INPUT] = ELSEWHERE,
    [OPT_JOB_NAME] = TEXT(name),
    [OPT_KILL_ON_INVALID_DEP] = READ(draft_kill_on_invalid_dep),
    [OPT_LICENSES] = TEXT(licenses),
    [OPT_MAIL_TYPE] = READ(draft_mail_type),
    [OPT_MAIL_USER] = TEXT(mail_user),
    [OPT_MCS_LABEL] = TEXT(mcs_label),
    [OPT_MEM] = ELSEWHERE,
    [OPT_MEM_PER_CPU] = ELSEWHERE,
    [OPT_MEM_PER_GPU] = ELSEWHERE,
    [OPT_MINCPUS] = ELSEWHERE,
    [OPT_NETWORK] = TEXT(network),
    [OPT_NICE] = READ(draft_nice),
    [OPT_NO_KILL] = READ(draft_no_kill),
    [OPT_NO_REQUEUE] = SWITCH(requeue, 0),
    [OPT_NODELIST] = ELSEWHERE,
    [OPT_NODES] = ELSEWHERE,
    [OPT_NTASKS] = ELSEWHERE,
    [OPT_NTASKS_PER_CORE] = ELSEWHERE,
    [OPT_NTASKS_PER_GPU] = ELSEWHERE,
    [OPT_NTASKS_PER_NODE] = ELSEWHERE,
    [OPT_NTASKS_PER_SOCKET] = ELSEWHERE,
    [OPT_NTASKS_PER_TRES] = ELSEWHERE,
    [OPT_OPEN_MODE] = READ(draft_open_mode),
    [OPT_OUTPUT] = ELSEWHERE,
    [OPT_OVERCOMMIT] = ELSEWHERE,
    [OPT_OVERSUBSCRIBE] = SWITCH(shared, JOB_SHARED_OK),
    [OPT_PARSABLE] = ELSEWHERE,
    [OPT_PARTITION] = TEXT(partition),
    [OPT_PREFER] = TEXT(prefer),
    [OPT_PROPAGATE] = ELSEWHERE,
    [OPT_QOS] = TEXT(qos),
    [OPT_QUIET] = ELSEWHERE,
    [OPT_REBOOT] = SWITCH(reboot, 1),
    [OPT_REQUEUE] = SWITCH(requeue, 1),
    [OPT_RESERVATION] = TEXT(reservation),
    [OPT_SIGNAL] = READ(draft_signal),
    [OPT_SOCKETS_PER_NODE] = ELSEWHERE,
    [OPT_SPREAD_JOB] = BIT(SPREAD_JOB),
    [OPT_TEST_ONLY] = ELSEWHERE,
    [OPT_THREADS_PER_CORE] = ELSEWHERE,
    [OPT_TIME] = ELSEWHERE,
    [OPT_TIME_MIN] = ELSEWHERE,
    [OPT_TMP] = ELSEWHERE,
    [OPT_USE_MIN_NODES] = BIT(USE_MIN_NODES),
    [OPT_WAIT] = ELSEWHERE,
    [OPT_WAIT_ALL_NODES] = READ(draft_wait_all_nodes),
    [OPT_WCKEY] = TEXT(wckey),
    [OPT_WRAP] = ELSEWHERE,
};

static enum reckoning write_field(struct draft *draft, const struct setting *setting)
{
    const struct field *field = &fields[setting->id];
    void *member = (char *)&draft->job + field->offset;

    if (option_is_own(setting->id))
        return RECKONING_EXACT;
    if (field->kind == FIELD_UNSUPPORTED || !option_is_current(setting->id) ||
        (field->kind == FIELD_SWITCH && setting->value))
        return reckoning_unsure(setting, &draft->why);
    if (field->kind == FIELD_TEXT)
        *(char **)member = writable(setting->value);
    else if (field->kind == FIELD_SWITCH)
        *(uint16_t *)member = (uint16_t)field->value;
    else if (field->kind == FIELD_BIT)
        draft->job.bitflags |= field->value;
    return field->read ? field->read(draft, setting) : RECKONING_EXACT;
}

static char *stream_path(const struct draft *draft, enum option_id id, const char *otherwise)
{
    const char *path = settings_value(draft->options, id);

    if (!path)
        return writable(otherwise);
    return writable(strcasecmp(path, "none") == 0 ? "/dev/null"
                                                  : path_join(draft->job.work_dir, path));
}

static enum reckoning write_paths(struct draft *draft)
{
    job_desc_msg_t *job = &draft->job;

    job->work_dir = writable(script_folder(settings_value(draft->options, OPT_CHDIR)));
    if (!job->work_dir) {
        diag_set(&draft->why, NOWHERE, "the working directory is gone: %s", strerror(errno));
        draft->why.hint = "cd to a folder that exists";
        return RECKONING_INVALID;
    }
    job->std_in = stream_path(draft, OPT_INPUT, "/dev/null");
    job->std_out = stream_path(draft, OPT_OUTPUT, NULL);
    job->std_err = stream_path(draft, OPT_ERROR, NULL);
    return RECKONING_EXACT;
}

static void write_script(struct draft *draft)
{
    const struct script *script = draft->order->script;
    job_desc_msg_t *job = &draft->job;
    struct strv argv = {0};

    job->script = writable(script->text);
    job->submit_line = writable(draft->order->submit_line);
    if (!job->name)
        job->name = writable(script->name);
    if (!SINCE(2411) &&
        (script->kind != SCRIPT_STDIN || settings_have(draft->options, OPT_JOB_NAME)))
        env_set(&draft->variables, "SLURM_JOB_NAME", job->name);
    if (script->kind != SCRIPT_FILE)
        return;
    strv_add(&argv, script->path);
    strv_add_all(&argv, &script->arguments);
    job->argc = (uint32_t)argv.count;
    job->argv = writable(argv.items);
}

static void write_numbers(struct draft *draft)
{
    const struct settings *options = draft->options;
    job_desc_msg_t *job = &draft->job;

    job->time_limit = (uint32_t)settings_number(options, OPT_TIME, job->time_limit);
    job->time_min = (uint32_t)settings_number(options, OPT_TIME_MIN, job->time_min);
    job->pn_min_tmp_disk = (uint32_t)settings_number(options, OPT_TMP, job->pn_min_tmp_disk);
    job->pn_min_memory = settings_number(options, OPT_MEM, job->pn_min_memory);
    if (settings_have(options, OPT_MEM_PER_CPU))
        job->pn_min_memory = settings_number(options, OPT_MEM_PER_CPU, 0) | MEM_PER_CPU;
    if (settings_have(options, OPT_HOLD))
        job->priority = 0;
    if (settings_have(options, OPT_OVERCOMMIT))
        job->overcommit = 1;
}

static enum reckoning check_pairs(struct draft *draft)
{
    const job_desc_msg_t *job = &draft->job;
    const struct setting *exclusive = settings_find(draft->options, OPT_EXCLUSIVE);

    /* A name with a slash is a file of names. */
    if (job->exc_nodes && strchr(job->exc_nodes, '/'))
        return reckoning_unsure(settings_find(draft->options, OPT_EXCLUDE), &draft->why);
    if (exclusive && settings_have(draft->options, OPT_OVERSUBSCRIBE))
        return reckoning_unsure(exclusive, &draft->why);
    if (job->deadline && job->deadline < job->begin_time)
        return reckoning_conflict(settings_find(draft->options, OPT_DEADLINE),
                                  settings_find(draft->options, OPT_BEGIN),
                                  "the job would have to end before it begins", &draft->why);
    return RECKONING_EXACT;
}

enum reckoning draft_fields(struct draft *draft)
{
    job_desc_msg_t *job = &draft->job;
    const struct conf *conf = draft->order->conf;

    compat_init_job(job);
    ARRAY_EACH(setting, draft->options) {
        const enum reckoning reckoning = write_field(draft, setting);

        if (reckoning != RECKONING_EXACT)
            return reckoning;
    }
    if (SINCE(2311) && !(job->bitflags & GRES_DISABLE_BIND) &&
        conf_lists(conf, CONF_SELECT_TYPE_PARAMETERS, "ENFORCE_BINDING_GRES"))
        job->bitflags |= GRES_ENFORCE_BIND;
    if (conf_lists(conf, CONF_SELECT_TYPE_PARAMETERS, "ONE_TASK_PER_SHARING_GRES"))
        job->bitflags |= GRES_ONE_TASK_PER_SHARING;
    env_set(&draft->variables, "SLURM_JOB_DEPENDENCY", job->dependency);
    if (SINCE(2405) && !SINCE(2411))
        env_set(&draft->variables, "SLURM_NETWORK", job->network);
    write_numbers(draft);
    write_script(draft);
    const enum reckoning reckoning = check_pairs(draft);
    return reckoning == RECKONING_EXACT ? write_paths(draft) : reckoning;
}
