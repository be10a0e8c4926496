#include "cmd/wizard/command.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/quote.h"
#include "util/typed.h"

#define AMD_CARDS "mi[0-9]*"

static const struct {
    const char *suffix;
    const char *interpreter;
} sources[] = {{".py", "python"}, {".sh", "bash"}, {".R", "Rscript"}, {".jl", "julia"}};

const char *command_usual(const struct job *job)
{
    const struct strv cards = site_names(&job->context.planned_site, SECTION_GPU);

    ARRAY_EACH(card, &cards) {
        if (fnmatch(AMD_CARDS, *card, FNM_CASEFOLD) != 0)
            return "nvidia-smi";
    }
    return cards.count ? "rocm-smi" : "hostname";
}

static const char *interpreter_of(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (text_before(file, sources[i].suffix))
            return sources[i].interpreter;
    }
    return NULL;
}

static bool is_runnable(const char *program)
{
    return strchr(program, '/') ? file_exists(program) && access(program, X_OK) == 0
                                : local_program(program) != NULL;
}

/* The nodes may have what this machine lacks, so these are doubts, not refusals. */
static bool looks_right(const struct strv *words, struct diag *error)
{
    static const char insist[] = "correct it; if the nodes do have it, give the same answer again";
    const char *program = words->items[0];
    const char *source = words->count > 1 ? words->items[1] : "";
    const char *interpreter = interpreter_of(program);

    if (is_runnable(program))
        return !interpreter_of(source) || source[0] == '-' || file_exists(source) ||
               FAIL_HINT(error, NOWHERE, insist, "there is no file '%s' here", source);
    if (!file_exists(program))
        return FAIL_HINT(error, NOWHERE, insist, "there is no program or script '%s' here",
                         program);
    if (!interpreter && access(program, X_OK) == 0)
        return FAIL_HINT(error, NOWHERE, text_format("type ./%s", quote_command(words)),
                         "'%s' is in this folder, but not on PATH", program);
    return FAIL_HINT(error, NOWHERE,
                     interpreter ? text_format("type %s %s", interpreter, quote_command(words))
                                 : "name the program that runs it first",
                     "'%s' cannot be run by itself", program);
}

bool command_read(struct job *job, const char *line, struct strv *words, struct diag *error)
{
    const struct typed_line typed = typed_split(line);

    if (typed.is_open)
        return FAIL(error, NOWHERE, "a quote is not closed, or the line ends in a backslash");
    if (!typed.words.count || strchr("-#", typed.words.items[0][0]))
        return FAIL_HINT(error, NOWHERE, "begin with a program or a script, as in python train.py",
                         "'%s' is not a command", line);
    const char *first = typed.words.items[0];
    const bool is_script = script_is_meant(first, NULL);

    if (is_script && typed.needs_shell)
        return FAIL_HINT(error, NOWHERE, "write the arguments out, or put them in single quotes",
                         "a batch script takes no variables, patterns or redirections here");
    if (is_script) {
        strv_add_all(words, &typed.words);
        job->body = NULL;
    } else if (typed.needs_shell) {
        *words = text_split("-- bash -c", " ");
        strv_add(words, line);
        job->body = line;
    } else if (text_equal(line, command_usual(job)) || looks_right(&typed.words, error) ||
               ((is_runnable(first) || !file_exists(first)) && !job_doubts(job, line))) {
        strv_add(words, "--");
        strv_add_all(words, &typed.words);
        job->body = text_format("exec %s", quote_command(&typed.words));
    } else {
        return false;
    }
    return true;
}
