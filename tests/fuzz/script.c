/* Directives and options, through the linter, the planner and every view of the plan. */
#include "fuzz.h"

#include "lint/lint.h"
#include "report/diff.h"
#include "report/json.h"
#include "report/print.h"
#include "request/directive.h"
#include "site/profile.h"

static struct site sites[8];

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const struct strv names =
        text_split("stanage crimson euler grit alpine frontier mila delta", " ");
    struct profile_folders folders;
    struct diags faults = {0};
    struct diag error;

    (void)argc, (void)argv;
    REQUIRE(folders_find(&folders, &error));
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        REQUIRE(profile_load(&folders, names.items[i], NOWHERE, &sites[i], &faults));
    return 0;
}

/* What is printed must read back as directives, with as many options. */
static void check_views(const struct plan *plan)
{
    const char *printed = NULL;
    struct header header;
    struct diag error;

    report_diff(plan, true, true);
    report_candidates(plan, false);
    report_json(plan, 1);
    print_command(plan);
    if (print_script(plan, &printed, &error) && !settings_have(&plan->options, OPT_UNKNOWN))
        REQUIRE(directives_read(printed, "printed", &header, &error));
}

static void fuzz_one(const char *text, size_t size)
{
    struct site site = sites[size % COUNT_OF(sites)];
    const char *command = text_next_line(&text);
    const struct strv words = text_split(command, " ");
    const struct script script = {SCRIPT_FILE, "f", "f", "f",
                                  .text = text_format("#!/bin/sh\n%s", text)};
    struct diags findings = {0};
    struct request request;
    struct plan plan;
    struct diag error;

    if (!request_from_command(&words, DIALECT_SBATCH, &request, &error))
        return;
    struct request faulty = request;
    lint_use_script(&faulty, &script, &findings);
    lint_request(&faulty, NULL, NULL, &findings);
    if (!request_use_script(&request, &script, &error))
        return;
    if (settings_have(&request.written, OPT_FROM))
        site.from = &sites[size / COUNT_OF(sites) % COUNT_OF(sites)];
    plan_review(&request, &site, NULL, &findings);
    if (!plan_make(&request, &site, NULL, &plan, &error))
        return;
    lint_submission(&plan, NULL, &findings);
    check_views(&plan);
}
