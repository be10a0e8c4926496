/* The cached snapshot, with a checksum that holds, and all that is built on it. */
#include "fuzz.h"

#include "cluster/codec.h"
#include "preflight/preflight.h"
#include "site/draft.h"
#include "site/profile.h"

static void fuzz_one(const char *text, size_t size)
{
    const struct strv words = text_split("--workload train --gpus 2 -x a", " ");
    struct site site = profile_blank("f");
    struct snapshot snapshot = {0};
    struct codec writer = {0};
    struct diags faults = {0};
    struct request request;
    struct plan plan;
    struct diag error;

    strbuf_add_bytes(&writer.written, text, size);
    struct codec reader = codec_open(codec_seal(&writer));
    codec_snapshot(&reader, &snapshot);
    if (reader.is_broken || !profile_add_draft(&site, draft_profile(&snapshot), &faults))
        return;
    REQUIRE(request_from_command(&words, DIALECT_SBATCH, &request, &error));
    if (plan_make(&request, &site, &snapshot, &plan, &error))
        preflight_check(&plan, &snapshot, false, &faults);
}
