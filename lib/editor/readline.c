#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "cmd/wizard/editor_api.h"

static const char *const *offered;

static char *next_match(const char *stem, int state)
{
    static size_t next;

    for (next = state ? next : 0; offered[next]; next++) {
        if (strncasecmp(offered[next], stem, strlen(stem)) == 0)
            return strdup(offered[next++]);
    }
    return NULL;
}

static char *read_line(const char *prompt, const char *const *words)
{
    static char word_breaks[] = " ,";
    static char file_breaks[] = " \t\"'=<>;|&(";

    offered = words;
    rl_readline_name = "gsub";
    rl_outstream = stderr;
    /* Otherwise LINES and COLUMNS would join the job's environment. */
    rl_change_environment = 0;
    rl_completion_entry_function = words ? next_match : NULL;
    rl_completer_word_break_characters = words ? word_breaks : file_breaks;
    rl_completer_quote_characters = "\"'";
    rl_filename_quote_characters = " \t\\\"'$`|&;<>()*?[{#";
    rl_completion_append_character = ' ';

    char *line = readline(prompt);
    if (line && *line)
        add_history(line);
    return line;
}

__attribute__((visibility("default")))
const struct editor_api gsub_editor_api = {GSUB_VERSION, read_line};
