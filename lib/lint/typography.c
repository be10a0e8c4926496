/* What word processors and web pages make of a dash, a quote or a space. */
#include <string.h>

#include "lint/rule.h"

struct lookalike {
    const char *text;
    const char *plain;
    const char *noun;
};

static const struct lookalike lookalikes[] = {
    {"\u2010", "-", "a typographic dash"},   {"\u2011", "-", "a typographic dash"},
    {"\u2012", "-", "a typographic dash"},   {"\u2013", "-", "a typographic dash"},
    {"\u2014", "--", "a typographic dash"},  {"\u2015", "--", "a typographic dash"},
    {"\u2212", "-", "a typographic dash"},   {"\u2018", "'", "a typographic quote"},
    {"\u2019", "'", "a typographic quote"},  {"\u201C", "\"", "a typographic quote"},
    {"\u201D", "\"", "a typographic quote"}, {"\u201E", "\"", "a typographic quote"},
    {"\u00A0", " ", "a no-break space"},     {"\u202F", " ", "a no-break space"},
    {"\u200B", "", "an invisible space"},    {"\uFEFF", "", "an invisible space"},
};

/* A long option has two dashes, however many the typographic one seems to stand for. */
static const char *mend_dashes(const char *word)
{
    const char *name = word + strspn(word, "-");

    if (name == word || !option_by_name(text_copy(name, strcspn(name, "= ")), DIALECT_SBATCH))
        return word;
    return text_format("--%s", name);
}

bool lint_typography(struct diags *findings, struct origin origin, const char *word)
{
    const char *plain = word;
    const char *noun = NULL;

    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (!noun && strstr(word, lookalikes[i].text))
            noun = lookalikes[i].noun;
        plain = text_replace(plain, lookalikes[i].text, lookalikes[i].plain);
    }
    if (noun)
        diags_add(findings, SEVERITY_WARNING, lint_rules[RULE_TYPOGRAPHY].name, origin,
                  "'%s' holds %s", word, noun)
            ->hint = text_format("retype it as %s", mend_dashes(text_trim(plain)));
    return noun != NULL;
}

/* Inside a name or a path they may be meant; around it they are not. */
void check_typography(struct lint *lint, const struct setting *setting)
{
    bool is_suspect = !lint_is_free_text(setting->id);

    for (size_t i = 0; !is_suspect && i < COUNT_OF(lookalikes); i++) {
        const bool is_space = !*text_trim(lookalikes[i].plain);

        is_suspect = text_after(setting->value, lookalikes[i].text) ||
                     (is_space && text_before(setting->value, lookalikes[i].text));
    }
    if (is_suspect)
        lint_typography(lint->findings, setting->origin, setting_typed(setting));
}
