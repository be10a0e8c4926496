/* A plan, restated as input for sbatch or srun. They read the directives and variables again, so
 * whatever the plan set aside must be taken out of those too. */
#ifndef GSUB_BACKEND_RESTATE_H
#define GSUB_BACKEND_RESTATE_H

#include "plan/plan.h"

struct restated {
    struct strv options; /* for the command line; the user's own words where nothing changed */
    struct strv unset;   /* variables that must not be seen */
    const char *script;  /* its text, with some directives disabled and every line in place */
};

/* --quiet is left out for sbatch, which would then not name the job. */
struct restated restate_plan(const struct plan *plan);

/* The options of the command line as they were typed, less gsub's own. */
struct strv restate_command(const struct request *request);

/* Before 23.11 srun does not inherit --cpus-per-task. This is the NAME=value that gives it the
 * count which gsub chose; NULL if gsub chose none, or srun needs none. */
const char *restate_step_cpus(const struct plan *plan);

#endif
