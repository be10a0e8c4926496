#include "site/detect.h"

#include <fnmatch.h>
#include <strings.h>

enum strength {
    MATCH_NONE,
    MATCH_HOST,
    MATCH_CLUSTER,
};

static bool matches(const struct entry *patterns, const char *name)
{
    for (size_t i = 0; patterns && name && i < patterns->words.count; i++) {
        if (fnmatch(patterns->words.items[i], name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

/* `settled` holds "NAME KEY" for each key that a higher folder has already given. */
static const struct entry *own_patterns(const struct site *layer, const char *name, enum key_id key,
                                        struct strv *settled)
{
    const struct entry *entry = section_entry(site_main(layer), key);
    const char *mark = entry ? text_format("%s %s", text_lower(name), key_table[key].name) : NULL;

    if (!entry || strv_has(settled, mark))
        return NULL;
    if (entry->author != AUTHOR_SHIPPED)
        strv_add(settled, mark);
    return entry;
}

static struct strv best_in(const struct profile_folder *folder, const char *cluster,
                           const char *host, struct strv *settled)
{
    enum strength strongest = MATCH_HOST;
    struct strv best = {0};

    ARRAY_EACH(name, &folder->names) {
        /* Faults are reported when a profile is used; another site's must not stop this one. */
        struct diags ignored = {0};
        const struct profile_source source = folder_source(folder, *name);
        const struct site layer = layer_read(&source, true, &ignored);
        enum strength strength = MATCH_NONE;

        if (matches(own_patterns(&layer, *name, KEY_MATCH_HOST, settled), host))
            strength = MATCH_HOST;
        if (matches(own_patterns(&layer, *name, KEY_MATCH_CLUSTER, settled), cluster))
            strength = MATCH_CLUSTER;
        if (strength > strongest) {
            strongest = strength;
            best.count = 0;
        }
        if (strength == strongest)
            strv_add(&best, text_lower(*name));
    }
    return best;
}

/* A file that someone named after this cluster is meant for it. */
static const char *named_after(const struct profile_folders *folders, const char *cluster)
{
    const struct profile_sources sources = folders_sources(folders, cluster);

    ARRAY_EACH(source, &sources) {
        if (source->author != AUTHOR_SHIPPED)
            return text_lower(cluster);
    }
    return NULL;
}

bool detect_site(const struct profile_folders *folders, const char *cluster, const char *host,
                 const char **name, struct diag *error)
{
    struct strv settled = {0};

    for (size_t i = folders->count; i-- > 0;) {
        const struct strv best = best_in(&folders->items[i], cluster, host, &settled);

        if (best.count > 1)
            return FAIL_HINT(error, NOWHERE,
                             text_format("choose one: export GSUB_SITE=%s", best.items[0]),
                             "the profiles %s in %s all match this machine",
                             strv_prose(&best, "and"), folders->items[i].path);
        if (best.count) {
            *name = best.items[0];
            return true;
        }
    }
    *name = cluster ? named_after(folders, cluster) : NULL;
    return true;
}
