#include "cluster/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/codec.h"
#include "util/file.h"
#include "util/places.h"
#include "util/private.h"

enum {
    LARGEST_FILE = 64 << 20
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* One home often serves several clusters, and several builds of gsub. */
static const char *cache_path(const struct local_slurm *local)
{
    const char *folder = places_cache();
    const char *key = text_format("%u\n%s\n%s\n%s", (unsigned)getuid(), or_empty(local->cluster),
                                  or_empty(local->conf), or_empty(getenv("SLURM_CONF_SERVER")));

    return folder ? text_format("%s/cluster-%016" PRIx64, folder, codec_signature(key)) : NULL;
}

static void code_cached(struct codec *codec, uint64_t *stamp, struct cached *cached)
{
    codec_number(codec, stamp);
    codec_number(codec, &cached->failed_at);
    codec_text(codec, &cached->failure);
    codec_number(codec, &cached->vetted_job);
    codec_number(codec, &cached->taken_at);
    if (cached->taken_at)
        codec_snapshot(codec, &cached->snapshot);
}

struct cached cache_read(const struct local_slurm *local)
{
    const char *path = cache_path(local);
    struct strbuf bytes = {0};
    struct cached cached = {0};
    uint64_t stamp = 0;

    if (!path || !private_read(path, LARGEST_FILE, &bytes))
        return cached;
    struct codec codec = codec_open(&bytes);
    code_cached(&codec, &stamp, &cached);
    return codec_finished(&codec) && stamp == local->settings.stamp ? cached : (struct cached){0};
}

void cache_write(const struct local_slurm *local, struct cached cached)
{
    const char *path = cache_path(local);
    uint64_t stamp = local->settings.stamp;
    struct codec codec = {0};

    if (!path || !file_make_folders(path_folder(path), S_IRWXU))
        return;
    cached.snapshot.queued.count = 0;
    code_cached(&codec, &stamp, &cached);
    const struct strbuf *bytes = codec_seal(&codec);
    file_replace(path, bytes->data, bytes->length);
}
