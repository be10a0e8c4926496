/* The folders that hold profiles: shipped, /etc/gsub, each one in GSUB_PATH, then the user's. A
 * site's profile is the file NAME.ini in any or all of them. */
#ifndef GSUB_SITE_FOLDERS_H
#define GSUB_SITE_FOLDERS_H

#include "site/layer.h"

struct profile_folder {
    const char *path;
    enum author author;
    struct strv names;
};

/* Lowest first. */
struct profile_folders {
    ARRAY_OF(struct profile_folder);
};

struct profile_sources {
    ARRAY_OF(struct profile_source);
};

bool folders_find(struct profile_folders *folders, struct diag *error);

/* Every site's name, sorted. */
struct strv folders_names(const struct profile_folders *folders);

struct profile_source folder_source(const struct profile_folder *folder, const char *name);

/* The files of one site, lowest first. */
struct profile_sources folders_sources(const struct profile_folders *folders, const char *name);

#endif
