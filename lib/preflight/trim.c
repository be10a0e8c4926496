#include "preflight/trim.h"

#include "plan/edit.h"
#include "plan/shape.h"
#include "preflight/placement.h"
#include "preflight/preflight.h"

enum {
    MOST_CUTS = 8
};

static bool is_default(const struct plan *plan, const struct settings *options, enum option_id id)
{
    const struct layered written = {.options = plan->request->written};
    const struct setting *setting = settings_find(options, id);
    const enum option_id topic = edit_topic(id);

    if (!setting || !setting->reason)
        return false;
    if (id == OPT_TIME)
        return !settings_have(&written.options, OPT_HOURS);
    /* One that has a reason may still be the user's, in the site's spelling. */
    return (topic == edit_topic(OPT_MEM) || topic == edit_topic(OPT_CPUS_PER_TASK)) &&
           !edit_rival(&written, id);
}

void trim_defaults(struct plan *plan, const struct snapshot *snapshot, bool may_be_rewritten)
{
    struct layered job = {.options = plan->options, .dropped = plan->dropped};

    if (!plan->has_intent || !preflight_can_judge(plan, snapshot))
        return;
    /* The site may give the job another QoS than the default one. */
    if (!settings_have(&plan->options, OPT_QOS) &&
        (may_be_rewritten || preflight_is_beyond_sight(plan, snapshot)))
        return;
    for (unsigned cuts = 0; cuts < MOST_CUTS; cuts++) {
        const struct fault fault = placement_obstacle(snapshot, &job.options);
        struct setting cut;
        struct diag ignored;

        if (!fault.diag.text && cuts) {
            plan->options = job.options;
            plan->dropped = job.dropped;
            plan->shape = shape_measure(&job.options, plan->shape.gpus, plan->shape.nodes);
        }
        if (!fault.limit || !is_default(plan, &job.options, fault.cure) ||
            !setting_make(fault.cure, fault.cure_value, NOWHERE, &cut, &ignored))
            return;
        edit_put(&job, cut, text_format("cut to fit %s", fault.limit));
    }
}
