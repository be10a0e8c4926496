#include "util/endings.h"

#include <stddef.h>

static const int numbers[ENDING_COUNT] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

struct endings endings_catch(struct sigaction action, bool yields)
{
    struct endings former = {0};

    for (size_t i = 0; i < ENDING_COUNT; i++) {
        sigaction(numbers[i], NULL, &former.of[i]);
        if (yields ? former.of[i].sa_handler == SIG_DFL : former.of[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    return former;
}

void endings_restore(const struct endings *former)
{
    for (size_t i = 0; i < ENDING_COUNT; i++)
        sigaction(numbers[i], &former->of[i], NULL);
}
