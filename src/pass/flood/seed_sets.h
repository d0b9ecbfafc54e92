/* The seeds that a pixel may hold in a jump flood. A tie broken one way changes what later steps pass on, so
 * a pixel keeps every seed that could have won, and each step works on these sets. */
#ifndef ET_PASS_FLOOD_SEED_SETS_H
#define ET_PASS_FLOOD_SEED_SETS_H

#include "base/scalar.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where one seed may lie, in pixels. */
typedef struct et_seed_box {
    float x0, x1, y0, y1;
} et_seed_box;

enum {
    ET_MAX_SET_SEEDS = 12 /* further ones are merged into the box of the nearest */
};

typedef struct et_seed_set {
    int count;
    bool may_be_empty;
    et_seed_box seeds[ET_MAX_SET_SEEDS];
} et_seed_set;

/* A set in 32 bits: empty, the seed at a pixel's centre, or, with the top bit set, a place in a store. */
typedef uint32_t et_seed_ref;

enum {
    ET_NO_SEEDS = 0,
    ET_CENTRE_ROW_SHIFT = 15,
    /* A lasting seed is one at a centre or of generation 0. The set that surely holds just that is passed on
     * as it is, and names it. If it is stored, these bits are clear. */
    ET_UNLESS_LASTING = 31
};

static inline et_seed_ref et_seed_at_centre(int x, int y)
{
    return ((et_seed_ref)y << ET_CENTRE_ROW_SHIFT | (et_seed_ref)x) + 1;
}

/* Sets come in generations. Generation 0, the silhouette's own seeds, lasts; any other lasts until the next
 * but one begins. */
typedef struct et_seed_store et_seed_store;

/* Seeds at centres may be `slack` away from them. NULL if memory ran out. */
et_seed_store *et_seed_store_create(int workers, float slack);
void et_seed_store_destroy(et_seed_store *store);
void et_seed_store_next_generation(et_seed_store *store);
/* Drops every set, and starts generation 0 again. */
void et_seed_store_restart(et_seed_store *store);
/* Whether memory ran out at any time, since when sets have been wrong. */
bool et_seed_store_failed(const et_seed_store *store);

/* In generation 0: the set of one seed, which may be missing. */
et_seed_ref et_seed_keep(et_seed_store *store, int worker, et_seed_box seed, bool may_be_missing);
/* Later: the set of two lasting seeds. */
et_seed_ref et_seed_pair_keep(et_seed_store *store, int worker, et_seed_ref first, et_seed_ref second);
void et_seed_set_read(const et_seed_store *store, et_seed_ref ref, et_seed_set *set);

/* For each stored set whose bit is in `which`, writes a box around its seeds: x0, x1, y0 and y1, `stride`
 * floats apart. It is endless if the set may be empty. */
void et_seed_set_hulls(const et_seed_store *store, const et_seed_ref *sets, unsigned which, float *sides,
                       size_t stride);

/* Where et_seed_sets_split writes: each array has an element for each set. */
typedef struct et_seed_layer {
    float *sides; /* as in et_seed_set_hulls */
    et_seed_ref *names;
} et_seed_layer;

/* For each stored set whose bit is in `which`: its first seed, and a box around any others, which is endless
 * if the set may be empty. A pair of lasting seeds gets their names, and any other set its own for both. For
 * a lasting seed it writes only the first box. */
void et_seed_sets_split(const et_seed_store *store, const et_seed_ref *sets, unsigned which,
                        const et_seed_layer layers[2], size_t stride);

/* The seeds that may be the nearest to (x, y), when each of up to 9 taps gives one of its own. */
et_seed_ref et_seed_sets_nearest(et_seed_store *store, int worker, const et_seed_ref *taps, int count,
                                 float x, float y);

typedef struct et_squared_distances {
    float least, greatest;
} et_squared_distances;

/* GCC makes a branch of the plain form, which cannot be foreseen. */
static inline float et_positive_part(float value)
{
    return et_bits_float(et_float_bits(value) & -(uint32_t)(value > 0));
}

static inline et_squared_distances et_seed_distances(et_seed_box seed, float x, float y)
{
    const float left = seed.x0 - x, right = x - seed.x1, below = seed.y0 - y, above = y - seed.y1;
    const float gap_x = left > right ? left : right, gap_y = below > above ? below : above;
    const float near_x = et_positive_part(gap_x), near_y = et_positive_part(gap_y);
    const float far_x = left < right ? left : right, far_y = below < above ? below : above;
    return (et_squared_distances){near_x * near_x + near_y * near_y, far_x * far_x + far_y * far_y};
}

static inline et_seed_box et_seed_hull(et_seed_box a, et_seed_box b)
{
    return (et_seed_box){a.x0 < b.x0 ? a.x0 : b.x0, a.x1 > b.x1 ? a.x1 : b.x1, a.y0 < b.y0 ? a.y0 : b.y0,
                         a.y1 > b.y1 ? a.y1 : b.y1};
}

#endif
