/* Expressions of node features, as --constraint and --prefer take them.
 *
 * Slurm reads & and | strictly from left to right, allows one level of parentheses, and one pair of
 * brackets whose choice all of a job's nodes share. */
#ifndef GSUB_PLAN_CONSTRAINT_H
#define GSUB_PLAN_CONSTRAINT_H

#include <stdint.h>

#include "util/diag.h"

enum {
    CONSTRAINT_LONGEST = 1024 /* the controller's own limit, in bytes */
};

enum term_kind {
    TERM_FEATURE,
    TERM_PARENTHESES,
    TERM_BRACKETS,
};

/* `{0}` is the empty expression, which every node meets. */
struct constraint {
    struct term *items;
    size_t count;
    size_t capacity;
};

struct term {
    bool after_or; /* joined to what precedes it by |, not & */
    enum term_kind kind;
    const char *feature;
    struct constraint inner;
    uint64_t nodes; /* the count after *, or 0 */
};

/* NULL and "" give the empty expression. */
bool constraint_parse(const char *text, struct origin origin, struct constraint *constraint,
                      struct diag *error);

const char *constraint_text(const struct constraint *constraint);

/* The names in the text of an expression, or of a comma list, which need not be valid. */
struct strv constraint_words(const char *text);

/* Each feature that it names, once. */
struct strv constraint_features(const struct constraint *constraint);

bool constraint_has_brackets(const struct constraint *constraint);

/* Whether it counts nodes, as `a*2` does. Slurm then holds no other node to the expression. */
bool constraint_has_counts(const struct constraint *constraint);

/* Whether Slurm may give a job a node that has exactly `features`. */
bool constraint_matches(const struct constraint *constraint, const struct strv *features);

/* The same for a node that has every feature but those in `absent`. */
bool constraint_allows_without(const struct constraint *constraint, const struct strv *absent);

/* The expression with the features in `names` struck out. */
struct constraint constraint_without(const struct constraint *constraint, const struct strv *names);

/* Any of `features`; with `same_for_all`, the same one on every node. */
struct constraint constraint_any_of(const struct strv *features, bool same_for_all);

/* An expression that Slurm reads as `left` and `right`. Fails where none can be written. */
bool constraint_and(const struct constraint *left, const struct constraint *right,
                    struct constraint *both, struct diag *error);

#endif
