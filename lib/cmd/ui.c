#include "cmd/ui.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "report/style.h"
#include "util/quote.h"
#include "util/strbuf.h"

bool ui_colour(FILE *stream)
{
    const char *refused = getenv("NO_COLOR");

    return (!refused || !*refused) && !text_equal(getenv("TERM"), "dumb") && isatty(fileno(stream));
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
    struct strbuf out = {0};

    strbuf_addf(&out, "gsub: %s: ",
                style_apply(styles[diag->severity], colour, severity_name(diag->severity)));
    if (where)
        strbuf_addf(&out, "%s: ", quote_terminal(where));
    strbuf_addf(&out, "%s\n", quote_terminal(diag->text));
    ARRAY_EACH(detail, &diag->details)
        strbuf_addf(&out, "  %s\n", quote_terminal(*detail));
    if (diag->hint)
        strbuf_addf(&out, "  %s: %s\n", style_apply(STYLE_CYAN, colour, "hint"),
                    quote_terminal(diag->hint));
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
