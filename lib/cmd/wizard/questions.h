/* The table of the wizard's questions. Each function sees a job in which the earlier topics are
 * answered, and this one and the later ones are open. */
#ifndef GSUB_CMD_WIZARD_QUESTIONS_H
#define GSUB_CMD_WIZARD_QUESTIONS_H

#include "cmd/wizard/job.h"
#include "cmd/wizard/prompt.h"

enum relevance {
    RELEVANCE_NONE,
    RELEVANCE_ON_REQUEST, /* offered among the answers to change */
    RELEVANCE_ASKED,
};

struct offer {
    enum relevance relevance;
    struct prompt prompt;
    bool usual_is_implied; /* the job gets the usual answer without an option for it */
};

struct question {
    const char *name;
    const char *text;
    const char *explanation;
    void (*prepare)(struct job *job, struct offer *offer);
    bool (*read)(struct job *job, const struct offer *offer, const char *answer, struct strv *words,
                 struct diag *error);
};

extern const struct question question_table[TOPICS];

#endif
