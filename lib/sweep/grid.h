/* The axes of --sweep NAME=VALUES. */
#ifndef GSUB_SWEEP_GRID_H
#define GSUB_SWEEP_GRID_H

#include "request/setting.h"

struct axis {
    const char *name;
    struct strv values; /* quoted for a shell */
    const struct setting *setting;
};

struct grid {
    ARRAY_OF(struct axis);
    uint64_t points; /* 1 with no axis */
};

/* An axis replaces one of the same name from a lower layer. */
bool grid_read(const struct settings *written, struct grid *grid, struct diag *error);

/* The length of the name that `text` begins with, or 0. */
size_t grid_name_length(const char *text);

/* The variable in which a job finds the axis's value. */
const char *grid_variable(const char *name);

#endif
