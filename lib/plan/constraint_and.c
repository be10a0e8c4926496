/* Joins two expressions. Since Slurm reads from left to right, anything followed by `&(a|b)` means
 * both. So the right side is rewritten as such clauses, which never need nested parentheses. */
#include <string.h>

#include "plan/constraint.h"

enum {
    MOST_CLAUSES = CONSTRAINT_LONGEST / 2
};

/* All must hold; each is a list of features of which one must. */
struct clauses {
    ARRAY_OF(struct strv);
};

static bool is_subset(const struct strv *part, const struct strv *whole)
{
    ARRAY_EACH(feature, part) {
        if (!strv_has(whole, *feature))
            return false;
    }
    return true;
}

/* Keeps no clause that a shorter one implies. */
static void add_clause(struct clauses *clauses, struct strv added)
{
    size_t kept = 0;

    ARRAY_EACH(clause, clauses) {
        if (is_subset(clause, &added))
            return;
    }
    ARRAY_EACH(clause, clauses) {
        if (!is_subset(&added, clause))
            clauses->items[kept++] = *clause;
    }
    clauses->count = kept;
    ARRAY_PUSH(clauses, added);
}

static bool distribute_or(struct clauses *left, const struct clauses *right)
{
    struct clauses product = {0};

    if (left->count * right->count > MOST_CLAUSES)
        return false;
    ARRAY_EACH(first, left) {
        ARRAY_EACH(second, right) {
            struct strv either = {0};

            strv_add_all(&either, first);
            ARRAY_EACH(feature, second)
                strv_add_once(&either, *feature);
            add_clause(&product, either);
        }
    }
    *left = product;
    return true;
}

/* Leaves out brackets. Fails if there would be too many clauses. */
static bool to_clauses(const struct constraint *constraint, struct clauses *clauses)
{
    ARRAY_EACH(term, constraint) {
        struct clauses own = {0};

        if (term->kind == TERM_BRACKETS)
            continue;
        if (term->feature)
            strv_add(ARRAY_PUSH(&own, {0}), term->feature);
        else if (!to_clauses(&term->inner, &own))
            return false;
        if (term->after_or && !distribute_or(clauses, &own))
            return false;
        for (size_t i = 0; !term->after_or && i < own.count; i++)
            add_clause(clauses, own.items[i]);
    }
    return true;
}

static void append_clauses(struct constraint *both, const struct clauses *clauses, bool alone)
{
    ARRAY_EACH(clause, clauses) {
        const struct constraint any = constraint_any_of(clause, false);

        if (any.count == 1)
            ARRAY_PUSH(both, any.items[0]);
        else if (alone && clauses->count == 1)
            *both = any;
        else
            ARRAY_PUSH(both, {.kind = TERM_PARENTHESES, .inner = any});
    }
}

static void append_brackets(struct constraint *both, const struct constraint *side)
{
    ARRAY_EACH(term, side) {
        if (term->kind == TERM_BRACKETS)
            ARRAY_PUSH(both, *term)->after_or = false;
    }
}

static bool is_short_enough(const struct constraint *constraint)
{
    return strlen(constraint_text(constraint)) <= CONSTRAINT_LONGEST;
}

/* Both sides as clauses: the form that a person reads as Slurm does. */
static bool join_as_clauses(const struct constraint *left, const struct constraint *right,
                            struct constraint *both)
{
    struct clauses clauses = {0};
    struct clauses more = {0};

    if (!to_clauses(left, &clauses) || !to_clauses(right, &more))
        return false;
    ARRAY_EACH(clause, &more)
        add_clause(&clauses, *clause);
    *both = (struct constraint){0};
    append_clauses(both, &clauses,
                   !constraint_has_brackets(left) && !constraint_has_brackets(right));
    append_brackets(both, left);
    append_brackets(both, right);
    return is_short_enough(both);
}

/* For a side whose clauses would be too many: it stays as written, and goes first. */
static bool join_after(const struct constraint *first, const struct constraint *second,
                       struct constraint *both)
{
    struct clauses clauses = {0};

    if (!to_clauses(second, &clauses))
        return false;
    *both = (struct constraint){0};
    ARRAY_EACH(term, first)
        ARRAY_PUSH(both, *term);
    append_clauses(both, &clauses, false);
    append_brackets(both, second);
    return is_short_enough(both);
}

bool constraint_and(const struct constraint *left, const struct constraint *right,
                    struct constraint *both, struct diag *error)
{
    struct constraint joined = left->count ? *left : *right;
    const char *obstacle = NULL;

    if (left->count && right->count) {
        if (constraint_has_counts(left) || constraint_has_counts(right))
            obstacle = "with a count of nodes (*), Slurm does not hold every node to the rest";
        else if (constraint_has_brackets(left) && constraint_has_brackets(right))
            obstacle = "Slurm allows only one pair of brackets";
        else if (!join_as_clauses(left, right, &joined) && !join_after(left, right, &joined) &&
                 !join_after(right, left, &joined))
            obstacle = "the result is longer than Slurm allows";
    }
    if (obstacle)
        return FAIL(error, NOWHERE, "cannot join the features '%s' and '%s': %s",
                    constraint_text(left), constraint_text(right), obstacle);
    *both = joined;
    return true;
}
