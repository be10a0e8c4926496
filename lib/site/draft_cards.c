#include <stdlib.h>
#include <sys/param.h>

#include "site/draft.h"
#include "site/draft_parts.h"
#include "util/places.h"
#include "util/units.h"

uint64_t draft_whole_gib(uint64_t size)
{
    return size < MIB_PER_GIB ? size : size - size % MIB_PER_GIB;
}

struct share draft_fair_share(const struct card_pool *pool)
{
    struct share least = {NO_LIMIT, NO_LIMIT};

    ARRAY_EACH(home, &pool->homes) {
        const uint64_t cards = class_gres_count(home->class, "gpu", NULL);

        least.cpus = MIN(least.cpus, MAX(home->class->cpus / cards, 1));
        least.ram = MIN(least.ram, draft_whole_gib(home->class->ram / cards));
    }
    return least;
}

/* The file that is laid over the draft, or that the draft is saved as. */
static const char *own_file(const struct snapshot *snapshot)
{
    const char *folder = places_config();
    const char *home = getenv("HOME");
    const char *in_home = folder && home ? text_after(folder, text_format("%s/", home)) : NULL;
    const char *file = text_format("%s.ini", draft_site_name(snapshot));

    if (in_home && draft_is_plain(in_home))
        return text_format("~/%s/%s", in_home, file);
    return folder && draft_is_plain(folder) ? text_format("%s/%s", folder, file)
                                            : text_format("your own %s", file);
}

static void add_size_note(struct draft *draft, const struct card_pool *pool)
{
    const struct live_gres *gres = pool->gres;

    if (gres->memory && gres->memory == gres->most_memory)
        return;
    if (gres->memory) {
        draft_add_text(draft, "assumed", "memory");
        draft_add_text(
            draft, "note",
            text_format("%s comes with %s or %s, and counts as the smaller unless you say which:",
                        gres->label, units_size(gres->memory), units_size(gres->most_memory)));
    } else {
        draft_add_text(draft, "note",
                       text_format("%s meets no --gpu-mem unless you give its size:", pool->name));
    }
    draft_add_text(draft, "note",
                   text_format("put the lines '[gpu %s]' and 'memory = %s' in", pool->name,
                               gres->memory ? units_size(gres->most_memory) : "SIZE"));
    draft_add_text(draft, "note", own_file(draft->snapshot));
}

const char *draft_selector(const struct live_gres *gres)
{
    return gres->size_feature ? gres->size_feature : gres->feature;
}

/* After its own come those of other cards that its nodes have, or a job for them might land here.
 */
static void add_features(struct draft *draft, const struct card_pool *pool)
{
    struct strv features = {0};

    if (draft_selector(pool->gres))
        strv_add(&features, draft_selector(pool->gres));
    ARRAY_EACH(other, &draft->pools) {
        const char *feature = draft_selector((*other)->gres);

        ARRAY_EACH(home, &pool->homes) {
            if (feature && strv_has(&home->class->features, feature))
                strv_add_once(&features, feature);
        }
    }
    ARRAY_EACH(feature, &features)
        draft_add_text(draft, "feature", *feature);
}

void draft_add_card(struct draft *draft, const struct card_pool *pool)
{
    const struct live_gres *gres = pool->gres;
    const struct share share = draft_fair_share(pool);
    struct share node = {0};
    uint64_t per_node = 0;

    ARRAY_EACH(home, &pool->homes) {
        per_node = MAX(per_node, home->gres->count);
        node = (struct share){MAX(node.cpus, home->class->cpus), MAX(node.ram, home->class->ram)};
    }
    strbuf_addf(&draft->text, "\n[gpu %s]\n", pool->name);
    draft_add_text(draft, "label", gres->label);
    draft_add_size(draft, "memory", gres->memory);
    draft_add_text(draft, "type", gres->type);
    add_features(draft, pool);
    draft_add_text(draft, "kind", gres->is_slice ? "slice" : NULL);
    draft_add_count(draft, "per-node", per_node);
    draft_add_count(draft, "node-cpus", node.cpus);
    draft_add_size(draft, "node-ram", node.ram);
    draft_add_count(draft, "cpus-per-gpu", share.cpus);
    draft_add_size(draft, "ram-per-gpu", share.ram);
    add_size_note(draft, pool);
}
