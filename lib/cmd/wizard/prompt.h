/* The wizard's terminal: one question, and the line that answers it. */
#ifndef GSUB_CMD_WIZARD_PROMPT_H
#define GSUB_CMD_WIZARD_PROMPT_H

#include "report/style.h"
#include "util/diag.h"

struct choice {
    const char *name;
    const char *description; /* or NULL */
};

struct choices {
    ARRAY_OF(struct choice);
};

struct prompt {
    const char *question;
    const char *explanation; /* for `?` */
    struct table table;      /* shown under the question */
    struct choices menu;     /* shown, and chosen by name or number */
    struct strv words;       /* more for Tab */
    bool completes_files;
    const char *usual; /* what Enter stands for, or NULL */
};

/* Fails without a terminal or readline. From now on Ctrl-C ends gsub with status 130. */
bool prompt_open(struct diag *error);

/* While a job is sent, Ctrl-C is as it is for any submission. */
void prompt_pause(void);
void prompt_resume(void);

void prompt_show(const struct prompt *prompt);

/* The answer, trimmed; "" for Enter, and NULL for "go back". A menu's number gives the name. It
 * answers `?` itself, and ends gsub on Ctrl-D and on "quit". */
const char *prompt_read(const struct prompt *prompt);

/* Shows the prompt, and asks until it has one of the menu's names, or its start. NULL for back. */
const char *prompt_choose(const struct prompt *prompt);

/* The name in the menu that `answer` is, or alone begins. */
bool prompt_match(const struct choices *menu, const char *answer, const char **name,
                  struct diag *error);

/* Shows raw text as a paragraph. */
void prompt_say(enum style style, const char *text);

/* Shows lines that are safe for a terminal, folded to its width. */
void prompt_put(const char *lines);

/* Explains a wrong answer, or shows a note. */
void prompt_report(const struct diag *diag);

#endif
