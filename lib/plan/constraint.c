#include "plan/constraint.h"

#include <inttypes.h>
#include <string.h>

#include "util/strbuf.h"
#include "util/units.h"

#define OPERATORS "&|,()[]*"

struct parser {
    const char *at;
    bool saw_brackets;
    const char *fault;
};

static bool fault(struct parser *parser, const char *text)
{
    parser->fault = text;
    return false;
}

static bool parse_terms(struct parser *parser, enum term_kind within, struct constraint *terms);

static bool parse_group(struct parser *parser, enum term_kind within, struct term *term)
{
    const bool is_brackets = *parser->at++ == '[';

    if (within == TERM_PARENTHESES)
        return fault(parser, "Slurm allows no group inside parentheses");
    if (is_brackets && parser->saw_brackets)
        return fault(parser, "Slurm allows only one pair of brackets");
    parser->saw_brackets |= is_brackets;
    term->kind = is_brackets ? TERM_BRACKETS : TERM_PARENTHESES;
    if (!parse_terms(parser, term->kind, &term->inner))
        return false;
    if (*parser->at != (is_brackets ? ']' : ')'))
        return fault(parser, "a group is never closed");
    parser->at++;
    return true;
}

static bool parse_term(struct parser *parser, enum term_kind within, struct term *term)
{
    const size_t length = strcspn(parser->at, OPERATORS);

    if (length) {
        term->feature = text_copy(parser->at, length);
        parser->at += length;
        if (strpbrk(term->feature, TEXT_BLANKS))
            return fault(parser, "Slurm takes a space for part of a feature's name");
    } else if (*parser->at != '(' && *parser->at != '[') {
        return fault(parser, "a feature is missing");
    } else if (!parse_group(parser, within, term)) {
        return false;
    }
    if (*parser->at != '*')
        return true;
    const char *digits = text_copy(parser->at + 1, strspn(parser->at + 1, TEXT_DIGITS));
    parser->at += strlen(digits) + 1;
    return (units_parse_count(digits, &term->nodes) && term->nodes) ||
           fault(parser, "* needs a number of nodes");
}

static bool parse_terms(struct parser *parser, enum term_kind within, struct constraint *terms)
{
    for (bool after_or = false;; after_or = *parser->at++ == '|') {
        struct term term = {.after_or = after_or};

        if (!parse_term(parser, within, &term))
            return false;
        ARRAY_PUSH(terms, term);
        if (!*parser->at || !strchr("&|,", *parser->at))
            return true;
    }
}

bool constraint_parse(const char *text, struct origin origin, struct constraint *constraint,
                      struct diag *error)
{
    struct parser parser = {.at = text};

    *constraint = (struct constraint){0};
    if (!text || !*text)
        return true;
    if (strlen(text) > CONSTRAINT_LONGEST)
        return FAIL(error, origin, "the feature expression is longer than Slurm's %d bytes",
                    CONSTRAINT_LONGEST);
    if (parse_terms(&parser, TERM_FEATURE, constraint) && *parser.at)
        parser.fault = text_format("'%c' is out of place", *parser.at);
    return !parser.fault ||
           FAIL(error, origin, "cannot read the features '%s': %s", text, parser.fault);
}

const char *constraint_text(const struct constraint *constraint)
{
    struct strbuf text = {0};

    ARRAY_EACH(term, constraint) {
        if (text.length)
            strbuf_add_char(&text, term->after_or ? '|' : '&');
        if (term->kind == TERM_FEATURE)
            strbuf_add(&text, term->feature);
        else if (term->kind == TERM_PARENTHESES)
            strbuf_addf(&text, "(%s)", constraint_text(&term->inner));
        else
            strbuf_addf(&text, "[%s]", constraint_text(&term->inner));
        if (term->nodes)
            strbuf_addf(&text, "*%" PRIu64, term->nodes);
    }
    return strbuf_text(&text);
}

struct strv constraint_words(const char *text)
{
    return text_split(text, OPERATORS);
}

static void collect_features(const struct constraint *constraint, struct strv *features)
{
    ARRAY_EACH(term, constraint) {
        if (term->feature)
            strv_add_once(features, term->feature);
        collect_features(&term->inner, features);
    }
}

struct strv constraint_features(const struct constraint *constraint)
{
    struct strv features = {0};

    collect_features(constraint, &features);
    return features;
}

bool constraint_has_brackets(const struct constraint *constraint)
{
    ARRAY_EACH(term, constraint) {
        if (term->kind == TERM_BRACKETS)
            return true;
    }
    return false;
}

bool constraint_has_counts(const struct constraint *constraint)
{
    ARRAY_EACH(term, constraint) {
        if (term->nodes || constraint_has_counts(&term->inner))
            return true;
    }
    return false;
}

/* A feature holds if its being in `names` equals `listed`. Brackets stand apart from the chain:
 * Slurm demands one of their choices whatever operator comes before them. */
static bool evaluate(const struct constraint *constraint, const struct strv *names, bool listed)
{
    bool chain = true;
    bool choice = true;

    ARRAY_EACH(term, constraint) {
        const bool holds = term->feature ? strv_has(names, term->feature) == listed
                                         : evaluate(&term->inner, names, listed);

        if (term->kind == TERM_BRACKETS)
            choice = holds;
        else
            chain = term->after_or ? chain || holds : chain && holds;
    }
    return chain && choice;
}

bool constraint_matches(const struct constraint *constraint, const struct strv *features)
{
    return constraint_has_counts(constraint) || evaluate(constraint, features, true);
}

bool constraint_allows_without(const struct constraint *constraint, const struct strv *absent)
{
    return constraint_has_counts(constraint) || evaluate(constraint, absent, false);
}

struct constraint constraint_without(const struct constraint *constraint, const struct strv *names)
{
    struct constraint rest = {0};

    ARRAY_EACH(written, constraint) {
        struct term term = *written;

        term.inner = constraint_without(&written->inner, names);
        if (term.feature ? strv_has(names, term.feature) : !term.inner.count)
            continue;
        if (term.inner.count == 1 && !term.nodes)
            term = term.inner.items[0];
        term.after_or = rest.count && written->after_or;
        ARRAY_PUSH(&rest, term);
    }
    return rest;
}

struct constraint constraint_any_of(const struct strv *features, bool same_for_all)
{
    struct constraint any = {0};
    struct constraint bracketed = {0};

    ARRAY_EACH(feature, features)
        ARRAY_PUSH(&any, {.after_or = any.count > 0, .feature = *feature});
    if (!same_for_all || any.count < 2)
        return any;
    ARRAY_PUSH(&bracketed, {.kind = TERM_BRACKETS, .inner = any});
    return bracketed;
}
