#include "host/capture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/file.h"

enum {
    LOG_LIMIT = 16 * 1024 * 1024
};

static int real_stderr = -1;

static void flush_at_exit(void)
{
    fputs(capture_end(), stderr);
}

void capture_begin(void)
{
    static bool registered;
    const int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int sink = saved < 0 ? -1 : memfd_create("log", MFD_CLOEXEC);

    if (!registered)
        registered = atexit(flush_at_exit) == 0;
    if (sink >= 0 && dup2(sink, STDERR_FILENO) >= 0)
        real_stderr = saved;
    else if (saved >= 0)
        close(saved);
    if (sink >= 0)
        close(sink);
}

const char *capture_end(void)
{
    struct strbuf log = {0};

    if (real_stderr < 0)
        return "";
    if (lseek(STDERR_FILENO, 0, SEEK_SET) == 0)
        file_read_fd(STDERR_FILENO, LOG_LIMIT, &log);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;
    return strbuf_text(&log);
}

static const char *without(const char *line, const char *prefix)
{
    const char *rest = text_after(line, prefix);

    return rest ? rest : line;
}

const char *capture_plain(const char *log, const char *program)
{
    const struct strv lines = text_split(log, "\n");
    struct strv plain = {0};

    ARRAY_EACH(line, &lines)
        strv_add(&plain, without(without(*line, text_format("%s: ", program)), "error: "));
    return plain.count ? strv_join(&plain, "\n") : NULL;
}
