/* Reads the cluster for the snapshot. Only a child process that is about to end calls these, so
 * the snapshot keeps pointers into Slurm's replies, which are never freed. */
#ifndef GSUB_SLURM_QUERY_H
#define GSUB_SLURM_QUERY_H

#include "cluster/live_job.h"
#include "cluster/snapshot.h"
#include "request/gres.h"
#include "slurm/compat.h"

/* See struct slurm_api. */
bool query_snapshot(bool with_load, struct snapshot *snapshot, struct diag *error);
bool query_job(uint32_t id, struct live_job *job, struct diag *error);
bool query_next_job_id(uint64_t *id, struct diag *error);
bool query_withdraw(uint32_t id, struct diag *error);

/* The parts of the snapshot. */
void query_add_nodes(const slurm_conf_t *conf, const node_info_msg_t *nodes,
                     struct snapshot *snapshot);
bool query_add_accounts(const slurm_conf_t *conf, struct snapshot *snapshot);
bool query_add_load(struct snapshot *snapshot, struct diag *error);

struct records {
    ARRAY_OF(void *);
};

/* The items of one of Slurm's lists, which may be NULL. */
struct records query_records(struct xlist *list);

/* What a job asks for of the resource `name`, with the counts for the whole job. */
struct gres_items query_asked(const slurm_job_info_t *job, const char *name);

/* Fails with the cause that libslurm left in errno. */
bool query_failed(const char *what, struct diag *error);

/* Whether a PreemptMode lets a job be stopped for another. */
bool query_mode_preempts(uint16_t mode);

#endif
