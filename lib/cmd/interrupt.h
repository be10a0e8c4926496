/* Ctrl-C in the midst of a submission: gsub says what is true of the job before it ends. */
#ifndef GSUB_CMD_INTERRUPT_H
#define GSUB_CMD_INTERRUPT_H

/* From now on a signal that ends gsub first shows `text`; with NULL, nothing. */
void interrupt_says(const char *text);

#endif
