#include "util/nearest.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_WORD = 64,
    MOST_LISTED = 30
};

/* Edits that turn `a` into `b`; swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strlen(a);
    const size_t columns = strlen(b);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(gap, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *nearest_name(const char *word, const struct strv *names)
{
    const char *lower = text_lower(word);
    const size_t tolerated = MAX(strlen(word) / 3, 1) + (strlen(word) > 3);
    const char *best = NULL;
    size_t least = tolerated + 1;

    ARRAY_EACH(name, names) {
        const char *other = text_lower(*name);
        size_t edits = distance(lower, other);

        /* "training" for "train", or "4090" for "rtx_4090". */
        if (MIN(strlen(lower), strlen(other)) > 2 && (strstr(lower, other) || strstr(other, lower)))
            edits = MIN(edits, tolerated);
        if (edits < least) {
            least = edits;
            best = *name;
        }
    }
    return best;
}

const char *nearest_hint(const char *word, const struct strv *names, const char *plural)
{
    const char *nearest = nearest_name(word, names);

    if (!names->count || names->count > MOST_LISTED)
        return nearest ? text_format("did you mean '%s'?", nearest) : NULL;
    if (!nearest)
        return text_format("the %s are %s", plural, strv_prose(names, "and"));
    return text_format("did you mean '%s'? The %s are %s", nearest, plural,
                       strv_prose(names, "and"));
}
