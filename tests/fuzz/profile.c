/* A profile: read, validated, shown, and used if it has no fault. */
#include "fuzz.h"

#include "plan/example.h"
#include "plan/plan.h"
#include "report/diff.h"
#include "report/profile.h"
#include "site/profile.h"
#include "site/validate.h"

static void fuzz_one(const char *text, size_t size)
{
    static const char *const intents[] = {"--workload test", "--gpu-mem 30 --gpus 6 --no-preempt",
                                          "--workload train -n 4 --mem 9G", "--hours 1 --soonest"};
    const struct profile_source source = {"f", AUTHOR_USER, text};
    struct site site = profile_blank("f");
    struct diags faults = {0};
    const struct site layer = layer_read(&source, &faults);

    (void)size;
    layer_apply(&site, &layer);
    strv_add(&site.files, "f");
    validate_site(&site, &faults);
    report_profile_json(&site);
    for (size_t i = 0; !faults.count && i < COUNT_OF(intents); i++) {
        const struct strv words = text_split(intents[i], " ");
        struct request request;
        struct plan plan;
        struct diag error;

        REQUIRE(request_from_command(&words, DIALECT_SBATCH, &request, &error));
        if (plan_make(&request, &site, NULL, &plan, &error))
            report_diff(&plan, true, false);
    }
    if (!faults.count)
        examples_run(&site, &faults);
}
