#include "sweep/template.h"

#include <string.h>

#include "sweep/grid.h"
#include "util/nearest.h"
#include "util/strbuf.h"

/* The name in "{name}" at `at`, or NULL. */
static const char *name_at(const char *at)
{
    const size_t length = *at == '{' ? grid_name_length(at + 1) : 0;

    return length && at[length + 1] == '}' ? text_copy(at + 1, length) : NULL;
}

static const char *reference(const char *name, char quote)
{
    const char *variable = grid_variable(name);

    if (quote == '"')
        return text_format("${%s}", variable);
    return text_format(quote ? "'\"$%s\"'" : "\"$%s\"", variable);
}

static bool refuse_name(const struct blanks *blanks, const char *name, struct diag *error)
{
    diag_set(error, NOWHERE, "{%s} is not a name of the sweep", name);
    strv_add(&error->details, text_format("for the text {%s} itself, write {{%s}}", name, name));
    error->hint = nearest_hint(name, blanks->names, "names");
    return false;
}

bool template_fill(struct blanks *blanks, const char *command, const char **code,
                   struct diag *error)
{
    struct strbuf out = {0};
    char quote = '\0';

    for (const char *at = command; *at; at++) {
        const bool may_name = blanks->names->count && (at == command || at[-1] != '$');
        const char *name = may_name ? name_at(at) : NULL;
        const char *escaped = may_name && *at == '{' ? name_at(at + 1) : NULL;

        if (escaped && at[strlen(escaped) + 3] == '}') {
            strbuf_addf(&out, "{%s}", escaped);
            at += strlen(escaped) + 3;
        } else if (name) {
            if (!strv_has(blanks->names, name))
                return refuse_name(blanks, name, error);
            strv_add_once(&blanks->used, name);
            strbuf_add(&out, reference(name, quote));
            at += strlen(name) + 1;
        } else {
            if (*at == '\\' && quote != '\'' && at[1])
                strbuf_add_char(&out, *at++);
            else if (*at == quote)
                quote = '\0';
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
            strbuf_add_char(&out, *at);
        }
    }
    *code = strbuf_text(&out);
    return true;
}
