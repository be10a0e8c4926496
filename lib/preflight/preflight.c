#include "preflight/preflight.h"

/* Not written yet: no check is made. */
void preflight_check(const struct plan *plan, const struct snapshot *snapshot,
                     bool may_be_rewritten, struct diags *found)
{
    (void)plan, (void)snapshot, (void)may_be_rewritten, (void)found;
}
