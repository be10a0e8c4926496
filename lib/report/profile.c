#include "report/profile.h"

#include "report/json.h"
#include "report/style.h"

enum {
    WIDEST_ENTRY = 44
};

static const char *heading(const struct section *section)
{
    return text_trim(text_format("%s %s", section_kind_names[section->kind], section->name));
}

const char *report_profile(const struct site *site, bool colour)
{
    struct table table = {0};

    for (enum section_kind kind = 0; kind < SECTION_KINDS; kind++) {
        ARRAY_EACH(section, &site->sections) {
            if (section->kind != kind)
                continue;
            if (table.count)
                TABLE_ADD(&table, STYLE_PLAIN, "");
            TABLE_ADD(&table, STYLE_BOLD, text_format("[%s]", heading(section)));
            ARRAY_EACH(entry, &section->entries) {
                struct row *row =
                    TABLE_ADD(&table, STYLE_PLAIN,
                              text_format("%s = %s", key_table[entry->key].name, entry->text));

                ARRAY_PUSH(row, {text_format("; %s", origin_text(entry->origin)), STYLE_DIM});
            }
        }
    }
    return table_render(&table, WIDEST_ENTRY, colour);
}

const char *report_profile_json(const struct site *site)
{
    json_t *entries = json_array();

    ARRAY_EACH(section, &site->sections) {
        ARRAY_EACH(entry, &section->entries)
            json_array_append_new(entries,
                                  json_pack("{so ss so so so}", "section",
                                            report_json_string(heading(section)), "key",
                                            key_table[entry->key].name, "value",
                                            report_json_string(entry->text), "source",
                                            report_json_string(entry->origin.source), "line",
                                            report_json_amount(entry->origin.line)));
    }
    return report_json_text(
        json_pack("{so so}", "site", report_json_string(site->name), "entries", entries));
}
