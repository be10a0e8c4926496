#include "cmd/refuse.h"

#include "cmd/ui.h"
#include "report/json.h"

int verb_refuse(const struct diag *error, const struct settings *options)
{
    struct diags errors = {0};

    ARRAY_PUSH(&errors, *error);
    if (settings_have(options, OPT_JSON))
        ui_output(report_json_errors(NULL, &errors));
    return ui_fail(error);
}
