#include "cluster/snapshot.h"

const struct partition *snapshot_partition(const struct snapshot *snapshot, const char *name)
{
    ARRAY_EACH(partition, &snapshot->partitions) {
        if (name ? text_equal(partition->name, name) : partition->is_default)
            return partition;
    }
    return NULL;
}
