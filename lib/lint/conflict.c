/* Options that sbatch refuses together. */
#include "lint/rule.h"
#include "request/layout.h"
#include "util/units.h"

static void check_times(struct lint *lint)
{
    const struct setting *least = lint->in_force[OPT_TIME_MIN];
    const struct setting *limit =
        lint->in_force[OPT_HOURS] ? lint->in_force[OPT_HOURS] : lint->in_force[OPT_TIME];

    if (least && limit && least->number != MINUTES_UNLIMITED && least->number > limit->number)
        lint_report(lint, least->origin, "lower it, or raise the limit", "%s is longer than %s",
                    setting_typed(least), lint_cite(limit));
}

static void check_layout(struct lint *lint)
{
    struct layout layout;
    struct diag why = {0};

    /* Intent supplies what is missing, and a list of nodes is counted only by libslurm. */
    if (request_has_intent(lint->request) || lint->in_force[OPT_NODELIST] ||
        lint->in_force[OPT_NODEFILE])
        return;
    const enum reckoning verdict = layout_whole(&lint->options, 0, &layout, &why);
    /* Only the fault of a single value comes with a rule's name. */
    const enum rule_id rule = why.rule ? RULE_SYNTAX : RULE_CONFLICT;
    why.rule = NULL;
    if (verdict == RECKONING_INVALID)
        lint_adopt(lint->findings, rule, why);
    else if (layout.warning)
        lint_report(lint, lint->in_force[OPT_NTASKS]->origin,
                    "ask for fewer nodes or for more tasks", "%s", layout.warning);
}

void check_conflicts(struct lint *lint)
{
    check_times(lint);
    check_layout(lint);
}
