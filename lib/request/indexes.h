/* The indexes of a job array, as --array takes them: "1,4-20:2%5". */
#ifndef GSUB_REQUEST_INDEXES_H
#define GSUB_REQUEST_INDEXES_H

#include <stdbool.h>
#include <stdint.h>

struct indexes {
    uint64_t count; /* one that is listed twice counts twice */
    uint64_t highest;
};

bool indexes_measure(const char *text, struct indexes *indexes);

#endif
