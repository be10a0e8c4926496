#include "preflight/preflight.h"

#include "plan/edit.h"
#include "preflight/names.h"
#include "preflight/placement.h"
#include "preflight/remedy.h"
#include "request/directive.h"
#include "util/units.h"

enum {
    MOST_OTHER_PLACES = 4
};

bool preflight_can_judge(const struct plan *plan, const struct snapshot *snapshot)
{
    return snapshot && !plan->request->heterogeneous &&
           !settings_have(&plan->options, OPT_CLUSTERS) && !snapshot->is_federated &&
           !settings_have(&plan->options, OPT_CLUSTER) && !settings_have(&plan->options, OPT_UID);
}

/* The nearest miss, with the other places' faults as details. */
static struct diag summary(const struct faults *faults)
{
    struct diag diag = faults->items[0].diag;

    ARRAY_EACH(fault, faults) {
        if (diag.details.count < MOST_OTHER_PLACES && !text_equal(fault->diag.text, diag.text))
            strv_add_once(&diag.details, fault->diag.text);
    }
    return diag;
}

bool preflight_is_stuck(const struct plan *plan, const struct settings *options,
                        const struct snapshot *snapshot, struct diag *why)
{
    if (!preflight_can_judge(plan, snapshot))
        return false;
    const struct demand demand = demand_read(options);
    const struct placement placement = placement_try(snapshot, &demand);
    if (placement.may_run || placement.may_be_awaited || !placement.is_accepted)
        return false;
    *why = summary(&placement.faults);
    remedy_suggest(plan, snapshot, why);
    return true;
}

/* Whether something that gsub cannot see may change the job or lift a limit. */
static bool is_beyond_sight(const struct plan *plan, const struct snapshot *snapshot)
{
    const char *script = plan->request->script.text;

    return snapshot->rewrites_jobs || snapshot->hides_accounting ||
           section_number(site_main(plan->site), KEY_BACKEND, BACKEND_AUTO) == BACKEND_SBATCH ||
           (script && !settings_have(&plan->options, OPT_IGNORE_PBS) &&
            directives_are_foreign(script));
}

void preflight_check(const struct plan *plan, const struct snapshot *snapshot,
                     bool may_be_rewritten, struct diags *found)
{
    const struct request *request = plan->request;
    const bool is_unwatched = request->dialect == DIALECT_SRUN ||
                              settings_have(&request->written, OPT_DRY_RUN) ||
                              settings_have(&request->written, OPT_TEST_ONLY);
    struct diag why;

    if (!preflight_is_stuck(plan, &plan->options, snapshot, &why))
        return;
    const bool defers = may_be_rewritten || is_beyond_sight(plan, snapshot);
    /* A plugin often chooses the partition, so the default one says nothing. */
    if (defers && !(is_unwatched && settings_have(&plan->options, OPT_PARTITION)))
        return;
    const char *subject = text_after(why.text, "the job ");
    why.severity = defers ? SEVERITY_WARNING : SEVERITY_ERROR;
    why.text =
        text_format("the job %s: %s",
                    defers ? "will never start unless the site changes it" : "can never start",
                    subject ? text_format("it %s", subject) : why.text);
    ARRAY_PUSH(found, why);
}

/* Where a plugin may choose the partition, only a fault that all of them have is certain. */
static struct placement try_anywhere(const struct snapshot *snapshot, const struct plan *plan)
{
    struct layered job = {.options = plan->options};
    struct strv names = {0};

    ARRAY_EACH(partition, &snapshot->partitions)
        strv_add(&names, partition->name);
    edit_put_text(&job, OPT_PARTITION, strv_join(&names, ","), "");
    const struct demand demand = demand_read(&job.options);
    struct placement placement = placement_try(snapshot, &demand);
    placement.faults.count = placement.faults.count > 0;
    return placement;
}

/* The default is only a suspect once Slurm has rejected a job that has no other fault. */
static void try_default_ram(const struct snapshot *snapshot, const struct plan *plan,
                            struct diags *found)
{
    const struct partition *partition =
        snapshot_partition(snapshot, settings_value(&plan->options, OPT_PARTITION));
    struct layered job = {.options = plan->options};
    struct plan sized = *plan;

    if (!partition || !partition->default_ram_per_cpu || edit_rival(&job, OPT_MEM))
        return;
    edit_put_number(&job, OPT_MEM_PER_CPU, partition->default_ram_per_cpu, "");
    sized.options = job.options;
    struct fault fault = placement_obstacle(snapshot, &sized.options);
    if (!text_equal(fault.diag.rule, "node-size") && !text_equal(fault.diag.rule, "cluster-size"))
        return;
    strv_add(&fault.diag.details, text_format("it names no RAM, and so gets %s for each core "
                                              "(DefMemPerCPU)",
                                              units_size(partition->default_ram_per_cpu)));
    remedy_suggest(&sized, snapshot, &fault.diag);
    ARRAY_PUSH(found, fault.diag);
}

void preflight_explain(const struct plan *plan, const struct snapshot *snapshot,
                       struct diags *found)
{
    if (!preflight_can_judge(plan, snapshot))
        return;
    const struct demand demand = demand_read(&plan->options);
    const struct faults rejected = names_check(snapshot, &demand);
    ARRAY_EACH(fault, &rejected)
        ARRAY_PUSH(found, fault->diag);
    if (rejected.count) {
        remedy_suggest(plan, snapshot, &found->items[found->count - rejected.count]);
        return;
    }
    const bool is_routed = snapshot->rewrites_jobs && !settings_have(&plan->options, OPT_PARTITION);
    struct placement placement =
        is_routed ? try_anywhere(snapshot, plan) : placement_try(snapshot, &demand);
    if (placement.faults.count && !placement.may_run) {
        struct diag *diag = ARRAY_PUSH(found, summary(&placement.faults));

        if (!is_routed)
            remedy_suggest(plan, snapshot, diag);
    } else if (placement.faults.count && snapshot->needs_every_partition && !is_routed) {
        ARRAY_PUSH(found, summary(&placement.faults))->hint =
            "leave that partition out: here a job must suit all that it names (EnforcePartLimits)";
    } else if (!is_routed) {
        try_default_ram(snapshot, plan, found);
    }
}
