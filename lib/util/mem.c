#include "util/mem.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

/* One malloc per object, so that the sanitizers see every boundary. */
struct mem_block {
    struct mem_block *older;
    alignas(max_align_t) char data[];
};

static struct mem_block *newest;

void *mem_alloc(size_t count, size_t size)
{
    struct mem_block *block = NULL;
    size_t bytes = 0;

    if (!__builtin_mul_overflow(count, size, &bytes) &&
        !__builtin_add_overflow(bytes, sizeof(*block), &bytes))
        block = calloc(1, bytes);
    if (!block) {
        fputs("gsub: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    block->older = newest;
    newest = block;
    return block->data;
}

const struct mem_block *mem_mark(void)
{
    return newest;
}

void mem_release(const struct mem_block *mark)
{
    while (newest != mark) {
        struct mem_block *block = newest;

        newest = block->older;
        free(block);
    }
}
