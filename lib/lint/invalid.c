/* Values that Slurm rejects or passes over. Only what is certainly wrong is reported: reading them
 * in full is for lib/slurm and sbatch. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "lint/rule.h"
#include "request/gres.h"
#include "request/indexes.h"
#include "request/series.h"
#include "util/nearest.h"

/* In a phrase a number may follow a word at once, as in T08:30. */
static bool is_among(const char *word, const struct strv *words, bool in_phrase)
{
    ARRAY_EACH(known, words) {
        const size_t length = strlen(*known);

        if (strncasecmp(word, *known, length) == 0 &&
            (!word[length] || (in_phrase && isdigit((unsigned char)word[length]))))
            return true;
    }
    return false;
}

static struct strv words_of_phrase(const char *text)
{
    struct strv words = {0};

    while ((text = strpbrk(text, TEXT_LETTERS))) {
        const size_t length = strspn(text, TEXT_LETTERS TEXT_DIGITS "_");

        strv_add(&words, text_copy(text, length));
        text += length;
    }
    return words;
}

static bool check_words(struct lint *lint, const struct setting *setting)
{
    const struct option *option = &option_table[setting->id];
    const bool is_phrase = option->flags & OPTION_PHRASE;
    const struct strv known = text_split(option->words, " ");
    const struct strv written =
        is_phrase ? words_of_phrase(setting->value) : text_split(setting->value, ",");

    ARRAY_EACH(word, &written) {
        const bool has_prefix = setting->id == OPT_SIGNAL && strncasecmp(*word, "SIG", 3) == 0;

        if (is_among(has_prefix ? *word + 3 : *word, &known, is_phrase))
            continue;
        lint_report(lint, setting->origin, nearest_hint(*word, &known, "choices"),
                    "Slurm does not know '%s' in --%s", *word, setting->name);
        return false;
    }
    return true;
}

static void check_dependency(struct lint *lint, const struct setting *setting)
{
    const struct strv items = text_split(setting->value, ",?");

    ARRAY_EACH(item, &items) {
        const char *colon = strchrnul(*item, ':');

        if (strncasecmp(*item, "after", strlen("after")) == 0 && (!*colon || !colon[1]))
            lint_report(
                lint, setting->origin,
                text_format("write %s:JOB, with its id", text_copy(*item, (size_t)(colon - *item))),
                "%s names no job to wait for", setting_typed(setting));
    }
}

static void check_array(struct lint *lint, const struct setting *setting)
{
    const char *throttle = strchr(setting->value, '%');
    struct indexes indexes;

    if (!indexes_measure(setting->value, &indexes))
        lint_report(lint, setting->origin, "write them as in 0-9, 1,3,5 or 0-20:4, the lower first",
                    "%s is not a list of indexes", setting_typed(setting));
    else if (throttle && !isdigit((unsigned char)throttle[1]))
        lint_report(lint, setting->origin, "write how many may run at once, as in 0-9%2",
                    "%s has no number after the %%, so all tasks may run at once",
                    setting_typed(setting));
}

/* A type may be a number, as 3090 is, but then a count follows it. */
static bool has_bad_count(const struct gres_item *item)
{
    const char *last = strrchr(item->text, ':');
    const bool ends_in_type = last && text_equal(last + 1, item->type);

    if (!last)
        return false;
    if (!last[1] || !last[1 + strspn(last + 1, TEXT_DIGITS ".-")])
        return !last[1] || strpbrk(last, ".-");
    return item->type && !ends_in_type && !isdigit((unsigned char)last[1]);
}

static void check_resources(struct lint *lint, const struct setting *setting)
{
    const bool is_gres = setting->id == OPT_GRES;
    const struct gres_items items = is_gres ? gres_parse(setting->value) : gres_cards(setting);

    /* With no cluster at hand, the script may be for any series. */
    if (items.count && strchr(setting->value, '=') && !(lint->snapshot && SINCE(2311))) {
        lint_report(
            lint, setting->origin,
            text_format("write --%s=%s", setting->name, text_replace(setting->value, "=", ":")),
            "%s has = for a colon, which Slurm before 23.11 refuses", setting_typed(setting));
        return;
    }
    ARRAY_EACH(item, &items) {
        if (has_bad_count(item))
            lint_report(lint, setting->origin,
                        is_gres ? "write NAME:COUNT or NAME:TYPE:COUNT"
                                : "write COUNT or TYPE:COUNT",
                        "%s does not end in a whole number", setting_typed(setting));
        else if (!is_gres && text_equal(item->type, "gpu"))
            lint_report(lint, setting->origin, "leave out gpu:, which belongs to --gres",
                        "%s asks for cards of the type 'gpu'", setting_typed(setting));
    }
}

void check_invalid(struct lint *lint, const struct setting *setting)
{
    if (lint_is_unfinished(setting->value) ||
        (option_table[setting->id].words && !check_words(lint, setting)))
        return;
    if (setting->id == OPT_DEPENDENCY)
        check_dependency(lint, setting);
    else if (setting->id == OPT_ARRAY)
        check_array(lint, setting);
    else if (setting->id != OPT_TRES_PER_TASK)
        check_resources(lint, setting);
}
