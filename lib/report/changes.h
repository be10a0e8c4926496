/* What differs between the options that were written and those that are sent. */
#ifndef GSUB_REPORT_CHANGES_H
#define GSUB_REPORT_CHANGES_H

#include "plan/plan.h"

struct change {
    bool is_addition;
    const struct setting *setting;
    const char *reason; /* never NULL, perhaps "" */
};

struct changes {
    ARRAY_OF(struct change);
};

/* gsub's own changes, each removal beside the addition that replaces it. `with_overrides` adds the
 * directives that the user's own options replace. */
struct changes changes_of(const struct plan *plan, bool with_overrides);

/* Whether a written setting is sent just as it stands. */
bool changes_keep(const struct plan *plan, const struct setting *written);

#endif
