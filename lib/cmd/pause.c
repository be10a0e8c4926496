#include "cmd/pause.h"

#include <signal.h>

#include "util/array.h"

static volatile sig_atomic_t asked;

static void note(int number)
{
    if (!asked)
        asked = number;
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
    const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction former;

        if (sigaction(endings[i], NULL, &former) == 0 && former.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

void pause_hold(void)
{
    mask_interrupt(SIG_BLOCK);
}

void pause_allow(void)
{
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
