/* Cores and RAM for a candidate. What the user wrote stays; the profile fills the gaps. */
#ifndef GSUB_PLAN_SIZING_H
#define GSUB_PLAN_SIZING_H

#include "plan/wish.h"

/* Adds the cores and RAM that the profile advises, and completes the shape. */
bool sizing_fill(const struct wish *wish, struct candidate *candidate);

/* The largest node's cores or RAM (KEY_NODE_CPUS, KEY_NODE_RAM), live if known; 0 if unknown. */
uint64_t sizing_node(const struct candidate *candidate, enum key_id key);

/* Writes RAM per node as --mem, --mem-per-cpu or --mem-per-gpu, rounding up. */
void sizing_put_ram(struct layered *job, enum option_id option, const struct shape *shape,
                    uint64_t ram_per_node, const char *reason);

#endif
