#include "util/mem.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

/* Small objects share a block, except under the sanitizer, which must see every boundary. */
#if defined(__SANITIZE_ADDRESS__) || defined(GSUB_FUZZING)
#define SHARED_BLOCK 0
#else
#define SHARED_BLOCK 16384
#endif

struct mem_block {
    struct mem_block *older;
    alignas(max_align_t) char data[];
};

static struct mem_block *newest;
static char *room;
static size_t room_left;

static _Noreturn void give_up(void)
{
    fputs("gsub: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static char *add_block(size_t bytes)
{
    struct mem_block *block = NULL;

    if (__builtin_add_overflow(bytes, sizeof(*block), &bytes) || !(block = calloc(1, bytes)))
        give_up();
    block->older = newest;
    newest = block;
    return block->data;
}

void *mem_alloc(size_t count, size_t size)
{
    size_t bytes = 0;

    if (__builtin_mul_overflow(count, size, &bytes))
        give_up();
    if (!bytes || bytes > SHARED_BLOCK / 8)
        return add_block(bytes);
    bytes += -bytes % alignof(max_align_t);
    if (bytes > room_left) {
        room = add_block(SHARED_BLOCK);
        room_left = SHARED_BLOCK;
    }
    room_left -= bytes;
    room += bytes;
    return room - bytes;
}

const struct mem_block *mem_mark(void)
{
    room_left = 0;
    return newest;
}

void mem_release(const struct mem_block *mark)
{
    room_left = 0;
    while (newest != mark) {
        struct mem_block *block = newest;

        newest = block->older;
        free(block);
    }
}
