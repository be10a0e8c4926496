/* What the controller holds of one job. */
#ifndef GSUB_CLUSTER_LIVE_JOB_H
#define GSUB_CLUSTER_LIVE_JOB_H

#include "util/text.h"

struct live_job {
    bool is_known;
    bool is_pending;
    bool has_reason; /* the scheduler has said why it waits */
    bool
        waits_on_limit; /* a limit of a partition, QoS or account, whether fixed or merely in use */
    struct strv options; /* what it asks for now, as "partition=gpu" */
};

#endif
