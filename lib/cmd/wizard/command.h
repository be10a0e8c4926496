/* Turns the answer to "What do you want to run?" into the end of a gsub command line. */
#ifndef GSUB_CMD_WIZARD_COMMAND_H
#define GSUB_CMD_WIZARD_COMMAND_H

#include "cmd/wizard/job.h"

/* A harmless first job. */
const char *command_usual(const struct job *job);

/* Sets `job->body` too. A command that looks mistyped fails the first time only. */
bool command_read(struct job *job, const char *line, struct strv *words, struct diag *error);

#endif
