/* Answers the scripts in completions/, from the tables, the profiles, the cache and the history.
 *
 *     gsub __complete 'gsub --gpu a100,h'
 *
 * prints a line for what the shell should add itself (none, files, folders or commands), a line for
 * the stem, which is the end of the last word that a match replaces ("h"), and then each match,
 * with a tab and its description if it has one. */
#ifndef GSUB_CMD_COMPLETE_H
#define GSUB_CMD_COMPLETE_H

#define COMPLETE_WORD "__complete"

/* `line` is the command as typed, up to the cursor. Returns the exit status. */
int complete_line(const char *line);

#endif
