#include "report/jobs.h"

#include <inttypes.h>

#include "preflight/fault.h"
#include "report/json.h"
#include "report/page.h"
#include "report/style.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/quote.h"
#include "util/units.h"

enum {
    WIDEST_CELL = 24,
};

static uint64_t count_gpus(const struct job_statuses *jobs, bool waiting)
{
    uint64_t gpus = 0;

    ARRAY_EACH(job, jobs)
        gpus += (job->phase == PHASE_PENDING) == waiting ? job->gpus * status_count(job) : 0;
    return gpus;
}

static const char *cards_text(const struct job_status *job)
{
    if (job->gpus && job->gpu_type)
        return text_format("%" PRIu64 " x %s", job->gpus, job->gpu_type);
    if (job->gpus)
        return text_format("%" PRIu64, job->gpus);
    return job->shards ? units_plural(job->shards, "shard") : "-";
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static bool is_alike(const struct waste *a, const struct waste *b)
{
    return text_equal(a->text, b->text) && text_equal(a->advice, b->advice) &&
           !a->command == !b->command;
}

/* Jobs with the same finding share one paragraph. */
static void add_wastes(struct page *page, const struct wastes *wastes)
{
    bool *is_shown = mem_alloc(wastes->count, sizeof(*is_shown));

    for (size_t i = 0; i < wastes->count; i++) {
        const struct waste *first = &wastes->items[i];
        struct strv labels = {0};

        if (is_shown[i])
            continue;
        for (size_t j = i; j < wastes->count; j++) {
            if (is_alike(first, &wastes->items[j])) {
                is_shown[j] = true;
                strv_add(&labels, status_label(wastes->items[j].job));
            }
        }
        strbuf_add_char(&page->text, '\n');
        page_add(page, "", STYLE_PLAIN,
                 text_format("%s %s %s", labels.count > 1 ? "each of jobs" : "job",
                             strv_prose(&labels, "and"), first->text));
        page_add_step(
            page, (struct next_step){first->advice, waste_command(first, strv_join(&labels, ","))});
    }
}

static const char *jobs_table(const struct job_statuses *jobs, bool colour)
{
    struct table table = {0};

    TABLE_ADD(&table, STYLE_BOLD, "JOB", "NAME", "STATE", "GPUS", "TIME", "LIMIT", "PARTITION",
              "NODES OR REASON");
    ARRAY_EACH(job, jobs) {
        const bool waits = job->phase == PHASE_PENDING;

        TABLE_ADD(&table, STYLE_PLAIN, status_label(job), or_dash(job->name),
                  phase_name(job->phase), cards_text(job), waits ? "-" : clock_span(job->seconds),
                  job->minutes ? units_duration(job->minutes) : "-", or_dash(job->partition),
                  waits ? diagnosis_obstacle(job) : or_dash(job->node_list));
    }
    return table_render(&table, WIDEST_CELL, colour);
}

const char *report_jobs(const struct jobs_view *view, bool colour, size_t width)
{
    const uint64_t held = count_gpus(&view->jobs, false);
    const uint64_t wanted = count_gpus(&view->jobs, true);
    struct page page = {.colour = colour, .width = width};

    if (!view->jobs.count)
        return "you have no job waiting or running; gsub why explains the last one\n";
    strbuf_add(&page.text, jobs_table(&view->jobs, colour));
    if (held || wanted) {
        strbuf_addf(&page.text, "\nyou hold %s%s\n", units_plural(held, "GPU"),
                    wanted ? text_format(", and wait for %" PRIu64 " more", wanted) : "");
        ARRAY_EACH(cap, &view->caps)
            page_add(&page, "  ", STYLE_PLAIN,
                     text_format("%" PRIu64 " of the %s that %s allows %s", cap->held,
                                 fault_amount(cap->resource, cap->most), cap->holder,
                                 cap->is_shared ? "you and others together" : "each user"));
    }
    add_wastes(&page, &view->wastes);
    return strbuf_text(&page.text);
}

/* jansson leaves DEL as it is. */
json_t *report_job_text(const char *text)
{
    return report_json_string(text ? quote_terminal(text) : NULL);
}

json_t *report_job_json(const struct job_status *job)
{
    const bool waits = job->phase == PHASE_PENDING;

    return json_pack(
        "{sI so so so ss so so so sI so sI so so so so so so so}", "job_id",
        (json_int_t)status_submission(job), "task",
        job->task == NO_TASK ? json_null() : json_integer((json_int_t)job->task), "tasks",
        report_job_text(job->tasks), "name", report_job_text(job->name), "state",
        phase_name(job->phase), "reason", report_job_text(waits ? diagnosis_obstacle(job) : NULL),
        "partition", report_job_text(job->partition), "node_list", report_job_text(job->node_list),
        "gpus", (json_int_t)job->gpus, "gpu_type", report_job_text(job->gpu_type), "shards",
        (json_int_t)job->shards, "nodes", report_json_amount(job->nodes), "cpus",
        report_json_amount(job->cpus), "ram_mib", report_json_amount(job->ram), "minutes",
        report_json_amount(job->minutes == MINUTES_UNLIMITED ? 0 : job->minutes), "seconds_run",
        job->phase == PHASE_UNKNOWN ? json_null() : json_integer((json_int_t)job->seconds),
        "expected_start", report_json_amount(waits ? job->start_at : 0), "interactive",
        json_boolean(!job->is_batch));
}

const char *report_jobs_json(const struct jobs_view *view)
{
    json_t *jobs = json_array();
    json_t *caps = json_array();
    json_t *wastes = json_array();

    ARRAY_EACH(job, &view->jobs)
        json_array_append_new(jobs, report_job_json(job));
    ARRAY_EACH(cap, &view->caps)
        json_array_append_new(
            caps, json_pack("{so so sI sI sb}", "holder", report_job_text(cap->holder), "resource",
                            report_job_text(cap->resource), "most", (json_int_t)cap->most, "held",
                            (json_int_t)cap->held, "shared", cap->is_shared));
    ARRAY_EACH(waste, &view->wastes)
        json_array_append_new(
            wastes,
            json_pack("{sI ss so so so}", "job_id", (json_int_t)status_submission(waste->job),
                      "rule", waste->rule, "message", report_job_text(waste->text), "advice",
                      report_job_text(waste->advice), "command",
                      report_job_text(waste_command(waste, status_label(waste->job)))));
    return report_json_text(json_pack(
        "{so sI sI so so}", "jobs", jobs, "gpus_held", (json_int_t)count_gpus(&view->jobs, false),
        "gpus_waiting", (json_int_t)count_gpus(&view->jobs, true), "caps", caps, "waste", wastes));
}
