#include "preflight/fault.h"

#include <inttypes.h>
#include <stdarg.h>

#include "util/units.h"

struct fault fault_make(const char *rule, const struct setting *culprit, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    return (struct fault){
        .diag = {SEVERITY_ERROR, rule, culprit ? culprit->origin : NOWHERE, .text = text}};
}

const char *fault_resource(const struct gres_item *item)
{
    return text_format("gres/%s%s%s", item->name, item->type ? ":" : "",
                       item->type ? item->type : "");
}

static struct gres_item item_of(const char *resource)
{
    const char *bare = text_after(resource, "gres/");
    const struct strv parts = text_split(bare ? bare : resource, ":");

    return (struct gres_item){resource, parts.count ? parts.items[0] : "",
                              parts.count > 1 ? parts.items[1] : NULL, 0};
}

const char *fault_amount(const char *resource, uint64_t amount)
{
    const struct gres_item item = item_of(resource);

    if (text_equal(resource, "mem"))
        return text_format("%s of host RAM", units_size(amount));
    if (text_equal(resource, "cpu") || text_equal(resource, "node"))
        return units_plural(amount, text_equal(resource, "cpu") ? "core" : "node");
    if (text_equal(item.name, "gpu"))
        return units_plural(amount, item.type ? text_format("%s GPU", item.type) : "GPU");
    return text_format("%" PRIu64 " of %s", amount, resource);
}

static uint64_t scaled(uint64_t value, uint64_t asked, uint64_t allowed)
{
    return (uint64_t)((long double)value * allowed / asked);
}

/* The option's value with another count for one item. */
static const char *with_count(const struct need *need, uint64_t count)
{
    const bool is_bare = need->setting->id != OPT_GRES && need->setting->id != OPT_TRES_PER_TASK;
    const char *old = is_bare ? text_after(need->item.text, "gpu:") : need->item.text;
    struct strv items = text_split(need->setting->value, ",");
    const char *name =
        need->setting->id == OPT_GRES ? need->item.name : text_format("gres/%s", need->item.name);

    ARRAY_EACH(item, &items) {
        if (text_equal(*item, old))
            *item = gres_spell(is_bare ? NULL : name, need->item.type, count);
    }
    return strv_join(&items, ",");
}

static void blame(struct fault *fault, const struct setting *culprit, const char *cure_value)
{
    if (fault->cure || !culprit)
        return;
    if (cure_value || !fault->diag.origin.layer)
        fault->diag.origin = culprit->origin;
    fault->cure = cure_value ? culprit->id : OPT_UNKNOWN;
    fault->cure_value = cure_value;
}

static void scale_gres(struct fault *fault, const struct demand *demand, struct gres_item wanted,
                       uint64_t asked, uint64_t allowed)
{
    ARRAY_EACH(need, &demand->needs) {
        const uint64_t count = scaled(need->item.count, asked, allowed);

        if (text_equal(need->item.name, wanted.name) &&
            (!wanted.type || text_equal(need->item.type, wanted.type)))
            blame(fault, need->setting, count ? with_count(need, count) : NULL);
    }
}

static void scale_option(struct fault *fault, const struct demand *demand, enum option_id id,
                         uint64_t asked, uint64_t allowed)
{
    const struct setting *setting = settings_find(demand->options, id);
    const uint64_t written = setting ? setting->number : 0;
    const uint64_t now = id == OPT_NODES ? demand->least_nodes
                         : id == OPT_MEM ? demand->ram_per_node
                                         : written;
    uint64_t value = scaled(now, asked, allowed);

    if (option_table[id].type != VALUE_SIZE) {
        blame(fault, setting, value ? text_format("%" PRIu64, value) : NULL);
        return;
    }
    value -= value > MIB_PER_GIB ? value % MIB_PER_GIB : 0;
    blame(fault, setting, value ? units_size(value) : NULL);
}

struct fault fault_excess(const char *rule, const struct demand *demand, const char *resource,
                          uint64_t asked, uint64_t allowed, const char *bound)
{
    /* The options that multiply into each resource, the one to cut first at the front. */
    static const struct {
        const char *resource;
        enum option_id factors[5];
    } products[] = {
        {"cpu",
         {OPT_CPUS_PER_TASK, OPT_CPUS_PER_GPU, OPT_MINCPUS, OPT_NTASKS, OPT_NTASKS_PER_NODE}},
        {"mem", {OPT_MEM, OPT_MEM_PER_CPU, OPT_MEM_PER_GPU}},
    };
    struct fault fault =
        fault_make(rule, NULL, "the job asks for %s%s", fault_amount(resource, asked), bound);
    const bool follows_ram = demand->added_cpus && text_equal(resource, "cpu");

    fault.allowed = allowed;
    if (follows_ram)
        strv_add(&fault.diag.details, demand->added_cpus);
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        for (size_t j = 0; text_equal(products[i].resource, follows_ram ? "mem" : resource) &&
                           j < COUNT_OF(products[i].factors) && products[i].factors[j];
             j++)
            scale_option(&fault, demand, products[i].factors[j], asked, allowed);
    }
    scale_gres(&fault, demand, item_of(resource), asked, allowed);
    if (demand->least_nodes > 1)
        scale_option(&fault, demand, OPT_NODES, asked, allowed);
    scale_option(&fault, demand, OPT_NTASKS, asked, allowed);
    if (text_equal(resource, "node"))
        scale_gres(&fault, demand, item_of("gpu"), asked, allowed);
    return fault;
}

struct fault fault_overtime(const char *rule, const struct demand *demand, enum option_id id,
                            uint64_t asked, uint64_t allowed, const char *bound)
{
    struct fault fault =
        fault_make(rule, settings_find(demand->options, id), "the job %s %s%s",
                   demand->minutes ? "asks for" : "names no time and so gets",
                   asked >= MINUTES_UNLIMITED ? "unlimited time" : units_duration(asked), bound);

    fault.allowed = allowed;
    fault.cure = allowed ? id : OPT_UNKNOWN;
    fault.cure_value = units_slurm_time(allowed);
    return fault;
}
