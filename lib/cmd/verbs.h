/* gsub's commands. Each takes the words after its name, and returns the exit status. */
#ifndef GSUB_CMD_VERBS_H
#define GSUB_CMD_VERBS_H

#include "request/request.h"

typedef int verb_function(const struct strv *words);

enum operands {
    OPERANDS_NONE,
    OPERANDS_SCRIPT,  /* a script, or a command after `--`; no option follows it */
    OPERANDS_COMMAND, /* no option follows it */
    OPERANDS_FILES,
    OPERANDS_JOBS,
    OPERANDS_PROFILE,
    OPERANDS_TOPIC,
};

enum {
    VERB_MOST_OPTIONS = 12
};

/* Help and completion are made from these rows. */
struct verb {
    const char *name;
    verb_function *run;
    const char *usage; /* what follows the name */
    const char *summary;
    const char *examples;                      /* commands, one a line */
    unsigned takes;                            /* every option that has one of these option_flags */
    enum option_id options[VERB_MOST_OPTIONS]; /* and these, up to the first OPT_UNKNOWN */
    struct option extra; /* one that the verb reads itself, perhaps an alias; or no name */
    const char *actions; /* the words, with blanks between, of which one comes first; or NULL */
    enum operands operands;
};

/* gsub with no verb. */
extern const struct verb verb_none;

/* Ends in a row with no name. */
extern const struct verb verb_table[];

/* NULL if there is none. */
const struct verb *verb_find(const char *name);

struct strv verb_names(void);

bool verb_takes(const struct verb *verb, enum option_id id);

/* Reads the options that the verb's row admits, and its operands, in any order. Returns false if
 * the command is over, after an error or --help, with its exit status in `*status`. */
bool verb_read(const char *name, const struct strv *words, struct request *request, int *status);

/* With no verb. */
verb_function cmd_submit;

verb_function cmd_gpus;
verb_function cmd_again;
verb_function cmd_check;
verb_function cmd_help;
verb_function cmd_items;
verb_function cmd_jobs;
verb_function cmd_logs;
verb_function cmd_many;
verb_function cmd_profile;
verb_function cmd_run;
verb_function cmd_shell;
verb_function cmd_sites;
verb_function cmd_why;
verb_function cmd_wizard;

#endif
