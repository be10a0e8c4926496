#include "request/indexes.h"

#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "util/units.h"

bool indexes_measure(const char *text, struct indexes *indexes)
{
    const struct strv ranges = text_split(text_copy(text, strcspn(text, "%")), ",[]");

    *indexes = (struct indexes){0};
    ARRAY_EACH(range, &ranges) {
        const struct strv words = text_split(*range, "-:");
        uint64_t first = 0;
        uint64_t step = 1;

        if (!words.count || words.count > 3 || !units_parse_count(words.items[0], &first))
            return false;
        uint64_t last = first;
        if ((words.count > 1 && !units_parse_count(words.items[1], &last)) ||
            (words.count > 2 && !units_parse_count(words.items[2], &step)) || last < first || !step)
            return false;
        indexes->count += (last - first) / step + 1;
        indexes->highest = MAX(indexes->highest, last);
    }
    return ranges.count;
}
