#include "cmd/wizard/prompt.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/ui.h"
#include "cmd/wizard/editor_api.h"
#include "plan/retype.h"
#include "report/fold.h"
#include "util/file.h"
#include "util/places.h"
#include "util/quote.h"
#include "util/units.h"

#define FAREWELL "Nothing was submitted.\n"
#define WITHOUT_WIZARD "gsub --workload test -- COMMAND needs no wizard; see gsub --help"

enum {
    STATUS_INTERRUPTED = 128 + SIGINT,
    WIDEST_CHOICE = 28,
};

static const struct editor_api *editor;
static struct sigaction former_interrupt;

/* Readline restores the terminal before it passes the signal on. */
static void leave_on_interrupt(int number)
{
    static const char text[] = "\n" FAREWELL;

    (void)number;
    file_write_fd(STDERR_FILENO, text, sizeof(text) - 1);
    _exit(STATUS_INTERRUPTED);
}

static bool load_editor(struct diag *error)
{
    const char *path = places_module(EDITOR_MODULE);

    if (!file_exists(path))
        return FAIL_HINT(error, NOWHERE, WITHOUT_WIZARD,
                         "the wizard needs GNU readline, and this gsub was built without it");
    void *handle = dlopen(path, RTLD_NOW);
    editor = handle ? dlsym(handle, EDITOR_API_SYMBOL) : NULL;
    if (!editor)
        return FAIL_HINT(error, NOWHERE, WITHOUT_WIZARD, "the wizard cannot load GNU readline: %s",
                         dlerror());
    return text_equal(editor->version, GSUB_VERSION) ||
           FAIL_HINT(error, NOWHERE, "build and install gsub again",
                     "%s is from another build of gsub", path);
}

bool prompt_open(struct diag *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return FAIL_HINT(error, NOWHERE, WITHOUT_WIZARD, "the wizard needs a terminal");
    if (!load_editor(error))
        return false;
    prompt_resume();
    return true;
}

void prompt_resume(void)
{
    const struct sigaction action = {.sa_handler = leave_on_interrupt};

    sigaction(SIGINT, &action, &former_interrupt);
}

void prompt_pause(void)
{
    sigaction(SIGINT, &former_interrupt, NULL);
}

void prompt_put(const char *lines)
{
    fputs(fold_text(lines, ui_width(stderr)), stderr);
}

void prompt_say(enum style style, const char *text)
{
    const size_t indent = strspn(text, " ");

    prompt_put(text_format("%.*s%s", (int)indent, text,
                           style_apply(style, ui_colour(stderr), quote_terminal(text + indent))));
}

void prompt_report(const struct diag *diag)
{
    const char *where = origin_text(diag->origin);
    const bool is_error = diag->severity == SEVERITY_ERROR;

    prompt_say(is_error ? STYLE_RED : STYLE_YELLOW,
               text_format("  %s: %s%s%s", severity_name(diag->severity), where ? where : "",
                           where ? ": " : "", diag->text));
    ARRAY_EACH(detail, &diag->details)
        prompt_say(STYLE_PLAIN, text_format("  %s", *detail));
    /* A whole command to try is no answer to a question. */
    if (diag->hint && !text_after(diag->hint, RETYPE_HINT "gsub"))
        prompt_say(STYLE_PLAIN, text_format("  hint: %s", diag->hint));
}

void prompt_show(const struct prompt *prompt)
{
    struct table table = {0};

    fputc('\n', stderr);
    prompt_say(STYLE_BOLD, prompt->question);
    prompt_put(table_render(&prompt->table, WIDEST_CHOICE, ui_colour(stderr)));
    ARRAY_EACH(choice, &prompt->menu) {
        struct row *row = TABLE_ADD(&table, STYLE_PLAIN, text_format("  %zu", table.count + 1));

        ARRAY_PUSH(row, {choice->name, STYLE_CYAN});
        ARRAY_PUSH(row, {choice->description ? choice->description : "", STYLE_PLAIN});
    }
    prompt_put(table_render(&table, WIDEST_CHOICE, ui_colour(stderr)));
}

static struct strv menu_names(const struct choices *menu)
{
    struct strv names = {0};

    ARRAY_EACH(choice, menu)
        strv_add(&names, choice->name);
    return names;
}

static const char *read_line(const struct prompt *prompt, const struct strv *words)
{
    static const char *const no_words[] = {NULL};
    const char *const *offered = words->count ? words->items : no_words;
    const char *label =
        prompt->usual ? text_format("[%s] > ", quote_terminal(prompt->usual)) : "> ";
    char *line = editor->read_line(label, prompt->completes_files ? NULL : offered);

    if (!line) {
        fputs("\n" FAREWELL, stderr);
        exit(EXIT_FAILURE);
    }
    const char *answer = text_trim(text_format("%s", line));
    free(line);
    if (text_equal(answer, "quit")) {
        fputs(FAREWELL, stderr);
        exit(EXIT_SUCCESS);
    }
    return answer;
}

const char *prompt_read(const struct prompt *prompt)
{
    struct strv words = menu_names(&prompt->menu);
    uint64_t number = 0;

    strv_add_all(&words, &prompt->words);
    for (;;) {
        const char *answer = read_line(prompt, &words);

        if (text_equal(answer, "<") || text_equal(answer, "back"))
            return NULL;
        if (text_equal(answer, "?") || text_equal(answer, "help"))
            prompt_say(STYLE_PLAIN, text_format("  %s", prompt->explanation));
        else if (!text_equal(answer, quote_terminal(answer)))
            prompt_report(&(struct diag){SEVERITY_ERROR,
                                         .text = "an answer is one line, with no control keys"});
        else if (!strv_has(&words, answer) && units_parse_count(answer, &number) && number &&
                 number <= prompt->menu.count)
            return prompt->menu.items[number - 1].name;
        else
            return answer;
    }
}

bool prompt_match(const struct choices *menu, const char *answer, const char **name,
                  struct diag *error)
{
    const struct strv names = menu_names(menu);
    struct strv begun = {0};

    ARRAY_EACH(known, &names) {
        const char *rest = text_after(text_lower(*known), text_lower(answer));

        if (!rest)
            continue;
        *name = *known;
        if (!*rest)
            return true;
        strv_add(&begun, *known);
    }
    if (begun.count > 1 && *answer)
        return FAIL(error, NOWHERE, "'%s' could be %s", answer, strv_prose(&begun, "or"));
    return (begun.count && *answer) ||
           FAIL_HINT(error, NOWHERE,
                     text_format("type %s, or its number", strv_prose(&names, "or")),
                     "'%s' is not one of the choices", answer);
}

const char *prompt_choose(const struct prompt *prompt)
{
    const char *name = NULL;
    struct diag error;

    prompt_show(prompt);
    for (const char *answer; (answer = prompt_read(prompt));) {
        if (prompt_match(&prompt->menu, *answer || !prompt->usual ? answer : prompt->usual, &name,
                         &error))
            return name;
        prompt_report(&error);
    }
    return NULL;
}
