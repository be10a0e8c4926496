#include "site/detected.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "site/detect.h"
#include "util/file.h"
#include "util/places.h"
#include "util/private.h"

enum {
    LONGEST_FILE = 1024,
    /* A second change within one tick of a file system's clock would leave the dates as they are.
     */
    SETTLING_SECONDS = 2,
};

/* One home often serves several hosts, and several installations of gsub. NULL without a home. */
static const char *cache_path(const struct profile_folders *folders, const char *cluster,
                              const char *host)
{
    const char *cache = places_cache();
    uint64_t key = text_hash_on(text_hash_on(text_hash_on(0, GSUB_VERSION), cluster), host);

    ARRAY_EACH(folder, folders)
        key = text_hash_on(key, folder->path);
    return cache ? text_format("%s/site-%016" PRIx64, cache, key) : NULL;
}

/* Of every profile. 0 if one has only just changed. */
static uint64_t stamp_of(const struct profile_folders *folders, const char *cache)
{
    const time_t settled = time(NULL) - SETTLING_SECONDS;
    uint64_t stamp = text_hash_on(0, cache);

    ARRAY_EACH(folder, folders) {
        ARRAY_EACH(name, &folder->names) {
            const char *path = folder_source(folder, *name).label;
            struct stat status;
            if (stat(path, &status) != 0 || status.st_ctime >= settled)
                return 0;
            const uint64_t facts[] = {text_hash_on(stamp, path), status.st_ino,
                                      (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                                      (uint64_t)status.st_ctim.tv_nsec};
            stamp = text_hash((const char *)facts, sizeof(facts));
        }
    }
    return stamp;
}

/* The sum covers the name too, so a damaged file is never believed. */
static const char *stored_form(uint64_t stamp, const char *name)
{
    return text_format("%016" PRIx64 " %s", text_hash_on(stamp, name), name);
}

bool detected_site(const struct profile_folders *folders, const char *cluster, const char *host,
                   const char **name, struct diag *error)
{
    const char *path = cache_path(folders, cluster, host);
    const uint64_t stamp = path ? stamp_of(folders, path) : 0;
    struct strbuf stored = {0};
    const char *blank = stamp && private_read(path, LONGEST_FILE, &stored)
                            ? strchr(strbuf_text(&stored), ' ')
                            : NULL;

    if (blank && text_equal(stored.data, stored_form(stamp, blank + 1))) {
        *name = blank[1] ? blank + 1 : NULL;
        return true;
    }
    struct detection found;
    if (!detect_site(folders, cluster, host, &found, error))
        return false;
    *name = found.name;
    const char *text = stored_form(stamp, *name ? *name : "");
    if (stamp && !found.is_partial && file_make_folders(path_folder(path), S_IRWXU))
        file_replace(path, text, strlen(text));
    return true;
}
