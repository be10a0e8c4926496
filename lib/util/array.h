/* A growable array of any type. `{0}` is an empty one. Growing moves the items, so a pointer to
 * one is good only until the next push. */
#ifndef GSUB_UTIL_ARRAY_H
#define GSUB_UTIL_ARRAY_H

#include <stddef.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

/* The members of an array type: `struct cards { ARRAY_OF(struct card); };` */
#define ARRAY_OF(type)                                                                             \
    __typeof__(type) *items;                                                                       \
    size_t count;                                                                                  \
    size_t capacity

/* Appends a value, and yields a pointer to it. A zeroed item always follows the last one. */
#define ARRAY_PUSH(array, ...)                                                                     \
    __extension__({                                                                                \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        (array)->items = array_grow((array)->items, (array)->count, &(array)->capacity,            \
                                    sizeof(__typeof__(pushed_)[1]));                               \
        (array)->items[(array)->count] = pushed_;                                                  \
        &(array)->items[(array)->count++];                                                         \
    })

/* Declares `item`, a pointer to each element in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

/* For ARRAY_PUSH: `items`, or a larger copy, with room for two more than `count`. */
void *array_grow(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#endif
