#include "plan/respell.h"

#include <inttypes.h>

#include "plan/edit.h"
#include "plan/sizing.h"
#include "plan/spell.h"
#include "request/gres.h"
#include "util/units.h"

struct respelling {
    const struct wish *wish;
    struct candidate scopes; /* only for the profile's choice of options */
    struct layered *job;
    const struct setting *setting;
    struct counts counts;
    struct shape shape;
    const char *hint;
};

static void drop(const struct respelling *work)
{
    edit_drop(work->job, work->setting->id, spell_forbidden(work->wish->site));
}

static bool has_exact_tasks(const struct respelling *work)
{
    const struct counts *counts = &work->counts;

    if (work->shape.takes_node || settings_have(&work->job->options, OPT_OVERCOMMIT))
        return false;
    return counts->tasks <= 1 || (!work->shape.is_open && counts->tasks % work->shape.nodes == 0);
}

static bool respell_memory(struct respelling *work)
{
    const enum option_id target = candidate_option(&work->scopes, KEY_MEMORY_OPTION);
    const enum option_id source = work->setting->id;
    const bool counts_cores = target == OPT_MEM_PER_CPU || source == OPT_MEM_PER_CPU;
    const bool counts_cards = target == OPT_MEM_PER_GPU || source == OPT_MEM_PER_GPU;

    if (!target || site_forbids(work->wish->site, target)) {
        work->hint = "remove it: RAM comes with the hardware here";
        if (!work->wish->keeps_request)
            drop(work);
        return !work->wish->keeps_request;
    }
    work->hint = text_format("use --%s%s", option_table[target].name,
                             work->shape.ram_per_node ? ", or fix the layout with --nodes" : "");
    if (!work->shape.ram_per_node || (counts_cores && !has_exact_tasks(work)) ||
        (counts_cards &&
         (!work->shape.gpus || (!work->counts.per_node && !counts_exact_nodes(&work->counts)))))
        return false;
    drop(work);
    sizing_put_ram(work->job, target, &work->shape, work->shape.ram_per_node,
                   text_format("the same %s on %s", units_size(work->shape.ram_per_node),
                               units_plural(work->shape.cpus_per_node, "core")));
    return true;
}

static bool respell_cores(struct respelling *work)
{
    const bool to_tasks = work->setting->id == OPT_CPUS_PER_GPU;
    const enum option_id target = to_tasks ? OPT_CPUS_PER_TASK : OPT_CPUS_PER_GPU;
    const uint64_t parts = to_tasks ? work->shape.tasks_per_node : work->shape.gpus_per_node;

    if (site_forbids(work->wish->site, target))
        return false;
    work->hint = text_format("use --%s", option_table[target].name);
    if (!work->shape.gpus || !has_exact_tasks(work) || work->shape.cpus_per_node % parts != 0)
        return false;
    drop(work);
    edit_put_number(work->job, target, work->shape.cpus_per_node / parts, "the same cores");
    return true;
}

static bool respell_cards(struct respelling *work)
{
    const struct gres_items cards = gres_cards(work->setting);
    const enum option_id source = work->setting->id;
    const enum option_id target = candidate_option(&work->scopes, KEY_GPU_OPTION);
    const uint64_t nodes = counts_exact_nodes(&work->counts);
    const bool stays_per_node = (source == OPT_GRES || source == OPT_GPUS_PER_NODE) &&
                                (target == OPT_GRES || target == OPT_GPUS_PER_NODE);
    const bool involves_tasks = source == OPT_GPUS_PER_TASK || target == OPT_GPUS_PER_TASK;

    if (cards.count)
        work->hint = text_format("state the intent instead: --workload train --gpus %" PRIu64,
                                 work->shape.gpus);
    if (cards.count != 1 || !text_equal(cards.items[0].name, "gpu") || !target ||
        target == OPT_GPUS_PER_TASK || gres_without_cards(work->setting) ||
        source == OPT_GPUS_PER_SOCKET || site_forbids(work->wish->site, target))
        return false;
    if (!stays_per_node && (nodes != 1 || (involves_tasks && work->shape.tasks_per_node > 1)))
        return false;
    drop(work);

    /* The same request may already stand in the site's own spelling. */
    const struct counts rest = counts_read(&work->job->options);
    if (rest.request && stays_per_node && rest.per_node)
        return rest.per_node == cards.items[0].count || (work->hint = "ask for cards once", false);
    spell_cards(work->job, target, cards.items[0].type,
                stays_per_node ? cards.items[0].count : work->shape.gpus, "the same cards");
    if (target == OPT_GPUS && work->shape.gpus > 1 && !work->counts.nodes)
        edit_put_number(work->job, OPT_NODES, 1, "all cards on one node, as before");
    return true;
}

static bool respell(struct respelling *work)
{
    switch (edit_topic(work->setting->id)) {
    case OPT_MEM:
        return respell_memory(work);
    case OPT_CPUS_PER_TASK:
        return respell_cores(work);
    case OPT_GRES:
        return respell_cards(work);
    default:
        return false;
    }
}

bool respell_forbidden(const struct wish *wish, const struct candidate *best, struct layered *job,
                       struct diag *error)
{
    const struct settings before = job->options;
    const struct candidate site_only = {.scopes[SCOPE_SITE] = site_main(wish->site)};

    ARRAY_EACH(setting, &before) {
        if (!site_forbids(wish->site, setting->id))
            continue;
        struct layered edited = *job;
        struct respelling work = {
            wish,
            best ? *best : site_only,
            &edited,
            setting,
            counts_read(&job->options),
            best ? shape_measure(&job->options, best->shape.gpus, best->shape.nodes)
                 : shape_of(&job->options),
            "remove it"};

        if (respell(&work))
            *job = edited;
        else if (!wish->is_forced)
            return FAIL_HINT(error, setting->origin, work.hint,
                             "%s is %s, and nothing else means exactly the same for this job",
                             setting_typed(setting), spell_forbidden(wish->site));
    }
    return true;
}
