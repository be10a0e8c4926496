#ifndef GSUB_UTIL_WRITABLE_H
#define GSUB_UTIL_WRITABLE_H

/* For an interface that only reads its argument, but does not declare it const. */
static inline void *writable(const void *pointer)
{
    const union {
        const void *given;
        void *returned;
    } both = {pointer};

    return both.returned;
}

#endif
