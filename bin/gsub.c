#include <unistd.h>

#include "cmd/complete.h"
#include "cmd/verbs.h"
#include "util/file.h"

int main(int argc, char **argv)
{
    /* Under sbatch's name, every word means what it does to sbatch. */
    const bool has_verbs = argc > 0 && !text_equal(path_base(argv[0]), "sbatch");
    const struct verb *verb = has_verbs && argc > 1 ? verb_find(argv[1]) : NULL;
    struct strv words = {0};

    if (has_verbs && argc == 1 && isatty(STDIN_FILENO) && isatty(STDERR_FILENO))
        return cmd_wizard(&words);
    if (has_verbs && argc == 3 && text_equal(argv[1], COMPLETE_WORD))
        return complete_line(argv[2]);
    for (int i = verb ? 2 : 1; i < argc; i++)
        strv_add(&words, argv[i]);
    return verb ? verb->run(&words) : cmd_submit(&words);
}
