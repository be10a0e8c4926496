#include "cmd/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "util/endings.h"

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
    stream = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    endings_catch((struct sigaction){.sa_handler = say_and_end}, true);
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
