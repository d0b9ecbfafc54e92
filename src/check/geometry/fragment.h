/* A triangle at a block of pixels: where it may cover them, and how far a GPU's depth may stray. */
#ifndef ET_CHECK_GEOMETRY_FRAGMENT_H
#define ET_CHECK_GEOMETRY_FRAGMENT_H

#include "check/geometry/tile.h"

ET_INLINE vfloat fragment_thinness(const et_triangle_setup *setup, const fragment *f)
{
    vfloat thinness = vec_splat(setup->thinness);
    for (const et_seam *seam = setup->seams; seam < setup->seams + setup->seam_count; seam++)
        thinness = vec_select(vec_less(vec_splat(1), vec_abs(plane_at(&seam->distance, f))), thinness,
                              vec_max(thinness, vec_splat(seam->thinness)));
    return thinness;
}

ET_INLINE void fragment_locate(const et_triangle_setup *setup, const vfloat edges[3], vfloat reach,
                               fragment *f)
{
    vfloat shift = setup->fan_shift * f->thinness, weight = setup->fan_weight * f->thinness;
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        shift += setup->edge_shift[i] * vec_abs(edges[i]);
        weight += setup->edge_weight[i] * vec_abs(edges[i]);
    }
    f->radius = vec_max(reach, shift);
    f->weight = weight + f->radius * (setup->edge_weight[0] + setup->edge_weight[1] + setup->edge_weight[2]);
}

/* How far a GPU's depth may be from the true one, which is within `from_origin` of the origin of NDC z. */
ET_INLINE vfloat depth_error(const et_triangle_setup *setup, const fragment *f, vfloat from_origin)
{
    return interpolant_error(&setup->depth, f) + f->radius * plane_slope(&setup->depth.plane) +
           setup->w_error * f->weight * from_origin;
}

/* The near and far planes cut where depth leaves 0 to 1. */
ET_INLINE void fragment_bound_depth(const et_triangle_setup *setup, float depth_origin, fragment *f)
{
    const vfloat depth = plane_at(&setup->depth.plane, f);
    const vfloat error = depth_error(setup, f, vec_abs(depth - depth_origin));
    const vfloat lower = depth - error, upper = depth + error, zero = vec_splat(0), one = vec_splat(1);
    f->covers.possibly =
        mask_and(f->covers.possibly, mask_not(mask_or(vec_less(upper, zero), vec_less(one, lower))));
    f->covers.surely = mask_and(f->covers.surely, mask_and(vec_less(zero, lower), vec_less(upper, one)));
    const vfloat undefined = error * 0.0f; /* an infinite error bounds nothing */
    f->depth = (lane){lower + undefined, upper + undefined};
}

/* Places the fragment, and finds how far its samples are inside each edge. */
ET_INLINE void fragment_place(const et_triangle_setup *setup, block_place at, fragment *f, vfloat edges[3])
{
    f->x = vec_from_int(block_columns(at) - setup->box.x0);
    f->y = vec_from_int(block_rows(at) - setup->box.y0);
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        edges[i] = plane_at(&setup->edges[i], f);
}

ET_INLINE void fragment_make(const et_triangle_setup *setup, float depth_origin, block_place at, fragment *f)
{
    vfloat edges[3];
    fragment_place(setup, at, f, edges);
    const vfloat inside = vec_min(vec_min(edges[0], edges[1]), edges[2]);
    const vmask near = vec_less_equal(vec_splat(-setup->reach), inside);
    f->thinness = fragment_thinness(setup, f);
    f->covers.possibly = mask_and(mask_and(near, block_within(at, setup->box)),
                                  vec_less_equal(vec_splat(setup->drawn_thinness), f->thinness));
    f->covers.surely = mask_and(f->covers.possibly, mask_first(setup->faces_right ? ET_LANES : 0));
    fragment_locate(setup, edges, vec_splat(setup->reach), f);
    fragment_bound_depth(setup, depth_origin, f);
}

/* The same for a fragment that is known to be possible `where`. */
ET_INLINE void fragment_remake(const et_triangle_setup *setup, float depth_origin, block_place at,
                               vmask where, fragment *f)
{
    vfloat edges[3];
    fragment_place(setup, at, f, edges);
    f->thinness = fragment_thinness(setup, f);
    fragment_locate(setup, edges, vec_splat(setup->reach), f);
    f->covers = lane_known(where);
    fragment_bound_depth(setup, depth_origin, f);
    f->covers = lane_known(where); /* so that the tests of the planes are not compiled */
}

#endif
