/* What the flood's range kernel shares with its shortcut. */
#ifndef ET_PASS_FLOOD_RANGE_H
#define ET_PASS_FLOOD_RANGE_H

#include "pass/flood/flood_seeds.h"
#include "pass/flood/seed_sets.h"

typedef struct flood_job {
    const et_pass_call *call;
    et_seed_storage storage;
    et_flood_stages stages;
    et_image claimed_seeds, claimed_distance; /* the GPU's own, which may be absent */
    float centre_slack, moved_slack;         /* what storage may do to a seed at a centre, and to any other */
    float least_mark;                        /* a distance of this or more may stand for "no seed" */
    et_seed_store *store;                    /* NULL for the exact transform */
    et_seed_ref *sets, *next;                /* a row has the frame's width, on either grid */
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

ET_INLINE et_seed_ref *set_at(et_seed_ref *sets, const flood_job *job, int x, int y)
{
    return sets + (ptrdiff_t)y * job->call->size.width + x;
}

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

/* NULL if the row lies beyond the edge, and such taps are skipped. */
ET_INLINE const et_seed_ref *source_row(const flood_draw *draw, int y)
{
    const int clamped = et_clamp(y, 0, draw->source.height - 1);
    return skips_border(draw) && y != clamped ? NULL : set_at(draw->job->sets, draw->job, 0, clamped);
}

ET_INLINE et_seed_ref source_set(const flood_draw *draw, const et_seed_ref *row, int x)
{
    const int clamped = et_clamp(x, 0, draw->source.width - 1);
    return !row || (x != clamped && skips_border(draw)) ? ET_NO_SEEDS : row[clamped];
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

/* The job's `kept_rows`, in the context's scratch memory. NULL if that ran out. */
char *ET_VARIANT(et_flood_range_rows)(const et_pass_call *call);
/* Draws a step over its whole grid. */
void ET_VARIANT(et_flood_range_step)(const flood_draw *draw);

#endif
