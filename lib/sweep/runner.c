#include "sweep/runner.h"

#include "sweep/checkpoint.h"
#include "sweep/compose.h"
#include "sweep/tasks.h"
#include "util/mem.h"

static const struct setting *first_option(const struct settings *written)
{
    ARRAY_EACH(setting, written) {
        if (option_table[setting->id].flags & OPTION_RUNNER)
            return setting;
    }
    return NULL;
}

bool runner_plan(struct plan *plan, const struct sweep *sweep, const struct snapshot *snapshot,
                 struct diag *error)
{
    const struct request *request = plan->request;
    const struct setting *asked = first_option(&request->written);
    struct layered job = {plan->options, plan->dropped};

    if (!asked)
        return true;
    if (request->dialect != DIALECT_SBATCH || request->heterogeneous)
        return FAIL(error, asked->origin, "--%s is not for %s job", asked->name,
                    request->heterogeneous ? "a heterogeneous" : "an interactive");
    struct runner *runner = mem_alloc(1, sizeof(*runner));
    runner->sweep = sweep;
    if (!tasks_plan(plan, snapshot, runner, &job, error) ||
        !checkpoint_plan(&request->written, runner, &job, error))
        return false;
    plan->options = job.options;
    plan->dropped = job.dropped;
    if (!sweep && !runner->signal)
        return true;
    plan->runner = runner;
    return !request->script.text || compose_runner(plan, runner, error);
}

const struct plan *runner_view(const struct plan *plan)
{
    if (!plan->runner || !plan->runner->text)
        return plan;
    struct plan *view = mem_alloc(1, sizeof(*view));
    struct request *request = mem_alloc(1, sizeof(*request));

    *request = *plan->request;
    request->script.text = plan->runner->text;
    request->script.arguments = (struct strv){0};
    request->script.repaired = false;
    if (request->script.kind == SCRIPT_WRAP)
        request->script.kind = SCRIPT_COMMAND;
    *view = *plan;
    view->request = request;
    view->prologue = NULL;
    settings_remove(&view->options, OPT_WRAP);
    return view;
}

uint64_t runner_task(const struct runner *runner, const struct item *item)
{
    const uint64_t place =
        runner->is_renumbered ? (uint64_t)(item - runner->sweep->items) : item->number - 1;

    return place / runner->pack + 1;
}
