/* Counts, sizes in MiB and times in minutes. Parsers return false for anything else, and never
 * depend on the locale. */
#ifndef GSUB_UTIL_UNITS_H
#define GSUB_UTIL_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* A size's unit, in KiB. */
enum size_unit {
    UNIT_NONE = 0,
    UNIT_KIB = 1,
    UNIT_MIB = 1024,
    UNIT_GIB = 1024 * 1024,
    UNIT_TIB = 1024 * 1024 * 1024,
};

enum {
    MIB_PER_GIB = 1024,
    MINUTES_PER_HOUR = 60,
    MINUTES_PER_DAY = 24 * 60
};

#define MINUTES_UNLIMITED ((uint64_t)UINT32_MAX)

/* Digits only, up to INT32_MAX. */
bool units_parse_count(const char *text, uint64_t *count);

/* "1.5" gives 1500. */
bool units_parse_thousandths(const char *text, uint64_t *thousandths);

/* "30g", "1.5GB", "30 GiB": all units are binary, as Slurm's are. A bare number is in `bare`;
 * UNIT_NONE refuses one. Rounds up. */
bool units_parse_size(const char *text, enum size_unit bare, uint64_t *mib);

/* Slurm's forms: M, M:S, H:M:S, D-H, D-H:M, D-H:M:S, UNLIMITED. Seconds are not rounded. */
bool units_parse_slurm_time(const char *text, uint64_t *seconds);

/* "30m", "4h", "1.5h", "1d12h", "90 min". Rounds up. */
bool units_parse_duration(const char *text, uint64_t *minutes);

/* For a number that could not be read: a hint if it has a decimal comma, else NULL. */
const char *units_comma_hint(const char *text);

/* "82G", or "1536M" where gibibytes would not be exact. sbatch reads both. */
const char *units_size(uint64_t mib);

/* "04:00:00", "2-00:00:00" or "UNLIMITED". */
const char *units_slurm_time(uint64_t minutes);

/* "30 min", "4 h", "1 h 30 min", "720 h" or "unlimited". */
const char *units_duration(uint64_t minutes);

/* A value for --hours that gives `minutes`: "4", "0.5". */
const char *units_hours(uint64_t minutes);

/* "1 core", "8 cores". */
const char *units_plural(uint64_t count, const char *noun);

/* Rounds up. */
uint64_t units_divide(uint64_t total, uint64_t parts);

#endif
