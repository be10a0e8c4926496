/* What `gsub gpus` prints: each model with its memory, its limits and how many are free. */
#ifndef GSUB_REPORT_GPUS_H
#define GSUB_REPORT_GPUS_H

#include "plan/inventory.h"

struct gpus_view {
    const struct site *site;
    const struct snapshot *snapshot; /* NULL offline, where nothing is known to be free */
    const char *account;             /* NULL for the default one */
    bool is_judged;                  /* the candidates were tried against some intent */
    struct inventory inventory;      /* see report_gpus_select() */
};

struct tally {
    uint64_t total;
    uint64_t free;
    uint64_t down;
    uint64_t per_node;
};

/* The cards that the site has and offers, smallest first. */
struct inventory report_gpus_select(const struct candidates *candidates);

struct tally report_gpus_count(const struct stock *stock);

/* Where the table would be wider than `width`, each card's queues stand under it. */
const char *report_gpus(const struct gpus_view *view, bool colour, size_t width);
const char *report_gpus_json(const struct gpus_view *view, const struct diags *errors);

#endif
