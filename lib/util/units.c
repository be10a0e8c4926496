#include "util/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "util/text.h"

#define MILLION UINT64_C(1000000)

/* A decimal number: whole part and millionths. */
struct decimal {
    uint64_t whole;
    uint64_t millionths;
};

uint64_t units_divide(uint64_t total, uint64_t parts)
{
    return parts ? total / parts + (total % parts != 0) : total;
}

static bool read_digits(const char **text, uint64_t *number)
{
    const char *start = *text;

    for (*number = 0; isdigit((unsigned char)**text); (*text)++) {
        *number = *number * 10 + (uint64_t)(**text - '0');
        if (*number > INT32_MAX)
            return false;
    }
    return *text != start;
}

static bool read_decimal(const char **text, struct decimal *number)
{
    *number = (struct decimal){0};
    if (**text != '.' && !read_digits(text, &number->whole))
        return false;
    if (**text != '.')
        return true;
    if (!isdigit((unsigned char)*++*text))
        return false;
    for (uint64_t weight = MILLION / 10; isdigit((unsigned char)**text); (*text)++, weight /= 10)
        number->millionths += weight * (uint64_t)(**text - '0');
    return true;
}

static uint64_t scaled(struct decimal number, uint64_t factor)
{
    return number.whole * factor + units_divide(number.millionths * factor, MILLION);
}

bool units_parse_count(const char *text, uint64_t *count)
{
    return read_digits(&text, count) && !*text;
}

bool units_parse_thousandths(const char *text, uint64_t *thousandths)
{
    struct decimal number;

    if (!read_decimal(&text, &number) || *text)
        return false;
    *thousandths = scaled(number, 1000);
    return true;
}

bool units_parse_size(const char *text, enum size_unit bare, uint64_t *mib)
{
    static const char letters[] = "kmgt";
    static const enum size_unit units[] = {UNIT_KIB, UNIT_MIB, UNIT_GIB, UNIT_TIB};
    struct decimal number;
    enum size_unit unit = bare;

    if (!read_decimal(&text, &number))
        return false;
    text += strspn(text, " ");
    if (*text) {
        const char *letter = strchr(letters, tolower((unsigned char)*text++));

        if (!letter || (*text && strcasecmp(text, "b") != 0 && strcasecmp(text, "ib") != 0))
            return false;
        unit = units[letter - letters];
    }
    *mib = units_divide(scaled(number, unit), UNIT_MIB);
    return unit != UNIT_NONE;
}

bool units_parse_slurm_time(const char *text, uint64_t *seconds)
{
    uint64_t days = 0;
    uint64_t field[3] = {0};
    size_t fields = 0;
    const bool has_days = strchr(text, '-') != NULL;

    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0 ||
        strcmp(text, "-1") == 0) {
        *seconds = MINUTES_UNLIMITED * 60;
        return true;
    }
    if (has_days && (!read_digits(&text, &days) || *text++ != '-'))
        return false;
    /* "2-" is two days. */
    for (bool more = *text || !has_days; more; text += more) {
        if (fields == COUNT_OF(field) || !read_digits(&text, &field[fields++]))
            return false;
        more = *text == ':';
    }
    if (has_days || fields == 3)
        *seconds = ((days * 24 + field[0]) * 60 + field[1]) * 60 + field[2];
    else
        *seconds = field[0] * 60 + field[1];
    return !*text && *seconds <= INT32_MAX;
}

bool units_parse_duration(const char *text, uint64_t *minutes)
{
    static const struct {
        const char *names;
        uint64_t seconds;
    } units[] = {
        {" d day days ", 86400},
        {" h hr hrs hour hours ", 3600},
        {" m min mins minute minutes ", 60},
        {" s sec secs second seconds ", 1},
    };
    uint64_t seconds = 0;
    size_t unit = 0;

    text = text_lower(text);
    do {
        struct decimal number;

        if (!read_decimal(&text, &number))
            return false;
        text += strspn(text, " ");
        const size_t length = strspn(text, TEXT_SMALL_LETTERS);
        const char *name = text_format(" %.*s ", (int)length, text);
        while (unit < COUNT_OF(units) && !strstr(units[unit].names, name))
            unit++;
        if (unit == COUNT_OF(units))
            return false;
        /* To the nearest second, so that 0.1667 hours is ten minutes and not eleven. */
        seconds += (scaled(number, units[unit++].seconds * 1000) + 500) / 1000;
        text += length + strspn(text + length, " ");
    } while (*text);
    *minutes = units_divide(seconds, 60);
    return seconds <= INT32_MAX;
}

const char *units_comma_hint(const char *text)
{
    const char *comma = text + strspn(text, TEXT_DIGITS);
    const size_t decimals = comma > text && *comma == ',' ? strspn(comma + 1, TEXT_DIGITS) : 0;

    if (!decimals || strchr(comma + 1, ','))
        return NULL;
    const char *fraction = text_replace(text, ",", ".");
    if (decimals != 3)
        return text_format("write %s, with a point", fraction);
    return text_format("write %s for thousands, or %s for a fraction", text_replace(text, ",", ""),
                       fraction);
}

const char *units_size(uint64_t mib)
{
    if (mib && mib % MIB_PER_GIB == 0)
        return text_format("%" PRIu64 "G", mib / MIB_PER_GIB);
    return text_format("%" PRIu64 "M", mib);
}

const char *units_slurm_time(uint64_t minutes)
{
    const char *clock =
        text_format("%02" PRIu64 ":%02" PRIu64 ":00", minutes % MINUTES_PER_DAY / MINUTES_PER_HOUR,
                    minutes % MINUTES_PER_HOUR);

    if (minutes >= MINUTES_UNLIMITED)
        return "UNLIMITED";
    if (minutes < MINUTES_PER_DAY)
        return clock;
    return text_format("%" PRIu64 "-%s", minutes / MINUTES_PER_DAY, clock);
}

const char *units_duration(uint64_t minutes)
{
    const uint64_t hours = minutes / MINUTES_PER_HOUR;
    const uint64_t rest = minutes % MINUTES_PER_HOUR;

    if (minutes >= MINUTES_UNLIMITED)
        return "unlimited";
    if (!hours)
        return text_format("%" PRIu64 " min", rest);
    if (!rest)
        return text_format("%" PRIu64 " h", hours);
    return text_format("%" PRIu64 " h %" PRIu64 " min", hours, rest);
}

const char *units_hours(uint64_t minutes)
{
    /* Rounded down, since reading it back rounds up. */
    const uint64_t hundredths = minutes * 100 / MINUTES_PER_HOUR;

    if (hundredths % 100 == 0)
        return text_format("%" PRIu64, hundredths / 100);
    if (hundredths % 10 == 0)
        return text_format("%" PRIu64 ".%" PRIu64, hundredths / 100, hundredths % 100 / 10);
    return text_format("%" PRIu64 ".%02" PRIu64, hundredths / 100, hundredths % 100);
}

const char *units_plural(uint64_t count, const char *noun)
{
    return text_format("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}
