#include "util/places.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"

const char *places_self(void)
{
    static char path[PATH_MAX];

    if (!path[0] && readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
        return "";
    return path;
}

static const char *prefix(void)
{
    return path_folder(path_folder(places_self()));
}

static bool is_installed(void)
{
    return access(text_format("%s/share/gsub", prefix()), F_OK) == 0;
}

const char *places_data(const char *name)
{
    return text_format("%s/%s/%s", prefix(), is_installed() ? "share/gsub" : "etc", name);
}

const char *places_module(const char *name)
{
    if (is_installed())
        return text_format("%s/lib/gsub/%s", prefix(), name);
    return path_join(path_folder(places_self()), name);
}

const char *places_system(void)
{
    return "/etc/gsub";
}

static const char *user_folder(const char *variable, const char *in_home)
{
    const char *base = getenv(variable);
    const char *home = getenv("HOME");

    /* A relative value would make the working directory a source of settings. */
    if (base && base[0] == '/')
        return text_format("%s/gsub", base);
    return home && home[0] == '/' ? text_format("%s/%s/gsub", home, in_home) : NULL;
}

const char *places_config(void)
{
    return user_folder("XDG_CONFIG_HOME", ".config");
}

const char *places_cache(void)
{
    return user_folder("XDG_CACHE_HOME", ".cache");
}

const char *places_state(void)
{
    return user_folder("XDG_STATE_HOME", ".local/state");
}
