#include "report/fold.h"

#include <string.h>
#include <sys/param.h>

#include "report/style.h"
#include "util/strbuf.h"
#include "util/text.h"

enum {
    NARROWEST_COLUMN = 20,
    HANGING = 2, /* how far the rest of a message stands in from its details */
};

/* How the commands that gsub suggests begin. */
static const char *const command_starts[] = {
    "gsub ",    "sbatch ", "srun ",  "salloc ", "scontrol ",
    "scancel ", "squeue ", "sacct ", "cd ",     "--",
};

static void fold_line(const char *line, size_t width, struct strbuf *out)
{
    size_t column = 0;
    size_t indent = 0;

    while (*line) {
        const size_t gap = strspn(line, " ");
        const size_t length = strcspn(line + gap, " ");
        const size_t shown = style_width(line + gap, length);

        if ((gap > 1 || !column) && column + gap + NARROWEST_COLUMN <= width)
            indent = column + gap;
        if (column > indent && column + gap + shown > width) {
            strbuf_addf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else {
            strbuf_add_bytes(out, line, gap);
            column += gap;
        }
        strbuf_add_bytes(out, line + gap, length);
        column += shown;
        line += gap + length;
    }
    strbuf_add_char(out, '\n');
}

const char *fold_text(const char *text, size_t width)
{
    struct strbuf out = {0};

    for (const char *line; (line = text_next_line(&text));)
        fold_line(line, width, &out);
    return strbuf_text(&out);
}

/* A command opens the text or follows a colon, and runs to its end. */
static const char *command_in(const char *text)
{
    for (const char *at = text; at;) {
        for (size_t i = 0; i < COUNT_OF(command_starts); i++) {
            /* A message may begin with the option that it speaks of. */
            if (text_after(at, command_starts[i]) && (at > text || *at != '-'))
                return at;
        }
        at = strstr(at, ": ");
        at = at ? at + 2 : NULL;
    }
    return NULL;
}

const char *fold_message(const char *lead, const char *text, size_t width)
{
    const char *command = command_in(text);
    const size_t indent = MAX(strspn(lead, " "), HANGING) + HANGING;
    size_t column = style_width(lead, strlen(lead));
    struct strbuf out = {0};

    strbuf_add(&out, lead);
    for (const char *at = text; *at;) {
        const size_t gap = strspn(at, " ");
        const size_t length = at + gap == command ? strlen(command) : strcspn(at + gap, " ");
        const size_t shown = style_width(at + gap, length);

        if (at > text && column + gap + shown > width) {
            strbuf_addf(&out, "\n%*s", (int)indent, "");
            column = indent;
        } else {
            strbuf_add_bytes(&out, at, gap);
            column += gap;
        }
        strbuf_add_bytes(&out, at + gap, length);
        column += shown;
        at += gap + length;
    }
    strbuf_add_char(&out, '\n');
    return strbuf_text(&out);
}

bool fold_fits(const char *text, size_t width)
{
    for (const char *line; (line = text_next_line(&text));) {
        if (style_width(line, strlen(line)) > width)
            return false;
    }
    return true;
}
