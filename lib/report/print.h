/* The plan as something that plain sbatch turns into the same job. */
#ifndef GSUB_REPORT_PRINT_H
#define GSUB_REPORT_PRINT_H

#include "plan/plan.h"

/* The script with every option of the plan as a directive, and its body untouched. */
bool print_script(const struct plan *plan, const char **text, struct diag *error);

/* One line for a POSIX shell. sbatch reads the script's directives again, so where one must not
 * come back the line feeds it the script without them. gsub's own runner follows the line, as a
 * here-document. */
const char *print_command(const struct plan *plan);

#endif
