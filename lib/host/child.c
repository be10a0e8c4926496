#include "host/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/endings.h"
#include "util/file.h"
#include "util/writable.h"

enum {
    CHUNK = 4096,
    PATIENCE_MS = 250,
    MOST_INTERRUPTED_WAITS = 12,
    STATUS_NOT_RUN = 127,
};

static struct endings former;
static volatile sig_atomic_t running;
static volatile sig_atomic_t caught;

static void forward(int number)
{
    caught = number;
    if (running)
        kill(running, number);
}

void child_hold_signals(void)
{
    caught = 0;
    former = endings_catch((struct sigaction){.sa_handler = forward}, false);
}

void child_pass_signal(void)
{
    endings_restore(&former);
    if (caught)
        raise(caught);
}

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* `streams` become its standard input, output and error. */
static _Noreturn void become(const struct strv *argv, const struct strv *env, const int streams[3])
{
    static const char *const none[] = {NULL};

    signal(SIGPIPE, SIG_DFL);
    child_pass_signal();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (streams[fd] >= 0 && dup2(streams[fd], fd) == fd)
            fcntl(fd, F_SETFD, 0);
    }
    execvpe(argv->items[0], writable(argv->items), writable(env->count ? env->items : none));
    dprintf(STDERR_FILENO, "gsub: error: cannot run %s: %s\n", argv->items[0], strerror(errno));
    _exit(STATUS_NOT_RUN);
}

bool child_start(struct child *child, const struct strv *argv, const struct strv *env,
                 const char *input, struct diag *error)
{
    int source = input ? file_in_memory(input) : -1;
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    pid_t pid = -1;

    /* Were it ignored, the exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    if ((!input || source >= 0) && pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0)
        become(argv, env, (const int[]){source, output[1], errors[1]});
    if (pid < 0) {
        diag_set(error, NOWHERE, "cannot run %s: %s", argv->items[0], strerror(errno));
        close_fd(&output[0]);
        close_fd(&errors[0]);
    } else {
        running = pid;
        if (caught)
            kill(pid, caught);
    }
    close_fd(&source);
    close_fd(&output[1]);
    close_fd(&errors[1]);
    *child = (struct child){pid, .output.fd = output[0], .errors.fd = errors[0]};
    return pid > 0;
}

static void read_stream(struct child_stream *stream)
{
    const ssize_t got = read(stream->fd, strbuf_reserve(&stream->text, CHUNK), CHUNK);

    if (got > 0)
        stream->text.length += (size_t)got;
    else if (got == 0 || errno != EINTR)
        close_fd(&stream->fd);
}

static bool has_exited(const struct child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void lose_patience(struct child *child)
{
    sigset_t pending;

    if (sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1 &&
        ++child->interrupted_waits == MOST_INTERRUPTED_WAITS)
        kill(child->pid, SIGTERM);
}

bool child_read(struct child *child)
{
    while (child->output.fd >= 0 || child->errors.fd >= 0) {
        struct pollfd fds[] = {{child->output.fd, POLLIN, 0}, {child->errors.fd, POLLIN, 0}};
        /* A wrapper may leave a process behind that keeps the pipes open. */
        const bool is_over = has_exited(child);

        if (poll(fds, COUNT_OF(fds), is_over ? 0 : PATIENCE_MS) <= 0) {
            if (is_over)
                return false;
            lose_patience(child);
            continue;
        }
        if (fds[0].revents)
            read_stream(&child->output);
        if (fds[1].revents)
            read_stream(&child->errors);
        return true;
    }
    return false;
}

int child_finish(struct child *child)
{
    int status = 0;

    close_fd(&child->output.fd);
    close_fd(&child->errors.fd);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    running = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : CHILD_KILLED + WTERMSIG(status);
}

bool child_run(struct child *child, const struct strv *argv, const struct strv *env, int *status,
               struct diag *error)
{
    child_hold_signals();
    const bool started = child_start(child, argv, env, "", error);
    while (child_read(child))
        continue;
    if (started)
        *status = child_finish(child);
    child_pass_signal();
    return started;
}
