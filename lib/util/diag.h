/* What gsub has to say, and where the thing that it speaks of was written.
 *
 * A function that can fail returns false (or NULL) and fills the caller's `struct diag *error`.
 * Texts are lower case with no full stop, and hold users' text raw: it is escaped when shown. */
#ifndef GSUB_UTIL_DIAG_H
#define GSUB_UTIL_DIAG_H

#include "util/text.h"

/* Lowest precedence first. */
enum layer {
    LAYER_NONE,
    LAYER_PROFILE,
    LAYER_SBATCH, /* an #SBATCH line */
    LAYER_GSUB,   /* a #GSUB line */
    LAYER_ENVIRONMENT,
    LAYER_COMMAND,
};

struct origin {
    enum layer layer;
    const char *source; /* a file or a variable; NULL for the command line */
    unsigned line;      /* 0 for a whole file */
};

#define NOWHERE ((struct origin){0})

enum severity {
    SEVERITY_NOTE,
    SEVERITY_ADVICE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

struct diag {
    enum severity severity;
    const char *rule; /* a stable name for programs, or NULL */
    struct origin origin;
    const char *text;
    struct strv details; /* further lines */
    const char *basis;   /* where the limit that it speaks of is set; one of `details`, or NULL */
    const char *hint;    /* what to do about it, or NULL */
};

struct diags {
    ARRAY_OF(struct diag);
};

/* "train.sh:3", "SBATCH_QOS", or NULL where there is no source. */
const char *origin_text(struct origin origin);

const char *severity_name(enum severity severity);

void diag_set(struct diag *error, struct origin origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fills `error` and yields false, so that a failure takes one statement. */
#define FAIL(error, origin, ...) (diag_set(error, origin, __VA_ARGS__), false)

/* The same, with a hint, which may be NULL. */
#define FAIL_HINT(error, origin, advice, ...)                                                      \
    (diag_set(error, origin, __VA_ARGS__), (error)->hint = (advice), false)

/* Returns the new entry, for a hint to be added. */
struct diag *diags_add(struct diags *list, enum severity severity, const char *rule,
                       struct origin origin, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

#endif
