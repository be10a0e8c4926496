/* The text that a job runs. */
#ifndef GSUB_REQUEST_SCRIPT_H
#define GSUB_REQUEST_SCRIPT_H

#include "util/diag.h"

enum {
    SCRIPT_LIMIT_MIB = 32
};

enum script_kind {
    SCRIPT_NONE, /* an interactive job, or a plan for no script */
    SCRIPT_FILE,
    SCRIPT_STDIN,
    SCRIPT_WRAP,
    SCRIPT_COMMAND, /* `-- COMMAND` */
};

struct script {
    enum script_kind kind;
    const char *label;     /* for messages: the path as typed, or "stdin" */
    const char *name;      /* the job's name unless an option gives one */
    const char *path;      /* a file's, as sbatch would record it */
    struct strv arguments; /* a file's */
    const char *text;      /* with LF line ends and no byte order mark */
    bool repaired;         /* the source had CR LF or a mark, which sbatch refuses */
};

/* The job's working directory for a --chdir of `folder` (or NULL), spelled as sbatch would. NULL if
 * that needs the current one, and it is gone. */
const char *script_folder(const char *folder);

/* Whether sbatch would read directives in it. */
bool script_has_header(const struct script *script);

/* Loads operands[0] as sbatch finds it: in `folder` (NULL for the working directory), then on PATH.
 * The other operands are its arguments. */
bool script_from_file(const struct strv *operands, const char *folder, struct script *script,
                      struct diag *error);

bool script_from_stdin(struct script *script, struct diag *error);

struct script script_from_wrap(const char *command);

/* A script that runs `words`, each as typed. */
struct script script_from_command(const struct strv *words);

/* Whether `word`, coming after `--`, is a script to read rather than a program to run: a #! file
 * that has directives, or that a shell could not run by that name. */
bool script_is_meant(const char *word, const char *folder);

/* Whether `path` is a file that begins with #!, or a pipe. */
bool script_lies_at(const char *path);

/* Whether srun would find a program of that name. */
bool script_is_program(const char *word);

/* Whether its #! line names a shell of the POSIX family. */
bool script_is_for_shell(const char *text);

/* Whether shell code uses its arguments. */
bool script_reads_arguments(const char *text);

#endif
