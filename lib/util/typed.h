/* A line that a person has typed, or is still typing, split into words as a shell would. */
#ifndef GSUB_UTIL_TYPED_H
#define GSUB_UTIL_TYPED_H

#include "util/strbuf.h"
#include "util/text.h"

struct typed_line {
    struct strv words; /* without their quotes; a leading ~/ is the home folder */
    bool ends_in_word; /* no blank follows the last one */
    bool is_open;      /* it ends within quotes, or on a backslash */
    bool needs_shell;  /* it has a variable, a pattern, a pipe or the like, which stays as text */
};

struct typed_line typed_split(const char *line);

/* For a reader with rules of its own: takes one character or escape into `word`, keeps track of the
 * open `quote` (0 for none), and returns what follows. */
const char *typed_step(const char *at, char *quote, struct strbuf *word);

#endif
