#include "lint/lint.h"

#include <stdlib.h>
#include <string.h>

#include "lint/rule.h"

enum {
    MOST_WARNINGS_OF_A_RULE = 3
};

static void run_rules(struct lint *lint)
{
    struct layered layered;
    struct diag error;

    /* Each component of a heterogeneous job repeats the options, so only its lines are judged. */
    if (!lint->request->heterogeneous) {
        if (!layers_resolve(lint->request, &layered, &error))
            lint_adopt(lint->findings, RULE_CONFLICT, error);
        lint->options = layered.options;
    }
    ARRAY_EACH(setting, &lint->options)
        lint->in_force[setting->id] = setting;
    for (enum rule_id id = 0; id < RULE_COUNT; id++) {
        const struct rule *rule = &lint_rules[id];

        if (lint->is_submission && rule->reach != ON_SUBMISSION)
            continue;
        lint->rule = id;
        if (rule->check_job)
            rule->check_job(lint);
        ARRAY_EACH(setting, &lint->options) {
            if (rule->check_value && setting->value && setting->id != OPT_WRAP)
                rule->check_value(lint, setting);
        }
    }
}

void lint_request(const struct request *request, const struct plan *plan,
                  const struct snapshot *snapshot, struct diags *findings)
{
    run_rules(&(struct lint){request, plan, snapshot, .findings = findings});
}

void lint_submission(const struct plan *plan, const struct snapshot *snapshot, struct diags *notes)
{
    struct diags found = {0};
    struct diags shown = {0};

    if (plan->request->dialect == DIALECT_SBATCH)
        run_rules(&(struct lint){plan->request, plan, snapshot, .is_submission = true,
                                 .findings = &found});

    /* A rule's findings are together. A lost header must not bury the rest. */
    for (size_t first = 0, end = 0; first < found.count; first = end) {
        for (; end < found.count && found.items[end].rule == found.items[first].rule; end++) {
            if (end - first < MOST_WARNINGS_OF_A_RULE)
                ARRAY_PUSH(&shown, found.items[end]);
        }
        if (end - first > MOST_WARNINGS_OF_A_RULE)
            strv_add(&shown.items[shown.count - 1].details,
                     text_format("and %zu more like it, which gsub check lists",
                                 end - first - MOST_WARNINGS_OF_A_RULE));
    }
    shown = lint_sorted(&shown);
    ARRAY_EACH(warning, &shown)
        ARRAY_PUSH(notes, *warning);
}

static int compare_places(const struct diag *a, const struct diag *b)
{
    if (a->origin.line != b->origin.line)
        return a->origin.line < b->origin.line ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* Of two that are alike, the one that was found first stays. */
static int compare_findings(const void *left, const void *right)
{
    const struct diag *a = *(const struct diag *const *)left;
    const struct diag *b = *(const struct diag *const *)right;
    const int order = compare_places(a, b);

    return order ? order : (a > b) - (a < b);
}

struct diags lint_sorted(const struct diags *findings)
{
    struct {
        ARRAY_OF(const struct diag *);
    } order = {0};
    struct diags sorted = {0};

    ARRAY_EACH(finding, findings)
        ARRAY_PUSH(&order, finding);
    if (order.count)
        qsort(order.items, order.count, sizeof(*order.items), compare_findings);
    for (size_t i = 0; i < order.count; i++) {
        if (!i || compare_places(order.items[i - 1], order.items[i]) != 0)
            ARRAY_PUSH(&sorted, *order.items[i]);
    }
    return sorted;
}
