/* Changes to a job's options that keep the record which the diff shows. An edit never alters
 * another copy of the same job. */
#ifndef GSUB_PLAN_EDIT_H
#define GSUB_PLAN_EDIT_H

#include "request/layers.h"

/* Options that spell one thing share a topic, which is the id of the commonest of them. */
enum option_id edit_topic(enum option_id id);

/* The highest option of the same topic as `id`, or NULL. */
const struct setting *edit_rival(const struct layered *job, enum option_id id);

/* Takes an option out, if it is there. `reason` may be "". */
void edit_drop(struct layered *job, enum option_id id, const char *reason);

/* Gives an option a value. One that the user wrote with that very value stays, or comes back. */
void edit_put(struct layered *job, struct setting setting, const char *reason);

/* The same for a value of gsub's own making, which is always valid. */
void edit_put_text(struct layered *job, enum option_id id, const char *value, const char *reason);
void edit_put_number(struct layered *job, enum option_id id, uint64_t number, const char *reason);

/* Leaves only `rest` of a list or an expression, at its own layer; NULL or "" leaves nothing. */
void edit_reduce(struct layered *job, enum option_id id, const char *rest, const char *reason);

/* Adds an item to --gres: in front for a card, else behind. */
void edit_add_gres(struct layered *job, const char *item, bool is_card, const char *reason);

#endif
