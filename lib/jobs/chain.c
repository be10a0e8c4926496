#include "jobs/chain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/mem.h"

enum {
    MOST_RECORDS = 200
};

#define FAILED "(failed)"

static uint32_t failed_id(const char *term)
{
    const char *id = text_after(term, "afterok:");

    id = id ? id : text_after(term, "aftercorr:");
    return id && text_before(term, FAILED) ? (uint32_t)strtoul(id, NULL, 10) : 0;
}

uint32_t chain_failed_id(const char *dependency)
{
    const struct strv terms = text_split(dependency, ",?");

    ARRAY_EACH(term, &terms) {
        if (failed_id(*term))
            return failed_id(*term);
    }
    return 0;
}

const char *chain_mended(const struct job_status *job, const char *new_id)
{
    const uint32_t old_id = chain_failed_id(job->dependency);
    const struct strv terms = text_split(job->dependency, ",?");
    const bool needs_one = strchr(job->dependency, '?');
    struct strv mended = {0};

    /* Slurm has parsed these, so they hold only names, digits and "_+:". */
    ARRAY_EACH(term, &terms) {
        if (failed_id(*term) == old_id)
            strv_add_once(&mended, text_format("%.*s:%s", (int)strcspn(*term, ":"), *term, new_id));
        else
            strv_add(&mended, text_replace(text_copy(*term, strcspn(*term, "(")), "_*", ""));
    }
    return strv_join(&mended, needs_one ? "\\?" : ",");
}

const char *chain_relink(const struct job_status *job, const char *new_id)
{
    return text_format("scontrol update job=%" PRIu32 " dependency=%s", status_submission(job),
                       chain_mended(job, new_id));
}

struct history_entries chain_retries(const char *cluster, const struct record *record)
{
    const struct history_entries recent = history_recent(cluster, MOST_RECORDS);
    struct history_entries retries = {0};
    struct record later;
    struct diag ignored;

    for (size_t i = 0; i < recent.count && recent.items[i].job_id != record->job_id; i++) {
        const struct mem_block *mark = mem_mark();
        const bool is_retry = history_read(&recent.items[i], &later, &ignored) &&
                              text_equal(record_work(&later), record_work(record));

        mem_release(mark);
        if (is_retry)
            ARRAY_PUSH(&retries, recent.items[i]);
    }
    return retries;
}
