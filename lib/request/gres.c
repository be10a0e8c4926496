#include "request/gres.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "util/units.h"

static bool parse_count(const char *text, uint64_t *count)
{
    static const char multipliers[] = "kmgt";
    const size_t digits = strspn(text, TEXT_DIGITS);
    const char *suffix = text + digits;

    if (!units_parse_count(text_copy(text, digits), count))
        return false;
    if (!*suffix)
        return true;
    const char *multiplier = strchr(multipliers, tolower((unsigned char)*suffix));
    if (!multiplier || suffix[1])
        return false;
    return !__builtin_mul_overflow(*count, UINT64_C(1) << (10 * (multiplier - multipliers + 1)),
                                   count);
}

static struct gres_item parse_item(const char *text)
{
    const char *bare = text_after(text, "gres/");
    struct strv fields = text_split(bare ? bare : text, ":=");
    struct gres_item item = {text, "", .count = 1};
    const size_t first = fields.count > 1 && text_equal(fields.items[0], "gres");
    uint64_t count = 0;

    if (fields.count > first + 1 && parse_count(fields.items[fields.count - 1], &count)) {
        item.count = count;
        fields.count--;
    }
    if (fields.count > first)
        item.name = fields.items[first];
    if (fields.count > first + 1)
        item.type = fields.items[first + 1];
    return item;
}

static struct gres_items parse_list(const char *list, const char *prefix)
{
    const struct strv texts = text_split(list, ",");
    struct gres_items items = {0};

    ARRAY_EACH(text, &texts)
        ARRAY_PUSH(&items, parse_item(text_format("%s%s", prefix, *text)));
    return items;
}

struct gres_items gres_parse(const char *list)
{
    return parse_list(list && strcasecmp(list, "none") == 0 ? NULL : list, "");
}

static bool is_card(const struct gres_item *item)
{
    return text_equal(item->name, "gpu") || text_equal(item->name, "shard") ||
           text_equal(item->name, "mps");
}

static bool is_mixed_list(enum option_id id)
{
    return id == OPT_GRES || id == OPT_TRES_PER_TASK;
}

struct gres_items gres_cards(const struct setting *setting)
{
    struct gres_items cards = {0};

    if (setting->id == OPT_GPUS || setting->id == OPT_GPUS_PER_NODE ||
        setting->id == OPT_GPUS_PER_SOCKET || setting->id == OPT_GPUS_PER_TASK)
        return parse_list(setting->value, "gpu:");
    const struct gres_items all = gres_parse(is_mixed_list(setting->id) ? setting->value : NULL);
    ARRAY_EACH(item, &all) {
        if (is_card(item))
            ARRAY_PUSH(&cards, *item);
    }
    return cards;
}

const char *gres_without_cards(const struct setting *setting)
{
    const struct gres_items all = gres_parse(is_mixed_list(setting->id) ? setting->value : NULL);
    struct strv others = {0};

    ARRAY_EACH(item, &all) {
        if (!is_card(item))
            strv_add(&others, item->text);
    }
    return others.count ? strv_join(&others, ",") : NULL;
}

uint64_t gres_total(const struct gres_items *items)
{
    uint64_t total = 0;

    ARRAY_EACH(item, items) {
        if (__builtin_add_overflow(total, item->count, &total))
            return UINT64_MAX;
    }
    return total;
}

const char *gres_spell(const char *name, const char *type, uint64_t count)
{
    return text_format("%s%s%s%s%" PRIu64, name ? name : "", name ? ":" : "", type ? type : "",
                       type ? ":" : "", count);
}
