#include "cmd/refuse.h"

#include <stdlib.h>

#include "cmd/ui.h"
#include "report/json.h"

int refuse_shown(const struct diags *errors, const struct settings *options)
{
    if (settings_have(options, OPT_JSON))
        ui_output(report_json_errors(NULL, errors));
    return EXIT_FAILURE;
}

int refuse(const struct diag *error, const struct settings *options)
{
    struct diags errors = {0};

    ui_say(ARRAY_PUSH(&errors, *error));
    return refuse_shown(&errors, options);
}
