/* Counts of tasks that do not say what they seem to. */
#include <inttypes.h>
#include <string.h>

#include "lint/rule.h"
#include "plan/shape.h"
#include "util/units.h"

void check_tasks_abbreviation(struct lint *lint)
{
    const struct setting *setting = lint->in_force[OPT_NTASKS_PER_NODE];

    if (!setting || !text_after(setting_typed(setting), "--ta") ||
        strstr(setting_typed(setting), "-p"))
        return;
    if (!lint->is_submission || counts_read(&lint->options).nodes > 1)
        lint_report(lint, setting->origin, "write --ntasks or --ntasks-per-node",
                    "%s is short for --tasks-per-node, so it is not the number of tasks in all",
                    setting_typed(setting));
}

void check_task_count(struct lint *lint)
{
    const struct setting *tasks = lint->in_force[OPT_NTASKS];
    const struct setting *per_node = lint->in_force[OPT_NTASKS_PER_NODE];

    if (!tasks || !per_node || !tasks->number || !per_node->number)
        return;
    const struct counts counts = counts_read(&lint->options);
    const uint64_t nodes = counts_exact_nodes(&counts);
    const uint64_t most = nodes * per_node->number;

    /* The last node may be part full, as with 6 tasks at 4 a node. */
    if (tasks->number < per_node->number ||
        (nodes && units_divide(tasks->number, per_node->number) != nodes))
        lint_report(lint, tasks->origin, "remove one of them",
                    "%s gives %s, but %s on %s makes %" PRIu64, setting_typed(tasks),
                    units_plural(tasks->number, "task"), lint_cite(per_node),
                    units_plural(nodes ? nodes : 1, "node"), nodes ? most : per_node->number);
}
