/* The table of rules, and what they share. A new rule needs a row here, a function in the file for
 * its subject, and an entry under CHECK in gsub(1). */
#ifndef GSUB_LINT_RULE_H
#define GSUB_LINT_RULE_H

#include "request/request.h"

enum rule_id {
    RULE_UNREADABLE,
    RULE_SYNTAX,
    RULE_UNKNOWN_OPTION,
    RULE_INVALID_VALUE,
    RULE_CONFLICT,
    RULE_SHEBANG,
    RULE_GSUB_ONLY,
    RULE_LATE_DIRECTIVE,
    RULE_LATE_OPTION,
    RULE_INDENTED_DIRECTIVE,
    RULE_MISSPELT_MARKER,
    RULE_CONTINUED_DIRECTIVE,
    RULE_FOREIGN_DIRECTIVE,
    RULE_TYPOGRAPHY,
    RULE_MISREAD_VALUE,
    RULE_CUT_VALUE,
    RULE_UNEXPANDED,
    RULE_PLACEHOLDER,
    RULE_TIME_UNIT,
    RULE_MEMORY_UNIT,
    RULE_MAIL_USER,
    RULE_EXPORT_LIST,
    RULE_UNHEARD_SIGNAL,
    RULE_ARRAY_LOG,
    RULE_LOG_IS_FOLDER,
    RULE_REPEATED_OPTION,
    RULE_VARIABLE_WINS,
    RULE_TASKS_ABBREVIATION,
    RULE_TASK_COUNT,
    RULE_SECOND_GRES,
    RULE_GRES_NAME,
    RULE_TWO_GPU_COUNTS,
    RULE_MEM_PER_GPU,
    RULE_NO_GPU,
    RULE_MIXED_OPERATORS,
    RULE_PREFER_DROPS_CONSTRAINT,
    RULE_FORBIDDEN_OPTION,
    RULE_UNKNOWN_NAME,
    RULE_REFUSED,
    RULE_SITE_ADVICE,
    RULE_COUNT
};

/* The job under review. */
struct lint {
    const struct request *request;
    const struct plan *plan;                   /* or NULL */
    const struct snapshot *snapshot;           /* or NULL */
    struct settings options;                   /* the written ones that are in force */
    const struct setting *in_force[OPT_COUNT]; /* the last of each of those */
    bool is_submission;                        /* so a fault that may be harmless is passed over */

    enum rule_id rule; /* the one that is running */
    struct diags *findings;
};

typedef void job_check(struct lint *lint);
typedef void value_check(struct lint *lint, const struct setting *setting);

enum rule_reach {
    ON_CHECK,
    ON_SUBMISSION, /* too: the fault silently changes the job */
};

struct rule {
    const char *name;
    enum rule_reach reach;
    job_check *check_job;
    value_check *check_value; /* called for each option in force that has a value */
};

extern const struct rule lint_rules[RULE_COUNT];

/* Adds a finding of the running rule. `hint` may be NULL. */
void lint_report(struct lint *lint, struct origin origin, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Adds an error that was found elsewhere, under `rule` unless it names its own. */
void lint_adopt(struct diags *findings, enum rule_id rule, struct diag error);

/* The text of a script that sbatch scans for directives, or else "". */
const char *lint_text(const struct lint *lint);

struct origin lint_line(const struct lint *lint, unsigned number);

/* "--gres=gpu:1 (line 3)", to speak of an option other than the one at fault. */
const char *lint_cite(const struct setting *setting);

bool lint_is_directive(const struct setting *setting);

/* Whether its value is a file's name. */
bool lint_is_path(enum option_id id);

/* Whether its value may be any text at all, as a path or a job's name may. */
bool lint_is_free_text(enum option_id id);

/* Whether it holds a variable, a placeholder or the like, which has a finding of its own. */
bool lint_is_unfinished(const char *value);

/* Adds the names in the job that the profile lacks, for where there is no cluster to ask. */
void lint_names(const struct plan *plan, struct diags *findings);

/* Reports `word` under RULE_TYPOGRAPHY if it holds a typographic dash, quote or space. */
bool lint_typography(struct diags *findings, struct origin origin, const char *word);

/* header.c */
job_check check_shebang, check_gsub_only, check_indented, check_markers, check_continued,
    check_foreign;
/* invalid.c */
value_check check_invalid;
/* late.c */
job_check check_late;

/* arguments.c */
job_check check_late_option;
/* typography.c */
value_check check_typography;
/* spelling.c */
value_check check_misread, check_cut, check_unexpanded, check_placeholder;
/* values.c */
value_check check_time, check_memory, check_mail_user, check_export, check_signal, check_array_log,
    check_log_folder;
/* repeats.c */
job_check check_repeats, check_variables, check_second_gres;
/* tasks.c */
job_check check_tasks_abbreviation, check_task_count;
/* conflict.c */
job_check check_conflicts;
/* cards.c */
job_check check_gres_name, check_gpu_counts, check_mem_per_gpu, check_no_gpu;
/* features.c */
value_check check_operators;
job_check check_prefer;

#endif
