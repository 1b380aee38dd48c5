/* Groups benchmarks whose measurements lie close together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    CLUSTER_NOISE = -1,
};

struct cluster_rules {
    bool is_naive;  /* a cluster for each kind, and not DBSCAN */
    double epsilon; /* the distance between neighbours */
    size_t fewest_points;
};

struct cluster_point {
    const double *values;
    size_t kind; /* below the number of points; those of one kind are expected to agree */
    /* Set by clusters_assign: */
    long cluster;
    bool is_unstable; /* the points of its kind disagree, and form a cluster of their own */
};

/* Numbers the clusters from 0, in order of their first points. Returns how many there are. */
size_t clusters_assign(struct cluster_point *points, size_t count, size_t dimensions,
                       const struct cluster_rules *rules);
bool clusters_are_near(const double *left, const double *right, size_t dimensions, double epsilon);
