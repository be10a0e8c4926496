/* Reads jobs for jobs/status.h. As with query.h, only a child that is about to end calls these. */
#ifndef GSUB_SLURM_QUERY_STATUS_H
#define GSUB_SLURM_QUERY_STATUS_H

#include "jobs/status.h"
#include "slurm/query.h"

/* See struct slurm_api. */
bool query_list_jobs(uint32_t id, struct job_statuses *jobs, struct diag *error);
bool query_recall_jobs(const struct job_ids *ids, struct job_statuses *jobs, struct diag *error);

/* What the controller's and accounting's records share. */

enum phase query_phase(uint32_t state);
void query_set_exit(struct job_status *job, uint32_t wait_status);

/* 0 where Slurm has none. */
uint64_t query_minutes(uint32_t time_limit);

/* Takes one resource, such as "cpu" or "gres/gpu:a100", into the job's size. */
void query_add_resource(struct job_status *job, const char *name, uint64_t amount);

enum obstacle query_obstacle(uint32_t reason);
void query_set_obstacle(struct job_status *job, uint32_t reason);

/* NULL if the id has none. */
const char *query_user_name(uint32_t uid);

#endif
