/* Reads a GRES type or a feature as the name of a card. In doubt a card counts as smaller, or as
 * unknown: a job that is given too little memory fails after its wait. */
#include <regex.h>
#include <string.h>

#include "cluster/catalogue.h"
#include "util/units.h"

#define PUNCTUATION "_-.:/+= "

/* What one name says. */
struct reading {
    const struct model *model;
    uint64_t size;       /* 0 unless it states one */
    const char *profile; /* of a MIG slice, as "3g.20gb" */
    bool is_slice;
    bool has_strangers; /* words that say nothing of cards */
};

static bool sizes_have(const struct sizes *sizes, uint64_t size)
{
    ARRAY_EACH(item, sizes) {
        if (*item == size)
            return true;
    }
    return false;
}

/* "80gb" or "80g"; with `bare`, "80" too. 0 for any other word. */
static uint64_t word_size(const char *word, bool bare)
{
    const size_t digits = strspn(word, TEXT_DIGITS);
    const char *unit = word + digits;
    uint64_t size = 0;

    if (word[0] == '0' || !units_parse_count(text_copy(word, digits), &size))
        return 0;
    return text_equal(unit, "gb") || text_equal(unit, "g") || (bare && !*unit) ? size * MIB_PER_GIB
                                                                               : 0;
}

/* Takes a MIG profile out of `name`. */
static const char *cut_profile(const char *name, struct reading *reading)
{
    regex_t pattern;
    regmatch_t found[3];

    if (!strchr(name, 'g') ||
        regcomp(&pattern, "([1-8])g[._-]?([1-9][0-9]{0,2}gb?)", REG_EXTENDED) != 0)
        return name;
    const bool matches = regexec(&pattern, name, COUNT_OF(found), found, 0) == 0;
    regfree(&pattern);
    if (!matches)
        return name;
    const char *size = text_copy(name + found[2].rm_so, (size_t)(found[2].rm_eo - found[2].rm_so));
    reading->size = word_size(size, false);
    reading->profile =
        text_format("%cg.%ugb", name[found[1].rm_so], (unsigned)(reading->size / MIB_PER_GIB));
    reading->is_slice = true;
    return text_format("%.*s_%s", (int)found[0].rm_so, name, name + found[0].rm_eo);
}

/* Adds `word`, or its parts if it is "teslav100", "a100sxm4" or "a10080gb". */
static void add_parts(const struct catalogue *catalogue, const char *word, struct strv *words)
{
    const bool is_filler = strv_has(&catalogue->filler, word);

    for (size_t cut = 1; !is_filler && word[cut]; cut++) {
        const char *head = text_copy(word, cut);
        const char *tail = word + cut;
        bool parts_here = strv_has(&catalogue->filler, head) || strv_has(&catalogue->filler, tail);
        const uint64_t size = word_size(tail, false);

        ARRAY_EACH(model, &catalogue->models)
            parts_here |=
                size && sizes_have(&model->memory, size) && strv_has(&model->spellings, head);
        if (parts_here) {
            add_parts(catalogue, head, words);
            add_parts(catalogue, tail, words);
            return;
        }
    }
    strv_add(words, word);
}

/* The number of words from `first` on that together spell `spelling`; 0 if none do. */
static size_t spelt_by(const char *spelling, const struct strv *words, size_t first)
{
    for (size_t i = first; spelling && i < words->count; i++) {
        spelling = text_after(spelling, words->items[i]);
        if (spelling && !*spelling)
            return i + 1 - first;
    }
    return 0;
}

/* Finds the longest spelling, and blanks its words. */
static const struct model *take_model(const struct catalogue *catalogue, struct strv *words)
{
    const struct model *best = NULL;
    size_t longest = 0;
    size_t start = 0;
    size_t count = 0;

    ARRAY_EACH(model, &catalogue->models) {
        ARRAY_EACH(spelling, &model->spellings) {
            for (size_t first = 0; first < words->count && strlen(*spelling) > longest; first++) {
                const size_t spelt = spelt_by(*spelling, words, first);

                if (spelt) {
                    best = model;
                    longest = strlen(*spelling);
                    start = first;
                    count = spelt;
                }
            }
        }
    }
    while (count)
        words->items[start + --count] = "";
    return best;
}

/* `known` is the model if another name has settled it. */
static struct reading read_name(const struct catalogue *catalogue, const char *name,
                                const struct model *known)
{
    struct reading reading = {0};
    const struct strv pieces = text_split(cut_profile(text_lower(name), &reading), PUNCTUATION);
    struct strv words = {0};

    ARRAY_EACH(piece, &pieces)
        add_parts(catalogue, *piece, &words);
    reading.model = take_model(catalogue, &words);
    const struct model *model = reading.model ? reading.model : known;
    ARRAY_EACH(word, &words) {
        const uint64_t size =
            word_size(*word, model && sizes_have(&model->memory, word_size(*word, true)));
        const bool is_filler = strv_has(&catalogue->filler, *word);
        const bool is_mig = text_equal(*word, "mig");

        if (!reading.size && !(model && sizes_have(&model->host_memory, size)))
            reading.size = size;
        reading.is_slice |= is_mig;
        reading.has_strangers |= **word && !size && !is_filler && !is_mig;
    }
    /* "a100_80gb_mig" gives the size of the whole card. */
    if (reading.is_slice && !reading.profile)
        reading.size = 0;
    return reading;
}

/* The one model that the features name. "h100" beside "h100nvl" is the latter. */
static const struct model *model_of_features(const struct catalogue *catalogue,
                                             const struct strv *features)
{
    const struct model *found = NULL;

    ARRAY_EACH(feature, features) {
        const struct reading reading = read_name(catalogue, *feature, NULL);

        if (!reading.model || reading.has_strangers)
            continue;
        if (!found || text_after(reading.model->name, found->name))
            found = reading.model;
        else if (!text_after(found->name, reading.model->name))
            return NULL;
    }
    return found;
}

/* Whether a feature's size is the card's, and not the host's: "a100-80g", "GPU_MEM:80GB", or a
 * plain "80gb" where the model comes in that size. */
static bool is_card_size(const struct reading *said, const struct model *model)
{
    if (said->model || said->is_slice)
        return said->size;
    return model && sizes_have(&model->memory, said->size);
}

static void add_features(const struct catalogue *catalogue, const struct strv *features,
                         struct reading *card, struct live_gres *gres)
{
    const bool is_settled = card->size;
    const bool type_is_vague = !card->model;

    if (type_is_vague)
        card->model = model_of_features(catalogue, features);
    ARRAY_EACH(feature, features) {
        const struct reading said = read_name(catalogue, *feature, card->model);

        if (said.has_strangers || (said.model && said.model != card->model))
            continue;
        if (said.model && (!gres->feature || said.size))
            gres->feature = *feature;
        if (is_settled || (card->is_slice && !said.profile))
            continue;
        if (said.is_slice
                ? type_is_vague || said.profile
                : is_card_size(&said, card->model) && (!card->size || said.size < card->size)) {
            card->size = said.size;
            card->profile = said.profile;
            card->is_slice = said.is_slice;
            gres->size_feature = *feature;
        }
    }
}

static void describe(const struct reading *card, struct live_gres *gres)
{
    const struct model *model = card->model;
    const char *slice = card->profile ? card->profile : "mig";

    gres->is_slice = card->is_slice;
    gres->memory = gres->most_memory = card->size;
    if (!model)
        return;
    gres->model = card->is_slice ? text_format("%s_%s", model->name, slice) : model->name;
    gres->label = card->is_slice ? text_format("%s %s", model->label, slice) : model->label;
    if (!card->size && !card->is_slice && model->memory.count) {
        gres->memory = model->memory.items[0];
        gres->most_memory = model->memory.items[model->memory.count - 1];
    }
}

void catalogue_identify(const struct catalogue *catalogue, struct node_class *class)
{
    ARRAY_EACH(gres, &class->gres) {
        if (!gres_is_card(gres))
            continue;
        struct reading card = read_name(catalogue, gres->type ? gres->type : "", NULL);
        /* Where a node has several kinds of card, a feature does not say which a job gets. */
        if (gres->count == class_gres_count(class, gres->name, NULL))
            add_features(catalogue, &class->features, &card, gres);
        if (text_equal(gres->size_feature, gres->feature))
            gres->size_feature = NULL;
        describe(&card, gres);
    }
}
