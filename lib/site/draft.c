#include "site/draft.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "cluster/cards.h"
#include "cluster/standing.h"
#include "util/places.h"
#include "util/strbuf.h"
#include "util/units.h"

enum {
    LONGEST_WORD = 80,
    NAMES_PER_LINE = 4,
};

/* The cores and RAM that go with one card. */
struct share {
    uint64_t cpus;
    uint64_t ram;
};

struct pool_list {
    ARRAY_OF(const struct card_pool *);
};

struct draft {
    const struct snapshot *snapshot;
    struct strbuf text;
    struct pool_list pools; /* those that some queue offers */
    struct {
        ARRAY_OF(struct standing);
    } standings; /* one for each partition that the user may use */
    struct strv queue_names;
};

/* Whether a profile reads `word` back as itself, wherever it stands. NULL passes. */
static bool is_plain(const char *word)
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

static void add_text(struct draft *draft, const char *key, const char *value)
{
    if (value)
        strbuf_addf(&draft->text, "%s = %s\n", key, value);
}

static void add_count(struct draft *draft, const char *key, uint64_t count)
{
    if (count && count != NO_LIMIT)
        strbuf_addf(&draft->text, "%s = %" PRIu64 "\n", key, count);
}

static void add_size(struct draft *draft, const char *key, uint64_t size)
{
    if (size && size != NO_LIMIT)
        add_text(draft, key, units_size(size));
}

static uint64_t whole_gib(uint64_t size)
{
    return size < MIB_PER_GIB ? size : size - size % MIB_PER_GIB;
}

/* The least over the card's nodes, so that a job fits on any of them. */
static struct share fair_share(const struct card_pool *pool)
{
    struct share least = {NO_LIMIT, NO_LIMIT};

    ARRAY_EACH(home, &pool->homes) {
        const uint64_t cards = class_gres_count(home->class, "gpu", NULL);

        least.cpus = MIN(least.cpus, MAX(home->class->cpus / cards, 1));
        least.ram = MIN(least.ram, whole_gib(home->class->ram / cards));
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

    if (in_home && is_plain(in_home))
        return text_format("~/%s/%s", in_home, file);
    return folder && is_plain(folder) ? text_format("%s/%s", folder, file)
                                      : text_format("your own %s", file);
}

static void add_size_note(struct draft *draft, const struct card_pool *pool)
{
    const struct live_gres *gres = pool->gres;

    if (gres->memory && gres->memory == gres->most_memory)
        return;
    if (gres->memory) {
        add_text(draft, "assumed", "memory");
        add_text(
            draft, "note",
            text_format("%s comes with %s or %s, and counts as the smaller unless you say which:",
                        gres->label, units_size(gres->memory), units_size(gres->most_memory)));
    } else {
        add_text(draft, "note",
                 text_format("%s meets no --gpu-mem unless you give its size:", pool->name));
    }
    add_text(draft, "note",
             text_format("put the lines '[gpu %s]' and 'memory = %s' in", pool->name,
                         gres->memory ? units_size(gres->most_memory) : "SIZE"));
    add_text(draft, "note", own_file(draft->snapshot));
}

/* The feature that selects the card: the one that its size rests on, if any. */
static const char *selector(const struct live_gres *gres)
{
    return gres->size_feature ? gres->size_feature : gres->feature;
}

/* After its own come those of other cards that its nodes have, or a job for them might land here.
 */
static void add_features(struct draft *draft, const struct card_pool *pool)
{
    struct strv features = {0};

    if (selector(pool->gres))
        strv_add(&features, selector(pool->gres));
    ARRAY_EACH(other, &draft->pools) {
        const char *feature = selector((*other)->gres);

        ARRAY_EACH(home, &pool->homes) {
            if (feature && strv_has(&home->class->features, feature))
                strv_add_once(&features, feature);
        }
    }
    ARRAY_EACH(feature, &features)
        add_text(draft, "feature", *feature);
}

static void add_card(struct draft *draft, const struct card_pool *pool)
{
    const struct live_gres *gres = pool->gres;
    const struct share share = fair_share(pool);
    struct share node = {0};
    uint64_t per_node = 0;

    ARRAY_EACH(home, &pool->homes) {
        per_node = MAX(per_node, home->gres->count);
        node = (struct share){MAX(node.cpus, home->class->cpus), MAX(node.ram, home->class->ram)};
    }
    strbuf_addf(&draft->text, "\n[gpu %s]\n", pool->name);
    add_text(draft, "label", gres->label);
    add_size(draft, "memory", gres->memory);
    add_text(draft, "type", gres->type);
    add_features(draft, pool);
    add_text(draft, "kind", gres->is_slice ? "slice" : NULL);
    add_count(draft, "per-node", per_node);
    add_count(draft, "node-cpus", node.cpus);
    add_size(draft, "node-ram", node.ram);
    add_count(draft, "cpus-per-gpu", share.cpus);
    add_size(draft, "ram-per-gpu", share.ram);
    add_size_note(draft, pool);
}

/* The billing weight of one card, as written there; NULL if the partition gives none. Slurm adds
 * the weight of a type to that of any card. */
static const char *card_charge(const struct partition *partition, const struct live_gres *gres)
{
    const struct strv weights = text_split(partition->billing, ",");
    const char *typed = text_format("gres/gpu:%s", gres->type ? gres->type : "");
    uint64_t total = 0;

    ARRAY_EACH(item, &weights) {
        const struct strv sides = text_split(*item, "=");
        uint64_t weight = 0;

        if (sides.count == 2 && units_parse_thousandths(sides.items[1], &weight) &&
            (strcasecmp(sides.items[0], "gres/gpu") == 0 || strcasecmp(sides.items[0], typed) == 0))
            total += weight;
    }
    if (total % 1000 == 0)
        return total ? text_format("%" PRIu64, total / 1000) : NULL;
    return text_format("%" PRIu64 ".%03" PRIu64, total / 1000, total % 1000);
}

/* For the options that the queue sets. Until the draft is saved they refuse nothing, so another QoS
 * may still lift them. */
static void add_limits(struct draft *draft, const struct standing *usual)
{
    const uint64_t minutes = standing_max_time(usual);

    if (minutes && minutes < MINUTES_UNLIMITED) {
        add_text(draft, "max-time",
                 minutes % MINUTES_PER_HOUR
                     ? text_format("%" PRIu64 "m", minutes)
                     : text_format("%" PRIu64 "h", minutes / MINUTES_PER_HOUR));
    }
    if (!usual->qos || !usual->qos->lifts_max_nodes)
        add_count(draft, "max-nodes", usual->partition->max_nodes);
}

/* A cap on a whole job or node, divided among the most cards that it can cover. */
static uint64_t per_card(uint64_t cap, uint64_t cards)
{
    return cap == NO_LIMIT ? NO_LIMIT : MAX(cap / MAX(cards, 1), 1);
}

/* Cuts the cards' shares down to what the queue's limits leave for each card. */
static void add_share_caps(struct draft *draft, const struct standing *standing,
                           const struct pool_list *pools)
{
    const struct partition *partition = standing->partition;
    const uint64_t most_cards = standing_most(standing, "gres/gpu");
    struct share least = {NO_LIMIT, NO_LIMIT};
    bool cuts_cpus = false;
    bool cuts_ram = false;

    ARRAY_EACH(pool, pools) {
        const struct share fair = fair_share(*pool);
        const uint64_t on_node = MIN((*pool)->gres->count, most_cards);
        const uint64_t in_job = most_cards == NO_LIMIT ? on_node : most_cards;
        const uint64_t job_cpus = per_card(standing_most(standing, "cpu"), in_job);
        const uint64_t job_ram = per_card(standing_most(standing, "mem"), in_job);
        const uint64_t cpus =
            MIN(MIN(fair.cpus, job_cpus), per_card(partition->max_cpus_per_node, on_node));
        uint64_t ram = MIN(MIN(fair.ram, job_ram), per_card(partition->max_ram_per_node, on_node));

        if (partition->max_ram_per_cpu != NO_LIMIT)
            ram = MIN(ram, cpus * partition->max_ram_per_cpu);
        cuts_cpus |= cpus < fair.cpus;
        cuts_ram |= ram < fair.ram;
        least = (struct share){MIN(least.cpus, cpus), MIN(least.ram, whole_gib(ram))};
    }
    add_count(draft, "cpus-per-gpu", cuts_cpus ? least.cpus : 0);
    add_size(draft, "ram-per-gpu", cuts_ram ? least.ram : 0);
}

static void add_minimums(struct draft *draft, const struct standing *standing)
{
    const struct limits limits = standing_limits(standing);

    if (standing->partition->min_nodes > 1 && !(standing->qos && standing->qos->lifts_min_nodes))
        strbuf_addf(&draft->text, "use-when = nodes >= %" PRIu64 "\n",
                    standing->partition->min_nodes);
    ARRAY_EACH(limit, &limits) {
        if (limit->kind == LIMIT_MINIMUM && text_equal(limit->resource, "gres/gpu") &&
            limit->value > 1)
            strbuf_addf(&draft->text, "use-when = gpus >= %" PRIu64 "\n", limit->value);
    }
}

static void add_use(struct draft *draft, const struct standing *standing)
{
    const struct partition *partition = standing->partition;
    const struct standing unasked = standing_find(draft->snapshot, partition, NULL, NULL);
    const bool needs_account = standing->association != unasked.association;
    const bool needs_qos = draft->snapshot->qoses.count && !standing->qos;
    const struct {
        bool holds;
        const char *use;
        const char *reason;
    } reasons[] = {
        {partition->is_hidden, "when-named", "It is hidden."},
        {partition->needs_reservation, "when-named", "It needs a reservation."},
        {partition->is_closed, "when-named", "It takes no jobs at present."},
        {partition->is_stopped, "when-needed", "It is down at present."},
        {needs_account, "when-needed", "It does not admit your default account."},
        {needs_qos, "when-needed", "It does not admit your default QoS, but several others."},
        {partition->is_preemptible, "when-needed", "Jobs here can be preempted."},
        {partition->is_whole_node, "when-needed", "It hands out whole nodes only."},
    };

    if (standing->qos && standing->qos != unasked.qos && !needs_account &&
        is_plain(standing->qos->name))
        add_text(draft, "set", text_format("qos=%s", standing->qos->name));
    add_text(draft, "preemptible", partition->is_preemptible ? "yes" : NULL);
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (reasons[i].holds) {
            strbuf_addf(&draft->text, "; %s\nuse = %s\n", reasons[i].reason, reasons[i].use);
            break;
        }
    }
}

static void add_queue(struct draft *draft, const struct standing *standing, const char *name,
                      const struct pool_list *pools)
{
    strbuf_addf(&draft->text, "\n[queue %s]", cards_unique_name(name, &draft->queue_names));
    for (size_t i = 0; i < pools->count; i++)
        strbuf_addf(&draft->text, "%s %s",
                    i % NAMES_PER_LINE ? "" : "\ngpus =", pools->items[i]->name);
    strbuf_addf(&draft->text, "\nset = partition=%s\n", standing->partition->name);
    add_use(draft, standing);
    add_minimums(draft, standing);
    add_limits(draft, standing);
    add_share_caps(draft, standing, pools);
    add_text(draft, "charge", card_charge(standing->partition, pools->items[0]->gres));
}

/* A queue has one charge, so a partition that bills its cards differently becomes several. */
static void add_queues(struct draft *draft, const struct standing *standing)
{
    const struct partition *partition = standing->partition;
    struct pool_list left = {0};

    ARRAY_EACH(pool, &draft->pools) {
        if (cards_in_partition(*pool, partition->name))
            ARRAY_PUSH(&left, *pool);
    }
    for (const size_t all = left.count; left.count;) {
        const char *charge = card_charge(partition, left.items[0]->gres);
        struct pool_list alike = {0};
        struct pool_list others = {0};

        ARRAY_PUSH(&alike, left.items[0]);
        for (size_t i = 1; i < left.count; i++) {
            const bool is_alike = text_equal(card_charge(partition, left.items[i]->gres), charge);

            ARRAY_PUSH(is_alike ? &alike : &others, left.items[i]);
        }
        add_queue(draft, standing,
                  alike.count == all ? partition->name
                                     : text_format("%s-%s", partition->name, alike.items[0]->name),
                  &alike);
        left = others;
    }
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
        if (!is_plain(gres->type) || !is_plain(selector(gres)))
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
        if (!is_plain(partition->name))
            leave_out(&draft, "partition", partition->name);
        else if (standing_usual(snapshot, partition, &standing))
            ARRAY_PUSH(&draft.standings, standing);
    }
    choose_pools(&draft);
    strbuf_add(&draft.text, "\n[site]\n");
    add_text(&draft, "match-cluster", is_plain(snapshot->cluster) ? snapshot->cluster : NULL);
    ARRAY_EACH(pool, &draft.pools)
        add_card(&draft, *pool);
    ARRAY_EACH(usable, &draft.standings)
        add_queues(&draft, usable);
    if (snapshot->is_partial && !snapshot->classes.count && strv_has(&snapshot->gres_names, "gpu"))
        add_unseen_card(&draft);
    return strbuf_text(&draft.text);
}
