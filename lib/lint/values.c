/* Valid values that seldom mean what their writer meant. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "lint/rule.h"
#include "request/indexes.h"
#include "util/file.h"
#include "util/units.h"

enum {
    HOURS_PER_DAY = 24,
    LEAST_LIKELY_MIB = 100,
};

static bool is_number(const char *value)
{
    return *value && !value[strspn(value, TEXT_DIGITS)];
}

/* 4:00 and 48:00 read as hours; 30:00 and 45:00 read as the minutes that they are. */
static bool reads_as_hours(const struct setting *time)
{
    const char *rest = time->value + strspn(time->value, TEXT_DIGITS);
    const bool is_whole_days = time->number % HOURS_PER_DAY == 0;

    if (!*rest)
        return is_whole_days && time->number <= UINT64_C(4) * HOURS_PER_DAY;
    return *rest == ':' && is_number(rest + 1) &&
           (time->number < HOURS_PER_DAY || time->number % (HOURS_PER_DAY / 2) == 0) &&
           time->number != MINUTES_PER_HOUR;
}

/* A bare 4 or 12 is more often hours than a test's minutes, but not surely enough for a warning. */
static bool may_be_hours(const struct setting *time)
{
    return is_number(time->value) && time->number > 2 && time->number < HOURS_PER_DAY &&
           time->number % 5 != 0;
}

void check_time(struct lint *lint, const struct setting *setting)
{
    const char *value = setting->value;

    if (setting->id != OPT_TIME && setting->id != OPT_TIME_MIN)
        return;
    if (reads_as_hours(setting) || (!lint->is_submission && may_be_hours(setting)))
        lint_report(lint, setting->origin,
                    text_format("write %s%s for hours, or %s for minutes", value,
                                is_number(value) ? ":00:00" : ":00",
                                units_slurm_time(setting->number)),
                    "%s means %s", setting_typed(setting), units_plural(setting->number, "minute"));
    else if (setting->id == OPT_TIME && !lint->is_submission && !value[strspn(value, "0:-")])
        lint_report(lint, setting->origin, "give a time, or write UNLIMITED if that is meant",
                    "%s asks for unlimited time, and waits for ever where there is a limit",
                    setting_typed(setting));
}

void check_memory(struct lint *lint, const struct setting *setting)
{
    const uint64_t mib = setting->number;
    const bool is_large_node = setting->id == OPT_MEM && (mib == 128 || mib == 192 || mib == 256);

    if (option_table[setting->id].type == VALUE_SIZE && setting->id != OPT_TMP && mib &&
        is_number(setting->value) && (mib < LEAST_LIKELY_MIB || is_large_node))
        lint_report(lint, setting->origin,
                    text_format("write %" PRIu64 "G, or %" PRIu64 "M if that is meant", mib, mib),
                    "%s means %" PRIu64 " MB", setting_typed(setting), mib);
}

void check_mail_user(struct lint *lint, const struct setting *setting)
{
    if (setting->id != OPT_MAIL_USER)
        return;
    const struct strv events = text_split("ALL BEGIN END FAIL NONE REQUEUE", " ");
    const struct strv words = text_split(setting->value, ",");
    if (!words.count)
        lint_report(lint, setting->origin, "give an address, or remove it", "--mail-user is empty");
    else if (strv_has(&events, words.items[0]))
        lint_report(lint, setting->origin, text_format("write --mail-type=%s", setting->value),
                    "%s sends mail to a user of that name", setting_typed(setting));
}

void check_export(struct lint *lint, const struct setting *setting)
{
    const struct strv items = text_split(setting->id == OPT_EXPORT ? setting->value : NULL, ",");
    bool assigns = false;

    ARRAY_EACH(item, &items) {
        if (strcasecmp(*item, "ALL") == 0 || strcasecmp(*item, "NONE") == 0 ||
            strcasecmp(*item, "NIL") == 0 || text_equal(*item, "PATH") ||
            text_after(*item, "PATH="))
            return;
        assigns |= strchr(*item, '=') != NULL;
    }
    /* The values stay out of the message: they may be secrets. */
    if (assigns)
        lint_report(
            lint, setting->origin, "begin the list with ALL, to add to your environment",
            "--export passes only what it lists, so the job lacks your current PATH and modules");
}

/* Another script that this one calls may hold the srun. */
static bool may_start_a_step(const char *text)
{
    static const char *const signs[] = {"srun", "mpirun", "mpiexec", "ibrun", ".sh", "$@"};

    for (const char *line; (line = text_next_line(&text));) {
        for (size_t i = 0; line[strspn(line, TEXT_BLANKS)] != '#' && i < COUNT_OF(signs); i++) {
            if (strstr(line, signs[i]))
                return true;
        }
    }
    return false;
}

void check_signal(struct lint *lint, const struct setting *setting)
{
    const char *text = lint->request->script.text;
    const char *colon = setting->id == OPT_SIGNAL ? strchr(setting->value, ':') : NULL;
    const char *letter = colon ? strpbrk(setting->value, "Bb") : NULL;

    if (setting->id != OPT_SIGNAL || !text || (letter && letter < colon) ||
        may_start_a_step(text) || settings_have(&lint->options, OPT_CHECKPOINT))
        return;
    lint_report(lint, setting->origin,
                text_format("start the program with srun, or write --signal=B%s%s and trap it",
                            colon ? "" : ":", setting->value),
                "%s reaches only what srun starts, and the script has no srun",
                setting_typed(setting));
}

void check_array_log(struct lint *lint, const struct setting *setting)
{
    if (setting->id != OPT_OUTPUT && setting->id != OPT_ERROR)
        return;
    const char *array = settings_value(&lint->options, OPT_ARRAY);
    const char *mode = settings_value(&lint->options, OPT_OPEN_MODE);
    struct indexes indexes;
    if (!array || !indexes_measure(array, &indexes) || indexes.count < 2 ||
        !indexes_share_log(setting->value) || (mode && text_after(text_lower(mode), "a")))
        return;
    lint_report(lint, setting->origin, "put %A_%a in the name",
                "all %" PRIu64 " tasks of the array write to %s, each over the others",
                indexes.count, setting->value);
}

static bool is_folder_here(const struct lint *lint, const char *path)
{
    const char *work = settings_value(&lint->options, OPT_CHDIR);

    return lint->plan && !lint->in_force[OPT_CLUSTERS] && *path && !strchr(path, '%') &&
           file_is_folder(path_join(work ? work : ".", path));
}

void check_log_folder(struct lint *lint, const struct setting *setting)
{
    const char *path = setting->value;

    if (setting->id != OPT_OUTPUT && setting->id != OPT_ERROR)
        return;
    const bool has_slash = text_before(path, "/");
    if (has_slash || text_equal(path_base(path), ".") || text_equal(path_base(path), "..") ||
        is_folder_here(lint, path))
        lint_report(lint, setting->origin,
                    text_format("name a file in it, as %s%s%%j.%s", path, has_slash ? "" : "/",
                                setting->id == OPT_OUTPUT ? "out" : "err"),
                    "%s names a folder, so the job fails at once and leaves no log",
                    setting_typed(setting));
}
