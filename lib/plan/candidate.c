#include "plan/candidate.h"

#include <inttypes.h>
#include <sys/param.h>

#include "util/units.h"

const struct entry *candidate_entry(const struct candidate *candidate, enum key_id key)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const struct entry *entry = section_entry(candidate->scopes[scope], key);

        if (entry)
            return entry;
    }
    return NULL;
}

uint64_t candidate_number(const struct candidate *candidate, enum key_id key, uint64_t otherwise)
{
    const struct entry *entry = candidate_entry(candidate, key);

    return entry ? entry->number : otherwise;
}

uint64_t candidate_limit(const struct candidate *candidate, enum key_id key, uint64_t least)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        least = MIN(least, section_number(candidate->scopes[scope], key, least));
    return least;
}

enum option_id candidate_option(const struct candidate *candidate, enum key_id key)
{
    const struct entry *entry = candidate_entry(candidate, key);

    if (entry)
        return option_by_name(entry->text, DIALECT_SBATCH);
    if (key == KEY_GPU_OPTION)
        return OPT_GRES;
    return key == KEY_CPU_OPTION ? OPT_CPUS_PER_TASK : OPT_MEM;
}

bool candidate_reject(struct candidate *candidate, enum verdict verdict, enum check check,
                      struct origin origin, const char *format, ...)
{
    const char *text = TEXT_OF_ARGUMENTS(format);

    candidate->verdict = verdict;
    candidate->objection =
        (struct objection){check, .diag = {SEVERITY_ERROR, .origin = origin, .text = text}};
    return false;
}

bool candidate_suggest(struct candidate *candidate, enum option_id instead_of, const char *words)
{
    candidate->objection.way_out = (struct way_out){instead_of, words};
    return false;
}

uint64_t candidate_charge(const struct section *card, const struct section *queue)
{
    const uint64_t usual = 1000;

    return section_number(card, KEY_CHARGE, usual) * section_number(queue, KEY_CHARGE, usual);
}

bool candidate_is_fit(const struct candidate *candidate)
{
    return candidate->verdict <= VERDICT_ELIGIBLE;
}

bool candidate_is_called(const struct candidate *candidate, const char *name)
{
    return candidate->card &&
           (card_is_called(candidate->card, name) || card_names_match(candidate->type, name));
}

const char *candidate_outcome(const struct candidate *candidate)
{
    if (candidate->verdict == VERDICT_CHOSEN)
        return "chosen";
    return candidate->objection.diag.text ? candidate->objection.diag.text : "it would fit";
}

const char *candidate_label(const struct candidate *candidate)
{
    return candidate->card ? card_label(candidate->card) : "no GPU";
}

const char *candidate_title(const struct candidate *candidate)
{
    if (!candidate->memory)
        return candidate_label(candidate);
    return text_format("%s (%" PRIu64 " GB)", candidate_label(candidate),
                       candidate->memory / MIB_PER_GIB);
}
