/* What the wizard writes for next time: a script, and the account. Each says how it went. */
#ifndef GSUB_CMD_WIZARD_SAVE_H
#define GSUB_CMD_WIZARD_SAVE_H

#include "cmd/wizard/job.h"

/* Asks for a name, and saves the job with its intent in a #GSUB line. The site and the account are
 * left out, so that it runs elsewhere too. A script that the job runs is copied, never edited. */
void save_script(const struct job *job);

/* Whether the job has an account that the user's own layer of the profile could supply. */
bool save_can_remember(const struct job *job);

/* Makes it the default in that layer, and keeps all else that the file holds. */
bool save_account(const struct job *job);

#endif
