/* --wait. sbatch looks after 2 s, 10 s and then every 32 s. gsub adds 16 looks in the first 42 s,
 * so that a short job is noticed at once and a long one costs the controller no more. */
#include "backend/send.h"

#include <inttypes.h>

#include "backend/handover.h"
#include "host/module.h"
#include "util/clock.h"
#include "util/units.h"

enum {
    DEFAULT_MIN_JOB_AGE = 300,
    LONGEST_PAUSE = 32,
};

static const unsigned first_pauses_ms[] = {
    500,  500,  500,  500,  500,  500,  500,  500,  500,   500,
    1000, 1000, 2000, 2000, 3000, 4000, 6000, 8000, 10000,
};

/* sbatch's: short enough that the controller still knows the job. */
static unsigned steady_pause_ms(const struct conf *conf)
{
    const char *text = conf->values[CONF_MIN_JOB_AGE];
    uint64_t age = 0;
    unsigned seconds = 2;

    if (!text || !units_parse_count(text, &age))
        age = DEFAULT_MIN_JOB_AGE;
    while (seconds < age / 2 && seconds < LONGEST_PAUSE)
        seconds *= 4;
    return seconds * 1000;
}

static void pause_before(size_t look, unsigned steady)
{
    const unsigned early = look < COUNT_OF(first_pauses_ms) ? first_pauses_ms[look] : steady;

    clock_pause(early < steady ? early : steady);
}

bool send_wait(const struct local_slurm *local, const struct sent *sent, send_relay *relay,
               int *status, struct diag *error)
{
    const uint32_t id = sent->outcome.job_id;

    if (sent->handed_over) {
        *status = sent->waiter ? handover_wait(sent->waiter, relay) : sent->status;
        return true;
    }
    const struct slurm_api *api = module_load(local, error);
    const unsigned steady = steady_pause_ms(&local->settings);
    enum job_progress progress = JOB_PROGRESS_ACTIVE;
    *status = 0;
    for (size_t look = 0; api && progress != JOB_PROGRESS_ENDED; look++) {
        const bool was_readable = progress != JOB_PROGRESS_UNREADABLE;

        pause_before(look, steady);
        progress = api->progress(id, status);
        if (progress == JOB_PROGRESS_FORGOTTEN)
            return FAIL_HINT(error, NOWHERE, text_format("sacct -j %" PRIu32, id),
                             "Slurm has forgotten job %" PRIu32 ", so its exit status is not known",
                             id);
        if (progress == JOB_PROGRESS_UNREADABLE && was_readable && relay)
            relay("gsub: warning: the controller does not answer; still waiting\n");
    }
    return api != NULL;
}
