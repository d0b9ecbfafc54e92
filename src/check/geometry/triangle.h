/* A triangle on its way from the mesh to a tile: its true vertices and planes, and how far a GPU's may stray
 * from them. True values are found in double, whose own rounding is negligible beside those errors. */
#ifndef ET_CHECK_GEOMETRY_TRIANGLE_H
#define ET_CHECK_GEOMETRY_TRIANGLE_H

#include "base/rect.h"
#include "check/geometry/double4.h"
#include "pass/pass.h"
#include "raster/scene.h"

/* Widening a float is the point here, not an accident. */
#pragma GCC diagnostic ignored "-Wdouble-promotion"

/* A relative error that is at least one ULP of binary32. */
#define ET_ULP 0x1p-23

/* vertex_error.c */

typedef struct et_window_vertex {
    /* Homogeneous window coordinates: x / w and y / w are in pixels, and z / w is window depth. */
    union {
        double4 place;
        struct {
            double x, y, z, w;
        };
    };
    union {
        double4 errors;
        struct {
            double shift;            /* x / w and y / w may be off by this over w */
            double z_error, w_error; /* of clip z, on the scale of window depth, and of w */
        };
    };
    double4 screen; /* x, y, z and 1, over w */
    /* A hash that vertices share if every GPU puts them at one place; 0 where that is not promised. */
    uint32_t identity;
} et_window_vertex;

typedef struct et_viewport {
    et_size size;
    double snap;                      /* how far snapping may move a vertex along each axis, in pixels */
    double depth_origin;              /* the window depth of NDC z = 0 */
    double first_sample, last_sample; /* the least and greatest offset of a sample in its pixel */
} et_viewport;

enum {
    ET_CLIP_PLANES = 6
};

/* Of the planes at the low and at the high end of x, y and z. Plane i is end i % 2 of axis i / 2. */
typedef struct et_plane_values {
    double4 ends[2];
} et_plane_values;

/* Not negative inside. */
ET_INLINE et_plane_values et_plane_distances(double4 place, et_size size)
{
    return (et_plane_values){{place, (double4){size.width, size.height, 1, 1} * place[3] - place}};
}

ET_INLINE et_plane_values et_plane_margins(const et_window_vertex *vertex, const et_viewport *viewport)
{
    const double shift = vertex->shift, origin = viewport->depth_origin;
    return (et_plane_values){{{shift, shift, vertex->z_error + origin * vertex->w_error, 0},
                              {shift, shift, vertex->z_error + (1 - origin) * vertex->w_error, 0}}};
}

/* Bit 4 * end + axis is set for each plane that the vertex is outside of, once the planes have moved out by
 * `margins`. */
ET_INLINE unsigned et_outcode(const et_window_vertex *vertex, double margins, const et_viewport *viewport)
{
    const et_plane_values distance = et_plane_distances(vertex->place, viewport->size),
                          margin = et_plane_margins(vertex, viewport);
    return (double4_negatives(distance.ends[0] + margins * margin.ends[0]) |
            double4_negatives(distance.ends[1] + margins * margin.ends[1]) << 4) &
           0x77;
}

typedef enum et_facing {
    ET_FACING_ANY = 0,
    ET_FACING_COUNTERCLOCKWISE = 1, /* with x to the right and rows upward */
    ET_FACING_CLOCKWISE = -1
} et_facing;

typedef struct et_triangle {
    et_window_vertex vertices[3];
    bool clipped;
    et_facing drawn; /* the others are culled */
} et_triangle;

/* Which draws are taken, and how. */
typedef enum et_draw_kind {
    ET_DRAW_GBUFFER,
    ET_DRAW_HULL,
    ET_DRAW_SILHOUETTE,
    ET_DRAW_OUTLINED, /* the silhouette at one sample */
    ET_DRAW_OCCLUDERS /* the G-buffer without the outlined draws */
} et_draw_kind;

/* Column-major, to the homogeneous window coordinates of et_window_vertex. */
typedef struct et_window_matrix {
    double4 column[4];
} et_window_matrix;

typedef struct et_draw_transform {
    et_window_matrix to_window;
    /* Times the magnitudes of a point: the errors that et_window_vertex has. */
    et_window_matrix to_error;
    uint32_t triangle_count; /* 0 if the pass leaves the draw out */
    et_facing drawn;
    double view_ulps; /* roundings on the way to view space */
} et_draw_transform;

/* The scene as one pass draws it. */
typedef struct et_draw_list {
    et_viewport viewport;
    et_vertex_stage stage;
    const et_scene *scene;
    bool takes_shortcuts; /* which change no result. ET_ISA_SCALAR takes none, so that a test can tell */
    uint32_t draw_count;
    int triangle_count;
    const et_draw_transform *draws;
    const et_placed_draw *placed;
    et_draw_transform world; /* a draw with no model matrix */
} et_draw_list;

/* The scene must be valid. The arrays are the context's scratch memory. */
typedef et_status et_list_function(et_draw_kind kind, const et_pass_call *call, et_draw_list *list,
                                   et_error *error);
ET_DECLARE_VARIANTS(et_list_function, et_draw_list_make);

enum {
    ET_CACHED_VERTICES = 1024
};

/* The vertices of one list that were made last, as neighbouring triangles share them. */
typedef struct et_vertex_cache {
    uint64_t keys[ET_CACHED_VERTICES];
    et_window_vertex vertices[ET_CACHED_VERTICES];
    uint8_t flags[ET_CACHED_VERTICES];
} et_vertex_cache;

static inline void et_vertex_cache_clear(et_vertex_cache *cache)
{
    memset(cache->keys, 0xff, sizeof cache->keys);
}

/* False if `count` triangles of a draw surely miss every one of the rectangles. It is far quicker than
 * making them. */
bool ET_VARIANT(et_draw_list_may_touch)(const et_draw_list *list, uint32_t draw, uint32_t first,
                                        uint32_t count, const et_rect *rects, int rect_count);

/* False if every GPU drops the triangle. */
typedef bool et_triangle_function(const et_draw_list *list, uint32_t draw, uint32_t index,
                                  et_vertex_cache *cache, et_triangle *triangle);
ET_DECLARE_VARIANTS(et_triangle_function, et_draw_list_triangle);

/* The triangle's value in the section buffer. */
uint32_t ET_VARIANT(et_draw_list_section)(const et_draw_list *list, uint32_t draw, uint32_t index);

/* A vector, and a bound on the magnitudes of the terms that were summed for each component. */
typedef struct et_sized_vector {
    double4 value, size; /* the fourth lanes mean nothing */
} et_sized_vector;

ET_INLINE et_sized_vector et_sized_vector_of(const float value[3])
{
    const double4 wide = double4_widen((float4){value[0], value[1], value[2], 0});
    return (et_sized_vector){wide, double4_abs(wide)};
}

/* matrix * (vector, w) */
ET_INLINE et_sized_vector et_sized_transform(const et_matrix *matrix, const et_sized_vector *vector, double w)
{
    et_sized_vector result;
    result.value = double4_load(matrix->column[3]) * w;
    result.size = double4_abs(result.value);
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const double4 column = double4_load(matrix->column[i]);
        result.value += column * vector->value[i];
        result.size += double4_abs(column) * vector->size[i];
    }
    return result;
}

/* triangle_setup.c */

/* The arithmetic of a rasterizer, in ULPs. */
enum {
    VALUE_ULPS = 4,  /* of a plane's largest value: the sums that evaluate it, there and here */
    VERTEX_ULPS = 3, /* of a vertex's value: times 1 / w, which is a division */
    CUT_ULPS = 4,    /* of a vertex's value: the clipper's interpolation */
    SLOPE_ULPS = 6,  /* times length / height: cancellation in the area and in the gradient */
    ANCHOR_ULPS = 4  /* of the gradient, times the distance to where the plane is anchored */
};

#define EDGE_ROUNDING 0x1p-14 /* pixels: evaluating an edge in binary32 within a tile */

/* Snapping to any grid up to `snap` leaves a triangle either no area or at least a cell's worth. */
static inline float et_thinness_of(double height, double length, double snap, double drift)
{
    const double unsnapped = height - 2 * drift;
    if (!(unsnapped > 0))
        return INFINITY;
    const double snapped = et_greater(unsnapped - 2 * snap, unsnapped * unsnapped / (8 * length));
    /* Once rounding may halve the area, no bound of the first order holds. */
    return SLOPE_ULPS * ET_ULP * length < snapped / 2 ? (float)(1 / snapped) : INFINITY;
}

/* What a box of pixels and a distance say of a triangle before it is set up. */
typedef struct et_extent {
    int16_t x0, y0, x1, y1; /* the pixels that it may cover; the ends are excluded */
    float reach;            /* how far a GPU may move any point of it along each axis, in pixels */
} et_extent;

/* A point of a triangle, on the screen. */
typedef struct et_screen_point {
    double x, y;
    double weight[3]; /* of each vertex, over w; so they sum to 1 / w */
} et_screen_point;

enum {
    ET_MAX_POLYGON = 9 /* each of six planes adds at most a vertex */
};

typedef struct et_screen_polygon {
    int count;
    et_screen_point points[ET_MAX_POLYGON];
} et_screen_polygon;

/* A function of the pixel, counted from the first one of the triangle's box. */
typedef struct et_plane {
    float origin, per_x, per_y;
} et_plane;

/* A plane that a GPU sets up and evaluates. Its error at a pixel is at most
 * fixed_error + thin_error * thinness + vertex_error * (the sum of the magnitudes of the vertices' weights).
 */
typedef struct et_interpolant {
    et_plane plane;
    float fixed_error, thin_error, vertex_error;
} et_interpolant;

/* A band where the clipper's fan of triangles may have a thin one. */
typedef struct et_seam {
    et_plane distance; /* the band is where this is within +-1 */
    float thinness;
} et_seam;

enum {
    ET_MAX_SEAMS = 10
};

/* The first step of setting up. These become the members of et_triangle_setup. */
typedef struct et_triangle_edges {
    et_rect box;
    float reach;
    float4 origin, per_x, per_y, weight; /* a lane for each edge */
} et_triangle_edges;

/* A triangle that is set up for one tile. */
typedef struct et_triangle_setup {
    et_rect box;
    et_plane edges[3]; /* opposite each vertex: how far the pixel is inside, along the axes */
    /* Of each edge: a hash that is odd, and opposite to that of a neighbour across the same edge. */
    uint32_t edge_hashes[3];
    float reach;
    bool is_clockwise, faces_right;
    float drawn_thinness; /* a triangle that should be culled may turn over where it is as thin as this */

    /* 1 / height in pixels, as thin as snapping may leave it; infinite if that is unbounded. */
    float thinness;
    float greatest_thinness; /* in the seams too */
    int seam_count;
    et_seam seams[ET_MAX_SEAMS];
    float4 edge_weight;          /* turns an edge's distance into its vertex's weight */
    float4 edge_shift;           /* turns it into the shift that the vertex's error causes */
    float fan_shift, fan_weight; /* times thinness: the same two, for a triangle of the clipper's fan */
    et_interpolant inverse_w, depth;
    float w_error;

    /* For setting up further interpolants. */
    et_screen_polygon polygon;
    double4 weights[3]; /* the origin, per_x and per_y of each vertex's, over w */
    double length, anchor_distance, vertex_distance;
    bool clipped;
} et_triangle_setup;

typedef struct et_attributes {
    et_interpolant inverse_w;
    et_interpolant position[3], normal[3];
    et_interpolant color[4], uv[2]; /* where the mesh has them */
} et_attributes;

/* For the three vertices of a triangle that may be cut. */
void ET_VARIANT(et_triangle_add_clipper_errors)(et_window_vertex *vertices, const et_viewport *viewport);

/* False if no GPU lets the triangle cover a sample. */
bool ET_VARIANT(et_triangle_extent)(const et_window_vertex vertices[3], bool clipped,
                                    const et_viewport *viewport, et_extent *extent);

/* The two steps of setting up: the box, the reach and the edges, and then the rest. `sample` is the offset of
 * the sample in each pixel. Each is false if no GPU lets the triangle cover a sample of the tile. */
bool ET_VARIANT(et_triangle_edges_find)(const et_triangle *triangle, const et_extent *extent, et_rect tile,
                                        const double sample[2], et_triangle_edges *edges);
bool ET_VARIANT(et_triangle_set_up)(const et_triangle *triangle, const et_triangle_edges *edges,
                                    const et_viewport *viewport, et_rect tile, const double sample[2],
                                    et_triangle_setup *setup);

/* Sets up the planes of the attributes that the `wanted` buffers need. */
void ET_VARIANT(et_attributes_set_up)(const et_draw_list *list, uint32_t draw, uint32_t index,
                                      const et_triangle_setup *setup, et_buffer_set wanted,
                                      et_attributes *attributes);

/* bins.c */

enum {
    ET_CHECK_TILE_WIDTH = 64,
    ET_CHECK_TILE_HEIGHT = 32,
    ET_BIN_LEVELS = 9 /* two cells of the last span the largest frame */
};

typedef struct et_bin_entry {
    et_extent extent;
    uint32_t draw, triangle;
    float nearest; /* no fragment's window depth is less; if depth is reversed, this is of its negation */
} et_bin_entry;

typedef struct et_bins {
    struct {
        int first_cell, columns;
    } levels[ET_BIN_LEVELS];
    int level_count;        /* those above are empty */
    const uint32_t *starts; /* of each cell's entries, and the end of the last */
    const et_bin_entry *entries;
} et_bins;

/* In the context's scratch memory. The order of the entries does not depend on the threads. It spoils
 * `rooms`, a block for each worker, and may grow them. */
et_status ET_VARIANT(et_bins_fill)(const et_pass_call *call, const et_draw_list *list, et_block *const *rooms,
                                   et_bins *bins, et_error *error);

typedef struct et_bin_cursor {
    et_rect tile;
    int cell; /* the next of four a level */
    const et_bin_entry *next, *end;
} et_bin_cursor;

/* The next entry whose extent overlaps the cursor's tile, or NULL. Start with only `tile` set. */
const et_bin_entry *ET_VARIANT(et_bins_next)(const et_bins *bins, et_bin_cursor *cursor);

#endif
