/* Preloaded by test_parity.py into sbatch and gsub. It writes down the job that they would send,
 * one NAME=value after another with a NUL between, and sends nothing. */
#include <errno.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>

/* The test lists every string and number of this Slurm's job_desc_msg_t. */
#ifndef MEMBERS
#define MEMBERS TEXT(name) NUMBER(time_limit)
#endif

#define TEXT(member) put_text(file, #member, job->member);
#define NUMBER(member) fprintf(file, #member "=%lld%c", (long long)job->member, 0);

static void put_text(FILE *file, const char *name, const char *text)
{
    if (text)
        fprintf(file, "%s=%s%c", name, text, 0);
}

int slurm_submit_batch_job(job_desc_msg_t *job_desc_msg, submit_response_msg_t **slurm_alloc_msg)
{
    const job_desc_msg_t *job = job_desc_msg;
    const char *path = getenv("RECORDER_FILE");
    FILE *file = path ? fopen(path, "w") : NULL;

    if (!file)
        abort();
    put_text(file, "sender", program_invocation_short_name);
    MEMBERS
    for (unsigned i = 0; i < job->argc; i++)
        fprintf(file, "argv[%u]=%s%c", i, job->argv[i], 0);
    for (unsigned i = 0; i < job->env_size; i++)
        fprintf(file, "$%s%c", job->environment[i], 0);
    fclose(file);
    *slurm_alloc_msg = NULL;
    errno = ESLURM_DISABLED;
    return SLURM_ERROR;
}
