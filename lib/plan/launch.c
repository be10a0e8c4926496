#include "plan/launch.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/body.h"
#include "plan/edit.h"
#include "request/directive.h"
#include "util/mem.h"
#include "util/quote.h"
#include "util/units.h"

static bool set_aside_tasks(struct wish *wish, const struct setting *launcher, struct diag *error)
{
    static const enum option_id ids[] = {OPT_NTASKS,         OPT_NTASKS_PER_NODE,
                                         OPT_NTASKS_PER_GPU, OPT_NTASKS_PER_SOCKET,
                                         OPT_GPUS_PER_TASK,  OPT_GPU_BIND};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        const struct setting *written = settings_find(&wish->job.options, ids[i]);

        if (!written || (!launcher && ids[i] == OPT_GPU_BIND))
            continue;
        if (launcher && written->origin.layer >= launcher->origin.layer)
            return FAIL_HINT(error, written->origin, "keep one of them",
                             "%s and %s both lay out the tasks", setting_typed(written),
                             setting_typed(launcher));
        /* The GPU request is replaced as a whole, later. */
        if (ids[i] != OPT_GPUS_PER_TASK)
            edit_drop(&wish->job, ids[i],
                      launcher ? text_format("replaced by %s", setting_typed(launcher)) : "");
    }
    return true;
}

/* With fewer cards than it was written for, a script keeps its tasks per card or per node. */
static void follow_fewer_cards(struct wish *wish)
{
    const struct shape script = shape_of_script(wish->request);
    const uint64_t tasks = script.tasks_per_node * script.nodes;

    if (wish->keeps_request || !wish->gpus || wish->gpus >= script.gpus || tasks < 2)
        return;
    if (tasks % script.gpus == 0) {
        wish->task_layout = TASKS_PER_GPU;
        wish->tasks_per_card = tasks / script.gpus;
    } else if (script.tasks_per_node == 1 && (wish->counts.tasks || wish->counts.tasks_per_node)) {
        wish->task_layout = TASKS_PER_NODE;
    }
}

static bool has_tasks_above_script(const struct wish *wish)
{
    ARRAY_EACH(setting, &wish->job.options) {
        if (text_after(setting->name, "ntasks") && setting->origin.layer > LAYER_SBATCH)
            return true;
    }
    return false;
}

bool launch_read(struct wish *wish, struct diag *error)
{
    const struct setting *launcher = settings_find(&wish->own, OPT_LAUNCHER);
    struct counts *counts = &wish->counts;

    if (launcher && wish->request->dialect != DIALECT_SBATCH)
        return FAIL(error, launcher->origin, "--launcher is for batch jobs");
    wish->tasks_per_card = 1;
    if (launcher)
        wish->task_layout =
            text_equal(launcher->value, "torchrun") ? TASKS_PER_NODE : TASKS_PER_GPU;
    else if (has_tasks_above_script(wish))
        wish->task_layout = TASKS_AS_WRITTEN;
    else if (!wish->task_layout)
        follow_fewer_cards(wish);
    if (!wish->task_layout)
        return true;
    if (counts->per_task)
        counts->total = wish->gpus;
    counts->tasks = counts->tasks_per_node = counts->tasks_per_gpu = counts->per_task = 0;
    return set_aside_tasks(wish, launcher, error);
}

/* The script's cores were for each task of its own layout, unless it names the launcher itself. */
static void keep_cores_per_card(const struct wish *wish, struct candidate *candidate,
                                uint64_t tasks)
{
    const struct setting *cores = settings_find(&candidate->job.options, OPT_CPUS_PER_TASK);
    const struct setting *launcher = settings_find(&wish->own, OPT_LAUNCHER);
    const struct shape script = shape_of_script(wish->request);

    if (!cores || cores->origin.layer > LAYER_SBATCH || !script.gpus_per_node ||
        (launcher ? launcher->origin.layer == LAYER_GSUB && script.tasks_per_node == 1
                  : !wish->site->from))
        return;
    const uint64_t per_node =
        script.cpus_per_node * candidate->shape.gpus_per_node / script.gpus_per_node;
    edit_put_number(&candidate->job, OPT_CPUS_PER_TASK, MAX(per_node / tasks, 1),
                    "the same cores for each card");
}

void launch_lay_out(const struct wish *wish, struct candidate *candidate)
{
    const bool is_per_gpu = wish->task_layout == TASKS_PER_GPU;
    const uint64_t tasks =
        is_per_gpu ? MAX(candidate->shape.gpus_per_node * wish->tasks_per_card, 1) : 1;

    if (!wish->task_layout)
        return;
    edit_put_number(
        &candidate->job, OPT_NTASKS_PER_NODE, tasks,
        is_per_gpu ? text_format("%s for each card", units_plural(wish->tasks_per_card, "task"))
                   : "1 task on each node");
    keep_cores_per_card(wish, candidate, tasks);
}

/* One line for any POSIX shell. The port is the job's own, below those that the kernel hands out.
 * torchrun reads each of its options from a PET_ variable. */
static const char *rendezvous(const struct plan *plan, bool for_torchrun)
{
    const uint64_t per_node = plan->shape.gpus_per_node;
    const char *common = text_format(
        "export MASTER_ADDR=\"$(uname -n)\" MASTER_PORT=$((10000 + SLURM_JOB_ID %% 20000)) "
        "WORLD_SIZE=$((SLURM_JOB_NUM_NODES * %" PRIu64 "))",
        per_node);

    if (!for_torchrun)
        return common;
    return text_format("%s; export PET_NNODES=\"$SLURM_JOB_NUM_NODES\" PET_NPROC_PER_NODE=%" PRIu64
                       " PET_RDZV_BACKEND=c10d PET_RDZV_ID=\"$SLURM_JOB_ID\""
                       " PET_RDZV_ENDPOINT=\"$MASTER_ADDR:$MASTER_PORT\"",
                       common, per_node);
}

static const char *with_prologue(const char *text, struct plan *plan)
{
    const char *body = text;

    while (directive_next_line(&body))
        plan->prologue_line++;
    return text_format("%.*s%s%s\n%s", (int)(body - text), text, body[-1] == '\n' ? "" : "\n",
                       plan->prologue, body);
}

bool launch_prepare(struct plan *plan, struct diag *error)
{
    const struct setting *launcher = settings_find(&plan->request->written, OPT_LAUNCHER);

    if (!launcher || !plan->request->script.text)
        return true;
    struct request *request = mem_alloc(1, sizeof(*request));
    struct script *script = &request->script;
    *request = *plan->request;
    if (!script_is_for_shell(script->text))
        return FAIL_HINT(error, launcher->origin, "give the program after -- instead",
                         "--launcher needs a shell script, to export the rendezvous in");
    plan->prologue = rendezvous(plan, text_equal(launcher->value, "torchrun"));
    if (script->kind == SCRIPT_COMMAND && !body_starts_tasks(script->text))
        script->text = text_format("#!/bin/sh\nexec srun %s\n", quote_command(&request->operands));
    else if (!body_starts_tasks(script->text) && plan->shape.nodes * plan->shape.tasks_per_node > 1)
        diags_add(&plan->notes, SEVERITY_WARNING, "no-srun", NOWHERE,
                  "the script never calls srun, so its program would start only once")
            ->hint = "put srun before the program's command";
    script->text = with_prologue(script->text, plan);
    if (script->kind == SCRIPT_WRAP) {
        const char *command = settings_value(&plan->options, OPT_WRAP);

        settings_remove(&plan->options, OPT_WRAP);
        ARRAY_PUSH(&plan->options,
                   {OPT_WRAP, "wrap", text_format("%s\n%s", plan->prologue, command),
                    .origin.layer = LAYER_COMMAND});
    }
    plan->request = request;
    return true;
}
