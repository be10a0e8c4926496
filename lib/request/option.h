/* The one table of options: gsub's own, sbatch's and srun's. Parsing, help, completion and the
 * test of the manual all read it. */
#ifndef GSUB_REQUEST_OPTION_H
#define GSUB_REQUEST_OPTION_H

#include "request/option_id.h"
#include "util/text.h"

enum value_type {
    VALUE_NONE,
    VALUE_OPTIONAL, /* text, and only after `=` */
    VALUE_TEXT,
    VALUE_CHOICE, /* one of the words in `argument` */
    VALUE_COUNT,
    VALUE_SIZE,       /* MiB; a bare number is in MiB */
    VALUE_GPU_MEMORY, /* MiB; a bare number is in GiB */
    VALUE_TIME,       /* minutes */
    VALUE_HOURS,      /* minutes; a bare number is in hours */
};

enum option_flag {
    OPTION_SBATCH = 1 << 0,
    OPTION_SRUN = 1 << 1,
    OPTION_BOTH = OPTION_SBATCH | OPTION_SRUN,
    OPTION_INTENT = 1 << 2,
    OPTION_GENERAL = 1 << 3,
    OPTION_RUNNER = 1 << 4, /* how a batch job runs: not intent, but a script may hold it */
    /* Never passed to Slurm, never abbreviated. */
    OPTION_OWN = OPTION_INTENT | OPTION_GENERAL | OPTION_RUNNER,
    OPTION_ADDS_UP = 1 << 5, /* a repeat adds to it instead of replacing it */
    OPTION_PHRASE = 1 << 6,  /* its value has numbers and signs between its `words` */
    OPTION_COMMON = 1 << 7,  /* it is on the one screen of gsub --help */
    OPTION_OF_VERB = 1 << 8, /* only for the verbs whose rows name it */
};

/* Whose options a command takes besides gsub's own. */
enum dialect {
    DIALECT_SBATCH = OPTION_SBATCH,
    DIALECT_SRUN = OPTION_SRUN,
};

struct option {
    const char *name;
    enum value_type type;
    unsigned flags;
    char letter;
    const char *variable; /* the one that sbatch reads it from */
    unsigned since;       /* first and last Slurm series that has it, as 2411; 0 is no bound */
    unsigned until;
    enum option_id alias_of;
    const char *argument; /* for help; only gsub's own options and --gpus have these two */
    const char *help;
    const char *words; /* all that any series takes in the value, in any case; blanks between */
};

extern const struct option option_table[OPT_COUNT];

bool option_is_own(enum option_id id);
bool option_needs_value(enum option_id id);

/* Whether the Slurm that gsub was built against has it. */
bool option_is_current(enum option_id id);

/* By full name or by letter; OPT_UNKNOWN if there is none. An alias gives what it stands for. */
enum option_id option_by_name(const char *name, enum dialect dialect);
enum option_id option_by_letter(char letter, enum dialect dialect);

/* The names of Slurm's options that `prefix` abbreviates. "" gives them all. */
struct strv option_expansions(const char *prefix, enum dialect dialect);

/* "did you mean --x?", or NULL. */
const char *option_suggestion(const char *name, enum dialect dialect);

#endif
