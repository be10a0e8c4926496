/* Expressions of features that let a job land where its writer did not mean it to. */
#include "lint/rule.h"
#include "plan/constraint.h"
#include "plan/plan.h"

enum {
    MOST_FEATURES_TRIED = 12
};

/* The index of the first term that is joined by another operator than the one before it, or 0. */
static size_t first_turn(const struct constraint *constraint)
{
    for (size_t i = 2; i < constraint->count; i++) {
        if (constraint->items[i].after_or != constraint->items[i - 1].after_or)
            return i;
    }
    return 0;
}

static void check_level(struct lint *lint, const struct setting *setting,
                        const struct constraint *level)
{
    const size_t turn = first_turn(level);

    ARRAY_EACH(term, level)
        check_level(lint, setting, &term->inner);
    /* a|b&c is hard to read, but unlike a&b|c it does hold every node to its last term. */
    if (!turn || !level->items || (lint->is_submission && !level->items[level->count - 1].after_or))
        return;
    const struct constraint head = {level->items, .count = turn};
    const struct constraint tail = {level->items + turn, .count = level->count - turn};
    lint_report(lint, setting->origin, "put parentheses around the alternatives",
                "Slurm reads & and | from left to right, so --%s means (%s)%c%s", setting->name,
                constraint_text(&head), tail.items[0].after_or ? '|' : '&', constraint_text(&tail));
}

void check_operators(struct lint *lint, const struct setting *setting)
{
    struct constraint constraint;
    struct diag error;

    if (setting->id != OPT_CONSTRAINT && setting->id != OPT_PREFER)
        return;
    if (constraint_parse(setting->value, setting->origin, &constraint, &error))
        check_level(lint, setting, &constraint);
    else if (!lint->is_submission)
        lint_adopt(lint->findings, RULE_SYNTAX, error);
}

/* Whether some node that has only features which `preferred` names meets it and not `required`. */
static bool escapes(const struct constraint *preferred, const struct constraint *required)
{
    const struct strv names = constraint_features(preferred);

    for (unsigned set = 1; names.count <= MOST_FEATURES_TRIED && set < 1U << names.count; set++) {
        struct strv features = {0};

        for (size_t i = 0; i < names.count; i++) {
            if (set & (1U << i))
                strv_add(&features, names.items[i]);
        }
        if (constraint_matches(preferred, &features) && !constraint_matches(required, &features))
            return true;
    }
    return false;
}

static bool escapes_on(const struct snapshot *snapshot, const struct constraint *preferred,
                       const struct constraint *required)
{
    ARRAY_EACH(class, &snapshot->classes) {
        if (constraint_matches(preferred, &class->features) &&
            !constraint_matches(required, &class->features))
            return true;
    }
    return false;
}

static const char *prefer_hint(const struct constraint *preferred,
                               const struct constraint *required)
{
    struct constraint both;
    struct diag error;

    /* Joined to a constraint that implies it, the preference would say nothing. */
    if (!escapes(required, preferred) && constraint_features(required).count <= MOST_FEATURES_TRIED)
        return text_format("to try %s first, swap them: --constraint='%s' --prefer='%s'",
                           constraint_text(required), constraint_text(preferred),
                           constraint_text(required));
    if (!constraint_and(required, preferred, &both, &error))
        return "repeat the constraint in it";
    return text_format("write --prefer='%s'", constraint_text(&both));
}

void check_prefer(struct lint *lint)
{
    const struct settings *sent = lint->plan ? &lint->plan->options : &lint->options;
    const struct setting *prefer = settings_find(sent, OPT_PREFER);
    const struct setting *constraint = settings_find(sent, OPT_CONSTRAINT);
    struct constraint preferred;
    struct constraint required;
    struct diag error;

    if (!prefer || !constraint || prefer->reason || lint->request->heterogeneous ||
        !constraint_parse(prefer->value, NOWHERE, &preferred, &error) ||
        !constraint_parse(constraint->value, NOWHERE, &required, &error))
        return;
    if (lint->snapshot ? !escapes_on(lint->snapshot, &preferred, &required)
                       : !escapes(&preferred, &required))
        return;
    lint_report(lint, prefer->origin, prefer_hint(&preferred, &required),
                "%s replaces %s while Slurm tries it, so the job may land on a node without that",
                setting_typed(prefer), lint_cite(constraint));
}
