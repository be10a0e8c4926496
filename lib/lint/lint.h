/* Finds the faults that sbatch lets pass without a word. The only I/O is to see whether a
 * log is a folder, and only where there is a plan.
 *
 * Every finding names its rule, which is one of lint_rules or a profile's own. */
#ifndef GSUB_LINT_LINT_H
#define GSUB_LINT_LINT_H

#include "plan/plan.h"

/* request_use_script() for a script that may be faulty: it keeps every directive that can be read,
 * and adds a finding for each that cannot. */
void lint_use_script(struct request *request, const struct script *script, struct diags *findings);

/* Every fault of the script and its options. `plan` and `snapshot` are NULL where there is none. */
void lint_request(const struct request *request, const struct plan *plan,
                  const struct snapshot *snapshot, struct diags *findings);

/* What the site has against the job. `plan` may have failed, and `refusals` then say why. What
 * `findings` already has from lint_request() may make some of it moot. */
void lint_site(const struct plan *plan, const struct snapshot *snapshot,
               const struct diags *refusals, struct diags *findings);

/* Only the faults that silently change a job which is about to be sent, as warnings. */
void lint_submission(const struct plan *plan, const struct snapshot *snapshot, struct diags *notes);

/* The findings in the order of their lines, each once. */
struct diags lint_sorted(const struct diags *findings);

#endif
