/* Partitions, types and features of a GPU job that the site's profile does not have. */
#include <ctype.h>
#include <string.h>

#include "lint/rule.h"
#include "plan/constraint.h"
#include "plan/foreign.h"
#include "plan/plan.h"
#include "plan/shape.h"
#include "request/gres.h"
#include "util/nearest.h"

/* None where some queue leaves the partition open, since the profile then does not list them. */
static struct strv partitions_of(const struct site *site)
{
    struct strv names = {0};

    ARRAY_EACH(queue, &site->sections) {
        const char *name = queue_partition(queue);

        if (queue->kind != SECTION_QUEUE)
            continue;
        if (!name)
            return (struct strv){0};
        strv_add_once(&names, name);
    }
    return names;
}

/* a100 is part of nvidia_a100_80gb, and a10 is not. */
static bool is_part_of(const char *model, const char *name)
{
    const char *found = strcasestr(name, model);

    return found && !isdigit((unsigned char)found[strlen(model)]);
}

/* Whether it may be the type of a card whose type the profile does not give. */
static bool may_be_type(const struct site *site, const char *written)
{
    ARRAY_EACH(card, &site->sections) {
        if (card->kind == SECTION_GPU && !section_text(card, KEY_TYPE) &&
            (card_is_called(card, written) || is_part_of(card->name, written) ||
             is_part_of(written, card->name)))
            return true;
    }
    return false;
}

static struct strv words_of(const struct site *site, enum key_id key)
{
    struct strv names = {0};

    ARRAY_EACH(card, &site->sections) {
        const struct strv words = text_split(section_text(card, key), TEXT_BLANKS ",");

        ARRAY_EACH(word, &words)
            strv_add_once(&names, *word);
    }
    return names;
}

static void report(const struct site *site, const struct mention *mention, const char *role,
                   const char *hint, struct diags *findings)
{
    if (!foreign_is_known(site, mention))
        diags_add(findings, SEVERITY_WARNING, lint_rules[RULE_UNKNOWN_NAME].name,
                  mention->setting->origin, "the profile %s has no %s '%s'", site->name, role,
                  mention->name)
            ->hint = hint;
}

static void check_partition(const struct site *site, const struct mention *mention,
                            struct diags *findings)
{
    const struct strv known = partitions_of(site);

    if (known.count)
        report(site, mention, "partition", nearest_hint(mention->name, &known, "partitions"),
               findings);
}

/* A profile lists only the cards' features, so one that resembles none of them passes. */
static void check_feature(const struct site *site, const struct mention *mention,
                          struct diags *findings)
{
    const struct strv known = words_of(site, KEY_FEATURE);

    if (nearest_name(mention->name, &known))
        report(site, mention, "feature", nearest_hint(mention->name, &known, "cards' features"),
               findings);
}

static void check_type(const struct site *site, const struct mention *mention,
                       struct diags *findings)
{
    const struct strv types = words_of(site, KEY_TYPE);
    const struct strv cards = site_names(site, SECTION_GPU);

    if (cards.count && !may_be_type(site, mention->name))
        report(site, mention, "GPU type",
               types.count ? nearest_hint(mention->name, &types, "types")
                           : nearest_hint(mention->name, &cards, "cards"),
               findings);
}

static void check_setting(const struct site *site, const struct setting *setting,
                          struct diags *findings)
{
    const struct strv names = constraint_words(setting->value);
    const struct gres_items cards = gres_cards(setting);

    ARRAY_EACH(name, &names) {
        if (setting->id == OPT_PARTITION)
            check_partition(site, &(struct mention){setting, *name}, findings);
        else if (setting->id == OPT_CONSTRAINT)
            check_feature(site, &(struct mention){setting, *name}, findings);
    }
    ARRAY_EACH(card, &cards) {
        if (card->type)
            check_type(site, &(struct mention){setting, card->type}, findings);
    }
}

void lint_names(const struct plan *plan, struct diags *findings)
{
    const char *cluster = settings_value(&plan->options, OPT_CLUSTERS);
    const struct setting *written = counts_read(&plan->request->written).request;

    if (!plan->shape.gpus && !counts_read(&plan->options).request)
        return;
    if (cluster && !site_claims(plan->site, OPT_CLUSTERS, cluster))
        return;
    ARRAY_EACH(setting, &plan->options) {
        struct setting placed = *setting;

        /* A request that gsub has respelt is still at fault where it was written. */
        if (written && setting->reason && gres_cards(setting).count)
            placed.origin = written->origin;
        if (setting->value && !lint_is_unfinished(setting->value))
            check_setting(plan->site, &placed, findings);
    }
}
