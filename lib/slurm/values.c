/* Options whose values are small languages. The common forms are read here, and the rest are left
 * to sbatch. */
#include "slurm/draft.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "util/env.h"
#include "util/units.h"

enum {
    DEFAULT_NICE = 100,
    DEFAULT_SIGNAL_SECONDS = 60,
};

/* A table of them ends in a NULL name. */
struct keyword {
    const char *name;
    uint64_t value;
};

static bool look_up(const struct keyword *table, const char *word, uint64_t *value)
{
    for (; table->name; table++) {
        if (strcasecmp(table->name, word) == 0) {
            *value = table->value;
            return true;
        }
    }
    return false;
}

static enum reckoning refuse_keyword(struct draft *draft, const struct setting *setting,
                                     const struct keyword *table)
{
    struct strv names = {0};

    for (; table->name; table++)
        strv_add(&names, table->name);
    return reckoning_bad_value(setting, strv_prose(&names, "or"), &draft->why);
}

/* now, now+90 and now+2hours. */
static bool read_relative(const char *text, time_t *moment)
{
    static const struct keyword units[] = {
        {"", 1},         {"second", 1},    {"seconds", 1},    {"minute", 60},
        {"minutes", 60}, {"hour", 3600},   {"hours", 3600},   {"day", 86400},
        {"days", 86400}, {"week", 604800}, {"weeks", 604800}, {0},
    };
    const char *delay = text_equal(text, "now") ? "0" : text_after(text, "now+");
    const size_t digits = delay ? strspn(delay, TEXT_DIGITS) : 0;
    uint64_t count = 0;
    uint64_t unit = 0;

    if (!digits || !units_parse_count(text_copy(delay, digits), &count) ||
        !look_up(units, delay + digits, &unit))
        return false;
    *moment = time(NULL) + (time_t)(count * unit);
    return true;
}

/* 2031-05-17, with T08:30 or T08:30:15. */
static bool read_absolute(const char *text, time_t *moment)
{
    static const char *const formats[] = {"%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"};

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm parts = {.tm_isdst = -1};
        const char *end = strptime(text, formats[i], &parts);

        /* strptime also takes single digits and a leap second, which Slurm does not. */
        if (end && !*end && strlen(text) == strlen(formats[i]) + 2 && parts.tm_sec < 60 &&
            !strpbrk(text, TEXT_BLANKS))
            return (*moment = mktime(&parts)) > 0;
    }
    return false;
}

static enum reckoning read_moment(struct draft *draft, const struct setting *setting,
                                  time_t *moment)
{
    if (read_relative(setting->value, moment) || read_absolute(setting->value, moment))
        return RECKONING_EXACT;
    return reckoning_unsure(setting, &draft->why);
}

enum reckoning draft_begin(struct draft *draft, const struct setting *setting)
{
    return read_moment(draft, setting, &draft->job.begin_time);
}

enum reckoning draft_deadline(struct draft *draft, const struct setting *setting)
{
    return read_moment(draft, setting, &draft->job.deadline);
}

enum reckoning draft_exclusive(struct draft *draft, const struct setting *setting)
{
    static const struct keyword modes[] = {
        {"", JOB_SHARED_NONE},     {"exclusive", JOB_SHARED_NONE}, {"oversubscribe", JOB_SHARED_OK},
        {"user", JOB_SHARED_USER}, {"mcs", JOB_SHARED_MCS},        {0},
    };
    uint64_t mode = 0;

    if (!look_up(modes, setting->value ? setting->value : "", &mode))
        return reckoning_unsure(setting, &draft->why);
    draft->job.shared = (uint16_t)mode;
    return RECKONING_EXACT;
}

enum reckoning draft_gres_flags(struct draft *draft, const struct setting *setting)
{
    static const struct keyword flags[] = {
        {"enforce-binding", GRES_ENFORCE_BIND}, {"disable-binding", GRES_DISABLE_BIND}, {0}};
    uint64_t flag = 0;

    if (!look_up(flags, setting->value, &flag))
        return reckoning_unsure(setting, &draft->why);
    draft->job.bitflags &= ~(uint64_t)(GRES_ENFORCE_BIND | GRES_DISABLE_BIND);
    draft->job.bitflags |= flag;
    return RECKONING_EXACT;
}

enum reckoning draft_kill_on_invalid_dep(struct draft *draft, const struct setting *setting)
{
    static const struct keyword answers[] = {{"yes", KILL_INV_DEP}, {"no", NO_KILL_INV_DEP}, {0}};
    uint64_t flag = 0;

    if (!look_up(answers, setting->value, &flag))
        return refuse_keyword(draft, setting, answers);
    draft->job.bitflags |= flag;
    return RECKONING_EXACT;
}

enum reckoning draft_mail_type(struct draft *draft, const struct setting *setting)
{
    static const struct keyword events[] = {
        {"NONE", 0},
        {"BEGIN", MAIL_JOB_BEGIN},
        {"END", MAIL_JOB_END},
        {"FAIL", MAIL_JOB_FAIL},
        {"REQUEUE", MAIL_JOB_REQUEUE},
        {"ALL", MAIL_JOB_BEGIN | MAIL_JOB_END | MAIL_JOB_FAIL | MAIL_JOB_REQUEUE |
                    MAIL_JOB_STAGE_OUT | MAIL_INVALID_DEPEND},
        {"INVALID_DEPEND", MAIL_INVALID_DEPEND},
        {"STAGE_OUT", MAIL_JOB_STAGE_OUT},
        {"TIME_LIMIT", MAIL_JOB_TIME100},
        {"TIME_LIMIT_90", MAIL_JOB_TIME90},
        {"TIME_LIMIT_80", MAIL_JOB_TIME80},
        {"TIME_LIMIT_50", MAIL_JOB_TIME50},
        {"ARRAY_TASKS", MAIL_ARRAY_TASKS},
        {0},
    };
    const struct strv words = text_split(setting->value, ",");
    uint64_t chosen = 0;
    bool none = false;

    /* sbatch passes over a word that it does not know, as long as it knows one. */
    ARRAY_EACH(word, &words) {
        uint64_t event = 0;

        none |= look_up(events, *word, &event) && !event;
        chosen |= event;
    }
    if (!chosen && !none)
        return refuse_keyword(draft, setting, events);
    if (SINCE(2505))
        draft->job.mail_type = 0;
    if (!none)
        draft->job.mail_type |= (uint16_t)chosen;
    return RECKONING_EXACT;
}

enum reckoning draft_nice(struct draft *draft, const struct setting *setting)
{
    const char *value = setting->value ? setting->value : "";
    const bool negative = *value == '-';
    uint64_t amount = DEFAULT_NICE;

    if (*value && (!units_parse_count(value + negative, &amount) || amount > NICE_OFFSET - 3))
        return reckoning_unsure(setting, &draft->why);
    draft->job.nice = (uint32_t)(negative ? NICE_OFFSET - amount : NICE_OFFSET + amount);
    return RECKONING_EXACT;
}

enum reckoning draft_no_kill(struct draft *draft, const struct setting *setting)
{
    static const struct keyword answers[] = {{"set", 1}, {"off", 0}, {"no", 0}, {0}};
    uint64_t survives = 1;

    if (setting->value && *setting->value && !look_up(answers, setting->value, &survives))
        return refuse_keyword(draft, setting, answers);
    if (survives)
        draft->job.kill_on_node_fail = 0;
    return RECKONING_EXACT;
}

enum reckoning draft_open_mode(struct draft *draft, const struct setting *setting)
{
    const int letter = tolower((unsigned char)*setting->value);

    if (letter != 'a' && letter != 't')
        return reckoning_bad_value(setting, "append or truncate", &draft->why);
    draft->job.open_mode = letter == 'a' ? OPEN_MODE_APPEND : OPEN_MODE_TRUNCATE;
    if (!SINCE(2411))
        env_set(&draft->variables, "SLURM_OPEN_MODE", letter == 'a' ? "a" : "t");
    return RECKONING_EXACT;
}

/* [B:|R:]SIGNAL[@SECONDS]. A repeat replaces the signal, but a B or an R stays. */
enum reckoning draft_signal(struct draft *draft, const struct setting *setting)
{
    static const struct keyword targets[] = {
        {"", 0},
        {"b:", KILL_JOB_BATCH},
        {"r:", KILL_JOB_RESV},
        {"br:", KILL_JOB_BATCH | KILL_JOB_RESV},
        {"rb:", KILL_JOB_BATCH | KILL_JOB_RESV},
        {0},
    };
    static const struct keyword signals[] = {
        {"hup", SIGHUP},   {"int", SIGINT},   {"quit", SIGQUIT},
        {"abrt", SIGABRT}, {"kill", SIGKILL}, {"alrm", SIGALRM},
        {"term", SIGTERM}, {"usr1", SIGUSR1}, {"usr2", SIGUSR2},
        {"urg", SIGURG},   {"cont", SIGCONT}, {"stop", SIGSTOP},
        {"tstp", SIGTSTP}, {"xcpu", SIGXCPU}, {0},
    };
    const char *text = text_lower(setting->value);
    const char *start = strchr(text, ':') ? strchr(text, ':') + 1 : text;
    const char *at = strchrnul(start, '@');
    const char *name = text_copy(start, (size_t)(at - start));
    uint64_t target = 0;
    uint64_t number = 0;
    uint64_t seconds = DEFAULT_SIGNAL_SECONDS;

    if (!look_up(targets, text_copy(text, (size_t)(start - text)), &target) ||
        !(units_parse_count(name, &number) ||
          look_up(signals, text_after(name, "sig") ? name + 3 : name, &number)) ||
        (*at && !units_parse_count(at + 1, &seconds)))
        return reckoning_unsure(setting, &draft->why);
    if (!number || number > UINT16_MAX || seconds > UINT16_MAX)
        return reckoning_bad_value(
            setting, "a signal and at most 65535 seconds, such as B:USR1@120", &draft->why);
    draft->job.warn_flags |= (uint16_t)target;
    draft->job.warn_signal = (uint16_t)number;
    draft->job.warn_time = (uint16_t)seconds;
    return RECKONING_EXACT;
}

enum reckoning draft_wait_all_nodes(struct draft *draft, const struct setting *setting)
{
    uint64_t answer = 0;

    if (!units_parse_count(setting->value, &answer))
        return reckoning_unsure(setting, &draft->why);
    if (answer > 1)
        return reckoning_bad_value(setting, "0 or 1", &draft->why);
    draft->job.wait_all_nodes = (uint16_t)answer;
    return RECKONING_EXACT;
}
