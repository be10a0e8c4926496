/* Makes a request out of a record again, with changes. */
#ifndef GSUB_HISTORY_REPLAY_H
#define GSUB_HISTORY_REPLAY_H

#include "history/record.h"

struct replay {
    const struct record *record;
    struct settings changes;      /* each replaces all stored spellings of the same thing */
    const struct strv *arguments; /* in place of the script's or the command's; or NULL */
    const struct sweep *sweep;    /* the items to run; NULL for all those stored */
    bool frees_card;              /* the stored choice of card and queue gives way too */
};

/* Moves this process to the record's folder, and gives it the record's SBATCH_* variables in place
 * of its own. Fails if the folder is gone, unless the changes name another. */
bool replay_enter(const struct replay *replay, struct diag *error);

/* After replay_enter(). Options that bear only on one call, such as --wait or --force, are left
 * out. Fails if an --export had values, which were not stored, and the changes give no other. */
bool replay_request(const struct replay *replay, struct request *request, struct diag *error);

/* The --export in force, if its values were not stored; else NULL. */
const char *replay_withheld(const struct record *record);

enum file_state {
    FILE_SAME, /* or there never was a file */
    FILE_CHANGED,
    FILE_GONE,
};

/* What has become of the script's file. */
enum file_state replay_file_state(const struct record *record);

#endif
