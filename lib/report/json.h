/* The plan, and messages, as JSON. The format is described in gsub(1). */
#ifndef GSUB_REPORT_JSON_H
#define GSUB_REPORT_JSON_H

#include <jansson.h>

#include "plan/plan.h"

/* The whole document. `job_id` is 0 where nothing was submitted. */
const char *report_json(const struct plan *plan, uint32_t job_id);

/* The document for a job that is refused. `plan` may be NULL. */
const char *report_json_errors(const struct plan *plan, const struct diags *errors);

/* For other documents. The caller owns each result, until it gives it to report_json_text(). */

json_t *report_json_plan(const struct plan *plan);
json_t *report_json_diags(const struct diags *list);

/* null for NULL. JSON cannot hold invalid UTF-8, so such text is escaped as for a terminal. */
json_t *report_json_string(const char *text);
json_t *report_json_strings(const struct strv *texts);

/* null for 0. */
json_t *report_json_amount(uint64_t amount);

/* Frees `document`. */
const char *report_json_text(json_t *document);

#endif
