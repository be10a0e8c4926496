#include "plan/retype.h"

#include "plan/edit.h"
#include "request/words.h"
#include "util/mem.h"
#include "util/quote.h"

static bool is_replaced(const struct setting *setting, enum option_id instead_of,
                        const struct strv *added)
{
    return (instead_of && edit_topic(setting->id) == edit_topic(instead_of)) ||
           strv_has(added, text_format("--%s", setting->name));
}

const char *retype_command(const struct request *request, enum option_id instead_of,
                           const char *words)
{
    const struct strv added = text_split(words, " ");
    struct strv command = {0};

    strv_add(&command, "gsub");
    if (request->dialect == DIALECT_SRUN)
        strv_add(&command, request->operands.count ? "run" : "shell");
    ARRAY_EACH(setting, &request->written) {

        if (setting->origin.layer == LAYER_COMMAND && !is_replaced(setting, instead_of, &added))
            strv_add_all(&command, &setting->typed);
    }
    strv_add_all(&command, &added);
    if (request->after_dashes)
        strv_add(&command, "--");
    strv_add_all(&command, &request->operands);
    return quote_shown(&command);
}

const struct request *retype_request(const struct request *request, struct way_out way)
{
    const struct strv added = text_split(way.words, " ");
    struct word_reader reader = words_of_command(&added, request->dialect);
    struct request *changed = mem_alloc(1, sizeof(*changed));
    struct diag ignored;

    *changed = *request;
    changed->written = (struct settings){0};
    ARRAY_EACH(setting, &request->written) {
        if (setting->origin.layer != LAYER_COMMAND || !is_replaced(setting, way.instead_of, &added))
            ARRAY_PUSH(&changed->written, *setting);
    }
    words_read_options(&reader, &changed->written, &ignored);
    return changed;
}
