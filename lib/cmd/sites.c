
#include "cmd/context.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "report/json.h"
#include "report/style.h"
#include "site/profile.h"

enum {
    WIDEST_TITLE = 44
};

static struct strv card_names(const struct site *site)
{
    struct strv names = {0};

    ARRAY_EACH(card, &site->sections) {
        if (card->kind == SECTION_GPU && card_use(card) != USE_NEVER)
            strv_add(&names, card->name);
    }
    return names;
}

static int list_sites(const struct profile_folders *folders, const char *current, bool as_json)
{
    const struct strv names = folders_names(folders);
    json_t *array = json_array();
    struct table table = {0};

    TABLE_ADD(&table, STYLE_BOLD, "  SITE", "TITLE", "CARDS");
    ARRAY_EACH(name, &names) {
        struct diags faults = {0};
        struct site site;
        const bool is_sound = profile_load(folders, *name, NOWHERE, &site, &faults);
        const bool is_current = text_equal(*name, current);
        const char *title = section_text(site_main(&site), KEY_TITLE);
        const struct strv cards = card_names(&site);

        if (site_is_family(&site))
            continue;
        TABLE_ADD(&table, is_current ? STYLE_GREEN : STYLE_PLAIN,
                  text_format("%c %s", is_current ? '*' : ' ', *name), title ? title : "",
                  is_sound ? strv_join(&cards, " ")
                           : text_format("faulty: see gsub profile check %s", *name));
        json_array_append_new(array,
                              json_pack("{so so sb sb so so}", "name", report_json_string(*name),
                                        "title", report_json_string(title), "current", is_current,
                                        "valid", is_sound, "gpus", report_json_strings(&cards),
                                        "files", report_json_strings(&site.files)));
    }
    const char *json = report_json_text(array);
    return ui_output(as_json ? json : table_render(&table, WIDEST_TITLE, ui_colour(stdout)));
}

int cmd_sites(const struct strv *words)
{
    struct profile_folders folders;
    struct request request;
    struct context context;
    struct diag error;
    int status = 0;

    if (!verb_read("sites", words, &request, &status))
        return status;
    if (request.operands.count) {
        diag_set(&error, NOWHERE, "gsub sites takes no arguments");
        error.hint = text_format("for one site: gsub profile show %s", request.operands.items[0]);
        return refuse(&error, &request.written);
    }
    if (!folders_find(&folders, &error))
        return refuse(&error, &request.written);

    /* The list matters most when the current site is unknown or faulty, so it is shown anyway. */
    context_open(&context, &request.written, REACH_NEVER);
    return list_sites(&folders, context.site.files.count ? context.site.name : NULL,
                      settings_have(&request.written, OPT_JSON));
}
