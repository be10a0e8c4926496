#include "plan/inventory.h"

#include "plan/survey.h"

struct candidates inventory_candidates(const struct site *site, const struct snapshot *snapshot)
{
    const struct wish wish = {.site = site, .snapshot = snapshot, .gpus = 1};

    return survey_candidates(&wish);
}

/* A card that the profile lacks gets a section of its own in each queue. */
static bool is_of(const struct stock *stock, const struct candidate *candidate)
{
    const struct candidate *first = stock->places.items[0];

    return stock->card == candidate->card ||
           (first->is_unlisted && candidate->is_unlisted && first->memory == candidate->memory &&
            text_equal(stock->card->name, candidate->card->name));
}

static void add_place(struct stock *stock, const struct candidate *candidate)
{
    ARRAY_PUSH(&stock->places, candidate);
    ARRAY_EACH(live, &candidate->live) {
        bool is_new = true;

        ARRAY_EACH(known, &stock->live)
            is_new &= known->gres != live->gres;
        if (is_new)
            ARRAY_PUSH(&stock->live, *live);
    }
}

struct inventory inventory_take(const struct candidates *candidates)
{
    struct inventory inventory = {0};

    ARRAY_EACH(candidate, candidates) {
        struct stock *home = NULL;

        if (!candidate->card || (candidate->is_outsider && !candidate->is_unlisted))
            continue;
        ARRAY_EACH(stock, &inventory)
            home = !home && is_of(stock, candidate) ? stock : home;
        add_place(home ? home : ARRAY_PUSH(&inventory, (struct stock){.card = candidate->card}),
                  candidate);
    }
    return inventory;
}

bool inventory_standing(const struct snapshot *snapshot, const struct candidate *candidate,
                        const char *account, struct standing *standing)
{
    const struct partition *partition = snapshot && candidate->partition
                                            ? snapshot_partition(snapshot, candidate->partition)
                                            : NULL;
    const char *qos = NULL;

    for (enum scope scope = 0; scope < SCOPE_COUNT && !qos; scope++) {
        qos = section_option(candidate->scopes[scope], KEY_SET, OPT_QOS);
        qos = qos ? qos : section_option(candidate->scopes[scope], KEY_DEFAULT, OPT_QOS);
    }
    if (partition)
        *standing = standing_find(snapshot, partition, account, qos && *qos ? qos : NULL);
    return partition;
}
