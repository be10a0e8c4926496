#include "site/folders.h"

#include <stdlib.h>
#include <strings.h>

#include "util/file.h"
#include "util/places.h"

static void add_folder(struct profile_folders *folders, const char *path, enum author author)
{
    if (path)
        ARRAY_PUSH(folders, {path, author, file_list(path, ".ini")});
}

bool folders_find(struct profile_folders *folders, struct diag *error)
{
    const struct strv labs = text_split(getenv("GSUB_PATH"), ":");
    const struct origin origin = {LAYER_ENVIRONMENT, "GSUB_PATH", 0};

    *folders = (struct profile_folders){0};
    add_folder(folders, places_data("sites"), AUTHOR_SHIPPED);
    add_folder(folders, places_system(), AUTHOR_ADMINISTRATOR);
    ARRAY_EACH(lab, &labs) {
        if (**lab != '/')
            return FAIL_HINT(error, origin, "give the folder's whole path",
                             "'%s' is relative, and no profile is read from the working directory",
                             *lab);
        add_folder(folders, *lab, AUTHOR_USER);
    }
    add_folder(folders, places_config(), AUTHOR_USER);
    return true;
}

struct strv folders_names(const struct profile_folders *folders)
{
    struct strv names = {0};

    ARRAY_EACH(folder, folders) {
        ARRAY_EACH(name, &folder->names)
            strv_add(&names, text_lower(*name));
    }
    strv_sort_distinct(&names);
    return names;
}

struct profile_source folder_source(const struct profile_folder *folder, const char *name)
{
    return (struct profile_source){TEXT_JOIN(folder->path, "/", name, ".ini"),
                                   .author = folder->author};
}

struct profile_sources folders_sources(const struct profile_folders *folders, const char *name)
{
    struct profile_sources sources = {0};

    ARRAY_EACH(folder, folders) {
        ARRAY_EACH(file, &folder->names) {
            if (strcasecmp(*file, name) == 0)
                ARRAY_PUSH(&sources, folder_source(folder, *file));
        }
    }
    return sources;
}
