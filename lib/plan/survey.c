#include "plan/survey.h"

#include "plan/match.h"
#include "util/mem.h"

/* A queue with no partition of its own takes whichever the user wrote that no other queue has. */
static const char *partition_of(const struct wish *wish, const struct section *queue)
{
    const char *written = settings_value(&wish->job.options, OPT_PARTITION);
    const bool is_removed =
        section_option(queue, KEY_SET, OPT_PARTITION) && !wish->partitions.count;
    const struct strv names = text_split(is_removed ? NULL : written, ",");
    struct strv unclaimed = {0};

    if (queue_partition(queue))
        return queue_partition(queue);
    ARRAY_EACH(name, &names) {
        if (!site_claims(wish->site, OPT_PARTITION, *name))
            strv_add(&unclaimed, *name);
    }
    if (unclaimed.count)
        return strv_join(&unclaimed, ",");
    const char *usual = section_option(queue, KEY_DEFAULT, OPT_PARTITION);
    return usual ? usual : section_option(site_main(wish->site), KEY_DEFAULT, OPT_PARTITION);
}

/* Whether another queue offers `card` in this one's partition, where a request could reach it. */
static bool shares_partition(const struct site *site, const struct section *queue,
                             const struct section *card)
{
    ARRAY_EACH(other, &site->sections) {
        if (other->kind == SECTION_QUEUE && queue_partition(queue) &&
            text_equal(queue_partition(other), queue_partition(queue)) && queue_offers(other, card))
            return true;
    }
    return false;
}

static void add_queue(const struct wish *wish, const struct section *queue, bool is_stranger,
                      struct candidates *all)
{
    const struct candidate blank = {
        .queue = queue,
        .scopes = {[SCOPE_WORKLOAD] = wish->workload,
                   [SCOPE_QUEUE] = queue,
                   [SCOPE_SITE] = site_main(wish->site)},
        .partition = partition_of(wish, queue),
    };
    struct candidates listed = {0};

    if (!wish->gpus)
        ARRAY_PUSH(&listed, blank);
    ARRAY_EACH(card, &wish->site->sections) {
        if (!wish->gpus || card->kind != SECTION_GPU)
            continue;
        if (queue_offers(queue, card))
            ARRAY_PUSH(&listed, match_card(&blank, card));
        else if (shares_partition(wish->site, queue, card))
            ARRAY_PUSH(&listed, match_card(&blank, card))->is_outsider = true;
    }
    if (wish->gpus && listed.count)
        match_live(wish->site, wish->snapshot, &blank, is_stranger, &listed);
    ARRAY_EACH(candidate, &listed)
        ARRAY_PUSH(all, *candidate);
}

/* A queue that the profile lacks: a partition that the user named, or (NULL) Slurm's default. */
static const struct section *stranger(const char *partition)
{
    struct section *queue = mem_alloc(1, sizeof(*queue));

    *queue = (struct section){SECTION_QUEUE, .name = partition ? partition : "default"};
    if (partition)
        ARRAY_PUSH(&queue->entries,
                   {KEY_SET, partition, .option = OPT_PARTITION, .value = partition});
    else
        ARRAY_PUSH(&queue->entries, {KEY_GPUS, "none", .words = text_split("none", " ")});
    ARRAY_PUSH(&queue->entries, {KEY_USE, "when-needed", .number = USE_WHEN_NEEDED});
    return queue;
}

struct candidates survey_candidates(const struct wish *wish)
{
    const struct setting *written = settings_find(&wish->job.options, OPT_PARTITION);
    struct candidates all = {0};
    bool has_open_queue = false;

    ARRAY_EACH(queue, &wish->site->sections) {
        if (queue->kind != SECTION_QUEUE)
            continue;
        add_queue(wish, queue, false, &all);
        has_open_queue |= !queue_partition(queue) && (wish->gpus || queue_offers(queue, NULL));
    }
    if (has_open_queue)
        return all;
    if (!wish->gpus) {
        add_queue(wish, stranger(NULL), true, &all);
        return all;
    }
    /* Offline nothing shows that an unknown partition has cards, so only an order keeps it. */
    if (!written || (!wish->snapshot && written->origin.layer < wish->layer))
        return all;
    ARRAY_EACH(partition, &wish->partitions) {
        if (!site_claims(wish->site, OPT_PARTITION, *partition))
            add_queue(wish, stranger(*partition), true, &all);
    }
    return all;
}
