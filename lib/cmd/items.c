#include "report/items.h"

#include <inttypes.h>

#include "cmd/again.h"
#include "cmd/refuse.h"
#include "cmd/ui.h"
#include "cmd/verbs.h"
#include "history/sweeps.h"
#include "report/json.h"

static int list_items(const struct record *record, const struct runner *runner, bool as_json)
{
    const struct results found = sweeps_results(record, runner->sweep);
    const struct results *results = found.are_lost ? NULL : &found;

    if (!results)
        ui_say(&(struct diag){
            SEVERITY_NOTE,
            .text = text_format("how the items ended is not known: .gsub-sweeps/%" PRIu64
                                " is missing from the job's folder",
                                record->job_id)});
    if (!as_json)
        return ui_output(report_items(runner, results, SIZE_MAX, ui_colour(stdout)));
    return ui_output(
        report_json_text(json_pack("{so so}", "job_id", report_json_amount(record->job_id), "items",
                                   report_items_json(runner, results))));
}

int cmd_items(const struct strv *words)
{
    struct request request;
    struct record record;
    struct diag error;
    int status = 0;

    if (!verb_read("items", words, &request, &status))
        return status;
    if (!again_read_record("items", &request.operands, &record, &error))
        return refuse(&error, &request.written);
    const struct runner *runner = sweeps_recall(&record);
    if (runner)
        return list_items(&record, runner, settings_have(&request.written, OPT_JSON));
    diag_set(&error, NOWHERE, "job %" PRIu64 " is no sweep: it had no --each or --sweep",
             record.job_id);
    return refuse(&error, &request.written);
}
