/* gsub's commands. Each takes the words after its name, and returns the exit status. */
#ifndef GSUB_CMD_VERBS_H
#define GSUB_CMD_VERBS_H

#include "request/request.h"

typedef int verb_function(const struct strv *words);

struct verb {
    const char *name;
    verb_function *run;
    const char *usage; /* what follows the name */
    const char *summary;
};

/* Ends in a row with no name. */
extern const struct verb verb_table[];

/* NULL if there is none. */
const struct verb *verb_find(const char *name);

/* For a verb that submits nothing: reads options and operands in any order. `allowed` ends in
 * OPT_UNKNOWN; OPT_WORKLOAD in it admits all intent and all of sbatch's options. Returns false if
 * the command is over, after an error or --help, with its exit status in `*status`. */
bool verb_read(const char *name, const struct strv *words, const enum option_id *allowed,
               struct request *request, int *status);

/* With no verb. */
verb_function cmd_submit;

verb_function cmd_gpus;
verb_function cmd_check;
verb_function cmd_help;
verb_function cmd_profile;
verb_function cmd_run;
verb_function cmd_shell;
verb_function cmd_sites;

#endif
