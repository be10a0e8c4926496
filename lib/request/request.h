/* Everything that the user wrote for one job: command line, variables and script. */
#ifndef GSUB_REQUEST_REQUEST_H
#define GSUB_REQUEST_REQUEST_H

#include "request/script.h"
#include "request/setting.h"

struct request {
    enum dialect dialect;
    struct settings written; /* from every layer, lowest first, overridden ones too */
    struct strv operands;    /* what follows the options */
    bool after_dashes;       /* `--` came before the operands */
    bool heterogeneous;
    unsigned last_component; /* the number of colons among the options */
    struct script script;
    const struct sweep *sweep; /* items that stand for --each and --sweep, or NULL to read those */
};

/* Reads the words after the program's name and verb, and the variables that sbatch reads. */
bool request_from_command(const struct strv *words, enum dialect dialect, struct request *request,
                          struct diag *error);

/* Whether the command line gives nothing to run, so that sbatch would read standard input. */
bool request_lacks_script(const struct request *request);

/* Loads what the operands, --wrap or standard input give, then calls request_use_script(). */
bool request_load_script(struct request *request, struct diag *error);

/* Puts the script's directives under the other layers. Copies of `request` are not affected, so
 * one command line can serve many scripts. */
bool request_use_script(struct request *request, const struct script *script, struct diag *error);

/* Whether gsub is asked to plan, rather than to send what sbatch would. */
bool request_has_intent(const struct request *request);

/* Whether sbatch would act on #PBS or #BSUB lines, which gsub does not read. */
bool request_has_foreign_lines(const struct request *request);

/* Whether the options ask for the plan alone, and no job. */
bool options_only_show(const struct settings *options);

/* Whether any of them, other than `except`, bears on the job rather than on gsub's own conduct. */
bool options_describe_job(const struct settings *options, enum option_id except);

#endif
