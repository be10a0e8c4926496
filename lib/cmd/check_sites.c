/* `gsub check --site all`. Nothing of this host counts: not its Slurm, nor its SBATCH_ variables.
 */
#include <stdlib.h>

#include "cmd/check.h"
#include "cmd/ui.h"
#include "lint/lint.h"
#include "report/json.h"
#include "report/sites.h"
#include "site/profile.h"
#include "util/mem.h"
#include "util/strbuf.h"

/* A job without intent passes the planner unjudged, so the review has the site's refusals. */
static void add_refusals(const struct plan *plan, struct diags *errors)
{
    struct diags remarks = {0};

    if (!request_has_intent(plan->request))
        plan_review(plan->request, plan->site, NULL, &remarks);
    ARRAY_EACH(remark, &remarks) {
        if (remark->severity == SEVERITY_ERROR)
            ARRAY_PUSH(errors, *remark);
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

/* False if the context cannot be opened, which has then said why. */
static bool plan_on(const struct request *request, struct site_answer *answer)
{
    struct context *context = mem_alloc(1, sizeof(*context));
    struct plan *plan = mem_alloc(1, sizeof(*plan));

    request = request_for(request, answer->site);
    if (!context_open(context, &request->written, REACH_NEVER))
        return false;
    context->local.may_add_options = false;
    context_plan_quietly(context, request, plan);
    add_refusals(plan, &answer->errors);
    ARRAY_EACH(error, &context->errors)
        ARRAY_PUSH(&answer->errors, *error);
    answer->plan = answer->errors.count ? NULL : plan;
    return true;
}

static bool refuse(const struct diag *error)
{
    ui_say(error);
    return false;
}

/* Shows its own errors. */
static bool ask_sites(const struct request *request, const char *sites,
                      struct site_answers *answers)
{
    const bool asks_all = text_equal(sites, "all");
    struct profile_folders folders;
    struct diag error;

    if (!folders_find(&folders, &error))
        return refuse(&error);
    const struct strv known = folders_names(&folders);
    const struct strv names = asks_all ? known : text_split(sites, ", ");
    ARRAY_EACH(name, &names) {
        struct site_answer answer = {.site = *name};
        struct site site;
        const bool is_sound = profile_load(&folders, *name, NOWHERE, &site, &answer.errors);

        if (!is_sound && !strv_has(&known, *name))
            return refuse(&answer.errors.items[0]);
        if (asks_all && section_number(site_main(&site), KEY_FAMILY, false))
            continue;
        if (!is_sound)
            answer.errors.items[0].text =
                text_format("its profile is faulty; see gsub profile check %s", *name);
        else if (!plan_on(request, &answer))
            return false;
        ARRAY_PUSH(answers, answer);
    }
    diag_set(&error, NOWHERE, "--site %s names no site", sites);
    return answers->count || refuse(&error);
}

static const char *as_markdown(const struct site_answers *answers, const struct diags *findings)
{
    struct strbuf out = {0};

    strbuf_addf(&out, "%s%s", report_sites_markdown(answers), findings->count ? "\n" : "");
    ARRAY_EACH(finding, findings)
        strbuf_addf(&out, "- %s\n", report_markdown_text(check_line(finding)));
    return strbuf_text(&out);
}

static const char *render(const struct settings *options, const struct site_answers *answers,
                          const struct diags *findings)
{
    if (settings_have(options, OPT_JSON))
        return report_json_text(json_pack("{so so}", "sites", report_sites_json(answers),
                                          "findings", report_json_diags(findings)));
    if (settings_have(options, OPT_MARKDOWN))
        return as_markdown(answers, findings);
    return text_format("%s%s%s", report_sites(answers, ui_colour(stdout)),
                       findings->count ? "\n" : "", check_lines(findings));
}

int check_sites(struct request *request, const char *sites, const char *script)
{
    struct site_answers answers = {0};
    struct diags findings = {0};

    if (!check_load(request, script, &findings))
        return ui_fail(&findings.items[0]);
    if (!ask_sites(request, sites, &answers))
        return EXIT_FAILURE;
    lint_request(request, NULL, NULL, &findings);
    findings = lint_sorted(&findings);

    bool passes = !findings.count;
    ARRAY_EACH(answer, &answers)
        passes &= answer->plan != NULL;
    const int status = ui_output(render(&request->written, &answers, &findings));
    return passes ? status : EXIT_FAILURE;
}
