/* The items of --gres and of the --gpus options, and the GPU request that they add up to. */
#ifndef GSUB_REQUEST_GRES_H
#define GSUB_REQUEST_GRES_H

#include "request/setting.h"

/* NAME[:TYPE][:COUNT] */
struct gres_item {
    const char *text;
    const char *name;
    const char *type; /* or NULL */
    uint64_t count;   /* 1 if it has none; K, M, G and T multiply by powers of 1024 */
};

struct gres_items {
    ARRAY_OF(struct gres_item);
};

/* A comma list as --gres takes it. NULL and "none" give no items. */
struct gres_items gres_parse(const char *list);

/* What a setting asks for of a card or a part of one: all of a --gpus option, the gpu, shard and
 * mps items of --gres or --tres-per-task, and nothing of any other. */
struct gres_items gres_cards(const struct setting *setting);

/* The value of `setting` without gres_cards(); NULL if nothing is left. */
const char *gres_without_cards(const struct setting *setting);

uint64_t gres_total(const struct gres_items *items);

/* NAME:TYPE:COUNT, less whichever of the first two is NULL. */
const char *gres_spell(const char *name, const char *type, uint64_t count);

#endif
