#include "plan/retype.h"

#include "plan/edit.h"
#include "util/quote.h"

const char *retype_command(const struct request *request, enum option_id instead_of,
                           const char *words)
{
    const struct strv added = text_split(words, " ");
    struct strv command = {0};

    strv_add(&command, "gsub");
    if (request->dialect == DIALECT_SRUN)
        strv_add(&command, request->operands.count ? "run" : "shell");
    ARRAY_EACH(setting, &request->written) {
        const bool is_replaced =
            (instead_of && edit_topic(setting->id) == edit_topic(instead_of)) ||
            strv_has(&added, text_format("--%s", setting->name));
        if (setting->origin.layer == LAYER_COMMAND && !is_replaced)
            strv_add_all(&command, &setting->typed);
    }
    strv_add_all(&command, &added);
    if (request->after_dashes)
        strv_add(&command, "--");
    strv_add_all(&command, &request->operands);
    return quote_command(&command);
}
