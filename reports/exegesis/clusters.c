#include "reports/exegesis/clusters.h"

#include "support/memory.h"

struct space {
    struct cluster_point *points;
    size_t count, dimensions;
    const struct cluster_rules *rules;
};

bool clusters_are_near(const double *left, const double *right, size_t dimensions, double epsilon)
{
    const double limit = epsilon * epsilon * (1 + 1e-9);
    double sum = 0;
    for (size_t i = 0; i < dimensions && sum <= limit; i++)
        sum += (left[i] - right[i]) * (left[i] - right[i]);
    return sum <= limit;
}

static bool are_neighbours(const struct space *space, size_t left, size_t right)
{
    return clusters_are_near(space->points[left].values, space->points[right].values,
                             space->dimensions, space->rules->epsilon);
}

/* A point counts as one of its own neighbours. */
static bool is_core(const struct space *space, size_t point)
{
    size_t neighbours = 1;
    for (size_t i = 0; i < space->count && neighbours < space->rules->fewest_points; i++)
        neighbours += i != point && are_neighbours(space, point, i);
    return neighbours >= space->rules->fewest_points;
}

/* `order` has the points that are in clusters, and then from `taken` on the others. */
static void run_dbscan(const struct space *space)
{
    size_t *order = memory_allocate(space->count + 1, sizeof *order);
    size_t taken = 0;
    for (size_t i = 0; i < space->count; i++)
        order[i] = i;
    for (size_t seed = 0; seed < space->count; seed++) {
        if (space->points[seed].cluster != CLUSTER_NOISE || !is_core(space, seed))
            continue;
        size_t next = taken;
        for (size_t point = seed;; point = order[next++]) {
            for (size_t i = is_core(space, point) ? taken : space->count; i < space->count; i++) {
                size_t other = order[i];
                if (are_neighbours(space, point, other)) {
                    space->points[other].cluster = (long)seed;
                    order[i] = order[taken];
                    order[taken++] = other;
                }
            }
            if (next == taken)
                break;
        }
    }
    free(order);
}

/* A kind is unstable if DBSCAN put its points into different clusters. */
static void find_split_kinds(const struct space *space, bool *is_unstable)
{
    long *homes = memory_allocate(space->count + 1, sizeof *homes); /* the cluster plus one */
    for (const struct cluster_point *point = space->points; point < space->points + space->count;
         point++) {
        if (point->cluster == CLUSTER_NOISE)
            continue;
        is_unstable[point->kind] |= homes[point->kind] && homes[point->kind] != point->cluster + 1;
        homes[point->kind] = point->cluster + 1;
    }
    free(homes);
}

/* A kind is unstable unless all of it is within half of epsilon of its centre. */
static void find_wide_kinds(const struct space *space, bool *is_unstable)
{
    size_t dimensions = space->dimensions;
    const struct cluster_point *end = space->points + space->count;
    size_t *sizes = memory_allocate(space->count + 1, sizeof *sizes);
    double *centres = memory_allocate(space->count * dimensions + 1, sizeof *centres);
    for (const struct cluster_point *point = space->points; point < end; point++)
        sizes[point->kind]++;
    for (const struct cluster_point *point = space->points; point < end; point++)
        for (size_t i = 0; i < dimensions; i++)
            centres[point->kind * dimensions + i] += point->values[i] / (double)sizes[point->kind];
    for (const struct cluster_point *point = space->points; point < end; point++)
        is_unstable[point->kind] |=
            sizes[point->kind] > 1 &&
            !clusters_are_near(point->values, centres + point->kind * dimensions, dimensions,
                               space->rules->epsilon / 2);
    free(centres);
    free(sizes);
}

size_t clusters_assign(struct cluster_point *points, size_t count, size_t dimensions,
                       const struct cluster_rules *rules)
{
    const struct space space = {points, count, dimensions, rules};
    bool *is_unstable = memory_allocate(count + 1, sizeof *is_unstable);
    for (size_t i = 0; i < count; i++)
        points[i].cluster = rules->is_naive ? (long)points[i].kind : CLUSTER_NOISE;
    if (rules->is_naive) {
        find_wide_kinds(&space, is_unstable);
    } else {
        run_dbscan(&space);
        find_split_kinds(&space, is_unstable);
    }
    long *numbers = memory_allocate(2 * count + 1, sizeof *numbers); /* each plus one */
    long clusters = 0;
    for (struct cluster_point *point = points; point < points + count; point++) {
        point->is_unstable = point->cluster != CLUSTER_NOISE && is_unstable[point->kind];
        if (point->cluster == CLUSTER_NOISE)
            continue;
        long *number = &numbers[point->is_unstable ? count + point->kind : (size_t)point->cluster];
        *number = *number ? *number : ++clusters;
        point->cluster = *number - 1;
    }
    free(numbers);
    free(is_unstable);
    return (size_t)clusters;
}
