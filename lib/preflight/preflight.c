#include "preflight/preflight.h"

#include "plan/edit.h"
#include "preflight/names.h"
#include "preflight/placement.h"
#include "preflight/remedy.h"
#include "util/units.h"

enum {
    MOST_OTHER_PLACES = 4
};

bool preflight_can_judge(const struct plan *plan, const struct snapshot *snapshot)
{
    return snapshot && !plan->request->heterogeneous &&
           !settings_have(&plan->options, OPT_CLUSTERS) && !snapshot->is_federated &&
           !settings_have(&plan->options, OPT_UID);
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

enum outlook preflight_outlook(const struct plan *plan, const struct settings *options,
                               const struct snapshot *snapshot, struct diag *why)
{
    if (!preflight_can_judge(plan, snapshot))
        return OUTLOOK_FAIR;
    const struct demand demand = demand_read(snapshot, options);
    const struct placement placement = placement_try(snapshot, &demand);
    if (placement.may_run || placement.may_be_awaited || !placement.is_accepted)
        return OUTLOOK_FAIR;
    *why = summary(&placement.faults);
    remedy_suggest(plan, snapshot, why);
    return placement.is_uncertain ? OUTLOOK_SUSPECT : OUTLOOK_STUCK;
}

bool preflight_is_beyond_sight(const struct plan *plan, const struct snapshot *snapshot)
{
    return snapshot->rewrites_jobs || snapshot->hides_accounting ||
           section_number(site_main(plan->site), KEY_BACKEND, BACKEND_AUTO) == BACKEND_SBATCH ||
           request_has_foreign_lines(plan->request);
}

static void add_verdict(struct diags *found, struct diag why, enum severity severity,
                        const char *verdict)
{
    const char *subject = text_after(why.text, "the job ");

    why.severity = severity;
    why.text = text_format("%s: %s", verdict, subject ? text_format("it %s", subject) : why.text);
    ARRAY_PUSH(found, why);
}

/* Nothing is sent, so Slurm cannot say it. */
static void foresee_rejection(const struct plan *plan, const struct snapshot *snapshot, bool defers,
                              struct diags *found)
{
    struct diags causes = {0};

    preflight_explain(plan, snapshot, &causes);
    ARRAY_EACH(cause, &causes) {
        if (defers)
            add_verdict(found, *cause, SEVERITY_WARNING,
                        "Slurm will reject the job unless the site changes it");
        else if (snapshot->may_grow && !text_equal(cause->rule, "unknown-partition"))
            add_verdict(found, *cause, SEVERITY_WARNING, "the job cannot run on the present nodes");
        else
            add_verdict(found, *cause, SEVERITY_ERROR, "Slurm would reject the job");
    }
}

void preflight_check(const struct plan *plan, const struct snapshot *snapshot,
                     bool may_be_rewritten, struct diags *found)
{
    const struct settings *written = &plan->request->written;
    const bool only_shows = options_only_show(written);
    const bool is_unwatched = only_shows || plan->request->dialect == DIALECT_SRUN ||
                              settings_have(written, OPT_TEST_ONLY);
    struct diag why;
    const enum outlook outlook = preflight_outlook(plan, &plan->options, snapshot, &why);

    if (outlook == OUTLOOK_FAIR && !only_shows)
        return;
    const bool defers = may_be_rewritten || preflight_is_beyond_sight(plan, snapshot);
    /* A plugin often chooses the partition, so the default one says nothing. */
    const bool may_warn = is_unwatched && (!defers || settings_have(&plan->options, OPT_PARTITION));
    if (outlook == OUTLOOK_FAIR)
        foresee_rejection(plan, snapshot, defers, found);
    else if (outlook == OUTLOOK_STUCK && !defers)
        add_verdict(found, why, SEVERITY_ERROR, "the job can never start");
    else if (may_warn)
        add_verdict(found, why, SEVERITY_WARNING,
                    defers ? "the job will never start unless the site changes it"
                           : "the job may never start");
}

/* Where a plugin may choose the partition, only a fault that all of them have is certain. */
static struct placement try_anywhere(const struct snapshot *snapshot, const struct plan *plan)
{
    struct layered job = {.options = plan->options};
    struct strv names = {0};

    ARRAY_EACH(partition, &snapshot->partitions)
        strv_add(&names, partition->name);
    edit_put_text(&job, OPT_PARTITION, strv_join(&names, ","), "");
    const struct demand demand = demand_read(snapshot, &job.options);
    struct placement placement = placement_try(snapshot, &demand);
    placement.faults.count = placement.faults.count > 0;
    return placement;
}

/* A default is only a suspect once the job shows no other fault. */
static void try_defaults(const struct snapshot *snapshot, const struct plan *plan,
                         const struct demand *demand, struct diags *found)
{
    const struct partition *partition = snapshot_partition(snapshot, demand->partitions);

    if (!partition)
        return;
    const bool has_cards = demand_gres(demand, "gpu", NULL, 1);
    const struct {
        enum option_id id;
        uint64_t amount;
        const char *text;
    } defaults[] = {
        {OPT_CPUS_PER_GPU, has_cards ? partition->default_cpus_per_gpu : 0,
         text_format("it names no cores, and so gets %s for each GPU (DefCpuPerGPU)",
                     units_plural(partition->default_cpus_per_gpu, "core"))},
        {OPT_MEM_PER_GPU, has_cards ? partition->default_ram_per_gpu : 0,
         text_format("it names no RAM, and so gets %s for each GPU (DefMemPerGPU)",
                     units_size(partition->default_ram_per_gpu))},
        {OPT_MEM_PER_CPU, partition->default_ram_per_cpu,
         text_format("it names no RAM, and so gets %s for each core (DefMemPerCPU)",
                     units_size(partition->default_ram_per_cpu))},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        struct layered job = {.options = plan->options};
        struct plan sized = *plan;

        if (!defaults[i].amount || edit_rival(&job, defaults[i].id))
            continue;
        edit_put_number(&job, defaults[i].id, defaults[i].amount, "");
        sized.options = job.options;
        struct fault fault = placement_obstacle(snapshot, &sized.options);
        if (!text_equal(fault.diag.rule, "node-size") &&
            !text_equal(fault.diag.rule, "cluster-size"))
            continue;
        strv_add(&fault.diag.details, defaults[i].text);
        remedy_suggest(&sized, snapshot, &fault.diag);
        ARRAY_PUSH(found, fault.diag);
        return;
    }
}

void preflight_explain(const struct plan *plan, const struct snapshot *snapshot,
                       struct diags *found)
{
    if (!preflight_can_judge(plan, snapshot))
        return;
    const struct demand demand = demand_read(snapshot, &plan->options);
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
        try_defaults(snapshot, plan, &demand, found);
    }
}
