#include "request/script.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "request/directive.h"
#include "util/file.h"
#include "util/quote.h"

#define SCRIPT_LIMIT ((size_t)SCRIPT_LIMIT_MIB * 1024 * 1024)

const char *script_folder(const char *folder)
{
    if (!folder)
        return path_current();
    if (folder[0] == '/')
        return folder;
    /* Here alone sbatch keeps the links in $PWD. */
    char *current = get_current_dir_name();
    const char *path = current ? path_join(current, folder) : NULL;
    free(current);
    return path;
}

bool script_has_header(const struct script *script)
{
    return script->kind == SCRIPT_FILE || script->kind == SCRIPT_STDIN;
}

static const char *search_folder(const char *folder)
{
    const char *path = script_folder(folder);

    return path ? path : ".";
}

static const char *locate(const char *name, const char *folder)
{
    if (name[0] == '.' || name[0] == '/')
        return name;
    const char *first = search_folder(folder);
    if (file_exists(path_join(first, name)))
        return path_join(first, name);

    const struct strv folders = text_split(getenv("PATH"), ":");
    ARRAY_EACH(entry, &folders) {
        const char *path = path_join(**entry == '.' ? path_join(first, *entry) : *entry, name);

        if (file_exists(path))
            return path;
    }
    return name;
}

static bool refuse_unread(const struct script *script, struct diag *error)
{
    const int cause = errno;

    if (cause == EFBIG)
        return FAIL(error, NOWHERE, "the script '%s' is larger than %d MiB", script->label,
                    SCRIPT_LIMIT_MIB);
    return FAIL(error, NOWHERE, "cannot read the script '%s': %s", script->label, strerror(cause));
}

static bool accept_text(const struct strbuf *content, struct script *script, struct diag *error)
{
    const char *raw = strbuf_text(content);
    const struct origin origin = {LAYER_NONE, .source = script->label};
    const char *as_command = NULL;

    if (script->kind == SCRIPT_FILE)
        as_command = text_format("to run a program, put -- before it: gsub -- %s",
                                 quote_shell(script->label));
    if (text_after(raw, "\xFF\xFE") || text_after(raw, "\xFE\xFF"))
        return FAIL_HINT(error, origin, "save it as UTF-8", "the script is saved as UTF-16");
    if (strlen(raw) != content->length)
        return FAIL_HINT(error, origin, as_command, "this is not a script: it holds a NUL byte");
    script->text = text_replace(text_skip_bom(raw), "\r\n", "\n");
    if (!strchr(script->text, '\n'))
        script->text = text_replace(script->text, "\r", "\n");
    const char *cut = text_before(script->text, "\r");
    if (cut && strstr(raw, "\r\n"))
        script->text = cut;
    script->repaired = script->text != raw;
    if (!script->text[strspn(script->text, TEXT_BLANKS)])
        return FAIL(error, origin, "the script is empty");
    if (!text_after(script->text, "#!"))
        return FAIL_HINT(error, origin, "make #!/bin/bash its first line",
                         "the script does not begin with #! and an interpreter");
    return true;
}

bool script_from_file(const struct strv *operands, const char *folder, struct script *script,
                      struct diag *error)
{
    struct strbuf content = {0};
    const char *label = operands->items[0];

    *script = (struct script){SCRIPT_FILE, label, path_base(label), .path = locate(label, folder)};
    for (size_t i = 1; i < operands->count; i++)
        strv_add(&script->arguments, operands->items[i]);
    if (!file_read(script->path, SCRIPT_LIMIT, &content))
        return refuse_unread(script, error);
    return accept_text(&content, script, error);
}

bool script_from_stdin(struct script *script, struct diag *error)
{
    struct strbuf content = {0};

    *script = (struct script){SCRIPT_STDIN, "stdin", .name = "sbatch"};
    if (!file_read_fd(STDIN_FILENO, SCRIPT_LIMIT, &content))
        return refuse_unread(script, error);
    return accept_text(&content, script, error);
}

struct script script_from_wrap(const char *command)
{
    /* The job's script is sbatch's, byte for byte. */
    const char *text =
        text_format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n%s\n", command);

    return (struct script){SCRIPT_WRAP, "--wrap", "wrap", .text = text};
}

struct script script_from_command(const struct strv *words)
{
    const char *text = text_format("#!/bin/sh\nexec %s\n", quote_command(words));

    return (struct script){SCRIPT_COMMAND, words->items[0], path_base(words->items[0]),
                           .text = text};
}

/* The start of a file. A pipe can be read only once, so it is taken to hold a script. */
static const char *peek(const char *path, size_t limit)
{
    struct strbuf start = {0};
    struct stat status;

    if (stat(path, &status) != 0)
        return "";
    if (S_ISFIFO(status.st_mode))
        return "#!";
    if (S_ISREG(status.st_mode))
        file_read(path, limit, &start);
    return text_skip_bom(strbuf_text(&start));
}

bool script_lies_at(const char *path)
{
    return text_after(peek(path, 0), "#!") != NULL;
}

bool script_is_program(const char *word)
{
    const char *path = locate(word, NULL);

    return file_exists(path) && access(path, X_OK) == 0;
}

bool script_is_meant(const char *word, const char *folder)
{
    enum {
        HEADER_LIMIT = 256 * 1024
    };
    const char *path = locate(word, folder);
    const char *text = peek(path, HEADER_LIMIT);

    if (!text_after(text, "#!"))
        return false;
    if (!strchr(word, '/') && text_equal(path, path_join(search_folder(folder), word)))
        return true;
    return access(path, X_OK) != 0 || directives_present(text);
}

bool script_is_for_shell(const char *text)
{
    const struct strv shells = text_split("sh bash dash ksh zsh", " ");
    const struct strv words =
        text_split(text_after(text_copy(text, strcspn(text, "\n")), "#!"), TEXT_BLANKS);

    ARRAY_EACH(word, &words) {
        if (strv_has(&shells, path_base(*word)))
            return true;
    }
    return false;
}

bool script_reads_arguments(const char *text)
{
    for (const char *at = text; (at = strchr(at, '$')); at++) {
        if (strspn(at + 1 + (at[1] == '{'), "@*123456789"))
            return true;
    }
    return strstr(text, "getopts") != NULL;
}
