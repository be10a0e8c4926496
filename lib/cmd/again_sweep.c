#include "cmd/again_sweep.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/ui.h"
#include "history/sweeps.h"
#include "jobs/find.h"
#include "request/indexes.h"
#include "util/mem.h"
#include "util/units.h"

/* An item that waits or runs has not failed, and must not run twice. */
static bool check_ended(const struct record *record, struct diag *error)
{
    const struct local_slurm local = local_slurm_find();
    struct job_statuses tasks = {0};
    uint64_t active = 0;

    if (record->remote)
        return FAIL_HINT(error, NOWHERE, "once it has ended, add --force",
                         "cannot tell whether job %" PRIu64 " still runs on %s", record->job_id,
                         record->remote);
    if (!status_ask(&local, (uint32_t)record->job_id, &tasks, error))
        return false;
    ARRAY_EACH(task, &tasks) {
        if ((status_is_active(task) || task->is_completing) && job_has_record(task, record))
            active += status_count(task);
    }
    return !active || FAIL_HINT(error, NOWHERE,
                                text_format("wait for its end, or end it with scancel %" PRIu64,
                                            record->job_id),
                                "job %" PRIu64 " still has %s in the queue", record->job_id,
                                units_plural(active, "task"));
}

static bool keep_failed(const struct replay *replay, const struct sweep *sweep, bool *chosen,
                        struct diag *error)
{
    const struct record *record = replay->record;
    const bool must_ask = !options_only_show(&replay->changes) &&
                          !(record->remote && settings_have(&replay->changes, OPT_FORCE));

    if (must_ask && !check_ended(record, error))
        return false;
    const struct results results = sweeps_results(record, sweep);
    if (results.are_lost)
        return FAIL_HINT(error, NOWHERE,
                         text_format("to run all of them: gsub again %" PRIu64, record->job_id),
                         "cannot tell which items failed: .gsub-sweeps/%" PRIu64
                         " is missing from the job's folder",
                         record->job_id);
    for (size_t i = 0; i < sweep->count; i++)
        chosen[i] &= results.statuses[i] != 0;
    if (!settings_have(&replay->changes, OPT_QUIET))
        ui_say(
            &(struct diag){SEVERITY_NOTE, .text = text_format("job %" PRIu64 ": %s", record->job_id,
                                                              files_summary(sweep, &results))});
    return true;
}

/* Returns whether any item is in those tasks. */
static bool keep_tasks(const struct runner *runner, const struct index_ranges *ranges, bool *chosen)
{
    bool any = false;

    for (size_t i = 0; i < runner->sweep->count; i++) {
        chosen[i] = !ranges || indexes_hold(ranges, runner_task(runner, &runner->sweep->items[i]));
        any |= chosen[i];
    }
    return any;
}

bool again_choose_items(struct replay *replay, bool *is_done, struct diag *error)
{
    const uint64_t id = replay->record->job_id;
    const bool only_failed = settings_have(&replay->changes, OPT_FAILED);
    const struct setting *array = settings_find(&replay->changes, OPT_ARRAY);
    const struct setting *other = sweep_option(&replay->changes);
    struct index_ranges ranges;

    *is_done = false;
    if (!only_failed && !array)
        return true;
    const struct runner *runner = sweeps_recall(replay->record);
    if (!runner)
        return !only_failed ||
               FAIL_HINT(error, NOWHERE,
                         text_format(
                             "gsub again %" PRIu64 " repeats it; add --array to choose tasks", id),
                         "--failed is for a sweep, and job %" PRIu64 " had no --each or --sweep",
                         id);
    if (other)
        return FAIL_HINT(error, NOWHERE, "keep one of them",
                         "--%s chooses among the old items, and --%s makes new ones",
                         only_failed ? "failed" : "array", other->name);
    bool *chosen = mem_alloc(runner->sweep->count, sizeof(*chosen));
    if (array && (strchr(array->value, '%') || !indexes_read(array->value, &ranges)))
        return setting_refuse(array, "tasks such as 3,7-9; --at-once limits them", error);
    if (!keep_tasks(runner, array ? &ranges : NULL, chosen))
        return FAIL(error, NOWHERE, "job %" PRIu64 " had none of those tasks", id);
    if (only_failed && !keep_failed(replay, runner->sweep, chosen, error))
        return false;
    settings_remove(&replay->changes, OPT_FAILED);
    settings_remove(&replay->changes, OPT_ARRAY);
    replay->sweep = sweep_select(runner->sweep, chosen);
    *is_done = !replay->sweep;
    if (*is_done && !settings_have(&replay->changes, OPT_QUIET))
        ui_say(&(struct diag){SEVERITY_NOTE, .text = "there is nothing to run again"});
    return true;
}
