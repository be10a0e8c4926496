/* What each of several sites would make of one job. */
#ifndef GSUB_REPORT_SITES_H
#define GSUB_REPORT_SITES_H

#include <jansson.h>

#include "plan/plan.h"

struct site_answer {
    const char *site;
    const char *script;      /* or NULL */
    const struct plan *plan; /* NULL if the site cannot run the job */
    struct diags errors;     /* why not */
    struct diags warnings;
};

struct site_answers {
    ARRAY_OF(struct site_answer);
};

/* Wrapped to 80 columns, and safe for a terminal. Here and below, `heading` may be NULL. */
const char *report_sites(const struct site_answers *answers, const char *heading, bool colour);

const char *report_sites_markdown(const struct site_answers *answers, const char *heading);

/* An array, which the caller owns. */
json_t *report_sites_json(const struct site_answers *answers);

/* `text` as Markdown that shows just that text, on one line. */
const char *report_markdown_text(const char *text);

#endif
