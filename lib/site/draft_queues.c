#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

#include "site/draft_parts.h"
#include "util/units.h"

enum {
    NAMES_PER_LINE = 4
};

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
        draft_add_text(draft, "max-time",
                       minutes % MINUTES_PER_HOUR
                           ? text_format("%" PRIu64 "m", minutes)
                           : text_format("%" PRIu64 "h", minutes / MINUTES_PER_HOUR));
    }
    if (!usual->qos || !usual->qos->lifts_max_nodes)
        draft_add_count(draft, "max-nodes", usual->partition->max_nodes);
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
        const struct share fair = draft_fair_share(*pool);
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
        least = (struct share){MIN(least.cpus, cpus), MIN(least.ram, draft_whole_gib(ram))};
    }
    draft_add_count(draft, "cpus-per-gpu", cuts_cpus ? least.cpus : 0);
    draft_add_size(draft, "ram-per-gpu", cuts_ram ? least.ram : 0);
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
        draft_is_plain(standing->qos->name))
        draft_add_text(draft, "set", text_format("qos=%s", standing->qos->name));
    draft_add_text(draft, "preemptible", partition->is_preemptible ? "yes" : NULL);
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
    draft_add_text(draft, "charge", card_charge(standing->partition, pools->items[0]->gres));
}

/* A queue has one charge, so a partition that bills its cards differently becomes several. */
void draft_add_queues(struct draft *draft, const struct standing *standing)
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
