/* The triangles of a draw in window coordinates: which pixels each covers, and what it gives each input of
 * the fragment shader. A draw has few triangles, all near the screen, so there is no clipping. */
#ifndef ET_SHADER_TRIANGLES_H
#define ET_SHADER_TRIANGLES_H

#include "shader/pipeline.h"

/* The bounds of a float, or the bits of those of an integer. An exact value is both. */
typedef struct et_interval {
    float lower, upper;
} et_interval;

/* at_origin + per_column * x + per_row * y at a pixel's centre, give or take `error`. */
typedef struct et_plane {
    float per_column, per_row, at_origin, error;
} et_plane;

typedef enum et_interpolation {
    ET_INTERPOLATE_CONSTANT,
    ET_INTERPOLATE_EXACTLY, /* the plane, with no error at all */
    ET_INTERPOLATE_LINEAR,
    ET_INTERPOLATE_PERSPECTIVE /* the plane, divided by the triangle's inverse_w */
} et_interpolation;

typedef struct et_interpolant {
    et_interpolation kind;
    et_interval constant;
    et_plane plane;
} et_interpolant;

/* A pixel's centre is inside where per_column * x + per_row * y + at_origin is positive. Within `margin` of
 * 0 it may be on either side; a negative margin leaves a tie to the fill rule. */
typedef struct et_edge {
    double per_column, per_row, at_origin, margin;
} et_edge;

enum {
    ET_TRIANGLE_EDGES = 5 /* its own three, and the near and far planes */
};

typedef struct et_triangle {
    et_rect bounds;
    et_edge edges[ET_TRIANGLE_EDGES];
    int edge_count;
    et_plane inverse_w;
    et_interpolant *inputs; /* for each input scalar of the fragment shader */
} et_triangle;

typedef struct et_triangles {
    et_triangle *items;
    int count;
} et_triangles;

typedef struct et_triangle_request {
    const et_pipeline *pipeline;
    const et_program *fragment;
    const et_interval *vertices; /* as et_shade_vertices gives them; NULL without a vertex shader */
    et_size size;
    bool on_ranges;
} et_triangle_request;

/* The triangles are in the context's scratch memory. */
et_status et_triangles_set_up(et_context *context, const et_triangle_request *request,
                              et_triangles *triangles, et_error *error);

typedef enum et_coverage {
    ET_COVERS_NONE,
    ET_COVERS_MAYBE, /* a pixel, on some GPUs; a rectangle, in part */
    ET_COVERS_ALL
} et_coverage;

et_coverage et_triangle_coverage(const et_triangle *triangle, et_rect pixels);

#endif
