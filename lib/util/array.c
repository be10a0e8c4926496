#include "util/array.h"

#include <string.h>

#include "util/mem.h"

void *array_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count + 2 <= *capacity)
        return items;
    *capacity = 2 * count + 4;
    void *larger = mem_alloc(*capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}
