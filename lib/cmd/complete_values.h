/* What can stand as an option's value or as an operand. Nothing here asks the controller. */
#ifndef GSUB_CMD_COMPLETE_VALUES_H
#define GSUB_CMD_COMPLETE_VALUES_H

#include "cmd/verbs.h"
#include "util/strbuf.h"

/* What the shell knows better than gsub. */
enum shell_part {
    SHELL_NONE,
    SHELL_FILES,
    SHELL_FOLDERS,
    SHELL_COMMANDS, /* and files */
};

struct completion {
    struct settings written; /* the options before the cursor */
    const char *stem;        /* what a match must begin with */
    const char *before;      /* the items of the value, and their separators, before the stem */
    enum shell_part shell_part;
    struct strv matches;
    struct strbuf lines; /* the matches with their descriptions */
};

/* Adds `word` if it matches the stem. `description` may be NULL. */
void complete_add(struct completion *completion, const char *word, const char *description);
void complete_add_all(struct completion *completion, const struct strv *words);

/* The stem is the whole value so far; for a list it is narrowed to the last item. */
void complete_value(struct completion *completion, enum option_id id);

void complete_sites(struct completion *completion);
void complete_jobs(struct completion *completion);

#endif
