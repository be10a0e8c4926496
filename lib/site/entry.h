/* Turns the text of a profile's value into the type that its key has. */
#ifndef GSUB_SITE_ENTRY_H
#define GSUB_SITE_ENTRY_H

#include "site/site.h"

/* Fills the value of an entry that has its key, text and origin. The text is not empty. */
bool entry_parse(struct entry *entry, struct diag *error);

/* For TYPE_SWITCH, TYPE_COUNT, TYPE_SIZE, TYPE_TIME and TYPE_FACTOR. `name` is for the message. */
bool entry_parse_number(enum key_type type, const char *name, const char *text,
                        struct origin origin, uint64_t *number, struct diag *error);

/* A list's words, between blanks or commas. */
struct strv entry_split_words(const char *text);

#endif
