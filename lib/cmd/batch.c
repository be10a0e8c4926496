#include "cmd/batch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/planning.h"
#include "cmd/show.h"
#include "cmd/ui.h"
#include "sweep/runner.h"
#include "util/mem.h"
#include "util/quote.h"
#include "util/units.h"

enum {
    MOST_KINDS = 10,
    MOST_FAULTS = 10,
};

/* Scripts of which there is the same to say, but for their names. */
struct kind {
    uint64_t key;
    size_t first;
    size_t count;
};

struct review {
    struct kind *kinds; /* with room for one for each script */
    size_t kind_count;
    size_t failures;
    struct diags errors; /* of the first failures */
};

static const struct settings *options_of(const struct batch *batch)
{
    return &batch->command->written;
}

static bool load(const struct batch *batch, size_t index, struct request *request,
                 struct diag *error)
{
    const char *name = batch->command->operands.items[index];
    struct strv operands = {0};
    struct script script;
    struct stat status;

    strv_add(&operands, name);
    if (stat(name, &status) == 0 && S_ISFIFO(status.st_mode))
        return FAIL(error, NOWHERE, "'%s' is a pipe, and gsub many reads each script twice", name);
    if (!script_from_file(&operands, settings_value(options_of(batch), OPT_CHDIR), &script,
                          error)) {
        if (name[0] == '-')
            error->hint = "options go before the first script, and the scripts take no arguments";
        return false;
    }
    *request = *batch->command;
    request->operands = operands;
    if (!request_use_script(request, &script, error))
        return false;
    const struct setting *wait = settings_find(&request->written, OPT_WAIT);
    const struct setting *each = settings_find(&request->written, OPT_EACH);
    if (wait)
        return FAIL(error, wait->origin, "gsub many cannot --wait");
    return !each || !text_equal(each->value, "-") ||
           FAIL(error, each->origin, "with gsub many, --each needs a file");
}

static bool plan_script(struct batch *batch, size_t index, struct plan *plan)
{
    struct request *request = mem_alloc(1, sizeof(*request));
    struct diag error;

    batch->context.errors = (struct diags){0};
    if (load(batch, index, request, &error))
        return planning_run(&batch->context, request, plan);
    ARRAY_PUSH(&batch->context.errors, error);
    return false;
}

static uint64_t fingerprint(const struct plan *plan)
{
    uint64_t sum = text_hash_on(0, runner_view(plan)->request->script.text);

    ARRAY_EACH(setting, &plan->options)
        sum = text_hash_on(text_hash_on(sum, setting->name), setting->value);
    return sum;
}

/* 0 where there is nothing to say. */
static uint64_t key_of(const struct plan *plan)
{
    const char *diff = show_text(plan, options_only_show(&plan->request->written), stderr);
    const char *source = text_format("%s:", plan->request->script.label);
    uint64_t key = *diff ? text_hash_on(0, text_replace(diff, source, "")) : 0;

    ARRAY_EACH(note, &plan->notes)
        key = text_hash_on(key, note->text);
    return key;
}

static void add_to_kind(struct review *review, uint64_t key, size_t index)
{
    size_t place = 0;

    while (place < review->kind_count && review->kinds[place].key != key)
        place++;
    if (place == review->kind_count)
        review->kinds[review->kind_count++] = (struct kind){key, index, 0};
    review->kinds[place].count++;
}

static void add_failure(struct review *review, const struct batch *batch, size_t index)
{
    const char *name = batch->command->operands.items[index];

    ARRAY_EACH(error, &batch->context.errors) {
        struct diag *copy = ARRAY_PUSH(&review->errors, *error);

        if (!text_equal(copy->origin.source, name) &&
            !strstr(copy->text, text_format("'%s'", name)))
            copy->text = text_format("%s: %s", name, copy->text);
    }
}

/* What the context has learnt meanwhile, such as the cluster, must outlive the plan. */
static void review_script(struct batch *batch, size_t index, struct review *review)
{
    const struct context before = batch->context;
    const struct mem_mark *mark = mem_mark();
    struct plan plan;

    if (plan_script(batch, index, &plan)) {
        const uint64_t key = key_of(&plan);

        batch->fingerprints[index] = fingerprint(&plan);
        if (key)
            add_to_kind(review, key, index);
    } else if (++review->failures <= MOST_FAULTS) {
        add_failure(review, batch, index);
        return;
    }
    if (context_is_unchanged(&batch->context, &before))
        mem_release(mark);
}

/* A refusal makes the context read the cluster afresh, and then the earlier plans are out of date.
 */
static struct review review_all(struct batch *batch)
{
    const size_t count = batch->command->operands.count;
    struct review review = {.kinds = mem_alloc(count, sizeof(*review.kinds))};

    for (size_t i = 0; i < count; i++) {
        const struct snapshot *snapshot = batch->context.snapshot;

        review_script(batch, i, &review);
        if (snapshot && snapshot != batch->context.snapshot)
            return review_all(batch);
    }
    return review;
}

static bool show_kind(struct batch *batch, const struct kind *kind, bool is_result)
{
    const struct settings *options = options_of(batch);
    const bool is_quiet = settings_have(options, OPT_QUIET) && !settings_have(options, OPT_CONFIRM);
    const char *name = quote_terminal(batch->command->operands.items[kind->first]);
    const struct mem_mark *mark = mem_mark();
    bool is_shown = true;
    struct plan plan;

    if (batch_plan(batch, kind->first, &plan)) {
        const char *others = text_format(" and %zu more like it", kind->count - 1);
        const char *text = text_format("%s%s:\n%s", name, kind->count > 1 ? others : "",
                                       show_text(&plan, is_result, is_result ? stdout : stderr));

        if (is_result)
            is_shown = ui_output(text) == EXIT_SUCCESS;
        else if (!is_quiet)
            fputs(text, stderr);
        show_notes(&plan, is_quiet);
    }
    mem_release(mark);
    return is_shown;
}

static bool show_kinds(struct batch *batch, const struct review *review)
{
    const struct settings *options = options_of(batch);
    const bool is_result = settings_have(options, OPT_DRY_RUN) &&
                           !settings_have(options, OPT_PRINT) && !settings_have(options, OPT_JSON);
    size_t hidden = 0;

    for (size_t i = 0; i < review->kind_count; i++) {
        if (!is_result && i >= MOST_KINDS)
            hidden += review->kinds[i].count;
        else if (!show_kind(batch, &review->kinds[i], is_result))
            return false;
    }
    if (hidden && !settings_have(options, OPT_QUIET))
        ui_say(&(struct diag){
            SEVERITY_NOTE,
            .text = text_format("other changes or notes concern %s; --dry-run shows all",
                                units_plural(hidden, "more script"))});
    return true;
}

bool batch_review(struct batch *batch)
{
    const size_t count = batch->command->operands.count;

    batch->context.keeps_load = true;
    batch->fingerprints = mem_alloc(count, sizeof(*batch->fingerprints));
    const struct review review = review_all(batch);
    if (!review.failures) {
        batch->context.has_reviewed = show_kinds(batch, &review);
        return batch->context.has_reviewed;
    }
    batch->errors = review.errors;
    diags_add(&batch->errors, SEVERITY_ERROR, "not-submitted", NOWHERE,
              "nothing was submitted, since %zu of %s cannot be%s", review.failures,
              units_plural(count, "script"),
              review.failures > MOST_FAULTS ? text_format(" (the first %d are shown)", MOST_FAULTS)
                                            : "");
    ui_say_all(&batch->errors);
    return false;
}

bool batch_plan(struct batch *batch, size_t index, struct plan *plan)
{
    /* Whatever this planning learns is not kept, so the caller may release it. */
    struct batch *scratch = mem_alloc(1, sizeof(*scratch));

    *scratch = *batch;
    const bool is_planned = plan_script(scratch, index, plan);
    batch->context.errors = scratch->context.errors;
    if (is_planned && fingerprint(plan) != batch->fingerprints[index])
        diags_add(&batch->context.errors, SEVERITY_ERROR, "changed", NOWHERE,
                  "'%s' has changed since it was planned", batch->command->operands.items[index]);
    return is_planned && !batch->context.errors.count;
}
