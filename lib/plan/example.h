/* Runs the [example] sections of a profile, offline. */
#ifndef GSUB_PLAN_EXAMPLE_H
#define GSUB_PLAN_EXAMPLE_H

#include "site/site.h"

/* Adds a fault for each that does not give what it expects, and returns how many ran. An example
 * is about its own layer, so one that a higher layer may have changed is left out. */
size_t examples_run(const struct site *site, struct diags *faults);

#endif
