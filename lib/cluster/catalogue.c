#include "cluster/catalogue.h"

#include <errno.h>
#include <string.h>

#include "util/file.h"
#include "util/ini_reader.h"
#include "util/units.h"

enum {
    LARGEST_FILE = 1 << 20
};

struct loader {
    struct catalogue *catalogue;
    struct model *model; /* NULL outside a [gpu] */
    struct diags faults;
};

static bool add_sizes(const struct strv *words, struct sizes *sizes)
{
    ARRAY_EACH(word, words) {
        uint64_t size = 0;

        if (!units_parse_size(*word, UNIT_NONE, &size) ||
            (sizes->count && size <= sizes->items[sizes->count - 1]))
            return false;
        ARRAY_PUSH(sizes, size);
    }
    return true;
}

static bool add_entry(struct loader *loader, const struct ini_line *line)
{
    const struct strv words = text_split(line->value, TEXT_BLANKS);
    struct model *model = loader->model;

    if (!model && text_equal(line->key, "filler"))
        strv_add_all(&loader->catalogue->filler, &words);
    else if (model && text_equal(line->key, "label"))
        model->label = line->value;
    else if (model && text_equal(line->key, "aliases"))
        strv_add_all(&model->spellings, &words);
    else if (model && text_equal(line->key, "memory"))
        return add_sizes(&words, &model->memory);
    else
        return model && text_equal(line->key, "host-memory") &&
               add_sizes(&words, &model->host_memory);
    return true;
}

static bool read_line(void *data, const struct ini_line *line)
{
    struct loader *loader = data;

    if (!line->key) {
        const char *name = text_after(line->section, "gpu ");

        loader->model =
            name ? ARRAY_PUSH(&loader->catalogue->models, (struct model){name, .label = name})
                 : NULL;
        if (name)
            strv_add(&loader->model->spellings, name);
    } else if (!add_entry(loader, line)) {
        diags_add(&loader->faults, SEVERITY_ERROR, NULL, line->origin,
                  "'%s = %s' has no meaning here", line->key, line->value);
    }
    return true;
}

bool catalogue_load(const char *path, struct catalogue *catalogue, struct diag *error)
{
    struct loader loader = {catalogue, .model = NULL};
    struct strbuf text = {0};

    if (!file_read(path, LARGEST_FILE, &text)) {
        return FAIL_HINT(error, NOWHERE, "install gsub again", "cannot read %s: %s", path,
                         strerror(errno));
    }
    ini_read(strbuf_text(&text), text.length, path, read_line, &loader, &loader.faults);
    if (!loader.faults.count)
        return true;
    const struct diag *first = &loader.faults.items[0];
    return FAIL(error, NOWHERE, "%s: %s", origin_text(first->origin), first->text);
}
