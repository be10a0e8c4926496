#include "cmd/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/planning.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "lint/lint.h"
#include "lint/rule.h"
#include "preflight/preflight.h"
#include "report/json.h"
#include "util/quote.h"
#include "util/strbuf.h"

bool check_load(struct request *request, const char *name, struct diags *findings)
{
    struct strv operands = {0};
    struct script script;
    struct diag error;

    if (!name)
        return true;
    strv_add(&operands, name);
    request->operands = operands;
    const bool is_sound = text_equal(name, "-")
                              ? script_from_stdin(&script, &error)
                              : script_from_file(&operands, NULL, &script, &error);

    /* A script with no #! line has been read all the same, and that is a rule's to report. */
    if (is_sound || (script.text && *text_trim(script.text))) {
        lint_use_script(request, &script, findings);
        return true;
    }
    error.origin.source = script.label;
    lint_adopt(findings, RULE_UNREADABLE, error);
    return false;
}

const char *check_line(const struct diag *finding)
{
    const char *where = origin_text(finding->origin);

    return text_format("%s: %s%s%s [%s]", where ? where : "command line", finding->text,
                       finding->hint ? "; " : "", finding->hint ? finding->hint : "",
                       finding->rule);
}

const char *check_lines(const struct diags *findings)
{
    struct strbuf out = {0};

    ARRAY_EACH(finding, findings)
        strbuf_addf(&out, "%s\n", quote_terminal(check_line(finding)));
    return strbuf_text(&out);
}

void check_gather(struct diags *all, const struct diags *found)
{
    struct strv said = {0};

    ARRAY_EACH(finding, all) {
        if (finding->origin.layer >= LAYER_ENVIRONMENT)
            strv_add(&said, finding->text);
    }
    ARRAY_EACH(finding, found) {
        if (finding->origin.layer < LAYER_ENVIRONMENT || !strv_has(&said, finding->text))
            ARRAY_PUSH(all, *finding);
    }
}

/* An unknown option stops the planner, and must not hide the other findings. */
static bool plan_past_unknown(struct context *context, struct request *request, struct plan *plan,
                              struct diags *findings)
{
    if (planning_run(context, request, plan))
        return true;
    if (!text_equal(context->errors.items[0].rule, lint_rules[RULE_UNKNOWN_OPTION].name))
        return false;
    ARRAY_EACH(error, &context->errors)
        ARRAY_PUSH(findings, *error);
    settings_remove(&request->written, OPT_UNKNOWN);
    return planning_run(context, request, plan);
}

/* A submission leaves these to Slurm. Where the site may rewrite the job, they are not certain. */
static void foresee_rejection(struct context *context, const struct plan *plan)
{
    if (context->snapshot && !context->snapshot->rewrites_jobs && !context->local.policy)
        preflight_explain(plan, context->snapshot, &context->errors);
}

static struct diags review(struct context *context, struct request request, const char *name)
{
    struct diags findings = {0};
    struct plan plan;

    if (!check_load(&request, name, &findings))
        return findings;
    const bool is_planned = plan_past_unknown(context, &request, &plan, &findings);
    lint_request(&request, is_planned ? &plan : NULL, context->snapshot, &findings);
    if (is_planned)
        foresee_rejection(context, &plan);

    /* That no cluster is at hand is no fault of a script. */
    if (!name || !plan.lacks_hardware || context->snapshot)
        lint_site(&plan, context->snapshot, &context->errors, &findings);
    ARRAY_EACH(finding, &findings) {
        if (!finding->origin.source && finding->origin.layer != LAYER_COMMAND)
            finding->origin.source = request.script.label;
    }
    return lint_sorted(&findings);
}

/* A cluster that cannot be read is asked once, and the review goes on without it. */
static bool open_context(struct context *context, const struct settings *options)
{
    if (!context_open(context, options, REACH_IF_UNNAMED))
        return false;
    context_look(context, LIVE_FRESH);
    context->online = context->snapshot != NULL;
    context->local.may_add_options &= !context->local.fault.text;
    return true;
}

static int check_scripts(const struct request *request, const struct strv *names)
{
    struct context context;
    struct diags findings = {0};

    if (!open_context(&context, &request->written))
        return refuse_shown(&context.errors, &request->written);
    ARRAY_EACH(name, names) {
        const struct diags found = review(&context, *request, *name);

        check_gather(&findings, &found);
    }
    if (!findings.count && isatty(STDERR_FILENO))
        fputs("gsub: no findings\n", stderr);
    const int status = ui_output(
        settings_have(&request->written, OPT_JSON)
            ? report_json_text(json_pack("{so}", "findings", report_json_diags(&findings)))
            : check_lines(&findings));
    return findings.count ? EXIT_FAILURE : status;
}

/* The scripts to review; the one item is NULL where the options are reviewed alone. */
static bool find_scripts(const struct request *request, struct strv *names, struct diag *error)
{
    const bool stands_alone = options_describe_job(&request->written, OPT_UNKNOWN);

    *names = request->operands;
    if (names->count)
        return true;
    if (!stands_alone && isatty(STDIN_FILENO))
        return FAIL_HINT(error, NOWHERE, "give a script or an intent: gsub check train.sh",
                         "there is nothing to check");
    strv_add(names, stands_alone ? NULL : "-");
    return true;
}

/* Gives the request what a dry run would have: sbatch's variables, under the command line. */
static bool add_variables(struct request *request, struct diag *error)
{
    struct request below;

    if (!request_from_command(&(struct strv){0}, DIALECT_SBATCH, &below, error))
        return false;
    ARRAY_EACH(setting, &request->written)
        ARRAY_PUSH(&below.written, *setting);
    request->written = below.written;
    return true;
}

/* An option that nobody knows may have taken a script's name for its value. */
static bool check_usage(const struct request *request, struct diag *error)
{
    const struct settings *options = &request->written;
    const struct setting *unknown = settings_find(options, OPT_UNKNOWN);

    if (unknown && unknown->typed.count > 1)
        return FAIL_HINT(error, NOWHERE, option_suggestion(unknown->name, DIALECT_SBATCH),
                         "unknown option '--%s'", unknown->name);
    if (settings_have(options, OPT_JSON) && settings_have(options, OPT_MARKDOWN))
        return FAIL(error, NOWHERE, "--json and --markdown both want standard output; give one");
    if (settings_have(options, OPT_MARKDOWN) && !settings_have(options, OPT_SITE))
        return FAIL_HINT(error, NOWHERE, "add --site all", "--markdown prints the table of sites");
    return true;
}

int cmd_check(const struct strv *words)
{
    struct request request;
    struct strv names;
    struct diag error;
    int status = 0;

    if (!verb_read("check", words, &request, &status))
        return status;

    const char *site = settings_value(&request.written, OPT_SITE);
    const bool wants_table = site && (text_equal(site, "all") || strchr(site, ',') ||
                                      settings_have(&request.written, OPT_MARKDOWN));
    if (check_usage(&request, &error) && find_scripts(&request, &names, &error)) {
        if (wants_table)
            return check_sites(&request, site, &names);
        if (add_variables(&request, &error))
            return check_scripts(&request, &names);
    }
    return settings_have(&request.written, OPT_MARKDOWN) ? ui_fail(&error)
                                                         : refuse(&error, &request.written);
}
