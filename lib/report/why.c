#include "report/why.h"

#include <sys/param.h>

#include "report/jobs.h"
#include "report/json.h"
#include "report/page.h"
#include "report/style.h"

static json_t *texts_json(const struct strv *texts)
{
    json_t *array = json_array();

    ARRAY_EACH(text, texts)
        json_array_append_new(array, report_job_text(*text));
    return array;
}

static void add_lines(struct page *page, const struct strv *lines)
{
    ARRAY_EACH(line, lines)
        page_add(page, "  ", STYLE_PLAIN, *line);
}

const char *report_why(const struct diagnosis *diagnosis, bool colour, size_t width)
{
    const struct job_status *job = diagnosis->job;
    const char *state =
        job->phase == PHASE_UNKNOWN ? "" : text_format(", %s", phase_name(job->phase));
    struct page page = {.colour = colour, .width = width};

    page_add(&page, "", STYLE_BOLD,
             text_format("job %s (%s%s): %s", status_label(job), job->name ? job->name : "-", state,
                         diagnosis->summary));
    add_lines(&page, &diagnosis->details);
    if (diagnosis->quoted.count)
        page_add_verbatim(&page, "", STYLE_BOLD,
                          text_format("from %s:", strv_prose(&diagnosis->logs, "and")));
    ARRAY_EACH(line, &diagnosis->quoted)
        page_add_verbatim(&page, "  | ", STYLE_PLAIN, *line);
    if (diagnosis->steps.count)
        page_add(&page, "", STYLE_BOLD, "next:");
    ARRAY_EACH(step, &diagnosis->steps)
        page_add_step(&page, *step);
    if (diagnosis->unknown.count)
        page_add(&page, "", STYLE_BOLD, "could not find out:");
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
    json_t *document = report_job_json(job);
    json_t *steps = json_array();

    ARRAY_EACH(step, &diagnosis->steps)
        json_array_append_new(steps, json_pack("{so so}", "advice", report_job_text(step->text),
                                               "command", report_job_text(step->command)));
    json_t *more = json_pack(
        "{so so ss so so so so so so so}", "exit_code",
        status_has_ended(job) ? json_integer((json_int_t)job->exit_code) : json_null(), "signal",
        report_json_amount(job->signal), "cause", diagnosis->cause, "summary",
        report_job_text(diagnosis->summary), "details", texts_json(&diagnosis->details), "logs",
        texts_json(&diagnosis->logs), "log_lines", texts_json(&diagnosis->quoted), "used",
        usage_json(diagnosis), "next", steps, "unknown", texts_json(&diagnosis->unknown));
    json_object_update(document, more);
    json_decref(more);
    return report_json_text(document);
}
