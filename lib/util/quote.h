/* Keeps a user's text as text wherever gsub writes it. */
#ifndef GSUB_UTIL_QUOTE_H
#define GSUB_UTIL_QUOTE_H

#include "util/text.h"

/* One word for any POSIX shell. No line of the result can be taken for a directive. */
const char *quote_shell(const char *word);

/* Words for a POSIX shell, joined by spaces. */
const char *quote_command(const struct strv *words);

/* One word of an #SBATCH or #GSUB line. NULL if it holds a line break, which none can. */
const char *quote_directive(const char *word);

/* `stem`, or a longer word that begins with it and ends in no digit, which is nowhere in `text`. */
const char *quote_unused(const char *stem, const char *text);

/* A redirection that gives a command `text`, then `rest` of that line, then the document. */
const char *quote_here_document(const char *text, const char *rest);

/* Control characters and invalid UTF-8 become \xNN, so that they cannot drive a terminal. */
const char *quote_terminal(const char *text);

/* quote_command() for a person to copy from a terminal: a word that quote_terminal() would change
 * is written as $'...', which bash, zsh and ksh read. */
const char *quote_shown(const struct strv *words);

#endif
