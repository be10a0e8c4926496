/* What gsub remembers of one submitted job, and its stored form.
 *
 * A record never holds the environment. It keeps the variables that stand for options, such as
 * SBATCH_QOS, and an --export is cut short at its first value: `--export=ALL,TOKEN=...`. */
#ifndef GSUB_HISTORY_RECORD_H
#define GSUB_HISTORY_RECORD_H

#include "plan/plan.h"
#include "util/strbuf.h"

/* What stands for the rest of an --export. */
#define RECORD_WITHHELD "..."

/* Bytes that mean nothing to the history. A NUL follows them when they are read back. */
struct attachment {
    const char *name; /* with no blank in it */
    const char *bytes;
    size_t count;
};

struct attachments {
    ARRAY_OF(struct attachment);
};

struct record {
    uint64_t job_id;
    uint64_t submitted_at; /* seconds since the epoch */
    const char *remote;    /* the cluster that --clusters sent it to, or NULL */
    const char *folder;    /* gsub's working directory; NULL if that was gone */

    /* The request. */
    struct strv variables; /* NAME=value */
    struct strv words;     /* the command line's options, each --name=value, and its colons */
    struct strv operands;
    uint64_t after_dashes;
    struct script script; /* as the user wrote it */

    /* The plan. */
    const char *site;
    const char *workload; /* or NULL */
    const char *summary;  /* as above the diff */
    struct strv sent;     /* Slurm's options, each --name=value */
    struct shape shape;   /* only its cards, nodes and time are stored */

    struct attachments attachments;
};

struct record record_of(const struct plan *plan, uint32_t job_id);

void record_attach(struct record *record, const char *name, const char *bytes, size_t count);

/* NULL if there is none of that name. */
const struct attachment *record_attachment(const struct record *record, const char *name);

/* `sent`, as settings. Any that this build cannot read are left out. NULL has none. */
struct settings record_options(const struct record *record);

/* The job's working directory; NULL if it is not known. */
const char *record_work_folder(const struct record *record);

/* The name that the job was given. */
const char *record_job_name(const struct record *record);

/* The script's absolute path, or NULL if it was no file. */
const char *record_script_path(const struct record *record);

/* Equal for two jobs that run one script, perhaps edited, with the same arguments and folder. */
const char *record_work(const struct record *record);

/* Whether an option bears only on one call of gsub, as --wait does, and so is never repeated. */
bool record_is_of_one_call(enum option_id id);

struct strbuf record_encode(const struct record *record);

/* Fails if a byte was changed or lost, or the format is a later one. The error's text completes
 * "the record ...". */
bool record_decode(const struct strbuf *bytes, struct record *record, struct diag *error);

#endif
