#include "util/hosts.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "util/units.h"

enum {
    MOST_HOSTS = 100000,
    LONGEST_PATTERN = 4096,
};

/* Expands the first pair of brackets, and then whatever follows it. */
static bool expand_name(const char *done, const char *rest, struct strv *names)
{
    const char *open = strchr(rest, '[');

    if (!open) {
        strv_add(names, text_format("%s%s", done, rest));
        return names->count <= MOST_HOSTS;
    }
    const char *close = strchr(open, ']');
    if (!close)
        return false;
    const struct strv ranges = text_split(text_copy(open + 1, (size_t)(close - open) - 1), ",");
    ARRAY_EACH(range, &ranges) {
        const size_t width = strcspn(*range, "-");
        uint64_t first = 0;
        uint64_t last = 0;

        if (!units_parse_count(text_copy(*range, width), &first) ||
            !units_parse_count((*range)[width] ? *range + width + 1 : *range, &last) ||
            last < first)
            return false;
        for (; first <= last; first++) {
            if (!expand_name(text_format("%s%.*s%0*" PRIu64, done, (int)(open - rest), rest,
                                         (int)width, first),
                             close + 1, names))
                return false;
        }
    }
    return ranges.count > 0;
}

static size_t pattern_length(const char *list)
{
    bool in_brackets = false;
    size_t length = 0;

    for (; list[length] && (in_brackets || !strchr(", ", list[length])); length++)
        in_brackets = list[length] == '[' || (in_brackets && list[length] != ']');
    return length;
}

struct strv hosts_expand(const char *list)
{
    struct strv names = {0};

    if (!list || strpbrk(list, "/{*"))
        return names;
    while (*(list += strspn(list, ", "))) {
        const size_t length = pattern_length(list);
        if (length > LONGEST_PATTERN || !expand_name("", text_copy(list, length), &names))
            return (struct strv){0};
        list += length;
    }
    strv_sort_distinct(&names);
    return names;
}

const char *hosts_compress(const struct strv *names)
{
    struct strv pieces = {0};

    for (size_t i = 0, run = 1; i < names->count; i += run) {
        const char *name = names->items[i];
        size_t stem = strlen(name);
        uint64_t first = 0;

        while (stem && isdigit((unsigned char)name[stem - 1]))
            stem--;
        const int width = (int)strlen(name + stem);
        const bool is_numbered = units_parse_count(name + stem, &first);
        for (run = 1; is_numbered && i + run < names->count &&
                      text_equal(names->items[i + run], text_format("%.*s%0*" PRIu64, (int)stem,
                                                                    name, width, first + run));)
            run++;
        strv_add(&pieces, run == 1 ? name
                                   : text_format("%.*s[%s-%0*" PRIu64 "]", (int)stem, name,
                                                 name + stem, width, first + run - 1));
    }
    return strv_join(&pieces, ",");
}

size_t hosts_shared(const struct strv *a, const struct strv *b)
{
    size_t shared = 0;

    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const int order = strcmp(a->items[i], b->items[j]);

        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}
