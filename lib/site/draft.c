#include "site/draft.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "site/draft_parts.h"
#include "util/units.h"

enum {
    LONGEST_WORD = 80,
};

bool draft_is_plain(const char *word)
{
    for (const char *at = word; at && *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("._-+:/@=", *at))
            return false;
    }
    return !word || (*word && strlen(word) <= LONGEST_WORD);
}

static const char *plain_name(const char *name)
{
    return cards_unique_name(name, &(struct strv){0});
}

const char *draft_site_name(const struct snapshot *snapshot)
{
    return plain_name(snapshot->cluster);
}

void draft_add_text(struct draft *draft, const char *key, const char *value)
{
    if (value)
        strbuf_addf(&draft->text, "%s = %s\n", key, value);
}

void draft_add_count(struct draft *draft, const char *key, uint64_t count)
{
    if (count && count != NO_LIMIT)
        strbuf_addf(&draft->text, "%s = %" PRIu64 "\n", key, count);
}

void draft_add_size(struct draft *draft, const char *key, uint64_t size)
{
    if (size && size != NO_LIMIT)
        draft_add_text(draft, key, units_size(size));
}

static void leave_out(struct draft *draft, const char *kind, const char *name)
{
    strbuf_addf(&draft->text, "; Left out, since a profile cannot name it: %s %s\n", kind,
                plain_name(name));
}

static void choose_pools(struct draft *draft)
{
    const struct card_pools pools = cards_find(draft->snapshot);

    ARRAY_EACH(pool, &pools) {
        const struct live_gres *gres = pool->gres;
        bool is_offered = false;

        ARRAY_EACH(standing, &draft->standings)
            is_offered |= cards_in_partition(pool, standing->partition->name);
        if (!draft_is_plain(gres->type) || !draft_is_plain(draft_selector(gres)))
            leave_out(draft, "card", pool->name);
        else if (is_offered)
            ARRAY_PUSH(&draft->pools, pool);
    }
}

/* Where the site hides every node, a job can still ask for some card in the partition it names. */
static void add_unseen_card(struct draft *draft)
{
    strbuf_add(&draft->text,
               "\n[gpu gpu]\nlabel = GPU\n"
               "note = the site hides its nodes, so only a profile can give its cards and their\n"
               "note = partitions; see gsub-profile(5)\n"
               "\n[queue any]\n");
}

const char *draft_profile(const struct snapshot *snapshot)
{
    struct draft draft = {snapshot, .text = {0}};
    struct standing standing;

    strbuf_addf(&draft.text,
                "; Drafted from what Slurm shows one user. gsub-profile(5) describes the keys.\n"
                "; Slurm does not show what a submit plugin demands, or what the site's\n"
                "; documentation advises: add those. Cores and RAM are each card's fair share\n"
                "; of its node, and card sizes come from gsub's catalogue.\n%s",
                snapshot->is_partial ? "; The site hides some nodes or partitions.\n" : "");
    ARRAY_EACH(partition, &snapshot->partitions) {
        if (!draft_is_plain(partition->name))
            leave_out(&draft, "partition", partition->name);
        else if (standing_usual(snapshot, partition, &standing))
            ARRAY_PUSH(&draft.standings, standing);
    }
    choose_pools(&draft);
    strbuf_add(&draft.text, "\n[site]\n");
    draft_add_text(&draft, "match-cluster",
                   draft_is_plain(snapshot->cluster) ? snapshot->cluster : NULL);
    ARRAY_EACH(pool, &draft.pools)
        draft_add_card(&draft, *pool);
    ARRAY_EACH(usable, &draft.standings)
        draft_add_queues(&draft, usable);
    if (snapshot->is_partial && !snapshot->classes.count && strv_has(&snapshot->gres_names, "gpu"))
        add_unseen_card(&draft);
    return strbuf_text(&draft.text);
}
