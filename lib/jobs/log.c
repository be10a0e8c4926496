#include "jobs/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/quote.h"
#include "util/strbuf.h"
#include "util/units.h"

enum {
    TAIL_BYTES = LOG_TAIL_KIB * 1024,
    LONGEST_LINE = 240,
    LAST_LINES = 5,
    /* For a job's last words, and for a file server's clock. */
    SLACK_SECONDS = 90,
};

/* The first that a line holds decides it. CLUE_COUNT means nothing. */
static const struct sign {
    const char *words;
    enum clue clue;
    bool names_job; /* Slurm's own lines do, so another job's in the same file are passed over */
} signs[] = {
    {"DUE TO TIME LIMIT", CLUE_TIME_LIMIT, true},
    {"DUE TO PREEMPTION", CLUE_PREEMPTION, true},
    {"DUE TO NODE FAILURE", CLUE_NODE_FAILURE, true},
    {"DUE TO JOB REQUEUE", CLUE_COUNT, true},
    {" CANCELLED AT ", CLUE_CANCELLATION, true},
    {"gsub: requeueing the job, ", CLUE_CHECKPOINT, false},
    {"gsub: the job has not finished, but --max-requeues", CLUE_NO_REQUEUE, false},
    {"oom-kill event", CLUE_HOST_MEMORY, true},
    {"oom_kill event", CLUE_HOST_MEMORY, true},
    {"exceeded memory limit", CLUE_HOST_MEMORY, true},
    {"exceeded virtual memory limit", CLUE_HOST_MEMORY, true},
    {"Exceeded job memory limit", CLUE_HOST_MEMORY, false},
    {"CUDA out of memory", CLUE_GPU_MEMORY, false},
    {"CUDA error: out of memory", CLUE_GPU_MEMORY, false},
    {"CUDA_ERROR_OUT_OF_MEMORY", CLUE_GPU_MEMORY, false},
    {"cudaErrorMemoryAllocation", CLUE_GPU_MEMORY, false},
    {"CUBLAS_STATUS_ALLOC_FAILED", CLUE_GPU_MEMORY, false},
    {"cupy.cuda.memory.OutOfMemoryError", CLUE_GPU_MEMORY, false},
    {"torch.OutOfMemoryError", CLUE_GPU_MEMORY, false},
    {"cuda.OutOfMemoryError", CLUE_GPU_MEMORY, false},
    {"OutOfMemoryError", CLUE_COUNT, false}, /* Java's is about its own heap */
    {"HIP out of memory", CLUE_GPU_MEMORY, false},
    {"hipErrorOutOfMemory", CLUE_GPU_MEMORY, false},
    {"by allocator GPU_", CLUE_GPU_MEMORY, false},
    {"RESOURCE_EXHAUSTED: Out of memory", CLUE_GPU_MEMORY, false},
    {"DefaultCPUAllocator: can't allocate memory", CLUE_ALLOCATION, false},
    {"std::bad_alloc", CLUE_ALLOCATION, false},
    {"MemoryError", CLUE_ALLOCATION, false},
};

int log_open(const char *path, uint64_t *size, uint64_t *changed_at)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;

    if (fd < 0)
        return -1;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(fd);
        errno = ESPIPE;
        return -1;
    }
    *size = (uint64_t)status.st_size;
    *changed_at = (uint64_t)status.st_mtime;
    return fd;
}

const char *log_fault(int number)
{
    return number == ESPIPE ? "it is no regular file" : strerror(number);
}

bool log_is_newer(const struct job_status *job, uint64_t changed_at)
{
    return job->end_at && changed_at > job->end_at + SLACK_SECONDS;
}

/* Colours go, and any other control character is spelt out. */
static const char *fit_to_show(const char *line)
{
    struct strbuf plain = {0};

    for (; *line && plain.length < LONGEST_LINE; line++) {
        const char *codes = text_after(line, "\033[");
        const size_t length = codes ? strspn(codes, "0123456789;") : 0;

        if (codes && codes[length] == 'm')
            line = codes + length;
        else
            strbuf_add_char(&plain, (char)(*line == '\t' ? ' ' : *line));
    }
    return text_format("%s%s", quote_terminal(strbuf_text(&plain)), *line ? "..." : "");
}

/* PyTorch has written both "total capacity of 44.40 GiB" and "44.40 GiB total capacity". */
static uint64_t card_memory(const char *line)
{
    const struct strv words = text_split(line, " ;");
    uint64_t mib = 0;

    for (size_t i = 2; i + 1 < words.count; i++) {
        if (!text_equal(words.items[i], "total") || !text_after(words.items[i + 1], "capac"))
            continue;
        const size_t at =
            i + 4 < words.count && text_equal(words.items[i + 2], "of") ? i + 3 : i - 2;
        const char *size = text_format("%s%.3s", words.items[at], words.items[at + 1]);
        return units_parse_size(size, UNIT_NONE, &mib) ? mib : 0;
    }
    return 0;
}

static bool names(const char *line, const struct job_status *job)
{
    const struct strv words = text_split(line, " =.");

    return !job->id || strv_has(&words, text_format("%" PRIu64, job->id));
}

static void read_line(const char *line, const struct job_status *job, struct log_reading *reading)
{
    for (const struct sign *sign = signs; sign < signs + COUNT_OF(signs); sign++) {
        const char *place = strstr(line, sign->words);

        if (!place)
            continue;
        if (sign->clue == CLUE_COUNT || (sign->names_job && !names(line, job)))
            return;
        reading->clues[sign->clue] = fit_to_show(place - line > LONGEST_LINE / 2 ? place : line);
        if (sign->clue == CLUE_GPU_MEMORY)
            reading->card_memory = MAX(reading->card_memory, card_memory(line));
        return;
    }
}

static void read_tail(int fd, uint64_t size, const struct job_status *job,
                      struct log_reading *reading)
{
    char *bytes = mem_alloc(TAIL_BYTES + 1, 1);
    const ssize_t got = pread(fd, bytes, TAIL_BYTES, (off_t)(size - MIN(size, TAIL_BYTES)));

    for (ssize_t i = 0; i < got; i++) {
        if (!bytes[i])
            bytes[i] = '\n';
    }
    const struct strv lines = text_split(bytes, "\r\n");
    ARRAY_EACH(line, &lines)
        read_line(*line, job, reading);
    /* Standard error is read last, and says more. */
    if (lines.count)
        reading->last_lines = (struct strv){0};
    for (size_t i = lines.count - MIN(lines.count, LAST_LINES); i < lines.count; i++)
        strv_add(&reading->last_lines, fit_to_show(lines.items[i]));
}

static void read_log(const char *path, const struct job_status *job, struct log_reading *reading)
{
    const uint64_t began = job->start_at && !job->restarts ? job->start_at : job->submitted_at;
    uint64_t size = 0;
    uint64_t changed_at = 0;
    const int fd = log_open(path, &size, &changed_at);

    if (fd < 0) {
        reading->doubt = text_format("cannot read %s: %s", path, log_fault(errno));
        return;
    }
    if (log_is_newer(job, changed_at)) {
        reading->doubt = text_format("%s has been written to since the job ended", path);
    } else if (!job->restarts && size && changed_at + SLACK_SECONDS < began) {
        reading->doubt = text_format("%s is older than the job", path);
    } else {
        strv_add(&reading->paths, path);
        read_tail(fd, size, job, reading);
        if (job->phase == PHASE_UNKNOWN &&
            !strstr(path, text_format("%" PRIu32, status_submission(job))))
            reading->doubt = text_format("another job may have written %s", path);
    }
    close(fd);
}

struct log_reading log_read(const struct job_status *job)
{
    struct log_reading reading = {0};
    struct strv paths;
    struct diag error;

    if (!log_paths(job, &paths, &error))
        return (struct log_reading){.doubt = error.text};
    ARRAY_EACH(path, &paths)
        read_log(*path, job, &reading);
    return reading;
}
