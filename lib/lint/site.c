/* Turns what the planner and the profile say of a job into findings. */
#include <string.h>

#include "lint/lint.h"
#include "lint/rule.h"
#include "plan/edit.h"
#include "plan/shape.h"
#include "plan/spell.h"

static bool is_refused_already(const struct diags *refusals, const struct setting *setting,
                               const char *reason)
{
    ARRAY_EACH(refusal, refusals) {
        if (refusal->origin.line == setting->origin.line && strstr(refusal->text, reason))
            return true;
    }
    return false;
}

static void add_forbidden(const struct plan *plan, const struct diags *refusals,
                          struct diags *findings)
{
    const struct layered planned = {.options = plan->options};
    const char *reason = spell_forbidden(plan->site);

    ARRAY_EACH(setting, &plan->request->written) {
        if (!setting->id || !site_forbids(plan->site, setting->id) ||
            is_refused_already(refusals, setting, reason))
            continue;
        const struct setting *instead = edit_rival(&planned, setting->id);
        diags_add(findings, SEVERITY_WARNING, lint_rules[RULE_FORBIDDEN_OPTION].name,
                  setting->origin, "%s is %s", setting_typed(setting), reason)
            ->hint = instead && instead->id != setting->id
                         ? text_format("gsub sends %s instead", setting_word(instead))
                         : NULL;
    }
}

/* That a script seems to be from elsewhere is a guess, and the site's own rule for the line is not.
 */
static bool is_outweighed(const struct diag *refusal, const struct site *site,
                          const struct diags *remarks)
{
    ARRAY_EACH(remark, remarks) {
        if (text_equal(refusal->rule, "foreign-script") && remark->rule &&
            remark->origin.line == refusal->origin.line &&
            site_section(site, SECTION_RULE, remark->rule))
            return true;
    }
    return false;
}

static bool has_rule(const struct diags *findings, const char *rule)
{
    ARRAY_EACH(finding, findings) {
        if (text_equal(finding->rule, rule))
            return true;
    }
    return false;
}

static bool has_invalid_cards(const struct plan *plan, const struct diags *findings)
{
    const struct setting *cards = counts_read(&plan->request->written).request;

    ARRAY_EACH(finding, findings) {
        if (cards && text_equal(finding->rule, lint_rules[RULE_INVALID_VALUE].name) &&
            text_after(finding->text, setting_typed(cards)))
            return true;
    }
    return false;
}

void lint_site(const struct plan *plan, const struct snapshot *snapshot,
               const struct diags *refusals, struct diags *findings)
{
    /* A refusal that rests on a request which cannot be read would offer a useless way out. */
    const bool is_misread = has_invalid_cards(plan, findings);
    struct diags remarks = {0};

    plan_review(plan->request, plan->site, snapshot, &remarks);
    ARRAY_EACH(note, &plan->notes)
        ARRAY_PUSH(&remarks, *note);

    /* A refusal has the way out, and the review has the name of the rule. */
    ARRAY_EACH(refusal, refusals) {
        struct diag named = *refusal;

        ARRAY_EACH(remark, &remarks) {
            if (text_equal(remark->text, named.text) && remark->rule)
                named.rule = remark->rule;
        }
        if (!is_outweighed(refusal, plan->site, &remarks) && !is_misread)
            lint_adopt(findings, RULE_REFUSED, named);
    }
    ARRAY_EACH(remark, &remarks) {
        if (remark->severity != SEVERITY_NOTE)
            lint_adopt(findings, RULE_SITE_ADVICE, *remark);
    }
    if (!snapshot && !is_misread && !has_rule(findings, "foreign-script"))
        lint_names(plan, findings);
    /* The spellings of a script that is being moved are the old site's, and all are replaced. */
    if (!plan->site->from)
        add_forbidden(plan, refusals, findings);
}
