/* The signals with which a user or a terminal ends a command. */
#ifndef GSUB_UTIL_ENDINGS_H
#define GSUB_UTIL_ENDINGS_H

#include <signal.h>
#include <stdbool.h>

enum {
    ENDING_COUNT = 4
};

struct endings {
    struct sigaction of[ENDING_COUNT];
};

/* Gives each of them `action`, unless it is ignored or, where this `yields`, has a handler already.
 * Returns what they had before. */
struct endings endings_catch(struct sigaction action, bool yields);
void endings_restore(const struct endings *former);

#endif
