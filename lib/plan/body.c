#include "plan/body.h"

#include <string.h>

#include "plan/shape.h"
#include "request/directive.h"
#include "util/units.h"

enum {
    MOST_WARNINGS = 5
};

enum counted {
    COUNTS_PER_NODE = 1 << 0,
    COUNTS_IN_ALL = 1 << 1,
    COUNTS_NODES = 1 << 2,
};

/* As the common launchers and scripts spell them, in lower case and with _ for -. */
static const struct {
    const char *name;
    unsigned counts;
} counters[] = {
    {"nproc_per_node", COUNTS_PER_NODE},
    {"gpus_per_node", COUNTS_PER_NODE},
    {"num_gpus", COUNTS_PER_NODE | COUNTS_IN_ALL},
    {"ngpus", COUNTS_PER_NODE | COUNTS_IN_ALL},
    {"num_processes", COUNTS_IN_ALL},
    {"world_size", COUNTS_IN_ALL},
    {"nnodes", COUNTS_NODES},
    {"num_nodes", COUNTS_NODES},
    {"num_machines", COUNTS_NODES},
};

/* sbatch gives the job a variable for each of these options, and for no other spelling. */
static void check_variables(struct plan *plan)
{
    static const struct {
        enum option_id option;
        const char *variable;
    } variables[] = {
        {OPT_GPUS_PER_NODE, "SLURM_GPUS_PER_NODE"},
        {OPT_GPUS_PER_TASK, "SLURM_GPUS_PER_TASK"},
        {OPT_MEM, "SLURM_MEM_PER_NODE"},
    };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const struct setting *dropped = settings_find(&plan->dropped, variables[i].option);

        if (dropped && !settings_have(&plan->options, dropped->id) &&
            strstr(plan->request->script.text, variables[i].variable))
            diags_add(&plan->notes, SEVERITY_WARNING, "lost-variable", dropped->origin,
                      "the script reads %s, which is not set without --%s", variables[i].variable,
                      dropped->name)
                ->hint = dropped->id == OPT_MEM ? NULL : "SLURM_GPUS_ON_NODE is always set";
    }
}

static bool agrees(const struct shape *shape, unsigned counts, uint64_t number)
{
    return ((counts & COUNTS_PER_NODE) && number == shape->gpus_per_node) ||
           ((counts & COUNTS_IN_ALL) && number == shape->gpus) ||
           ((counts & COUNTS_NODES) && number == shape->nodes);
}

/* The text of a count in `line` that the plan contradicts, or NULL. */
static const char *stale_count(const struct shape *shape, const char *line)
{
    const char *folded = text_replace(text_lower(line), "-", "_");

    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const char *name = strstr(folded, counters[i].name);
        const char *after = name ? name + strlen(counters[i].name) : "";
        const char *digits = after + strspn(after, "= \"'");
        const size_t length = strspn(digits, TEXT_DIGITS);
        uint64_t number = 0;

        if (name && digits != after && units_parse_count(text_copy(digits, length), &number) &&
            !agrees(shape, counters[i].counts, number))
            return text_copy(line + (name - folded), (size_t)(digits - name) + length);
    }
    return NULL;
}

static bool layout_changed(const struct plan *plan)
{
    const struct shape written = shape_of_script(plan->request);

    return written.gpus != plan->shape.gpus || written.nodes != plan->shape.nodes;
}

bool body_starts_tasks(const char *text)
{
    return strstr(text, "srun") || strstr(text, "mpirun") || strstr(text, "mpiexec");
}

void body_check(struct plan *plan)
{
    const struct script *script = &plan->request->script;
    struct origin origin = {LAYER_SBATCH, script->label, 0};
    const char *cursor = script->text;
    size_t warnings = 0;

    if (!cursor)
        return;
    check_variables(plan);
    if (!plan->has_intent || !plan->shape.gpus || !layout_changed(plan))
        return;
    for (const char *line; warnings < MOST_WARNINGS && (line = text_next_line(&cursor));) {
        const char *count = directive_ends_header(line) ? stale_count(&plan->shape, line) : NULL;

        origin.line++;
        if (!count)
            continue;
        warnings++;
        diags_add(&plan->notes, SEVERITY_WARNING, "hard-coded-count",
                  script_has_header(script) ? origin : NOWHERE,
                  "'%s' is written in the script, but the job has %s on %s", count,
                  units_plural(plan->shape.gpus, "card"), units_plural(plan->shape.nodes, "node"))
            ->hint = "use $SLURM_GPUS_ON_NODE and $SLURM_JOB_NUM_NODES, which are right anywhere";
    }
}
