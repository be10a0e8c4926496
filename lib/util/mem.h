/* The process's memory pool.
 *
 * What gsub allocates belongs to the pool unless a comment says otherwise, so callers free nothing
 * and values may share strings freely. A long loop bounds its use with mem_mark() and
 * mem_release(). Running out of memory ends the process. */
#ifndef GSUB_UTIL_MEM_H
#define GSUB_UTIL_MEM_H

#include <stddef.h>

struct mem_mark;

/* Zeroed room for `count` items of `size` bytes. Never NULL. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* mem_release(mark) frees all that was allocated since mem_mark() returned `mark`. An older array
 * or buffer that has grown since then is freed too, and must not be used again. */
const struct mem_mark *mem_mark(void);
void mem_release(const struct mem_mark *mark);

#endif
