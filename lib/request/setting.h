/* One option with its value and where it came from, and lists of them. */
#ifndef GSUB_REQUEST_SETTING_H
#define GSUB_REQUEST_SETTING_H

#include <stdint.h>

#include "request/option.h"
#include "util/diag.h"

/* Marks the errors on which sbatch ends with status 255. */
#define RULE_BAD_OPTION "bad-option"

struct setting {
    enum option_id id;
    const char *name;  /* the long name; for OPT_UNKNOWN, as typed */
    const char *value; /* in a form that Slurm reads; NULL if it has none */
    uint64_t number;   /* the value of a count, size or time */
    bool repaired;     /* it was typed in a form that sbatch refuses, such as `-t 4h` */
    struct origin origin;
    struct strv typed;  /* the words that were read; none for a variable or gsub's own choice */
    const char *reason; /* why gsub chose or dropped it; NULL for what the user wrote */
    unsigned component; /* of a heterogeneous job, from 0 */
    bool spills;        /* its value stands on a later line */
};

/* In rising precedence. */
struct settings {
    ARRAY_OF(struct setting);
};

/* Checks `value` against the option's type. */
bool setting_make(enum option_id id, const char *value, struct origin origin,
                  struct setting *setting, struct diag *error);

/* Fails with "--name needs `expected`, not 'value'". */
bool setting_refuse(const struct setting *setting, const char *expected, struct diag *error);

/* "--name=value" or "--name", unquoted. */
const char *setting_word(const struct setting *setting);

/* For a message: "--hours 4" as it was typed. */
const char *setting_typed(const struct setting *setting);

/* Whether two settings mean the same, as `--mem=1G` and `--mem=1024` do. */
bool setting_equal(const struct setting *a, const struct setting *b);

/* The last one, or NULL. The pointer is good until the list changes. */
const struct setting *settings_find(const struct settings *list, enum option_id id);

/* The last one's value, or NULL. */
const char *settings_value(const struct settings *list, enum option_id id);

/* The last one's number, or `otherwise`. */
uint64_t settings_number(const struct settings *list, enum option_id id, uint64_t otherwise);

bool settings_have(const struct settings *list, enum option_id id);

/* Makes a new array, so pointers into the old one, and copies of the list, stay as they were. */
void settings_remove(struct settings *list, enum option_id id);

#endif
