#include "util/diag.h"

const char *origin_text(struct origin origin)
{
    if (origin.source && origin.line)
        return text_format("%s:%u", origin.source, origin.line);
    return origin.source;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_NOTE] = "note",
        [SEVERITY_ADVICE] = "advice",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ERROR] = "error",
    };

    return names[severity];
}

void diag_set(struct diag *error, struct origin origin, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    *error = (struct diag){SEVERITY_ERROR, .origin = origin, .text = text};
}

struct diag *diags_add(struct diags *list, enum severity severity, const char *rule,
                       struct origin origin, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    return ARRAY_PUSH(list, {severity, rule, origin, .text = text});
}
