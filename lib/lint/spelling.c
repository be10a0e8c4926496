/* Values that Slurm takes otherwise than a shell or a reader would. */
#include <ctype.h>
#include <string.h>

#include "lint/rule.h"

/* `-output=x` is -o with the value `utput=x`. */
static bool lacks_a_dash(const struct setting *setting)
{
    const char *word = setting->typed.count == 1 ? setting->typed.items[0] : "--";

    return word[1] != '-' && strchr(word, '=') &&
           option_by_name(text_copy(word + 1, strcspn(word + 1, "=")), DIALECT_SBATCH);
}

void check_misread(struct lint *lint, const struct setting *setting)
{
    const char *value = setting->value;
    const char *hint = NULL;

    if (value[0] == '=')
        hint = text_format("write --%s%s", setting->name, value);
    else if (lacks_a_dash(setting))
        hint = text_format("write -%s", setting_typed(setting));
    else if (setting->typed.count > 1 && lint_is_directive(setting) && value[0] == '-' &&
             (value[1] == '-' || isalpha((unsigned char)value[1])))
        hint = "give it a value of its own, or remove it";
    if (setting->id == OPT_DEPENDENCY && !*value)
        lint_report(lint, setting->origin,
                    "if an id should be there, see what became of that submission",
                    "--dependency is empty, so the job waits for no other");
    else if (hint)
        lint_report(lint, setting->origin, hint, "--%s takes '%s' for its value", setting->name,
                    value);
}

static const char *line_of(const char *text, unsigned number)
{
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    return text_copy(text, strcspn(text, "\n"));
}

void check_cut(struct lint *lint, const struct setting *setting)
{
    if (!lint_is_directive(setting) || !lint_is_free_text(setting->id) || !setting->id ||
        !setting->typed.count)
        return;
    const char *line = line_of(lint_text(lint), setting->origin.line);
    const char *hash = strchr(line + (*line == '#'), '#');
    if (hash && isalnum((unsigned char)hash[1]) &&
        text_before(text_copy(line, (size_t)(hash - line)), setting_typed(setting)))
        lint_report(lint, setting->origin, "put the value in quotes, or a space before the comment",
                    "# begins a comment even inside a word, so --%s is only '%s'", setting->name,
                    setting->value);
}

static bool names_a_variable(const char *value)
{
    for (; (value = strchr(value, '$')); value++) {
        if (isalnum((unsigned char)value[1]) || (value[1] && strchr("_{(", value[1])))
            return true;
    }
    return false;
}

void check_unexpanded(struct lint *lint, const struct setting *setting)
{
    const bool is_log = setting->id == OPT_OUTPUT || setting->id == OPT_ERROR;
    const bool has_command = strchr(setting->value, '`') != strrchr(setting->value, '`');

    if (lint_is_path(setting->id) && setting->value[0] == '~')
        lint_report(lint, setting->origin, "write the full path",
                    "Slurm does not expand ~, so %s is under a folder of that name",
                    setting_typed(setting));
    else if (lint_is_directive(setting) && setting->id && setting->id != OPT_COMMENT &&
             (has_command || names_a_variable(setting->value)))
        lint_report(lint, setting->origin,
                    is_log ? "write it out, or use %u (user), %x (name), %j (job) or %a (index)"
                           : "write it out, or give the option on the command line",
                    "no shell reads a directive, so the %s in %s is not expanded",
                    has_command ? "`command`" : "$", setting_typed(setting));
}

static bool is_between(const char *value, char opening, char closing)
{
    const char *start = strchr(value, opening);

    return start && (start == value || start[-1] != '$') && start[1] != '"' &&
           strchr(start, closing);
}

void check_placeholder(struct lint *lint, const struct setting *setting)
{
    const bool may_hold_code =
        !setting->id || setting->id == OPT_COMMENT || setting->id == OPT_EXTRA;

    if (lint_is_directive(setting) && !may_hold_code &&
        (is_between(setting->value, '<', '>') || is_between(setting->value, '{', '}')))
        lint_report(lint, setting->origin, "fill it in", "%s still holds a template's placeholder",
                    setting_typed(setting));
}
