#include "plan/advice.h"

#include <inttypes.h>
#include <sys/param.h>

#include "plan/facts.h"
#include "plan/rank.h"
#include "plan/refusal.h"
#include "plan/sizing.h"
#include "plan/spread.h"
#include "util/units.h"

enum {
    USUAL_NODE_CARDS = 8
};

static void add_once(struct diags *notes, struct diag added)
{
    ARRAY_EACH(note, notes) {
        if (text_equal(note->text, added.text))
            return;
    }
    ARRAY_PUSH(notes, added);
}

static void add_scope_notes(const struct wish *wish, const struct candidate *candidate,
                            struct diags *notes)
{
    for (enum scope scope = SCOPE_COUNT; scope-- > 0;) {
        const char *note = section_text(candidate->scopes[scope], KEY_NOTE);

        /* A request that stays as written may land on any card; no one card's note is true. */
        if (note && (scope != SCOPE_CARD || !wish->keeps_request || candidate->card_is_named))
            add_once(notes, (struct diag){.text = facts_fill(&candidate->facts, note)});
    }
}

static void check_range(const struct wish *wish, const struct candidate *best, enum key_id key,
                        enum fact_id id, struct diags *notes)
{
    const struct entry *range = candidate_entry(best, key);
    const struct fact *fact = &best->facts.of[id];
    const struct origin origin = facts_origin_of(wish, best, id);

    if (!range || !range->upper || !fact->known || !origin.layer || (best->advised & (1U << id)) ||
        (fact->number >= range->number && fact->number <= range->upper))
        return;
    if (key == KEY_CPUS_PER_GPU)
        diags_add(notes, SEVERITY_ADVICE, key_table[key].name, origin,
                  "%s per card; %s advises %" PRIu64 " to %" PRIu64 " per %s",
                  units_plural(fact->number, "core"), wish->site->name, range->number, range->upper,
                  candidate_label(best));
    else
        diags_add(notes, SEVERITY_ADVICE, key_table[key].name, origin,
                  "%s of host RAM per card; %s advises %s to %s per %s", units_size(fact->number),
                  wish->site->name, units_size(range->number), units_size(range->upper),
                  candidate_label(best));
}

/* Fills a node with jobs like this one, then with the smallest advised ones, and counts the cards
 * that are left with too little RAM. */
static void check_stranding(const struct wish *wish, const struct candidate *best,
                            struct diags *notes)
{
    const struct shape *shape = &best->shape;
    const struct entry *range = candidate_entry(best, KEY_RAM_PER_GPU);
    const uint64_t node = sizing_node(best, KEY_NODE_RAM);
    const bool takes_all = settings_have(&best->job.options, OPT_MEM) && !shape->ram_per_node;
    const uint64_t ram = takes_all ? node : shape->ram_per_node;

    if (!range || !range->upper || !ram || ram > node || shape->gpus_per_node >= best->capacity ||
        ram <= range->upper * shape->gpus_per_node || shape->takes_node)
        return;
    const uint64_t jobs = MIN(node / ram, best->capacity / shape->gpus_per_node);
    const uint64_t left = node - jobs * ram;
    const uint64_t usable = jobs * shape->gpus_per_node + left / range->number;
    if (usable >= best->capacity)
        return;
    diags_add(notes, SEVERITY_WARNING, "stranded-gpus", facts_origin_of(wish, best, FACT_RAM),
              "this RAM would strand %" PRIu64 " of a node's %" PRIu64 " cards: %s of %s leave%s "
              "%" PRIu64 "G of its %" PRIu64 "G, and a card needs %s",
              best->capacity - usable, best->capacity, units_plural(jobs, "job"), units_size(ram),
              jobs == 1 ? "s" : "", left / MIB_PER_GIB, node / MIB_PER_GIB,
              units_size(range->number));
}

static void check_preference(const struct wish *wish, const struct candidates *candidates,
                             const struct offer *offer, struct diags *notes)
{
    const struct setting *asked = settings_find(&wish->own, OPT_PREFER_GPU);

    if (!asked || offer->preferred || !wish->gpus)
        return;
    ARRAY_EACH(candidate, candidates) {
        if (!candidate_is_called(candidate, asked->value))
            continue;
        diags_add(notes, candidate_is_fit(candidate) ? SEVERITY_NOTE : SEVERITY_WARNING, NULL,
                  asked->origin, "%s is passed over: %s", setting_typed(asked),
                  candidate_is_fit(candidate) ? "none is free now"
                                              : candidate->objection.diag.text);
        return;
    }
}

static void check_layout(const struct wish *wish, const struct offer *offer, struct diags *notes)
{
    const struct candidate *best = offer->best;

    if (!best->queue->origin.source && !best->live.count)
        diags_add(notes, SEVERITY_WARNING, "unknown-partition",
                  facts_origin_of(wish, best, FACT_PARTITION), "the profile %s has no partition %s",
                  wish->site->name, best->partition)
            ->hint = refusal_partition_hint(wish, best);
    if (!best->capacity && best->shape.gpus_per_node > USUAL_NODE_CARDS && !wish->keeps_request)
        diags_add(notes, SEVERITY_WARNING, "node-size", facts_origin_of(wish, best, FACT_GPUS),
                  "the profile %s does not say how many cards a node has, and %" PRIu64
                  " is unlikely",
                  wish->site->name, best->shape.gpus_per_node)
            ->hint = "give --nodes; a submission reads the live cluster instead";
    if (rank_is_down(wish, best) && !wish->keeps_request)
        diags_add(notes, SEVERITY_WARNING, "out-of-service", NOWHERE,
                  "%s in the queue %s was out of service when the cluster was last read, so the "
                  "job may wait",
                  candidate_label(best), best->queue->name)
            ->hint = "gsub gpus shows what is free";
    if (offer->type && !best->live.count && section_assumes(best->card, KEY_TYPE))
        diags_add(notes, SEVERITY_NOTE, NULL, NOWHERE,
                  "the type name %s is assumed; a submission takes the live cluster's",
                  offer->type);
    if (best->shape.nodes > 1 && wish->counts.nodes <= 1 && !wish->keeps_request &&
        !wish->task_layout)
        diags_add(notes, SEVERITY_NOTE, NULL, NOWHERE,
                  "the job spans %s: its script starts on the first, and must use srun to reach "
                  "the others",
                  units_plural(best->shape.nodes, "node"))
            ->hint = "--launcher torchrun or --launcher per-gpu sets up the tasks";
}

/* What the cluster shows of the partition and no profile has said. */
static void check_partition(const struct wish *wish, const struct candidate *candidate,
                            struct diags *notes)
{
    const struct entry *stated = section_entry(candidate->queue, KEY_PREEMPTIBLE);
    const struct partition *partition =
        wish->snapshot && candidate->partition
            ? snapshot_partition(wish->snapshot, candidate->partition)
            : NULL;

    if (candidate->is_preemptible && !candidate->queue_is_named &&
        (!stated || stated->author == AUTHOR_CLUSTER))
        add_once(
            notes,
            (struct diag){
                SEVERITY_WARNING, "preemptible",
                .text = text_format("the job may be preempted in the queue %s, so save checkpoints",
                                    candidate->queue->name),
                .hint =
                    "--no-preempt rules that out, and --explain shows why the other queues lost"});
    if (partition && partition->is_whole_node &&
        candidate->shape.gpus_per_node < candidate->capacity && candidate->kind == KIND_WHOLE &&
        spread_option(wish, candidate))
        add_once(notes,
                 (struct diag){
                     SEVERITY_WARNING, "whole-node",
                     .text = text_format(
                         "the partition %s hands out whole nodes, so the job holds all %" PRIu64
                         " cards and %s of each, and may be billed for them",
                         partition->name, candidate->capacity,
                         units_plural(sizing_node(candidate, KEY_NODE_CPUS), "core"))});
}

/* One node comes before a lower charge, but the user should know of the choice. */
static void check_price_of_one_node(const struct candidates *candidates,
                                    const struct candidate *best, struct diags *notes)
{
    ARRAY_EACH(other, candidates) {
        if (best->shape.nodes > 1 || best->card_is_named || best->queue_is_named ||
            other->verdict != VERDICT_ELIGIBLE || other->is_doubtful || other->shape.nodes == 1 ||
            candidate_charge(other->card, other->queue) >=
                candidate_charge(best->card, best->queue))
            continue;
        diags_add(notes, SEVERITY_ADVICE, NULL, NOWHERE,
                  "%s keeps the cards on one node, but is dearer than %s on %s",
                  candidate_label(best), candidate_label(other),
                  units_plural(other->shape.nodes, "node"))
            ->hint = "if the program can span nodes, --launcher takes the cheaper";
        return;
    }
}

void advice_collect(const struct wish *wish, const struct candidates *candidates,
                    const struct offer *offer, struct diags *notes)
{
    const struct candidate *best = offer->best;

    ARRAY_EACH(note, &wish->notes)
        add_once(notes, *note);
    ARRAY_EACH(candidate, candidates) {
        if (candidate->verdict != VERDICT_CHOSEN)
            continue;
        add_scope_notes(wish, candidate, notes);
        if (!wish->keeps_request)
            check_partition(wish, candidate, notes);
        ARRAY_EACH(note, &candidate->notes) {
            if (candidate == best || note->severity == SEVERITY_NOTE)
                add_once(notes, *note);
        }
    }
    check_preference(wish, candidates, offer, notes);
    if (!best->card)
        return;
    check_layout(wish, offer, notes);
    check_price_of_one_node(candidates, best, notes);
    check_range(wish, best, KEY_CPUS_PER_GPU, FACT_CPUS_PER_GPU, notes);
    check_range(wish, best, KEY_RAM_PER_GPU, FACT_RAM_PER_GPU, notes);
    check_stranding(wish, best, notes);
}
