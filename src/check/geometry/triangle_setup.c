/* Clips a triangle and sets it up for a tile: planes of its true edges and values, and how far a GPU's may
 * stray from them. No specification bounds this arithmetic. The figures count the roundings in two methods:
 * llvmpipe's (lp_state_setup.c and draw_pipe_clip.c in Mesa 22.3.6), whose planes come from unsnapped
 * vertices and are anchored at pixel (0, 0); and SwiftShader's (SetupRoutine.cpp), whose planes come from the
 * snapped vertices of the whole triangle, however its outline is clipped. */
#include "check/geometry/triangle.h"

#include <float.h>
#include <math.h>

enum {
    CLIPPER_ULPS = 4 /* of the largest vertex: three roundings to nearest a cut, and cuts of cuts */
};

/* The reach of a triangle whose errors may bring it to the eye: beyond any frame. */
#define BOUNDLESS_REACH 1e9

typedef struct clip_vertex {
    double4 place, weight;
} clip_vertex;

void ET_VARIANT(et_triangle_add_clipper_errors)(et_window_vertex *vertices, const et_viewport *viewport)
{
    const double half_width = viewport->size.width / 2.0, half_height = viewport->size.height / 2.0;
    const double4 centre = {half_width, half_height, viewport->depth_origin, 0},
                  half = {half_width, half_height, 0, 0};
    double4 most = {0};
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const double w = vertices[i].w;
        most = double4_greater(most, double4_abs(vertices[i].place - centre * w) + half * fabs(w));
    }
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        vertices[i].errors +=
            CLIPPER_ULPS * ET_ULP * (double4){et_greater(most[0], most[1]), most[2], most[3], 0};
}

ET_INLINE clip_vertex between(const clip_vertex *a, const clip_vertex *b, double t)
{
    return (clip_vertex){a->place + t * (b->place - a->place), a->weight + t * (b->weight - a->weight)};
}

/* Sutherland and Hodgman's step, in place. Returns the new count. */
static int cut(clip_vertex vertices[ET_MAX_POLYGON], int count, const double distances[ET_MAX_POLYGON])
{
    clip_vertex kept[2 * ET_MAX_POLYGON];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        const int next = i + 1 < count ? i + 1 : 0;
        if (distances[i] >= 0)
            kept[kept_count++] = vertices[i];
        if ((distances[i] >= 0) != (distances[next] >= 0))
            kept[kept_count++] =
                between(&vertices[i], &vertices[next], distances[i] / (distances[i] - distances[next]));
    }
    kept_count =
        et_min(kept_count, ET_MAX_POLYGON); /* rounding can make a flat polygon cross a plane often */
    memcpy(vertices, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

/* Clips to the planes moved out by `margins` times the vertices' errors. False if the result reaches the eye,
 * so that it has no place on the screen. */
static bool clip(const et_window_vertex vertices[3], double margins, const et_viewport *viewport,
                 et_screen_polygon *polygon)
{
    clip_vertex kept[ET_MAX_POLYGON];
    et_plane_values margin[3];
    unsigned crossed = 0;
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const et_window_vertex *c = &vertices[i];
        kept[i] = (clip_vertex){c->place, {i == 0, i == 1, i == 2, 0}};
        margin[i] = et_plane_margins(c, viewport);
        crossed |= et_outcode(c, margins, viewport);
    }
    int count = 3;
    for (int plane = 0; plane < ET_CLIP_PLANES; plane++) {
        const int axis = plane / 2, end = plane % 2;
        if (!(crossed >> (4 * end + axis) & 1))
            continue;
        double distances[ET_MAX_POLYGON];
        for (int k = 0; k < count; k++) {
            const clip_vertex *v = &kept[k];
            distances[k] = et_plane_distances(v->place, viewport->size).ends[end][axis];
            ET_UNROLL
            for (int i = 0; i < 3; i++)
                distances[k] += margins * v->weight[i] * margin[i].ends[end][axis];
        }
        count = cut(kept, count, distances);
    }
    polygon->count = count;
    for (int k = 0; k < count; k++) {
        const clip_vertex *v = &kept[k];
        if (!(v->place[3] > 0))
            return false;
        const double q = 1 / v->place[3];
        polygon->points[k] = (et_screen_point){
            v->place[0] * q, v->place[1] * q, {v->weight[0] * q, v->weight[1] * q, v->weight[2] * q}};
    }
    return true;
}

static inline void project_whole(const et_window_vertex vertices[3], et_screen_polygon *polygon)
{
    polygon->count = 3;
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const double4 screen = vertices[i].screen;
        polygon->points[i] = (et_screen_point){screen[0], screen[1], {0, 0, 0}};
        polygon->points[i].weight[i] = screen[3];
    }
}

/* The part of the triangle that every GPU keeps. It may have no points. */
ET_INLINE void narrowest_polygon(const et_window_vertex vertices[3], bool clipped,
                                 const et_viewport *viewport, et_screen_polygon *polygon)
{
    if (!clipped)
        project_whole(vertices, polygon);
    else if (!clip(vertices, -1, viewport, polygon))
        polygon->count = 0;
}

/* What any GPU keeps of a clipped triangle. False if that may reach the eye. */
static bool widest_polygon(const et_window_vertex vertices[3], const et_viewport *viewport,
                           et_screen_polygon *polygon)
{
    return clip(vertices, 1, viewport, polygon);
}

/* The box round some points of a triangle, and the most that the vertices' errors move any of them. */
typedef struct outline {
    double4 least, greatest; /* x and y */
    double drift;
} outline;

ET_INLINE void outline_add(outline *around, double4 point, double drift)
{
    *around = (outline){double4_lesser(around->least, point), double4_greater(around->greatest, point),
                        et_greater(around->drift, drift)};
}

bool ET_VARIANT(et_triangle_extent)(const et_window_vertex vertices[3], bool clipped,
                                    const et_viewport *viewport, et_extent *extent)
{
    const et_size size = viewport->size;
    outline around = {double4_splat(INFINITY), double4_splat(-INFINITY), 0};
    et_screen_polygon polygon;
    if (!clipped) {
        ET_UNROLL
        for (int i = 0; i < 3; i++)
            outline_add(&around, vertices[i].screen, vertices[i].screen[3] * vertices[i].shift);
    } else if (et_outcode(&vertices[0], 1, viewport) & et_outcode(&vertices[1], 1, viewport) &
               et_outcode(&vertices[2], 1, viewport)) {
        return false;
    } else if (widest_polygon(vertices, viewport, &polygon)) {
        for (const et_screen_point *p = polygon.points; p < polygon.points + polygon.count; p++)
            outline_add(&around, (double4){p->x, p->y, 0, 0},
                        p->weight[0] * vertices[0].shift + p->weight[1] * vertices[1].shift +
                            p->weight[2] * vertices[2].shift);
    } else {
        *extent = (et_extent){0, 0, (int16_t)size.width, (int16_t)size.height, BOUNDLESS_REACH};
        return true;
    }
    const double reach = et_lesser(viewport->snap + around.drift, BOUNDLESS_REACH);
    const double first = viewport->first_sample, last = viewport->last_sample;
    const double4 box = {around.least[0], around.least[1], around.greatest[0], around.greatest[1]};
    const double4 sides = box + (double4){-1, -1, 1, 1} * reach - (double4){last, last, first, first};
    /* How many pixels lie below each side. */
    const int4 pixels =
        double4_ceiling(double4_lesser(double4_greater(sides, double4_splat(0)),
                                       (double4){size.width, size.height, size.width, size.height}));
    *extent = (et_extent){(int16_t)pixels[0], (int16_t)pixels[1], (int16_t)pixels[2], (int16_t)pixels[3],
                          (float)reach};
    return (pixels[0] < pixels[2]) & (pixels[1] < pixels[3]);
}

#define GUARD_BAND 32768.0     /* pixels: no rasterizer's coordinates reach further */
#define MAX_FEEDBACK 0.75      /* beyond it the values are left unbounded */
#define CONFINED_FEEDBACK 0.25 /* beyond it depth may be off by the distance from the near plane */
#define SEAM_ASPECT 64.0       /* a fan's triangle that is flatter than this gets a band of its own */

static inline et_plane plane_scaled(const double plane[3], double factor)
{
    return (et_plane){(float)(plane[0] * factor), (float)(plane[1] * factor), (float)(plane[2] * factor)};
}

/* A triangle's vertices, with a lane for each. */
typedef struct corners {
    double4 w, shift;
    double4 edges[3]; /* the origin, per_x and per_y of the rows of the adjugate of (x, y, w) */
    double determinant;
} corners;

/* With x and y about `origin`. */
ET_INLINE corners corners_of(const et_window_vertex v[3], const double origin[2])
{
    double4 place[4];
    double4_by_corner(v[0].place, v[1].place, v[2].place, place);
    const double4 w = place[3], x = place[0] - origin[0] * w, y = place[1] - origin[1] * w;
    const double4 at_origin = double4_cross(x, y);
    return (corners){w,
                     {v[0].shift, v[1].shift, v[2].shift, v[0].shift},
                     {at_origin, double4_cross(y, w), double4_cross(w, x)},
                     double4_sum(at_origin * w)};
}

ET_INLINE float4 positive_part(float4 a)
{
    return (float4)((int4)a & (a > 0));
}

bool ET_VARIANT(et_triangle_edges_find)(const et_triangle *triangle, const et_extent *extent, et_rect tile,
                                        const double sample[2], et_triangle_edges *edges)
{
    const et_rect box = {et_max(extent->x0, tile.x0), et_max(extent->y0, tile.y0),
                         et_min(extent->x1, tile.x1), et_min(extent->y1, tile.y1)};
    const float reach = (float)(extent->reach * (1 + 4 * ET_ULP) + EDGE_ROUNDING);
    const corners c =
        corners_of(triangle->vertices, (const double[]){box.x0 + sample[0], box.y0 + sample[1]});
    const double4 size = double4_greater(double4_abs(c.edges[1]) + double4_abs(c.edges[2]),
                                         double4_abs(c.edges[0]) * 1e-12 + DBL_MIN);
    const double4 factor = (double)(1 - 2 * (c.determinant < 0)) / size;
    const float4 origin = double4_narrow(c.edges[0] * factor), per_x = double4_narrow(c.edges[1] * factor),
                 per_y = double4_narrow(c.edges[2] * factor);
    *edges =
        (et_triangle_edges){box, reach, origin, per_x, per_y, double4_narrow(size / fabs(c.determinant))};
    const float4 deepest = origin + positive_part(per_x) * (float)(box.x1 - box.x0 - 1) +
                           positive_part(per_y) * (float)(box.y1 - box.y0 - 1);
    const int4 misses = deepest < -reach;
    return !(misses[0] | misses[1] | misses[2]);
}

/* Of the edge from one vertex to another, or back if `is_reversed`. It has no opposite unless both have an
 * identity. */
ET_INLINE uint32_t edge_hash(uint32_t from, uint32_t to, bool is_reversed)
{
    const uint32_t hash = (uint32_t)(et_hash_add((uint64_t)from * to, (uint64_t)from + to) >> 32) | 1;
    const uint32_t sign = -(uint32_t)((from > to) != is_reversed); /* a branch here would be a toss-up */
    return from && to && from != to ? (hash ^ sign) - sign : 1;
}

/* Edges are taken counterclockwise on the screen, so those along a fold do not cancel. */
ET_INLINE void hash_edges(const et_window_vertex vertices[3], et_triangle_setup *setup)
{
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        setup->edge_hashes[i] =
            edge_hash(vertices[(i + 1) % 3].identity, vertices[(i + 2) % 3].identity, setup->is_clockwise);
}

/* The vertices' errors change their weights, which change the effect of the errors: returns the gain of that
 * loop. A rasterizer may cut a triangle's outline but keep the planes of its snapped vertices, even of those
 * behind the eye; so snapping then counts among the errors. */
ET_INLINE double set_up_weights(const corners *c, double snap, et_triangle_setup *setup)
{
    const double inverse = 1 / c->determinant;
    ET_UNROLL
    for (int term = 0; term < 3; term++)
        setup->weights[term] = c->edges[term] * inverse;
    const double4 shifts =
        double4_widen(setup->edge_weight) * (c->shift + (setup->clipped ? snap : 0) * double4_abs(c->w));
    const double feedback = double4_sum(shifts);
    setup->edge_shift = double4_narrow(shifts * (1 / (1 - feedback)));
    return feedback;
}

static inline double distance_between(const et_screen_point *a, const et_screen_point *b)
{
    return fabs(a->x - b->x) + fabs(a->y - b->y);
}

/* A strip of the screen: where `distance` is within half_width of 0. */
typedef struct strip {
    double distance[3], half_width;
} strip;

/* The narrowest strip that holds the points and runs along the two that are farthest apart. */
static strip strip_around(const et_screen_point *const *points, int count, const double origin[2])
{
    const et_screen_point *a = points[0], *b = points[0];
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++)
            if (distance_between(points[i], points[j]) > distance_between(a, b)) {
                a = points[i];
                b = points[j];
            }
    const double inverse = 1 / (distance_between(a, b) + DBL_MIN);
    const double per_x = (a->y - b->y) * inverse, per_y = (b->x - a->x) * inverse;
    double least = 0, greatest = 0;
    for (int i = 0; i < count; i++) {
        const double distance = per_x * (points[i]->x - a->x) + per_y * (points[i]->y - a->y);
        least = et_lesser(least, distance);
        greatest = et_greater(greatest, distance);
    }
    const double at_origin = per_x * (origin[0] - a->x) + per_y * (origin[1] - a->y);
    return (strip){{at_origin - (least + greatest) / 2, per_x, per_y}, (greatest - least) / 2};
}

static et_seam seam_along(const strip *along, double reach, float thinness)
{
    return (et_seam){plane_scaled(along->distance, 1 / (along->half_width + 2 * reach)), thinness};
}

static void add_fan_triangle(const et_screen_point *const points[3], const double origin[2], double snap,
                             et_triangle_setup *setup)
{
    const strip along = strip_around(points, 3, origin);
    const double height = 2 * along.half_width;
    const float thinness = et_thinness_of(height, setup->length, snap, setup->reach - snap);
    const bool is_seam = height < et_greater(setup->length / SEAM_ASPECT, 4 * setup->reach);
    if (is_seam && setup->polygon.count > 3 && setup->seam_count < ET_MAX_SEAMS)
        setup->seams[setup->seam_count++] = seam_along(&along, setup->reach, thinness);
    else if (thinness > setup->thinness)
        setup->thinness = thinness;
}

/* A clipper may join any three vertices of the polygon. */
static void set_up_fan(const double origin[2], double snap, et_triangle_setup *setup)
{
    const et_screen_point *points = setup->polygon.points;
    const int count = setup->polygon.count;
    setup->length = 0;
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++)
            setup->length = et_greater(setup->length, distance_between(&points[i], &points[j]));
    setup->thinness = count < 3 ? INFINITY : (float)(1 / setup->length);
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++)
            for (int k = j + 1; k < count; k++)
                add_fan_triangle((const et_screen_point *[]){&points[i], &points[j], &points[k]}, origin,
                                 snap, setup);
}

/* Over a whole triangle, a vertex's weight times its w rises by 1 across the height. */
ET_INLINE void set_up_whole(const et_window_vertex v[3], const corners *c, double snap,
                            et_triangle_setup *setup)
{
    double4 screen[4];
    double4_by_corner(v[0].screen, v[1].screen, v[2].screen, screen);
    const double4 lengths =
        double4_abs(screen[0] - double4_next(screen[0])) + double4_abs(screen[1] - double4_next(screen[1]));
    const double4 slopes = double4_widen(setup->edge_weight) * c->w;
    const double steepest = et_greater(slopes[2], et_greater(slopes[1], et_greater(slopes[0], 0)));
    setup->length = et_greater(et_greater(lengths[0], lengths[1]), lengths[2]);
    setup->thinness =
        steepest > 0 ? et_thinness_of(1 / steepest, setup->length, snap, setup->reach - snap) : INFINITY;
}

/* Seen nearly edge-on from within its outline, a triangle's edges span half the screen, and only the near
 * plane cuts it to a strip. Its depth is too uncertain to show that, so it is confined to one seam. */
static void confine_to_polygon(const et_triangle *triangle, const et_viewport *viewport,
                               const double origin[2], et_triangle_setup *setup)
{
    et_screen_polygon widest;
    if (!widest_polygon(triangle->vertices, viewport, &widest) || widest.count <= 0)
        return;
    const et_screen_point *points[ET_MAX_POLYGON] = {NULL};
    for (int i = 0; i < widest.count; i++)
        points[i] = &widest.points[i];
    const strip along = strip_around(points, widest.count, origin);
    setup->seams[0] = seam_along(&along, setup->reach, setup->greatest_thinness);
    setup->seam_count = 1;
    setup->thinness = 0;
    setup->drawn_thinness = setup->greatest_thinness;
}

/* False if the triangle is surely culled. */
ET_INLINE bool set_up_thinness(const et_triangle *triangle, const corners *c, const et_viewport *viewport,
                               const double origin[2], double feedback, et_triangle_setup *setup)
{
    setup->seam_count = 0;
    if (triangle->clipped)
        set_up_fan(origin, viewport->snap, setup);
    else
        set_up_whole(triangle->vertices, c, viewport->snap, setup);
    if (!(feedback < MAX_FEEDBACK))
        setup->thinness = INFINITY;
    setup->greatest_thinness = setup->thinness;
    for (int i = 0; i < setup->seam_count; i++)
        setup->greatest_thinness = (float)et_greater(setup->greatest_thinness, setup->seams[i].thinness);
    setup->drawn_thinness = setup->faces_right ? 0 : 1 / (2 * setup->reach);
    if (setup->greatest_thinness < setup->drawn_thinness)
        return false;
    if (triangle->clipped && (feedback > CONFINED_FEEDBACK || isinf(setup->thinness)))
        confine_to_polygon(triangle, viewport, origin, setup);
    return true;
}

/* How far the box is from the vertices that a rasterizer with a guard band may anchor its planes at. */
static double vertex_distance(const et_window_vertex vertices[3], const double origin[2])
{
    double distance = 0;
    for (const et_window_vertex *c = vertices; c < vertices + 3; c++) {
        const double across = et_greater(fabs(c->x - origin[0] * c->w), fabs(c->y - origin[1] * c->w));
        distance = et_greater(distance, across < GUARD_BAND * fabs(c->w) ? across / fabs(c->w) : GUARD_BAND);
    }
    return distance;
}

/* From here on a lane is one of up to four quantities, and `values` holds them at each vertex. */

typedef struct value_sizes {
    double4 largest, spread; /* of value / w over the polygon */
} value_sizes;

ET_INLINE value_sizes sizes_over(const et_screen_polygon *polygon, const double4 values[3])
{
    double4 least = double4_splat(INFINITY), greatest = -least;
    for (const et_screen_point *p = polygon->points; p < polygon->points + polygon->count; p++) {
        const double4 value = p->weight[0] * values[0] + p->weight[1] * values[1] + p->weight[2] * values[2];
        least = double4_lesser(least, value);
        greatest = double4_greater(greatest, value);
    }
    return (value_sizes){double4_greater(-least, greatest), greatest - least};
}

typedef struct planes {
    float4 origin, per_x, per_y;
} planes;

ET_INLINE planes planes_through(const et_triangle_setup *setup, const double4 values[3])
{
    float4 terms[3];
    ET_UNROLL
    for (int term = 0; term < 3; term++) {
        const double *weight = (const double *)&setup->weights[term];
        terms[term] = double4_narrow(weight[0] * values[0] + weight[1] * values[1] + weight[2] * values[2]);
    }
    return (planes){terms[0], terms[1], terms[2]};
}

ET_INLINE et_plane plane_among(const planes *all, int i)
{
    return (et_plane){all->origin[i], all->per_x[i], all->per_y[i]};
}

/* With the rounding of a gradient from the vertices as they were before any cut, far from where it is
 * anchored. `uncut` are the values that the gradient is taken from. */
ET_INLINE float4 fixed_errors(const et_triangle_setup *setup, const value_sizes *sizes,
                              const double4 uncut[3])
{
    double4 ulps = (double)VALUE_ULPS * sizes->largest;
    if (setup->clipped) {
        const double4 weight = double4_widen(setup->edge_weight);
        ulps += SLOPE_ULPS * setup->vertex_distance *
                (weight[0] * double4_abs(uncut[0]) + weight[1] * double4_abs(uncut[1]) +
                 weight[2] * double4_abs(uncut[2]));
    }
    return double4_narrow(ET_ULP * ulps);
}

ET_INLINE float4 thin_errors(const et_triangle_setup *setup, const value_sizes *sizes)
{
    return double4_narrow(ET_ULP * (SLOPE_ULPS * setup->length * sizes->largest +
                                    ANCHOR_ULPS * setup->anchor_distance * sizes->spread));
}

/* The planes of value / w, for values at the vertices that are each within `error`. */
ET_INLINE void set_up_interpolants(const et_triangle_setup *setup, const double4 values[3], double4 error,
                                   int count, et_interpolant *interpolants)
{
    const double4 largest = double4_greater(double4_greater(double4_abs(values[0]), double4_abs(values[1])),
                                            double4_abs(values[2]));
    const value_sizes sizes = sizes_over(&setup->polygon, values);
    const planes all = planes_through(setup, values);
    const float4 fixed = fixed_errors(setup, &sizes, values), thin = thin_errors(setup, &sizes),
                 vertex = double4_narrow(
                     error + ET_ULP * (setup->clipped ? VERTEX_ULPS + CUT_ULPS : VERTEX_ULPS) * largest);
    ET_UNROLL_4
    for (int i = 0; i < count; i++)
        interpolants[i] = (et_interpolant){plane_among(&all, i), fixed[i], thin[i], vertex[i]};
}

/* The planes of 1 / w and of depth. Rasterizers take depth's gradient from differences of the vertices, so
 * its size does not enter. Returns the largest 1 / w. */
ET_INLINE double set_up_depth(const et_window_vertex v[3], et_triangle_setup *setup)
{
    const double4 values[3] = {{1, v[0].z, 0, 0}, {1, v[1].z, 0, 0}, {1, v[2].z, 0, 0}};
    const value_sizes sizes = sizes_over(&setup->polygon, values);
    const planes both = planes_through(setup, values);
    const double4 typical = {0, et_lesser(et_greater(both.origin[1], 0), 1), 0, 0};
    const double4 differences[3] = {values[0] - typical * v[0].w, values[1] - typical * v[1].w,
                                    values[2] - typical * v[2].w};
    const float4 fixed = fixed_errors(setup, &sizes, differences),
                 errors =
                     double4_narrow(double4_greater(double4_greater(v[0].errors, v[1].errors), v[2].errors));
    setup->inverse_w = (et_interpolant){plane_among(&both, 0), fixed[0], thin_errors(setup, &sizes)[0], 0};
    setup->depth = (et_interpolant){
        plane_among(&both, 1), fixed[1],
        (float)(ET_ULP * (SLOPE_ULPS * setup->length + ANCHOR_ULPS * setup->anchor_distance) *
                sizes.spread[1]),
        errors[1]};
    setup->w_error = errors[2];
    return sizes.largest[0];
}

/* SwiftShader takes a sample's depth elsewhere in the pixel, which may be outside the triangle. */
static void allow_depth_off_the_sample(et_triangle_setup *setup)
{
    const float farthest = 0.75f, slope = fabsf(setup->depth.plane.per_x) + fabsf(setup->depth.plane.per_y);
    setup->depth.fixed_error += slope * farthest;
    setup->depth.thin_error += slope * setup->reach * 4 * farthest;
}

bool ET_VARIANT(et_triangle_set_up)(const et_triangle *triangle, const et_triangle_edges *edges,
                                    const et_viewport *viewport, et_rect tile, const double sample[2],
                                    et_triangle_setup *setup)
{
    setup->box = edges->box;
    setup->reach = edges->reach;
    setup->edge_weight = edges->weight;
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        setup->edges[i] = (et_plane){edges->origin[i], edges->per_x[i], edges->per_y[i]};
    const double origin[2] = {setup->box.x0 + sample[0], setup->box.y0 + sample[1]}, snap = viewport->snap;
    const corners c = corners_of(triangle->vertices, origin);
    setup->clipped = triangle->clipped;
    narrowest_polygon(triangle->vertices, triangle->clipped, viewport, &setup->polygon);
    setup->is_clockwise = c.determinant < 0;
    setup->faces_right = c.determinant * (int)triangle->drawn >= 0;
    const double feedback = set_up_weights(&c, snap, setup);
    if (!set_up_thinness(triangle, &c, viewport, origin, feedback, setup))
        return false;

    hash_edges(triangle->vertices, setup);
    const int side = et_max(tile.x1 - tile.x0, tile.y1 - tile.y0);
    setup->anchor_distance = et_max(viewport->size.width, viewport->size.height) + side;
    setup->vertex_distance = triangle->clipped ? vertex_distance(triangle->vertices, origin) + side : 0;
    const double largest_inverse_w = set_up_depth(triangle->vertices, setup);
    const double overshoot = triangle->clipped ? 4 * setup->reach : 0;
    setup->fan_shift = (float)(overshoot * (setup->reach - snap));
    setup->fan_weight = triangle->clipped ? (float)(overshoot * largest_inverse_w) : 0;
    if (sample[0] != 0.5)
        allow_depth_off_the_sample(setup);
    return true;
}

enum {
    /* Of the largest term: the normal matrix may be an inverse that the shader takes itself. */
    NORMAL_ULPS = 32
};

typedef struct attribute_job {
    const et_triangle_setup *setup;
    uint32_t indices[3];
} attribute_job;

static void set_up_positions(const attribute_job *job, const et_draw_list *list, uint32_t draw,
                             et_interpolant position[3])
{
    const et_draw *object = &list->scene->draws[draw];
    double4 values[3], sizes = {0};
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const et_sized_vector point =
            et_sized_vector_of(et_stream_at(object->mesh.positions, 3, job->indices[i]));
        const et_sized_vector in_world = et_sized_transform(&object->model, &point, 1);
        const et_sized_vector in_view = et_sized_transform(&list->stage.view, &in_world, 1);
        values[i] = in_view.value;
        sizes = double4_greater(sizes, in_view.size);
    }
    set_up_interpolants(job->setup, values, list->draws[draw].view_ulps * ET_ULP * sizes, 3, position);
}

static void set_up_normals(const attribute_job *job, const et_placed_draw *placed, uint32_t index,
                           et_interpolant normal[3])
{
    const et_mesh *mesh = &placed->draw->mesh;
    float flat[3];
    if (!mesh->normals.data)
        et_flat_normal(mesh, index, flat);
    const bool is_reversed =
        placed->draw->double_sided && job->setup->is_clockwise != placed->front_is_clockwise;
    double4 values[3], sizes = {0};
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const et_sized_vector given =
            et_sized_vector_of(mesh->normals.data ? et_stream_at(mesh->normals, 3, job->indices[i]) : flat);
        const et_sized_vector turned = et_sized_transform(&placed->direction, &given, 0);
        values[i] = turned.value * (double)(1 - 2 * is_reversed);
        sizes = double4_greater(sizes, turned.size);
    }
    const double size = et_greater(et_greater(sizes[0], sizes[1]), sizes[2]);
    set_up_interpolants(job->setup, values, double4_splat(NORMAL_ULPS * ET_ULP * size), 3, normal);
}

ET_INLINE void set_up_stream(const attribute_job *job, et_stream stream, int components,
                             et_interpolant *interpolants)
{
    double4 values[3];
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        float given[4] = {0};
        memcpy(given, et_stream_at(stream, components, job->indices[i]), (size_t)components * sizeof *given);
        values[i] = double4_widen((float4){given[0], given[1], given[2], given[3]});
    }
    set_up_interpolants(job->setup, values, double4_splat(0), components, interpolants);
}

void ET_VARIANT(et_attributes_set_up)(const et_draw_list *list, uint32_t draw, uint32_t index,
                                      const et_triangle_setup *setup, et_buffer_set wanted,
                                      et_attributes *attributes)
{
    const et_draw *object = &list->scene->draws[draw];
    attribute_job job = {.setup = setup};
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        job.indices[i] = et_mesh_index(&object->mesh, (size_t)3 * index + (size_t)i);
    attributes->inverse_w = setup->inverse_w;
    if (wanted & ET_BIT(ET_BUFFER_POSITION))
        set_up_positions(&job, list, draw, attributes->position);
    if (wanted & ET_BIT(ET_BUFFER_NORMAL))
        set_up_normals(&job, &list->placed[draw], index, attributes->normal);
    if (wanted & ET_BIT(ET_BUFFER_ALBEDO) && object->mesh.colors.data)
        set_up_stream(&job, object->mesh.colors, 4, attributes->color);
    if (wanted & ET_BIT(ET_BUFFER_ALBEDO) && object->mesh.uvs.data && object->texture)
        set_up_stream(&job, object->mesh.uvs, 2, attributes->uv);
}
