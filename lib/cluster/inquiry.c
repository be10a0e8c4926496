#include "cluster/inquiry.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/file.h"

enum {
    CHUNK = 1 << 16
};

static void code_answer(struct codec *codec, const struct inquiry *inquiry, struct diag *error)
{
    codec_text(codec, &error->text);
    codec_text(codec, &error->hint);
    if (!error->text)
        inquiry->code(codec, inquiry->data);
}

static _Noreturn void answer(const struct local_slurm *local, const struct inquiry *inquiry,
                             int pipe_fd)
{
    /* The pipe may have taken the place of a closed standard stream. */
    const int out = fcntl(pipe_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int null = open("/dev/null", O_RDWR);
    struct diag error = {0};
    struct codec codec = {0};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    const struct slurm_api *slurm = module_load(local, &error);
    if (slurm && inquiry->ask(slurm, inquiry->data, &error))
        error = (struct diag){0};
    code_answer(&codec, inquiry, &error);
    const struct strbuf *bytes = codec_seal(&codec);
    _exit(!file_write_fd(out, bytes->data, bytes->length));
}

static int64_t milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* False if time runs out before the pipe closes. */
static bool collect(int fd, unsigned seconds, struct strbuf *bytes)
{
    const int64_t deadline = milliseconds() + (int64_t)seconds * 1000;

    for (int64_t left; (left = deadline - milliseconds()) > 0;) {
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)left) <= 0)
            continue;
        const ssize_t got = read(fd, strbuf_reserve(bytes, CHUNK), CHUNK);
        if (got == 0 || (got < 0 && errno != EINTR))
            return true;
        bytes->length += got < 0 ? 0 : (size_t)got;
    }
    return false;
}

static bool run_child(const struct local_slurm *local, const struct inquiry *inquiry,
                      struct strbuf *bytes, struct diag *error)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, NOWHERE, "cannot open a pipe: %s", strerror(errno));
    const pid_t child = fork();
    if (child == 0)
        answer(local, inquiry, ends[1]);
    const int cause = errno;
    close(ends[1]);
    const bool in_time = child > 0 && collect(ends[0], inquiry->seconds, bytes);
    close(ends[0]);
    if (child < 0)
        return FAIL(error, NOWHERE, "cannot start a process: %s", strerror(cause));
    if (!in_time)
        kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return in_time || FAIL_HINT(error, NOWHERE, "see whether it is up: scontrol ping",
                                "Slurm's controller did not answer within %u s", inquiry->seconds);
}

bool inquiry_make(const struct local_slurm *local, const struct inquiry *inquiry,
                  struct diag *error)
{
    struct strbuf bytes = {0};
    struct diag reported = {0};

    if (local->fault.text) {
        *error = local->fault;
        return false;
    }
    if (!run_child(local, inquiry, &bytes, error))
        return false;
    struct codec codec = codec_open(&bytes);
    code_answer(&codec, inquiry, &reported);
    if (!codec_finished(&codec)) {
        return FAIL_HINT(error, NOWHERE, "Slurm's own commands say why: sinfo",
                         "libslurm gave up before it had an answer");
    }
    return !reported.text || FAIL_HINT(error, NOWHERE, reported.hint, "%s", reported.text);
}
