/* The wizard's line editor, GNU readline. It is a shared object, loaded on first use, so that no
 * submission pays for loading readline and gsub builds without it. */
#ifndef GSUB_CMD_WIZARD_EDITOR_API_H
#define GSUB_CMD_WIZARD_EDITOR_API_H

#define EDITOR_MODULE "editor.so"
#define EDITOR_API_SYMBOL "gsub_editor_api"

struct editor_api {
    const char *version; /* GSUB_VERSION */

    /* Prompts on standard error. Tab completes from `words`, which ends in NULL, or else (NULL)
     * from files. The caller frees the line; NULL is the end of input. */
    char *(*read_line)(const char *prompt, const char *const *words);
};

#endif
