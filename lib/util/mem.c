#include "util/mem.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* How far the pool is used. */
struct mem_mark {
    struct mem_block *newest;
    char *room; /* in the last shared block */
    size_t room_left;
};

static struct mem_mark pool;

static _Noreturn void give_up(void)
{
    fputs("gsub: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

/* Only a block that is used whole is cleared: a page that is never touched costs nothing. */
static char *add_block(size_t bytes, bool is_cleared)
{
    if (__builtin_add_overflow(bytes, sizeof(struct mem_block), &bytes))
        give_up();
    struct mem_block *block = is_cleared ? calloc(1, bytes) : malloc(bytes);
    if (!block)
        give_up();
    block->older = pool.newest;
    pool.newest = block;
    return block->data;
}

void *mem_alloc(size_t count, size_t size)
{
    size_t bytes = 0;

    if (__builtin_mul_overflow(count, size, &bytes))
        give_up();
    if (!bytes || bytes > SHARED_BLOCK / 8)
        return add_block(bytes, true);
    bytes += -bytes % alignof(max_align_t);
    if (bytes > pool.room_left) {
        pool.room = add_block(SHARED_BLOCK, false);
        pool.room_left = SHARED_BLOCK;
    }
    pool.room_left -= bytes;
    pool.room += bytes;
    return memset(pool.room - bytes, 0, bytes);
}

const struct mem_mark *mem_mark(void)
{
    const struct mem_mark before = pool;

    return memcpy(mem_alloc(1, sizeof(before)), &before, sizeof(before));
}

void mem_release(const struct mem_mark *mark)
{
    const struct mem_mark before = *mark;

    while (pool.newest != before.newest) {
        struct mem_block *block = pool.newest;
        pool.newest = block->older;
        free(block);
    }
    pool = before;
}
