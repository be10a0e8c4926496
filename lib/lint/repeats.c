/* A written option that another of the same name silently replaces. */
#include <string.h>

#include "lint/rule.h"
#include "request/gres.h"

/* Each loser's finding quotes the winner, so without a bound the work could be quadratic. */
enum {
    LONGEST_QUOTED = 256
};

/* The one in force that has replaced `setting` with another value, or NULL. */
static const struct setting *usurper(const struct lint *lint, const struct setting *setting)
{
    if (option_table[setting->id].flags & OPTION_ADDS_UP)
        return NULL;
    const struct setting *winner = lint->in_force[setting->id];
    if (winner && winner->value && strnlen(winner->value, LONGEST_QUOTED) == LONGEST_QUOTED)
        return NULL;
    return winner && !winner->reason && !setting_equal(setting, winner) ? winner : NULL;
}

void check_repeats(struct lint *lint)
{
    ARRAY_EACH(setting, &lint->request->written) {
        const struct setting *winner = lint_is_directive(setting) ? usurper(lint, setting) : NULL;

        if (winner && winner->origin.layer == setting->origin.layer && setting->id != OPT_GRES)
            lint_report(lint, setting->origin, "keep one of them",
                        "%s is ignored, because %s replaces it", setting_typed(setting),
                        lint_cite(winner));
    }
}

void check_variables(struct lint *lint)
{
    ARRAY_EACH(setting, &lint->request->written) {
        const struct setting *winner = lint_is_directive(setting) ? usurper(lint, setting) : NULL;

        if (winner && winner->origin.layer == LAYER_ENVIRONMENT)
            lint_report(lint, setting->origin, text_format("unset %s", winner->origin.source),
                        "%s is ignored, because the variable %s overrides it",
                        setting_typed(setting), winner->origin.source);
    }
}

/* To ask for other cards on the command line is to override; to ask for a disk is not. */
static bool loses_a_resource(const struct setting *earlier, const struct setting *later)
{
    if (!gres_parse(later->value).count)
        return false;
    return (gres_cards(earlier).count && !gres_cards(later).count) ||
           (gres_without_cards(earlier) && !gres_without_cards(later));
}

void check_second_gres(struct lint *lint)
{
    ARRAY_EACH(setting, &lint->request->written) {
        const struct setting *winner = setting->id == OPT_GRES ? usurper(lint, setting) : NULL;

        if (!winner)
            continue;
        const bool was_to_add = loses_a_resource(setting, winner);
        if (was_to_add ||
            (lint_is_directive(winner) && winner->origin.layer == setting->origin.layer))
            lint_report(lint, winner->origin,
                        was_to_add ? text_format("for both, write --gres=%s,%s", setting->value,
                                                 winner->value)
                                   : "keep one of them",
                        "%s does not add to %s: it replaces it", setting_typed(winner),
                        lint_cite(setting));
    }
}
