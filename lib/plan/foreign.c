#include "plan/foreign.h"

#include "plan/constraint.h"
#include "plan/shape.h"
#include "request/gres.h"

struct mentions foreign_all_mentions(const struct settings *options)
{
    struct mentions mentions = {0};

    ARRAY_EACH(setting, options) {
        const enum option_id id = setting->id;
        const bool lists_names = id == OPT_PARTITION || id == OPT_QOS || id == OPT_CONSTRAINT;

        if (setting->origin.layer != LAYER_SBATCH)
            continue;
        const struct strv names = constraint_words(lists_names ? setting->value : NULL);
        const struct gres_items cards = gres_cards(setting);
        ARRAY_EACH(name, &names)
            ARRAY_PUSH(&mentions, {setting, *name});
        const struct gres_items others =
            gres_parse(id == OPT_GRES ? gres_without_cards(setting) : NULL);
        ARRAY_EACH(other, &others)
            ARRAY_PUSH(&mentions, {setting, other->name});
        ARRAY_EACH(card, &cards) {
            if (card->type)
                ARRAY_PUSH(&mentions, {setting, card->type});
        }
    }
    return mentions;
}

bool foreign_is_known(const struct site *site, const struct mention *mention)
{
    const enum option_id id = mention->setting->id;

    if (id == OPT_GRES && text_equal(section_text(site_main(site), KEY_FLOOR_GRES), mention->name))
        return true;
    ARRAY_EACH(section, &site->sections) {
        const struct strv features = section_words(section, KEY_FEATURE);

        if (text_equal(section_option(section, KEY_SET, id), mention->name) ||
            text_equal(section_option(section, KEY_DEFAULT, id), mention->name))
            return true;
        if (id == OPT_CONSTRAINT
                ? strv_has(&features, mention->name) ||
                      text_equal(section_text(section, KEY_SAFE_FEATURE), mention->name)
                : id != OPT_PARTITION && id != OPT_QOS &&
                      text_equal(section_text(section, KEY_TYPE), mention->name))
            return true;
    }
    return false;
}

static bool may_be_live(const struct snapshot *snapshot, const struct mention *mention)
{
    const enum option_id id = mention->setting->id;

    if (snapshot->is_partial || snapshot->is_federated)
        return true;
    if (id == OPT_PARTITION)
        return snapshot_partition(snapshot, mention->name) != NULL;
    if (id == OPT_QOS)
        return !snapshot->enforces_qos || snapshot->hides_accounting ||
               snapshot_qos(snapshot, mention->name);
    if (id == OPT_GRES && strv_has(&snapshot->gres_names, mention->name))
        return true;
    ARRAY_EACH(class, &snapshot->classes) {
        if (id == OPT_CONSTRAINT ? strv_has(&class->features, mention->name)
                                 : class_gres_count(class, "gpu", mention->name) > 0)
            return true;
    }
    return false;
}

/* Whether the profile leaves the partition to the user, and so does not list them all. */
static bool has_open_queue(const struct site *site)
{
    ARRAY_EACH(queue, &site->sections) {
        if (queue->kind == SECTION_QUEUE && !queue_partition(queue))
            return true;
    }
    return false;
}

struct mentions foreign_mentions(const struct settings *options, const struct site *site,
                                 const struct snapshot *snapshot)
{
    struct mentions foreign = {0};

    if (!counts_read(options).request || settings_have(options, OPT_CLUSTERS))
        return foreign;
    const struct mentions all = foreign_all_mentions(options);
    ARRAY_EACH(mention, &all) {
        if (snapshot ? !may_be_live(snapshot, mention) && !foreign_is_known(site, mention)
                     : site->files.count && !foreign_is_known(site, mention))
            ARRAY_PUSH(&foreign, *mention);
    }
    if (!snapshot && foreign.count == 1 && foreign.items[0].setting->id == OPT_PARTITION &&
        has_open_queue(site))
        foreign.count = 0;
    return foreign;
}
