/* The table from a sweep's array indexes to its items. */
#ifndef GSUB_REPORT_ITEMS_H
#define GSUB_REPORT_ITEMS_H

#include <jansson.h>

#include "sweep/files.h"

/* `results` is NULL for a sweep that is only planned. */

/* Safe for a terminal. Of more than `most` items, the middle ones are left out. */
const char *report_items(const struct runner *runner, const struct results *results, size_t most,
                         bool colour);

/* The caller owns the result. */
json_t *report_items_json(const struct runner *runner, const struct results *results);

#endif
