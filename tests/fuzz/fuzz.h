/* What the fuzz targets share. Each defines fuzz_one(). */
#ifndef GSUB_TESTS_FUZZ_H
#define GSUB_TESTS_FUZZ_H

#include <stdint.h>
#include <stdlib.h>

#include "util/mem.h"
#include "util/text.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* `text` has `size` bytes, and a NUL after them. */
static void fuzz_one(const char *text, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct mem_mark *mark = mem_mark();

    fuzz_one(text_copy(size ? (const char *)data : "", size), size);
    mem_release(mark);
    return 0;
}

#endif
