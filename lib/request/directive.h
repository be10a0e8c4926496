/* The #SBATCH and #GSUB lines of a script, read by sbatch's rules. */
#ifndef GSUB_REQUEST_DIRECTIVE_H
#define GSUB_REQUEST_DIRECTIVE_H

#include "request/words.h"

enum {
    DIRECTIVES_MOST_WORDS = 50000
};

struct header {
    struct settings settings; /* #SBATCH first, then #GSUB */
    bool heterogeneous;       /* a `hetjob` line separates components */
};

/* If `line` is a directive, sets `*layer` and returns what follows its marker. Otherwise NULL. */
const char *directive_body(const char *line, enum layer *layer);

/* Whether `line` is a command, after which no directive counts. */
bool directive_ends_header(const char *line);

/* text_next_line(), but at the first command it gives NULL and stays there. */
const char *directive_next_line(const char **cursor);

/* Appends the words of a directive's body: quotes group, a backslash escapes, `#` ends it. */
bool directive_split(const char *body, struct origin origin, struct words *words,
                     struct diag *error);

/* Whether the header of `text` holds any directive. */
bool directives_present(const char *text);

/* Whether sbatch may find #PBS or #BSUB lines to translate; it looks well past the header. */
bool directives_are_foreign(const char *text);

/* `file` names the script in origins. */
bool directives_read(const char *text, const char *file, struct header *header, struct diag *error);

#endif
