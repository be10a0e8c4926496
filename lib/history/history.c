#include "history/history.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/file.h"
#include "util/mem.h"
#include "util/places.h"
#include "util/private.h"

enum {
    MIB = 1 << 20,
    MICROSECONDS = 1000 * 1000,
    TIME_DIGITS = 17,
    /* One trim for about so many bytes saved, of which a record counts for at least a block. */
    TRIM_EVERY = 2 * MIB,
    BLOCK = 4096,
};

static const char *cluster_folder(const char *cluster)
{
    const char *state = places_state();
    struct strbuf name = {0};

    for (const char *at = cluster && *cluster ? cluster : "unnamed"; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("-_", *at))
            strbuf_add_char(&name, *at);
        else
            strbuf_addf(&name, "%%%02X", (unsigned char)*at);
    }
    return state ? text_format("%s/history/%s", state, strbuf_text(&name)) : NULL;
}

static bool read_name(const char *name, struct history_entry *entry)
{
    char *end = NULL;

    if (strspn(name, TEXT_DIGITS) != TIME_DIGITS || name[TIME_DIGITS] != '-')
        return false;
    const unsigned long long id = strtoull(name + TIME_DIGITS + 1, &end, 10);
    *entry = (struct history_entry){(uint32_t)id, strtoull(name, NULL, 10), NULL};
    return id && id <= UINT32_MAX && !*end;
}

/* Reads no more days than it needs. A `job_id` of 0 takes every job. */
static struct history_entries list_entries(const char *cluster, uint32_t job_id, size_t most)
{
    const char *top = cluster_folder(cluster);
    const struct strv days = private_list(top);
    struct history_entries entries = {0};
    struct history_entry entry;

    for (size_t day = days.count; day-- > 0 && entries.count < most;) {
        const char *folder = path_join(top, days.items[day]);
        const struct strv names = private_list(folder);

        for (size_t i = names.count; i-- > 0 && entries.count < most;) {
            if (read_name(names.items[i], &entry) && (!job_id || entry.job_id == job_id))
                ARRAY_PUSH(&entries, entry)->path = path_join(folder, names.items[i]);
        }
    }
    return entries;
}

struct history_entries history_recent(const char *cluster, size_t most)
{
    return list_entries(cluster, 0, most);
}

bool history_find(const char *cluster, uint32_t job_id, struct history_entry *entry)
{
    const struct history_entries found = list_entries(cluster, job_id, 1);

    if (found.count)
        *entry = found.items[0];
    return found.count;
}

bool history_read(const struct history_entry *entry, struct record *record, struct diag *error)
{
    struct strbuf bytes = {0};
    const char *fault = NULL;

    if (!private_read(entry->path, (size_t)HISTORY_MOST_MIB * MIB, &bytes))
        fault = errno == EPERM || errno == ELOOP
                    ? "is not a file that only you can write"
                    : text_format("cannot be read: %s", strerror(errno));
    else if (!record_decode(&bytes, record, error))
        fault = error->text;
    else if (record->job_id != entry->job_id)
        fault = "is another job's";
    return !fault || FAIL_HINT(error, ((struct origin){.source = entry->path}),
                               "submit the job anew from its script; the record may be deleted",
                               "the record of job %" PRIu32 " %s", entry->job_id, fault);
}

void history_trim(const char *cluster, size_t most_jobs, uint64_t most_bytes)
{
    const struct history_entries entries = history_recent(cluster, SIZE_MAX);
    uint64_t bytes = 0;
    size_t kept = 0;

    for (struct stat status; kept < entries.count && kept < most_jobs; kept++) {
        bytes += lstat(entries.items[kept].path, &status) == 0 ? (uint64_t)status.st_size : 0;
        if (kept && bytes > most_bytes)
            break;
    }
    /* The oldest first, so that a kill never leaves an id's earlier job without its later one. */
    for (size_t i = entries.count; i-- > kept;) {
        const char *folder = path_folder(entries.items[i].path);

        unlink(entries.items[i].path);
        if (i && !text_equal(folder, path_folder(entries.items[i - 1].path)))
            rmdir(folder);
    }
}

/* In a grandchild, which holds no pipe open and which nobody has to wait for. */
static void trim_later(const char *cluster)
{
    const pid_t child = fork();

    if (child == 0) {
        for (int fd = 0; fd < FD_SETSIZE; fd++)
            close(fd);
        if (fork() == 0)
            history_trim(cluster, HISTORY_MOST_JOBS, (uint64_t)HISTORY_MOST_MIB * MIB);
        _exit(EXIT_SUCCESS);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void write_new(const char *path, const struct strbuf *bytes)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, S_IRUSR | S_IWUSR);

    if (fd < 0 && errno == ENOENT && file_make_folders(path_folder(path), S_IRWXU))
        fd = open(path, flags, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return;
    file_write_fd(fd, bytes->data, bytes->length);
    close(fd);
}

void history_save(const char *cluster, const struct record *record)
{
    enum {
        SECONDS_PER_DAY = 24 * 60 * 60,
        PRIME = 1000003, /* spreads a coarse clock's readings */
    };
    const struct mem_mark *mark = mem_mark();
    const char *top = cluster_folder(cluster);
    const struct strbuf bytes = record_encode(record);
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t stamp = (uint64_t)now.tv_sec * MICROSECONDS + (uint64_t)now.tv_nsec / 1000;
    if (top)
        write_new(text_format("%s/%06jd/%0*" PRIu64 "-%" PRIu64, top,
                              (intmax_t)now.tv_sec / SECONDS_PER_DAY, TIME_DIGITS, stamp,
                              record->job_id),
                  &bytes);
    /* Chance takes the place of a counter, which would need a lock. */
    if (top && stamp * PRIME % TRIM_EVERY < (bytes.length < BLOCK ? BLOCK : bytes.length))
        trim_later(cluster);
    mem_release(mark);
}
