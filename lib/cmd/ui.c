#include "cmd/ui.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/fold.h"
#include "report/style.h"
#include "util/quote.h"
#include "util/strbuf.h"

bool ui_colour(FILE *stream)
{
    const char *refused = getenv("NO_COLOR");

    return (!refused || !*refused) && !text_equal(getenv("TERM"), "dumb") && isatty(fileno(stream));
}

size_t ui_width(FILE *stream)
{
    struct winsize size;

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return FOLD_NEVER;
    return size.ws_col ? size.ws_col - 1U : FOLD_WIDTH;
}

void ui_say(const struct diag *diag)
{
    static const enum style styles[] = {
        [SEVERITY_NOTE] = STYLE_CYAN,
        [SEVERITY_ADVICE] = STYLE_CYAN,
        [SEVERITY_WARNING] = STYLE_YELLOW,
        [SEVERITY_ERROR] = STYLE_RED,
    };
    const bool colour = ui_colour(stderr);
    const char *where = origin_text(diag->origin);
    const char *severity =
        style_apply(styles[diag->severity], colour, severity_name(diag->severity));
    const char *text = where ? text_format("%s: %s", where, diag->text) : diag->text;
    const size_t width = ui_width(stderr);
    struct strbuf out = {0};

    strbuf_add(&out,
               fold_message(text_format("gsub: %s: ", severity), quote_terminal(text), width));
    ARRAY_EACH(detail, &diag->details)
        strbuf_add(&out, fold_message("  ", quote_terminal(*detail), width));
    if (diag->hint)
        strbuf_add(&out,
                   fold_message(text_format("  %s: ", style_apply(STYLE_CYAN, colour, "hint")),
                                quote_terminal(diag->hint), width));
    fputs(strbuf_text(&out), stderr);
}

void ui_say_all(const struct diags *list)
{
    ARRAY_EACH(diag, list)
        ui_say(diag);
}

int ui_fail(const struct diag *error)
{
    ui_say(error);
    return EXIT_FAILURE;
}

bool ui_confirm(const char *question, bool *agreed, struct diag *error)
{
    char line[64] = "";

    if (!isatty(STDIN_FILENO))
        return FAIL_HINT(error, NOWHERE, "--dry-run shows the diff without asking",
                         "--confirm needs a terminal on standard input; nothing was submitted");
    fprintf(stderr, "%s [y/N] ", question);
    if (!fgets(line, sizeof(line), stdin))
        fputc('\n', stderr);
    const char *answer = text_trim(line);
    *agreed = strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
    return true;
}

int ui_output(const char *text)
{
    struct diag error;

    if (fputs(text, stdout) != EOF && fflush(stdout) == 0)
        return EXIT_SUCCESS;
    diag_set(&error, NOWHERE, "cannot write to standard output: %s", strerror(errno));
    return ui_fail(&error);
}

int ui_output_code(const char *text)
{
    struct strbuf safe = {0};

    if (!isatty(STDOUT_FILENO))
        return ui_output(text);
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, "\t\n");
        const size_t blanks = strspn(at + length, "\t\n");
        strbuf_add(&safe, quote_terminal(text_copy(at, length)));
        strbuf_add_bytes(&safe, at + length, blanks);
        at += length + blanks;
    }
    const int status = ui_output(strbuf_text(&safe));
    if (safe.length != strlen(text))
        ui_say(&(struct diag){SEVERITY_WARNING,
                              .text = "control characters are shown as \\xNN here",
                              .hint = "for the exact text, send it to a file or a pipe"});
    return status;
}
