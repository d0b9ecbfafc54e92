/* What the flood's range kernel shares with its shortcut. */
#ifndef ET_PASS_FLOOD_RANGE_H
#define ET_PASS_FLOOD_RANGE_H

#include "pass/flood/flood_seeds.h"
#include "pass/flood/seed_sets.h"

/* Most vectors of sets are all empty, or all their pixels' own seeds. As a shortcut those are not written. */
enum {
    ALL_EMPTY = 0,
    ALL_OWN = 1,
    WRITTEN = 3
};

/* A row has room for the frame's width, on either grid. */
typedef struct set_grid {
    et_seed_ref *sets;
    uint8_t *kinds; /* of each vector; NULL if all are written */
} set_grid;

typedef struct flood_job {
    const et_pass_call *call;
    et_seed_storage storage;
    et_flood_stages stages;
    et_image claimed_seeds, claimed_distance; /* the GPU's own, which may be absent */
    float centre_slack, moved_slack; /* what storage may do to a seed at a centre, and to any other */
    float least_mark;                /* a distance of this or more may stand for "no seed" */
    et_seed_store *store;            /* NULL for the exact transform */
    set_grid grid, next;
    char *kept_rows;                         /* of flood_range_fast.c; NULL where no shortcut is taken */
    et_image nearest_possible, nearest_sure; /* of the exact transform, in place of sets */
} flood_job;

/* Texel (x, y) of a draw's grid reads around texel (x, y) * 2 / `per_two` of its source. */
typedef struct flood_draw {
    const flood_job *job;
    et_size source;
    int per_two, step;
    float cell; /* pixels across a texel of the grid */
    et_flood_taps taps;
} flood_draw;

ET_INLINE vint centres_at(lane_place at)
{
    return vint_ramp() + (int32_t)et_seed_at_centre(at.x, at.y);
}

/* No other seed comes within a hundredth of a pixel of a centre. */
ET_INLINE bool own_seed_wins(const flood_draw *draw)
{
    return draw->cell == 1 && draw->per_two == 2 && draw->job->moved_slack < 0.003f;
}

ET_INLINE bool skips_border(const flood_draw *draw)
{
    return draw->job->call->settings->flood.border == ET_BORDER_SKIP;
}

typedef struct set_row {
    et_seed_ref *sets;
    uint8_t *kinds;
    int y;
} set_row;

/* With room to load a vector of bytes at any kind. */
ET_INLINE size_t kinds_stride(const et_pass_call *call)
{
    return (size_t)et_divide_up(call->size.width, ET_LANES) + sizeof(vint);
}

ET_INLINE set_row row_of(const flood_job *job, const set_grid *grid, int y)
{
    return (set_row){grid->sets + (ptrdiff_t)y * job->call->size.width,
                     grid->kinds ? grid->kinds + (size_t)y * kinds_stride(job->call) : NULL, y};
}

ET_INLINE et_seed_ref row_set(const set_row *row, int x)
{
    const int kind = row->kinds ? row->kinds[(unsigned)x / ET_LANES] : WRITTEN;
    return kind == WRITTEN ? row->sets[x] : kind == ALL_OWN ? et_seed_at_centre(x, row->y) : ET_NO_SEEDS;
}

ET_NOINLINE vint row_load_each(const set_row *row, int x, int count)
{
    et_seed_ref sets[ET_LANES] = {ET_NO_SEEDS};
    for (int i = 0; i < count; i++)
        sets[i] = row_set(row, x + i);
    return vint_load(sets);
}

/* The sets beyond `count` are empty. */
ET_INLINE vint row_load(const set_row *row, int x, int count)
{
    if (count < ET_LANES || (row->kinds && x % ET_LANES))
        return row_load_each(row, x, count);
    const int kind = row->kinds ? row->kinds[(unsigned)x / ET_LANES] : WRITTEN;
    return kind == WRITTEN ? vint_load(row->sets + x) : centres_at((lane_place){x, row->y, count}) & -kind;
}

/* `x` starts a vector. */
ET_INLINE void row_store(const set_row *row, int x, int count, vint sets)
{
    const int kind = !row->kinds                                                              ? WRITTEN
                     : mask_all(vint_equal(sets, vint_splat(ET_NO_SEEDS)))                    ? ALL_EMPTY
                     : mask_all(vint_equal(sets, centres_at((lane_place){x, row->y, count}))) ? ALL_OWN
                                                                                              : WRITTEN;
    if (row->kinds)
        row->kinds[(unsigned)x / ET_LANES] = (uint8_t)kind;
    if (kind == WRITTEN)
        words_store((char *)(row->sets + x), sizeof *row->sets, count, (vwords){{sets}});
}

/* Its sets are NULL if it lies beyond the edge, and such taps are skipped. */
ET_INLINE set_row source_row(const flood_draw *draw, int y)
{
    const int clamped = et_clamp(y, 0, draw->source.height - 1);
    return skips_border(draw) && y != clamped ? (set_row){0} : row_of(draw->job, &draw->job->grid, clamped);
}

ET_INLINE et_seed_ref source_set(const flood_draw *draw, const set_row *row, int x)
{
    const int clamped = et_clamp(x, 0, draw->source.width - 1);
    return !row->sets || (x != clamped && skips_border(draw)) ? ET_NO_SEEDS : row_set(row, clamped);
}

ET_INLINE vmask keeps_own_seed(const flood_draw *draw, lane_place at)
{
    if (!own_seed_wins(draw))
        return mask_first(0);
    const set_row row = row_of(draw->job, &draw->job->grid, at.y);
    return vint_equal(row_load(&row, at.x, at.count), centres_at(at));
}

ET_INLINE vmask is_stored(vint sets)
{
    return vint_less(sets, vint_splat(ET_NO_SEEDS));
}

/* Whether a set is neither empty nor a lasting seed. */
ET_INLINE vmask is_complex(vint sets)
{
    return mask_and(is_stored(sets), vint_less(vint_splat(0), sets & ET_UNLESS_LASTING));
}

typedef struct seed_boxes {
    vfloat sides[4]; /* x0, x1, y0 and y1 */
} seed_boxes;

/* Of the sets that are not stored. An empty one is infinitely far away. */
ET_INLINE seed_boxes centre_boxes(const flood_job *job, vint sets)
{
    const vint centre = (vint)((vuint)sets - 1);
    const vfloat column = vec_from_int(centre & ((1 << ET_CENTRE_ROW_SHIFT) - 1)) + 0.5f,
                 row = vec_select(vint_equal(sets, vint_splat(ET_NO_SEEDS)), vec_splat(INFINITY),
                                  vec_from_int(centre >> ET_CENTRE_ROW_SHIFT) + 0.5f);
    const float slack = job->centre_slack;
    return (seed_boxes){{column - slack, column + slack, row - slack, row + slack}};
}

/* As et_seed_set_hulls, for any sets. */
ET_INLINE void hulls_find(const flood_job *job, const vint *sets, seed_boxes *boxes)
{
    *boxes = centre_boxes(job, *sets);
    const unsigned stored = mask_bits(is_stored(*sets));
    if (stored)
        et_seed_set_hulls(job->store, (const et_seed_ref *)sets, stored, (float *)boxes->sides, ET_LANES);
}

/* As et_seed_distances. Both are NaN where x1 is. */
ET_INLINE lane squared_distances(seed_boxes boxes, vfloat x, vfloat y)
{
    const vfloat left = boxes.sides[0] - x, right = x - boxes.sides[1], below = boxes.sides[2] - y,
                 above = y - boxes.sides[3];
    const vfloat near_x = vec_max(vec_splat(0), vec_max(left, right)),
                 near_y = vec_max(vec_splat(0), vec_max(below, above));
    const vfloat far_x = vec_min(left, right), far_y = vec_min(below, above);
    return (lane){near_x * near_x + near_y * near_y, far_x * far_x + far_y * far_y};
}

/* The greatest squared distance that a GPU may take to be as near as this one. */
ET_INLINE vfloat with_ties(vfloat squared)
{
    return squared * (1 + ET_ALLOWED(FLOOD_TIE) * RANGE_ULP);
}

/* flood_range_fast.c */

/* Gives the job its `kept_rows` and its grids' kinds, in the context's scratch memory. False if that ran out.
 */
bool ET_VARIANT(et_flood_range_prepare)(flood_job *job);
/* Draws a step over whole vectors of its grid, which has kinds. */
void ET_VARIANT(et_flood_range_step)(const flood_draw *draw, et_rect part);

#endif
