#include "slurm/submit.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "slurm/draft.h"
#include "util/mem.h"

/* Errors come in blocks of a hundred for each layer of Slurm. */
static bool is_in_block(int code, int first)
{
    return code / 100 == first / 100;
}

static enum outcome_kind classify(int code)
{
    if (code == EAGAIN || code == ESLURM_NODES_BUSY || code == ERROR_QUEUE_FULL ||
        (SINCE(2405) && code == ESLURM_PORTS_BUSY))
        return OUTCOME_BUSY;
    if (code == SLURMCTLD_COMMUNICATIONS_CONNECTION_ERROR ||
        code == SLURM_COMMUNICATIONS_CONNECTION_ERROR || code == ECONNREFUSED)
        return OUTCOME_UNREACHABLE;
    if (code == SLURM_PROTOCOL_VERSION_ERROR || code == SLURM_PROTOCOL_AUTHENTICATION_ERROR)
        return OUTCOME_REFUSED;
    /* The request may have arrived, and only the answer be lost. */
    if (is_in_block(code, SLURM_UNEXPECTED_MSG_ERROR) ||
        is_in_block(code, SLURMCTLD_COMMUNICATIONS_SEND_ERROR) ||
        is_in_block(code, SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT) || code == 0 || code == EINTR ||
        code == EIO || code == EPIPE || code == ECONNRESET || code == ENOTCONN || code == ETIMEDOUT)
        return OUTCOME_UNKNOWN;
    return OUTCOME_REFUSED;
}

static const char *keep(const struct job_order *order, const char *text)
{
    return text ? order->copy(text, strlen(text)) : NULL;
}

static void send_draft(struct draft *draft, struct outcome *outcome)
{
    submit_response_msg_t *reply = NULL;
    const bool is_trial = settings_have(draft->options, OPT_TEST_ONLY);

    errno = 0;
    const int result =
        is_trial ? slurm_job_will_run(&draft->job) : slurm_submit_batch_job(&draft->job, &reply);
    const int code = errno;
    if (result == SLURM_SUCCESS && is_trial) {
        outcome->kind = OUTCOME_TESTED;
    } else if (result == SLURM_SUCCESS && reply) {
        outcome->kind = OUTCOME_ACCEPTED;
        outcome->job_id = REPLY_JOB_ID(reply);
        outcome->message = keep(draft->order, reply->job_submit_user_msg);
        slurm_free_submit_response_response_msg(reply);
    } else {
        outcome->code = result == SLURM_SUCCESS ? SLURM_UNEXPECTED_MSG_ERROR : code;
        outcome->kind = classify(outcome->code);
        outcome->text = keep(draft->order, slurm_strerror(outcome->code));
    }
}

void submit_job(const struct job_order *order, struct outcome *outcome)
{
    const struct mem_mark *mark = mem_mark();
    struct draft draft = {order, .options = order->options};
    enum reckoning reckoning = draft_fields(&draft);

    if (reckoning == RECKONING_EXACT)
        reckoning = draft_resources(&draft);
    if (reckoning == RECKONING_EXACT)
        reckoning = draft_environment(&draft);
    *outcome = (struct outcome){0};
    if (reckoning == RECKONING_EXACT) {
        outcome->warning = keep(order, draft.warning);
        send_draft(&draft, outcome);
    } else {
        outcome->kind = reckoning == RECKONING_UNSURE ? OUTCOME_UNSUPPORTED : OUTCOME_FAILED;
        outcome->error = draft.why;
        outcome->error.text = keep(order, draft.why.text);
        outcome->error.hint = keep(order, draft.why.hint);
    }
    mem_release(mark);
}

static bool has_ended(uint32_t state)
{
    const uint32_t base = state & JOB_STATE_BASE;

    /* A job that is being killed has no exit status until its script has died. */
    return base == JOB_COMPLETE || base == JOB_FAILED ||
           (base > JOB_SUSPENDED && !(state & JOB_COMPLETING));
}

enum job_progress submit_progress(uint32_t job_id, int *status)
{
    enum job_progress progress = JOB_PROGRESS_ENDED;
    job_info_msg_t *jobs = NULL;

    if (slurm_load_job(&jobs, job_id, SHOW_ALL) != SLURM_SUCCESS)
        return errno == ESLURM_INVALID_JOB_ID ? JOB_PROGRESS_FORGOTTEN : JOB_PROGRESS_UNREADABLE;
    if (!jobs || !jobs->record_count)
        progress = JOB_PROGRESS_FORGOTTEN;
    for (uint32_t i = 0; jobs && i < jobs->record_count; i++) {
        const int ending = (int)jobs->job_array[i].exit_code;
        const int own = WIFEXITED(ending) ? WEXITSTATUS(ending) : 1;

        if (!has_ended(jobs->job_array[i].job_state))
            progress = JOB_PROGRESS_ACTIVE;
        else if (own > *status)
            *status = own;
    }
    slurm_free_job_info_msg(jobs);
    return progress;
}
