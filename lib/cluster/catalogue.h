/* The card catalogue, gpus.ini: which model, and how much memory, a cluster's names stand for. */
#ifndef GSUB_CLUSTER_CATALOGUE_H
#define GSUB_CLUSTER_CATALOGUE_H

#include "cluster/snapshot.h"
#include "util/diag.h"

struct sizes {
    ARRAY_OF(uint64_t); /* MiB */
};

struct model {
    const char *name;
    const char *label;
    struct strv spellings; /* its name and its aliases */
    struct sizes memory;   /* smallest first */
    struct sizes host_memory;
};

struct catalogue {
    struct {
        ARRAY_OF(struct model);
    } models;
    struct strv filler;
};

bool catalogue_load(const char *path, struct catalogue *catalogue, struct diag *error);

/* Fills in what each of the class's cards is, from its type or else from the nodes' features. */
void catalogue_identify(const struct catalogue *catalogue, struct node_class *class);

#endif
