#include "site/validate.h"

#include <string.h>
#include <strings.h>

#include "util/nearest.h"

static void check_name(const struct site *site, enum section_kind kind, const char *name,
                       struct origin origin, struct diags *faults)
{
    if (strcasecmp(name, "none") == 0 || site_section(site, kind, name))
        return;
    const struct strv names = site_names(site, kind);
    diags_add(faults, SEVERITY_ERROR, NULL, origin, "there is no [%s %s]", section_kind_names[kind],
              name)
        ->hint = nearest_hint(name, &names, "names");
}

/* A misspelt name would make a rule silently never hold. */
static void check_pattern(const struct site *site, enum fact_id fact, const char *pattern,
                          struct origin origin, struct diags *faults)
{
    const bool has_hardware = site_names(site, SECTION_QUEUE).count > 0;
    const struct strv kinds = text_split(key_table[KEY_KIND].choices, " ");

    if (strpbrk(pattern, "*?["))
        return;
    if (fact == FACT_WORKLOAD)
        check_name(site, SECTION_WORKLOAD, pattern, origin, faults);
    else if (has_hardware && (fact == FACT_GPU || fact == FACT_QUEUE))
        check_name(site, fact == FACT_GPU ? SECTION_GPU : SECTION_QUEUE, pattern, origin, faults);
    else if (fact == FACT_KIND && !strv_has(&kinds, text_lower(pattern)))
        diags_add(faults, SEVERITY_ERROR, NULL, origin, "kind is %s, not '%s'",
                  strv_prose(&kinds, "or"), pattern);
    else if (fact == FACT_WRITTEN && !option_by_name(pattern, DIALECT_SBATCH) &&
             !option_by_name(pattern, DIALECT_SRUN))
        diags_add(faults, SEVERITY_ERROR, NULL, origin, "'%s' is not an option", pattern)->hint =
            option_suggestion(pattern, DIALECT_SBATCH);
}

static void check_entry(const struct site *site, const struct entry *entry, struct diags *faults)
{
    ARRAY_EACH(comparison, &entry->condition) {
        ARRAY_EACH(pattern, &comparison->patterns)
            check_pattern(site, comparison->fact, *pattern, entry->origin, faults);
    }
    if (entry->key == KEY_GPUS) {
        ARRAY_EACH(name, &entry->words)
            check_name(site, SECTION_GPU, *name, entry->origin, faults);
    }
    if (entry->key == KEY_FEATURE || entry->key == KEY_SAFE_FEATURE || entry->key == KEY_TYPE) {
        if (strpbrk(entry->text, entry->key == KEY_TYPE ? ":" : "&|()[]*"))
            diags_add(faults, SEVERITY_ERROR, NULL, entry->origin, "%s takes plain names, not '%s'",
                      key_table[entry->key].name, entry->text);
    }

    enum option_id used = entry->value && !*entry->value ? OPT_UNKNOWN : entry->option;
    if (entry->key == KEY_GPU_OPTION || entry->key == KEY_CPU_OPTION ||
        entry->key == KEY_MEMORY_OPTION)
        used = option_by_name(entry->text, DIALECT_SBATCH);
    if (used && site_forbids(site, used))
        diags_add(faults, SEVERITY_ERROR, NULL, entry->origin, "--%s is also forbidden, at %s",
                  option_table[used].name,
                  origin_text(section_entry(site_main(site), KEY_FORBID)->origin));
}

static void check_card(const struct site *site, const struct section *card, struct diags *faults)
{
    const bool counts_shards =
        section_entry(card, KEY_SHARDS) || section_entry(card, KEY_SHARD_MEMORY);
    bool has_queues = false;
    bool is_offered = card_use(card) == USE_NEVER;

    if (counts_shards != (section_number(card, KEY_KIND, KIND_WHOLE) == KIND_SHARD))
        diags_add(faults, SEVERITY_ERROR, NULL, card->origin,
                  "[gpu %s] needs kind = shard together with shards or shard-memory", card->name);
    ARRAY_EACH(queue, &site->sections) {
        has_queues |= queue->kind == SECTION_QUEUE;
        is_offered |= queue->kind == SECTION_QUEUE && queue_offers(queue, card);
    }
    if (has_queues && !is_offered)
        diags_add(faults, SEVERITY_ERROR, NULL, card->origin, "no queue offers [gpu %s]",
                  card->name)
            ->hint = "add it to a queue's gpus, or give it use = never";
}

void validate_site(const struct site *site, struct diags *faults)
{
    ARRAY_EACH(section, &site->sections) {
        ARRAY_EACH(entry, &section->entries)
            check_entry(site, entry, faults);
        if (section->kind == SECTION_GPU)
            check_card(site, section, faults);
    }
}
