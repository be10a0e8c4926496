/* Suggestions for a mistyped name. */
#ifndef GSUB_UTIL_NEAREST_H
#define GSUB_UTIL_NEAREST_H

#include "util/text.h"

/* The name that `word` most resembles, whatever its case, or NULL if none is close. */
const char *nearest_name(const char *word, const struct strv *names);

/* A hint: "did you mean 'x'? The PLURAL are x, y and z". Either half may be missing. */
const char *nearest_hint(const char *word, const struct strv *names, const char *plural);

#endif
