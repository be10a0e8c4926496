#include "cmd/deliver.h"

#include "cmd/ui.h"

int deliver(struct context *context, const struct plan *plan)
{
    struct diag error;

    (void)context, (void)plan;
    diag_set(&error, NOWHERE, "submission is not written yet");
    return ui_fail(&error);
}
