#include "cmd/pause.h"

#include <signal.h>
#include <unistd.h>

#include "util/array.h"

enum {
    PATIENCE_SECONDS = 3
};

static volatile sig_atomic_t asked;

static void note(int number)
{
    if (!asked)
        asked = number;
}

/* sbatch inherits the blocking of SIGINT, but lib/backend passes a SIGTERM on to it. */
static void lose_patience(int number)
{
    sigset_t pending;

    (void)number;
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1) {
        note(SIGINT);
        raise(SIGTERM);
    } else {
        alarm(PATIENCE_SECONDS);
    }
}

static void handle(int number, void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction former;

    if (sigaction(number, NULL, &former) == 0 && former.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static void mask_interrupt(int how)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigprocmask(how, &set, NULL);
}

void pause_begin(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        handle(endings[i], note);
    handle(SIGALRM, lose_patience);
    signal(SIGPIPE, SIG_IGN);
}

void pause_hold(void)
{
    mask_interrupt(SIG_BLOCK);
    alarm(PATIENCE_SECONDS);
}

void pause_allow(void)
{
    alarm(0);
    mask_interrupt(SIG_UNBLOCK);
}

int pause_asked(void)
{
    return asked;
}

void pause_end(void)
{
    if (asked) {
        signal(asked, SIG_DFL);
        raise(asked);
    }
}
