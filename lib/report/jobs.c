#include "report/jobs.h"

#include <inttypes.h>
#include <sys/param.h>

#include "preflight/fault.h"
#include "report/fold.h"
#include "report/json.h"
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

struct page {
    struct strbuf text;
    bool colour;
    size_t width;
};

static void add_line(struct page *page, const char *indent, enum style style, const char *text)
{
    const char *styled = style_apply(style, page->colour, quote_terminal(text));

    strbuf_add(&page->text, fold_message(indent, styled, page->width));
}

/* A command and a log's line are never folded. */
static void add_verbatim(struct page *page, const char *indent, enum style style, const char *text)
{
    strbuf_addf(&page->text, "%s%s\n", indent,
                style_apply(style, page->colour, quote_terminal(text)));
}

static void add_step(struct page *page, struct next_step step)
{
    add_line(page, "  ", STYLE_PLAIN, text_format("%s%s", step.text, step.command ? ":" : ""));
    if (step.command)
        add_verbatim(page, "    ", STYLE_CYAN, step.command);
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
        add_line(page, "", STYLE_PLAIN,
                 text_format("%s %s %s", labels.count > 1 ? "each of jobs" : "job",
                             strv_prose(&labels, "and"), first->text));
        add_step(page,
                 (struct next_step){first->advice, waste_command(first, strv_join(&labels, ","))});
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
            add_line(&page, "  ", STYLE_PLAIN,
                     text_format("%" PRIu64 " of the %s that %s allows %s", cap->held,
                                 fault_amount(cap->resource, cap->most), cap->holder,
                                 cap->is_shared ? "you and others together" : "each user"));
    }
    add_wastes(&page, &view->wastes);
    return strbuf_text(&page.text);
}

/* jansson leaves DEL as it is. */
static json_t *text_json(const char *text)
{
    return report_json_string(text ? quote_terminal(text) : NULL);
}

static json_t *texts_json(const struct strv *texts)
{
    json_t *array = json_array();

    ARRAY_EACH(text, texts)
        json_array_append_new(array, text_json(*text));
    return array;
}

static json_t *job_json(const struct job_status *job)
{
    const bool waits = job->phase == PHASE_PENDING;

    return json_pack(
        "{sI so so so ss so so so sI so sI so so so so so so so}", "job_id",
        (json_int_t)status_submission(job), "task",
        job->task == NO_TASK ? json_null() : json_integer((json_int_t)job->task), "tasks",
        text_json(job->tasks), "name", text_json(job->name), "state", phase_name(job->phase),
        "reason", text_json(waits ? diagnosis_obstacle(job) : NULL), "partition",
        text_json(job->partition), "node_list", text_json(job->node_list), "gpus",
        (json_int_t)job->gpus, "gpu_type", text_json(job->gpu_type), "shards",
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
        json_array_append_new(jobs, job_json(job));
    ARRAY_EACH(cap, &view->caps)
        json_array_append_new(caps, json_pack("{so so sI sI sb}", "holder", text_json(cap->holder),
                                              "resource", text_json(cap->resource), "most",
                                              (json_int_t)cap->most, "held", (json_int_t)cap->held,
                                              "shared", cap->is_shared));
    ARRAY_EACH(waste, &view->wastes)
        json_array_append_new(wastes,
                              json_pack("{sI ss so so so}", "job_id",
                                        (json_int_t)status_submission(waste->job), "rule",
                                        waste->rule, "message", text_json(waste->text), "advice",
                                        text_json(waste->advice), "command",
                                        text_json(waste_command(waste, status_label(waste->job)))));
    return report_json_text(json_pack(
        "{so sI sI so so}", "jobs", jobs, "gpus_held", (json_int_t)count_gpus(&view->jobs, false),
        "gpus_waiting", (json_int_t)count_gpus(&view->jobs, true), "caps", caps, "waste", wastes));
}

static void add_lines(struct page *page, const struct strv *lines)
{
    ARRAY_EACH(line, lines)
        add_line(page, "  ", STYLE_PLAIN, *line);
}

const char *report_why(const struct diagnosis *diagnosis, bool colour, size_t width)
{
    const struct job_status *job = diagnosis->job;
    const char *state =
        job->phase == PHASE_UNKNOWN ? "" : text_format(", %s", phase_name(job->phase));
    struct page page = {.colour = colour, .width = width};

    add_line(&page, "", STYLE_BOLD,
             text_format("job %s (%s%s): %s", status_label(job), or_dash(job->name), state,
                         diagnosis->summary));
    add_lines(&page, &diagnosis->details);
    if (diagnosis->quoted.count)
        add_verbatim(&page, "", STYLE_BOLD,
                     text_format("from %s:", strv_prose(&diagnosis->logs, "and")));
    ARRAY_EACH(line, &diagnosis->quoted)
        add_verbatim(&page, "  | ", STYLE_PLAIN, *line);
    if (diagnosis->steps.count)
        add_line(&page, "", STYLE_BOLD, "next:");
    ARRAY_EACH(step, &diagnosis->steps)
        add_step(&page, *step);
    if (diagnosis->unknown.count)
        add_line(&page, "", STYLE_BOLD, "could not find out:");
    add_lines(&page, &diagnosis->unknown);
    return strbuf_text(&page.text);
}

static json_t *usage_json(const struct diagnosis *diagnosis)
{
    const struct usage *usage = &diagnosis->usage;
    const bool has_cards = usage->gpu_percent || usage->peak_gpu_memory;

    return json_pack(
        "{so so so so}", "cpu_seconds",
        usage->peak_ram ? json_real((double)usage->cpu_milliseconds / 1000) : json_null(),
        "ram_per_node_mib", report_json_amount(usage->peak_ram), "gpu_percent",
        has_cards ? json_integer((json_int_t)(usage->gpu_percent / MAX(diagnosis->job->gpus, 1)))
                  : json_null(),
        "gpu_memory_mib", report_json_amount(usage->peak_gpu_memory));
}

const char *report_why_json(const struct diagnosis *diagnosis)
{
    const struct job_status *job = diagnosis->job;
    json_t *document = job_json(job);
    json_t *steps = json_array();

    ARRAY_EACH(step, &diagnosis->steps)
        json_array_append_new(steps, json_pack("{so so}", "advice", text_json(step->text),
                                               "command", text_json(step->command)));
    json_t *more =
        json_pack("{so so ss so so so so so so so}", "exit_code",
                  status_has_ended(job) ? json_integer((json_int_t)job->exit_code) : json_null(),
                  "signal", report_json_amount(job->signal), "cause", diagnosis->cause, "summary",
                  text_json(diagnosis->summary), "details", texts_json(&diagnosis->details), "logs",
                  texts_json(&diagnosis->logs), "log_lines", texts_json(&diagnosis->quoted), "used",
                  usage_json(diagnosis), "next", steps, "unknown", texts_json(&diagnosis->unknown));
    json_object_update(document, more);
    json_decref(more);
    return report_json_text(document);
}
