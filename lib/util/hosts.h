/* Lists of nodes as Slurm writes them, such as gpu[01-04,07],login1, without libslurm. */
#ifndef GSUB_UTIL_HOSTS_H
#define GSUB_UTIL_HOSTS_H

#include "util/text.h"

/* Each name once, sorted. None for NULL, for the name of a file, for a list that is not valid, and
 * for one of more than 100,000 names. */
struct strv hosts_expand(const char *list);

/* A list that expands to `names`; it is short if neighbours follow each other. */
const char *hosts_compress(const struct strv *names);

/* How many names two results of hosts_expand() share. */
size_t hosts_shared(const struct strv *a, const struct strv *b);

#endif
