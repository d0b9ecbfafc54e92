/* The shortcuts of bins.c, for a triangle that is not clipped. Each foresees what triangle_setup.c would find
 * in any tile, with room to spare, so that the triangle need not be set up. */
#ifndef ET_CHECK_GEOMETRY_BINS_FAST_H
#define ET_CHECK_GEOMETRY_BINS_FAST_H

#include "check/geometry/triangle.h"

/* On the screen. */
typedef struct flat_triangle {
    double length;  /* of its longest edge, along the axes */
    double4 normal; /* of its plane in x, y and depth; z is twice its area, and negative if it is clockwise */
} flat_triangle;

ET_INLINE flat_triangle flat_triangle_of(const et_triangle *triangle)
{
    const et_window_vertex *v = triangle->vertices;
    const double4 first = v[1].screen - v[0].screen, second = v[2].screen - v[0].screen;
    double4 edges[4];
    double4_by_corner(first, second, second - first, edges);
    const double4 lengths = double4_abs(edges[0]) + double4_abs(edges[1]);
    return (flat_triangle){et_greater(et_greater(lengths[0], lengths[1]), lengths[2]),
                           double4_cross(first, second)};
}

/* The set-up drops a triangle that faces the wrong way, unless it is under four reaches high, or so thin that
 * rounding could turn it over. Most are far from either. */
ET_INLINE bool is_surely_culled(const flat_triangle *flat, et_facing drawn, const et_extent *extent)
{
    return -flat->normal[2] * (int)drawn > flat->length * (5 * extent->reach + 0.1);
}

/* The entry's `nearest`: the terms of a fragment's depth_error, each at its greatest. A fragment is within
 * reach of every edge, so at most two of the vertices' weights there are negative, by reach / height. */
ET_INLINE float nearest_depth(const et_draw_list *list, const et_triangle *triangle,
                              const flat_triangle *flat, const et_extent *extent)
{
    const et_viewport *viewport = &list->viewport;
    const et_window_vertex *v = triangle->vertices;
    const double reach = extent->reach * (1 + 0x1p-10) + 4 * EDGE_ROUNDING, drift = reach - viewport->snap;
    const double per_area = 1 / fabs(flat->normal[2]), per_height = flat->length * per_area;
    /* The feedback of the vertices' errors is then below a half, and so its gain below 2. */
    if (viewport->first_sample != 0.5 || !(6 * drift * per_height < 1))
        return -INFINITY;
    const double4 greatest = double4_greater(double4_greater(v[0].screen, v[1].screen), v[2].screen),
                  errors = double4_greater(double4_greater(v[0].errors, v[1].errors), v[2].errors);
    const double least = double4_lesser(double4_lesser(v[0].screen, v[1].screen), v[2].screen)[2],
                 most = greatest[2];
    const double slope = (fabs(flat->normal[0]) + fabs(flat->normal[1])) * per_area;
    const double overshoot = 2 * reach * per_height, beyond = overshoot * (most - least);
    const double radius = et_greater(reach, 2 * drift * (1 + 2 * overshoot));
    const double weight = greatest[3] * (1 + 2 * overshoot + 3 * radius * per_height);
    const double thinness =
        et_thinness_of(0.99 * fabs(flat->normal[2]) / flat->length, flat->length, viewport->snap, drift);
    const double anchor_distance = et_max(viewport->size.width, viewport->size.height) + ET_CHECK_TILE_WIDTH;
    const double size = et_greater(most, -least) + beyond;
    const double rounding =
        2 * VALUE_ULPS * (size + slope * (flat->length + 2 * reach + 2)) +
        (SLOPE_ULPS * flat->length + ANCHOR_ULPS * anchor_distance) * (most - least) * thinness;
    const double error = ET_ULP * rounding + radius * slope + weight * (errors[1] + errors[2] * (size + 1));
    const double nearest = (list->stage.settings->depth.reversed ? -most : least) - (beyond + error) * 1.0625;
    return nearest > -2 ? (float)nearest : -INFINITY;
}

#endif
