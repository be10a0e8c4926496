/* The job that the wizard is making. It is only the words of a command line, which the same reader
 * and planner as any other's turn into a plan. Nothing here asks the user anything. */
#ifndef GSUB_CMD_WIZARD_JOB_H
#define GSUB_CMD_WIZARD_JOB_H

#include "cmd/context.h"

/* In the order of asking. */
enum topic {
    TOPIC_COMMAND,
    TOPIC_PURPOSE,
    TOPIC_COUNT,
    TOPIC_MEMORY,
    TOPIC_TIME,
    TOPIC_PREEMPTION,
    TOPIC_ACCOUNT,
    TOPICS
};

struct job_words {
    struct strv of[TOPICS];
};

struct job {
    struct context context; /* its errors are those of the last plan */
    const char *site;       /* as --site named it, or NULL */
    bool is_cardless;       /* the cluster has no GPUs */
    struct job_words words; /* none for a topic that is still open */
    const char *body;       /* the command as a script's line; NULL if a script is run */
    struct strv doubted;    /* answers that were queried, and are taken if they come again */

    struct plan plan;        /* the last one that succeeded */
    struct job_words worked; /* its words, stand-ins and all */
    const char *opened_for;  /* the --site and --from of the context */
    const char *dependency;  /* of the last plan, or NULL */
};

/* Reads the cluster. Fails, with the context's errors, if no answers could make a job here. */
bool job_open(struct job *job, const char *site);

/* Reads the cluster again. Until then, every plan goes by one reading. */
void job_look(struct job *job);

/* "--name VALUE" for the option, or "--name" for a NULL value. */
struct strv job_option(enum option_id id, const char *value);

/* The options of the topics before `end`, without --site. */
struct strv job_intent(const struct job *job, enum topic end);

/* What follows `gsub`, or with no command `gsub shell`. */
struct strv job_command_line(const struct job *job, bool with_command);

/* Whether the job plans, given some answers to the topics from `open` on. With TOPICS that is the
 * job as it stands. */
bool job_can_work(struct job *job, enum topic open);

/* True the first time that it is given `answer`, which may be mistyped but may be right. */
bool job_doubts(struct job *job, const char *answer);

#endif
