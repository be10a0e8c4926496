/* Fills in a log's name as slurmstepd does. libslurm's own call knows only some of the patterns. */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "jobs/log.h"
#include "request/series.h"
#include "util/file.h"

enum {
    WIDEST_NUMBER = 10
};

/* What %a gives outside an array. */
#define SLURM_NO_TASK UINT64_C(4294967294)

static const char *padded(uint64_t number, int width)
{
    return text_format("%0*" PRIu64, width, number);
}

/* NULL if the value is not known. `as_glob` stands a * for what may be other than it seems. */
static const char *value_of(char letter, int width, const struct job_status *job, bool as_glob)
{
    const uint64_t task = job->task == NO_TASK ? SLURM_NO_TASK : job->task;

    switch (letter) {
    case 'A':
        return padded(status_submission(job), width);
    case 'a':
        return padded(task, width);
    case 'b':
        return padded(task % 10, width);
    case 'J':
    case 'j':
        return job->id ? padded(job->id, width) : NULL;
    case 'N':
        return as_glob ? "*" : job->first_node;
    case 'r': /* until the next run starts, the log is the last one's */
        return padded(job->restarts - (job->restarts && job->phase == PHASE_PENDING), width);
    case 'S':
        return as_glob ? "*" : NULL;
    case 's':
        return "batch";
    case 'u':
        return job->user;
    case 'x':
        return job->name;
    case '%':
        return "%";
    default:
        return padded(0, width);
    }
}

static const char *fill(const char *pattern, const struct job_status *job, bool as_glob,
                        struct diag *error)
{
    const char *letters = SINCE(2511)   ? "%AaJjNnstuxbrS"
                          : SINCE(2411) ? "%AaJjNnstuxb"
                                        : "%AaJjNnstux";
    struct strbuf path = {0};

    /* A backslash anywhere turns the patterns off. */
    for (const char *at = pattern; *at; at++) {
        const size_t digits = *at == '%' ? strspn(at + 1, TEXT_DIGITS) : 0;
        const char letter = at[1 + digits];

        if (*at != '%' || !letter || !strchr(letters, letter) || strchr(pattern, '\\')) {
            if (*at != '\\' || at[1] == '\\')
                strbuf_add_char(&path, *at);
            at += *at == '\\' && at[1] == '\\';
            continue;
        }
        const char *value =
            value_of(letter, (int)MIN(strtoul(at + 1, NULL, 10), WIDEST_NUMBER), job, as_glob);
        if (!value) {
            diag_set(error, NOWHERE, "its log is %s, and what %%%c stood for is not known", pattern,
                     letter);
            return NULL;
        }
        strbuf_add(&path, value);
        at += 1 + digits;
    }
    return path_join_neatly(job->folder, strbuf_text(&path));
}

/* %N is the host's name, which need not be the node's, and %S changes with each run. */
static const char *fill_or_search(const char *pattern, const struct job_status *job,
                                  struct diag *error)
{
    const char *path = fill(pattern, job, false, error);
    glob_t found = {0};

    if (path && (!strstr(pattern, "%N") || file_exists(path)))
        return path;
    const char *any = fill(pattern, job, true, error);
    if (any && strstr(any, text_format("%" PRIu64, job->id ? job->id : job->array_id)) &&
        glob(any, 0, NULL, &found) == 0 && found.gl_pathc == 1)
        path = text_format("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

bool log_paths(const struct job_status *job, struct strv *paths, struct diag *error)
{
    const char *usual = job->array_id ? "slurm-%A_%a.out" : "slurm-%j.out";
    const char *patterns[] = {job->output ? job->output : usual, job->errors};

    *paths = (struct strv){0};
    if (!job->is_batch)
        return FAIL(error, NOWHERE, "it is interactive, and so has no log");
    if (job->tasks)
        return FAIL(error, NOWHERE, "its tasks have not started");
    for (size_t i = 0; i < COUNT_OF(patterns) && patterns[i]; i++) {
        const char *path = fill_or_search(patterns[i], job, error);

        if (!path)
            return false;
        if (!text_equal(path, "/dev/null"))
            strv_add_once(paths, path);
    }
    if (!paths->count)
        return FAIL(error, NOWHERE, "its output goes to /dev/null");
    return job->knows_logs || file_exists(paths->items[0]) ||
           FAIL(error, NOWHERE, "accounting does not keep the log's name, and there is no %s",
                paths->items[0]);
}
