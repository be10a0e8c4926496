#include "cmd/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "util/array.h"

enum {
    LONGEST_LINE = 512
};

static char line[LONGEST_LINE];
static volatile sig_atomic_t length;
static int stream = -1; /* standard error itself is diverted while libslurm runs */

static void say_and_end(int number)
{
    if (length && write(stream, line, (size_t)length) < 0)
        length = 0;
    signal(number, SIG_DFL);
    raise(number);
}

static void install(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = say_and_end};

    stream = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction former;

        if (sigaction(endings[i], NULL, &former) == 0 && former.sa_handler == SIG_DFL)
            sigaction(endings[i], &action, NULL);
    }
}

void interrupt_says(const char *text)
{
    length = 0;
    if (!text)
        return;
    const int wanted = snprintf(line, sizeof(line), "gsub: interrupted: %s\n", text);
    length = wanted < LONGEST_LINE ? wanted : LONGEST_LINE - 1;
    if (stream < 0)
        install();
}
