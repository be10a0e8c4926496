#include "lint/rule.h"

#include <ctype.h>
#include <string.h>

/* A row with no function names what the reader, the planner or the site finds. */
const struct rule lint_rules[RULE_COUNT] = {
    [RULE_UNREADABLE] = {.name = "unreadable"},
    [RULE_SYNTAX] = {.name = "syntax"},
    [RULE_UNKNOWN_OPTION] = {.name = "unknown-option"},
    [RULE_INVALID_VALUE] = {"invalid-value", ON_CHECK, .check_value = check_invalid},
    [RULE_CONFLICT] = {"conflict", ON_CHECK, .check_job = check_conflicts},
    [RULE_SHEBANG] = {"shebang", ON_SUBMISSION, .check_job = check_shebang},
    [RULE_GSUB_ONLY] = {"gsub-only", ON_CHECK, .check_job = check_gsub_only},
    [RULE_LATE_DIRECTIVE] = {"late-directive", ON_SUBMISSION, .check_job = check_late},
    [RULE_LATE_OPTION] = {"late-option", ON_SUBMISSION, .check_job = check_late_option},
    [RULE_INDENTED_DIRECTIVE] = {"indented-directive", ON_SUBMISSION, .check_job = check_indented},
    [RULE_MISSPELT_MARKER] = {"misspelt-marker", ON_SUBMISSION, .check_job = check_markers},
    [RULE_CONTINUED_DIRECTIVE] = {"continued-directive", ON_SUBMISSION,
                                  .check_job = check_continued},
    [RULE_FOREIGN_DIRECTIVE] = {"foreign-directive", ON_CHECK, .check_job = check_foreign},
    [RULE_TYPOGRAPHY] = {"typography", ON_SUBMISSION, .check_value = check_typography},
    [RULE_MISREAD_VALUE] = {"misread-value", ON_SUBMISSION, .check_value = check_misread},
    [RULE_CUT_VALUE] = {"cut-value", ON_SUBMISSION, .check_value = check_cut},
    [RULE_UNEXPANDED] = {"unexpanded", ON_SUBMISSION, .check_value = check_unexpanded},
    [RULE_PLACEHOLDER] = {"placeholder", ON_CHECK, .check_value = check_placeholder},
    [RULE_TIME_UNIT] = {"time-unit", ON_SUBMISSION, .check_value = check_time},
    [RULE_MEMORY_UNIT] = {"memory-unit", ON_SUBMISSION, .check_value = check_memory},
    [RULE_MAIL_USER] = {"mail-user", ON_CHECK, .check_value = check_mail_user},
    [RULE_EXPORT_LIST] = {"export-list", ON_SUBMISSION, .check_value = check_export},
    [RULE_UNHEARD_SIGNAL] = {"unheard-signal", ON_SUBMISSION, .check_value = check_signal},
    [RULE_ARRAY_LOG] = {"array-log", ON_SUBMISSION, .check_value = check_array_log},
    [RULE_LOG_IS_FOLDER] = {"log-is-folder", ON_SUBMISSION, .check_value = check_log_folder},
    [RULE_REPEATED_OPTION] = {"repeated-option", ON_SUBMISSION, .check_job = check_repeats},
    [RULE_VARIABLE_WINS] = {"variable-wins", ON_SUBMISSION, .check_job = check_variables},
    [RULE_TASKS_ABBREVIATION] = {"tasks-abbreviation", ON_SUBMISSION,
                                 .check_job = check_tasks_abbreviation},
    [RULE_TASK_COUNT] = {"task-count", ON_SUBMISSION, .check_job = check_task_count},
    [RULE_SECOND_GRES] = {"second-gres", ON_SUBMISSION, .check_job = check_second_gres},
    [RULE_GRES_NAME] = {"gres-name", ON_CHECK, .check_job = check_gres_name},
    [RULE_TWO_GPU_COUNTS] = {"two-gpu-counts", ON_SUBMISSION, .check_job = check_gpu_counts},
    [RULE_MEM_PER_GPU] = {"mem-per-gpu", ON_CHECK, .check_job = check_mem_per_gpu},
    [RULE_NO_GPU] = {"no-gpu", ON_SUBMISSION, .check_job = check_no_gpu},
    [RULE_MIXED_OPERATORS] = {"mixed-operators", ON_SUBMISSION, .check_value = check_operators},
    [RULE_PREFER_DROPS_CONSTRAINT] = {"prefer-drops-constraint", ON_SUBMISSION,
                                      .check_job = check_prefer},
    [RULE_FORBIDDEN_OPTION] = {.name = "forbidden-option"},
    [RULE_UNKNOWN_NAME] = {.name = "unknown-name"},
    [RULE_REFUSED] = {.name = "refused"},
    [RULE_SITE_ADVICE] = {.name = "site-advice"},
};

void lint_report(struct lint *lint, struct origin origin, const char *hint, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    ARRAY_PUSH(lint->findings,
               {SEVERITY_WARNING, lint_rules[lint->rule].name, origin, text, .hint = hint});
}

void lint_adopt(struct diags *findings, enum rule_id rule, struct diag error)
{
    if (!error.rule)
        error.rule = lint_rules[rule].name;
    ARRAY_PUSH(findings, error);
}

const char *lint_text(const struct lint *lint)
{
    const struct script *script = &lint->request->script;

    return script_has_header(script) ? script->text : "";
}

struct origin lint_line(const struct lint *lint, unsigned number)
{
    return (struct origin){LAYER_SBATCH, lint->request->script.label, number};
}

const char *lint_cite(const struct setting *setting)
{
    const struct origin origin = setting->origin;

    if (origin.line)
        return text_format("%s (line %u)", setting_typed(setting), origin.line);
    return text_format("%s (%s)", setting_typed(setting),
                       origin.source ? origin.source : "command line");
}

bool lint_is_directive(const struct setting *setting)
{
    return setting->origin.layer == LAYER_SBATCH || setting->origin.layer == LAYER_GSUB;
}

bool lint_is_path(enum option_id id)
{
    return id == OPT_OUTPUT || id == OPT_ERROR || id == OPT_INPUT || id == OPT_CHDIR ||
           id == OPT_NODEFILE || id == OPT_EXPORT_FILE || id == OPT_BBF || id == OPT_CONTAINER;
}

bool lint_is_free_text(enum option_id id)
{
    return lint_is_path(id) || id == OPT_JOB_NAME || id == OPT_COMMENT || id == OPT_EXPORT ||
           id == OPT_EXTRA || id == OPT_UNKNOWN;
}

bool lint_is_unfinished(const char *value)
{
    for (const char *at = value; *at; at++) {
        if (!isascii(*at))
            return true;
    }
    return *value == '=' || strpbrk(value, "$`<{");
}
