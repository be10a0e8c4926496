/* Lets a loop of submissions end between two of them, so that it knows the fate of each. */
#ifndef GSUB_CMD_PAUSE_H
#define GSUB_CMD_PAUSE_H

/* From now on a signal that would end gsub is only noted. */
void pause_begin(void);

/* These bracket one submission. An sbatch that is at work gets a few seconds to finish it. */
void pause_hold(void);
void pause_allow(void);

/* The signal that has come, or 0. */
int pause_asked(void);

/* Ends the process by that signal, if one has come. */
void pause_end(void);

#endif
