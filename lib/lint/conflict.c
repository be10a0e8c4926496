/* Options that sbatch refuses together. */
#include "lint/rule.h"
#include "request/layout.h"

void check_conflicts(struct lint *lint)
{
    struct layout layout;
    struct diag why;

    /* Intent supplies what is missing, and a list of nodes is counted only by libslurm. */
    if (request_has_intent(lint->request) || lint->in_force[OPT_NODELIST] ||
        lint->in_force[OPT_NODEFILE])
        return;
    enum verdict verdict = layout_tasks(&lint->options, 0, &layout, &why);
    if (verdict == VERDICT_EXACT)
        verdict = layout_cards(&lint->options, &layout, &why);
    why.rule = NULL;
    if (verdict == VERDICT_INVALID)
        lint_adopt(lint->findings, RULE_CONFLICT, why);
    else if (layout.warning)
        lint_report(lint, lint->in_force[OPT_NTASKS]->origin,
                    "ask for fewer nodes or for more tasks", "%s", layout.warning);
}
