#include "jobs/chain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/find.h"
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
        const struct mem_mark *mark = mem_mark();
        const bool is_retry = history_read(&recent.items[i], &later, &ignored) &&
                              text_equal(record_work(&later), record_work(record));

        mem_release(mark);
        if (is_retry)
            ARRAY_PUSH(&retries, recent.items[i]);
    }
    return retries;
}

enum link {
    LINK_SOUND,
    LINK_MET, /* by a job that the controller has forgotten */
    LINK_UNTOLD,
    LINK_DEAD,
};

static enum link judge_link(const struct local_slurm *local, bool needs_success, const char *word,
                            struct found *found)
{
    struct strv operands = {0};
    struct job_statuses live;
    struct job_name name;
    struct diag ignored;
    bool has_failure = false;
    bool has_unknown = false;

    strv_add(&operands, word);
    if (!job_name_read(&operands, &name, &ignored) || !job_find_live(local, name, &live, &ignored))
        return LINK_SOUND;
    if (!job_find(local, name, false, found, &ignored))
        return live.count ? LINK_SOUND : LINK_UNTOLD;
    ARRAY_EACH(job, &found->jobs) {
        if (status_is_active(job))
            return LINK_SOUND;
        has_unknown |= job->phase == PHASE_UNKNOWN;
        has_failure |= status_has_ended(job) && job->phase != PHASE_COMPLETED;
    }
    if (has_unknown && !has_failure)
        return live.count ? LINK_SOUND : LINK_UNTOLD;
    if (has_failure == needs_success)
        return LINK_DEAD;
    return live.count ? LINK_SOUND : LINK_MET;
}

/* The job's latest repetition, if it is worth waiting for; or 0. */
static uint32_t sound_retry(const struct local_slurm *local, bool needs_success,
                            const struct found *dead)
{
    struct found found;

    if (!dead->record || dead->name.task != NO_TASK)
        return 0;
    const struct history_entries retries = chain_retries(local->cluster, dead->record);
    const uint32_t id = retries.count ? retries.items[0].job_id : 0;
    return id && judge_link(local, needs_success, text_format("%" PRIu32, id), &found) == LINK_SOUND
               ? id
               : 0;
}

static void review_link(const struct local_slurm *local, const char *kind, const char *id,
                        struct chain_review *review)
{
    const bool needs_success = text_equal(kind, "afterok");
    struct found found;
    const enum link link = judge_link(local, needs_success, id, &found);
    const uint32_t retry = link == LINK_DEAD ? sound_retry(local, needs_success, &found) : 0;

    if (link == LINK_SOUND || retry)
        strv_add(&review->terms,
                 retry ? text_format("%s:%" PRIu32, kind, retry) : text_format("%s:%s", kind, id));
    if (link == LINK_UNTOLD)
        strv_add(&review->untold, id);
    if (link == LINK_DEAD && !review->dead) {
        review->dead = found.name.id;
        review->retry = retry;
    }
    review->has_changed |= link != LINK_SOUND;
}

struct chain_review chain_review(const struct local_slurm *local, const char *dependency)
{
    const struct strv terms = text_split(strchr(dependency, '?') ? NULL : dependency, ",");
    struct chain_review review = {0};

    ARRAY_EACH(term, &terms) {
        const struct strv words = text_split(*term, ":");

        if (!text_after(*term, "afterok:") && !text_after(*term, "afternotok:")) {
            strv_add(&review.terms, *term);
            continue;
        }
        for (size_t i = 1; i < words.count; i++)
            review_link(local, words.items[0], words.items[i], &review);
    }
    return review;
}
