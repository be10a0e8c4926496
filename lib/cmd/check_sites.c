/* `gsub check --site all`. Nothing of this host counts: not its Slurm, nor its SBATCH_ variables.
 */
#include <stdlib.h>

#include "cmd/check.h"
#include "cmd/planning.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "lint/lint.h"
#include "lint/rule.h"
#include "report/json.h"
#include "report/sites.h"
#include "site/profile.h"
#include "util/mem.h"
#include "util/strbuf.h"

struct survey {
    const char *sites;
    struct diags findings;       /* of the scripts, whatever the site */
    struct site_answers answers; /* for all the scripts */
    struct diags errors;         /* that ended it; they have been shown */
};

static bool is_among(const struct diag *remark, const struct diags *list)
{
    ARRAY_EACH(other, list) {
        if (other->origin.line == remark->origin.line && text_equal(other->text, remark->text))
            return true;
    }
    return false;
}

/* Advice is left out, and so is a spelling that gsub replaces by itself. */
static void add_remarks(const struct plan *plan, const struct diags *refusals,
                        const struct diags *findings, struct site_answer *answer)
{
    struct diags remarks = {0};

    lint_site(plan, NULL, refusals, &remarks);
    ARRAY_EACH(remark, &remarks) {
        struct diags *list =
            remark->severity == SEVERITY_ERROR ? &answer->errors : &answer->warnings;

        if (remark->severity == SEVERITY_WARNING &&
            (is_among(remark, findings) ||
             text_equal(remark->rule, lint_rules[RULE_FORBIDDEN_OPTION].name)))
            continue;
        if (remark->severity >= SEVERITY_WARNING && !is_among(remark, list))
            ARRAY_PUSH(list, *remark);
    }
}

/* The request as if it named this site alone, so that a hint's command does. */
static const struct request *request_for(const struct request *request, const char *site)
{
    struct request *narrowed = mem_alloc(1, sizeof(*narrowed));

    *narrowed = *request;
    settings_remove(&narrowed->written, OPT_SITE);
    struct setting *named =
        ARRAY_PUSH(&narrowed->written, {OPT_SITE, option_table[OPT_SITE].name, site,
                                        .origin = {.layer = LAYER_COMMAND}});
    strv_add(&named->typed, setting_word(named));
    return narrowed;
}

/* `opened` is the context of no site, and is opened once: there may be hundreds of sites. */
static void plan_on(const struct context *opened, const struct site *site,
                    const struct request *request, const struct diags *findings,
                    struct site_answer *answer)
{
    struct context *context = mem_alloc(1, sizeof(*context));
    struct plan *plan = mem_alloc(1, sizeof(*plan));

    *context = *opened;
    context->local.may_add_options = false;
    context->site = *site;
    context->site.from = opened->site.from;
    context->planned_site = context->site;
    const bool is_planned = planning_run(context, request_for(request, answer->site), plan);
    add_remarks(plan, &context->errors, findings, answer);
    if (!is_planned && !answer->errors.count)
        answer->errors = context->errors;
    answer->plan = answer->errors.count ? NULL : plan;
}

static bool give_up(struct survey *survey, const struct diag *error)
{
    ui_say(error);
    ARRAY_PUSH(&survey->errors, *error);
    return false;
}

static bool ask_sites(struct survey *survey, const struct request *request,
                      const struct diags *findings, struct site_answers *answers)
{
    const bool asks_all = text_equal(survey->sites, "all");
    struct profile_folders folders;
    struct context opened;
    struct diag error;

    if (!folders_find(&folders, &error))
        return give_up(survey, &error);
    if (!context_open(&opened, &request_for(request, "none")->written, REACH_NEVER)) {
        survey->errors = opened.errors;
        return false;
    }
    const struct strv known = folders_names(&folders);
    const struct strv names = asks_all ? known : text_split(survey->sites, ", ");
    ARRAY_EACH(name, &names) {
        struct site_answer answer = {.site = *name, .script = request->script.label};
        struct site site;
        const bool is_sound = profile_load(&folders, *name, NOWHERE, &site, &answer.errors);

        if (!is_sound && !strv_has(&known, *name))
            return give_up(survey, &answer.errors.items[0]);
        if (asks_all && site_is_family(&site))
            continue;
        if (!is_sound)
            answer.errors.items[0].text =
                text_format("its profile is faulty; see gsub profile check %s", *name);
        else
            plan_on(&opened, &site, request, findings, &answer);
        ARRAY_PUSH(answers, answer);
    }
    diag_set(&error, NOWHERE, "--site %s names no site", survey->sites);
    return answers->count || give_up(survey, &error);
}

/* Adds the script's table to `tables`, unless the script cannot be read. */
static bool survey_script(struct survey *survey, struct request request, const char *name,
                          bool is_headed, struct strv *tables)
{
    struct site_answers answers = {0};
    struct diags findings = {0};

    if (check_load(&request, name, &findings)) {
        lint_request(&request, NULL, NULL, &findings);
        if (!ask_sites(survey, &request, &findings, &answers))
            return false;
        const char *heading = is_headed ? request.script.label : NULL;
        strv_add(tables, settings_have(&request.written, OPT_MARKDOWN)
                             ? report_sites_markdown(&answers, heading)
                             : report_sites(&answers, heading, ui_colour(stdout)));
    }
    findings = lint_sorted(&findings);
    check_gather(&survey->findings, &findings);
    ARRAY_EACH(answer, &answers)
        ARRAY_PUSH(&survey->answers, *answer);
    return true;
}

static const char *as_markdown(const struct diags *findings)
{
    struct strbuf out = {0};

    ARRAY_EACH(finding, findings)
        strbuf_addf(&out, "- %s\n", report_markdown_text(check_line(finding)));
    return strbuf_text(&out);
}

static const char *render(const struct survey *survey, const struct settings *options,
                          struct strv blocks)
{
    const struct diags *findings = &survey->findings;

    if (settings_have(options, OPT_JSON))
        return report_json_text(json_pack("{so so}", "sites", report_sites_json(&survey->answers),
                                          "findings", report_json_diags(findings)));
    if (findings->count)
        strv_add(&blocks, settings_have(options, OPT_MARKDOWN) ? as_markdown(findings)
                                                               : check_lines(findings));
    return strv_join(&blocks, "\n");
}

int check_sites(const struct request *request, const char *sites, const struct strv *scripts)
{
    struct survey survey = {.sites = sites};
    struct strv tables = {0};

    ARRAY_EACH(script, scripts) {
        if (!survey_script(&survey, *request, *script, scripts->count > 1, &tables))
            return refuse_shown(&survey.errors, &request->written);
    }

    bool passes = !survey.findings.count;
    ARRAY_EACH(answer, &survey.answers)
        passes &= answer->plan && !answer->warnings.count;
    const int status = ui_output(render(&survey, &request->written, tables));
    return passes ? status : EXIT_FAILURE;
}
