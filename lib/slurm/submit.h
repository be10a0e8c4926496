/* The module's rows for sending a job and following it; host/slurm_api.h has their contracts. */
#ifndef GSUB_SLURM_SUBMIT_H
#define GSUB_SLURM_SUBMIT_H

#include "host/order.h"

void submit_job(const struct job_order *order, struct outcome *outcome);
enum job_progress submit_progress(uint32_t job_id, int *status);

#endif
