#include "shader/triangles.h"

#include "base/fail.h"
#include "lane/errors.h"

#include <spirv/unified1/spirv.h>

#include <math.h>
#include <stdlib.h>

static const double ULP = 0x1p-23;
/* Vertices are snapped to this many steps of a pixel, as in llvmpipe and Direct3D. */
static const double SUBPIXELS = 256;

typedef struct corner {
    const et_interval *outputs;
    double x, y, depth, inverse_w; /* depth runs from 0 to 1 between the clip planes */
    double shift;                  /* how many pixels away a GPU may put it */
    double depth_error, w_error;   /* the second is relative */
} corner;

typedef struct set_up {
    const et_triangle_request *request;
    const corner *corners; /* the triangle's three */
    et_triangle *triangle;
} set_up;

static double middle(et_interval value)
{
    return ((double)value.lower + (double)value.upper) / 2;
}

static double radius(et_interval value)
{
    return ((double)value.upper - (double)value.lower) / 2;
}

/* A coordinate that is on the coarsest grid allowed stays where it is, however it is snapped. */
static double to_window(const et_triangle_request *request, double ndc, double error, int pixels,
                        double *shift)
{
    const double window = (ndc + 1) / 2 * pixels, step = ldexp(1, -request->pipeline->subpixel_bits);
    const double spread = error / 2 * pixels, off_grid = fabs(window - step * round(window / step));
    if (request->on_ranges)
        *shift = fmax(*shift, spread + off_grid + (spread + off_grid < 0.4 * step ? 0 : step));
    return round(window * SUBPIXELS) / SUBPIXELS;
}

static et_status place_corner(const et_triangle_request *request, const et_interval *position, int vertex,
                              corner *placed, et_error *error)
{
    const et_pipeline *pipeline = request->pipeline;
    const double w = middle(position[3]);
    double ndc[3], errors[3];
    bool is_finite = true;
    placed->w_error = radius(position[3]) / (double)position[3].lower;
    for (int axis = 0; axis < 3; axis++) {
        ndc[axis] = middle(position[axis]) / w;
        errors[axis] = radius(position[axis]) / (double)position[3].lower + fabs(ndc[axis]) * placed->w_error;
        is_finite &= fabs(ndc[axis]) + errors[axis] < 0x1p20;
    }
    if (!(position[3].lower > 0) || !is_finite)
        return ET_FAIL(
            error, ET_ERROR_UNSUPPORTED,
            "%s: vertex %d is at (%g, %g, %g, %g): a draw's vertices must be in front of the eye, and "
            "near the screen",
            pipeline->vertex.shader->name, vertex, middle(position[0]), middle(position[1]),
            middle(position[2]), w);
    placed->x = to_window(request, ndc[0], errors[0], request->size.width, &placed->shift);
    placed->y = to_window(request, ndc[1] * (double)pipeline->row_sign, errors[1], request->size.height,
                          &placed->shift);
    placed->depth = pipeline->depth_from_zero ? ndc[2] : (ndc[2] + 1) / 2;
    placed->depth_error = errors[2];
    placed->inverse_w = 1 / w;
    return ET_OK;
}

static double twice_area(const corner *at)
{
    return (at[1].x - at[0].x) * (at[2].y - at[0].y) - (at[2].x - at[0].x) * (at[1].y - at[0].y);
}

/* `error` is that of the values. A GPU evaluates the plane from the window's origin or from a vertex, so its
 * rounding grows with the largest of those terms. */
static et_plane plane_through(const set_up *in, const double values[3], double error)
{
    const corner *at = in->corners;
    const double first = values[1] - values[0], second = values[2] - values[0], area = twice_area(at);
    const double per_column = (first * (at[2].y - at[0].y) - second * (at[1].y - at[0].y)) / area,
                 per_row = (second * (at[1].x - at[0].x) - first * (at[2].x - at[0].x)) / area,
                 at_origin = values[0] - per_column * at[0].x - per_row * at[0].y;
    const double across = per_column * in->triangle->bounds.x1, up = per_row * in->triangle->bounds.y1;
    double magnitude = fmax(fabs(at_origin), fmax(fabs(across), fabs(up))), shift = 0;
    for (int i = 0; i < 3; i++) {
        magnitude = fmax(magnitude, fabs(values[i]) / 2);
        shift = fmax(shift, at[i].shift);
    }
    error += magnitude * (double)ET_ALLOWED(CENTRE) * ULP + shift * (fabs(per_column) + fabs(per_row));
    return (et_plane){(float)per_column, (float)per_row, (float)at_origin, (float)(error * (1 + ULP))};
}

static et_interpolant constant(et_interval value)
{
    return (et_interpolant){.kind = ET_INTERPOLATE_CONSTANT, .constant = value};
}

static et_interpolant integers_between(int32_t lower, int32_t upper)
{
    return constant((et_interval){et_bits_float((uint32_t)lower), et_bits_float((uint32_t)upper)});
}

/* OpenGL takes a flat input from the last vertex, and the other APIs from the first. */
static et_interpolant flat_input(const set_up *in, int scalar, bool is_float)
{
    const et_interval first = in->corners[0].outputs[scalar], last = in->corners[2].outputs[scalar];
    if (!in->request->on_ranges)
        return constant(in->request->pipeline->depth_from_zero ? first : last);
    if (!is_float)
        return integers_between(
            et_min((int32_t)et_float_bits(first.lower), (int32_t)et_float_bits(last.lower)),
            et_max((int32_t)et_float_bits(first.upper), (int32_t)et_float_bits(last.upper)));
    return constant(isnan(radius(first) + radius(last))
                        ? (et_interval){NAN, NAN}
                        : (et_interval){fminf(first.lower, last.lower), fmaxf(first.upper, last.upper)});
}

static et_interpolant varying_input(const set_up *in, const et_shader_variable *input, int scalar)
{
    const corner *at = in->corners;
    if (input->is_flat || input->type != ET_SCALAR_FLOAT)
        return flat_input(in, scalar, input->type == ET_SCALAR_FLOAT);
    const bool is_linear =
        input->is_screen_linear || (at[0].inverse_w == at[1].inverse_w && at[0].inverse_w == at[2].inverse_w);
    double values[3], error = 0;
    for (int i = 0; i < 3; i++) {
        const double scale = is_linear ? 1 : at[i].inverse_w;
        values[i] = middle(at[i].outputs[scalar]) * scale;
        const double own = radius(at[i].outputs[scalar]) * scale + fabs(values[i]) * at[i].w_error * 2;
        error = own <= error ? error : own;
    }
    return (et_interpolant){.kind = is_linear ? ET_INTERPOLATE_LINEAR : ET_INTERPOLATE_PERSPECTIVE,
                            .plane = plane_through(in, values, error)};
}

static et_plane depth_plane(const set_up *in)
{
    const corner *at = in->corners;
    return plane_through(in, (const double[]){at[0].depth, at[1].depth, at[2].depth},
                         fmax(at[0].depth_error, fmax(at[1].depth_error, at[2].depth_error)));
}

/* False for a built-in input that no draw has. */
static bool builtin_input(const set_up *in, SpvBuiltIn builtin, int component, et_interpolant *input)
{
    const float centre = in->request->pipeline->fragment.shader->has_integer_centres ? -0.5f : 0;
    switch (builtin) {
    case SpvBuiltInFragCoord:
        *input =
            component < 2
                ? (et_interpolant){.kind = ET_INTERPOLATE_EXACTLY,
                                   .plane = {(float)(component == 0), (float)(component == 1), centre, 0}}
                : (et_interpolant){.kind = ET_INTERPOLATE_LINEAR,
                                   .plane = component == 2 ? depth_plane(in) : in->triangle->inverse_w};
        return true;
    case SpvBuiltInFrontFacing: /* which winding is the front is state that a draw does not hold */
        *input = integers_between(!in->request->on_ranges, 1);
        return true;
    case SpvBuiltInSampleId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInViewIndex:
        *input = integers_between(0, 0);
        return true;
    case SpvBuiltInSamplePosition:
        *input = constant((et_interval){0.5f, 0.5f});
        return true;
    default:
        return false;
    }
}

/* The vertex shader's scalar that feeds one of an input's, or -1. Without locations, OpenGL links by name. */
static int find_source(const et_shader_variables *outputs, const et_shader_variable *input, int scalar)
{
    for (const et_shader_variable *output = outputs->items; output < outputs->items + outputs->count;
         output++)
        if (output->builtin < 0 && (input->location < 0 || output->location < 0) &&
            strcmp(output->name, input->name) == 0)
            return output->rows == input->rows && scalar < et_variable_scalars(output)
                       ? output->first + scalar
                       : -1;
    return input->location < 0 ? -1
                               : et_scalar_at_location(outputs, input->location + scalar / input->rows,
                                                       input->component + scalar % input->rows);
}

static et_status feed_input(const set_up *in, const et_shader_variable *input, int scalar,
                            const et_shader_variable **coordinate, et_error *error)
{
    const et_pipeline *pipeline = in->request->pipeline;
    const char *name = pipeline->fragment.shader->name;
    et_interpolant *fed = &in->triangle->inputs[input->first + scalar];
    if (input->builtin >= 0)
        return builtin_input(in, (SpvBuiltIn)input->builtin, scalar, fed)
                   ? ET_OK
                   : ET_FAIL(error, ET_ERROR_UNSUPPORTED, "%s: the built-in input %s is not supported", name,
                             et_builtin_name(input));
    int source = scalar;
    if (pipeline->vertex.shader) {
        source = find_source(&pipeline->vertex.shader->outputs, input, scalar);
        if (source < 0)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s reads the input %.200s, which %s does not give",
                           name, input->name, pipeline->vertex.shader->name);
    } else if ((*coordinate && *coordinate != input) || input->type != ET_SCALAR_FLOAT || scalar >= 2) {
        return ET_FAIL(
            error, ET_ERROR_ARGUMENT,
            "%s reads the input %.200s, which needs a vertex shader: without one there is only a vec2", name,
            input->name);
    }
    *coordinate = input;
    *fed = varying_input(in, input, source);
    return ET_OK;
}

static et_status feed_inputs(const set_up *in, et_error *error)
{
    const corner *at = in->corners;
    double w_error = 0;
    for (int i = 0; i < 3; i++)
        w_error = fmax(w_error, at[i].inverse_w * at[i].w_error);
    in->triangle->inverse_w =
        plane_through(in, (const double[]){at[0].inverse_w, at[1].inverse_w, at[2].inverse_w}, w_error);
    const et_shader_variables *inputs = &in->request->pipeline->fragment.shader->inputs;
    const et_shader_variable *coordinate = NULL;
    for (const et_shader_variable *input = inputs->items; input < inputs->items + inputs->count; input++)
        for (int scalar = 0; scalar < et_variable_scalars(input); scalar++)
            if (in->request->fragment->inputs[input->first + scalar].exists)
                ET_TRY(feed_input(in, input, scalar, &coordinate, error));
    return ET_OK;
}

static bool is_same_vertex(const corner *a, const corner *b, size_t scalars)
{
    return a->x == b->x && a->y == b->y && memcmp(a->outputs, b->outputs, scalars * sizeof *a->outputs) == 0;
}

static int by_place(const void *first, const void *second)
{
    const corner *a = *(const corner *const *)first, *b = *(const corner *const *)second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

/* The corners of all the triangles. */
typedef struct corner_list {
    const corner *items, **sorted; /* by_place */
    int count;
} corner_list;

static int first_at_place(const corner_list *all, const corner *place)
{
    int low = 0;
    for (int high = all->count; low < high;) {
        const int half = (low + high) / 2;
        if (by_place((const void *)&all->sorted[half], (const void *)&place) < 0)
            low = half + 1;
        else
            high = half;
    }
    return low;
}

/* Exactly one of two triangles covers a pixel on their common edge, and both give it the same inputs. So it
 * does not matter which. */
static bool is_shared(const corner_list *all, const corner *own, int edge, size_t scalars)
{
    const corner *from = &own[edge], *to = &own[(edge + 1) % 3];
    for (int i = first_at_place(all, from);
         i < all->count && by_place((const void *)&all->sorted[i], (const void *)&from) == 0; i++) {
        const ptrdiff_t side = (all->sorted[i] - all->items) % 3;
        const corner *other = all->sorted[i] - side;
        const bool winds_alike = (twice_area(other) > 0) == (twice_area(own) > 0);
        if (other != own && is_same_vertex(&other[side], from, scalars) &&
            is_same_vertex(&other[(side + (winds_alike ? 2 : 1)) % 3], to, scalars))
            return true;
    }
    return false;
}

static et_edge edge_between(const corner *from, const corner *to, double orientation, bool is_decided)
{
    const double per_column = (from->y - to->y) * orientation, per_row = (to->x - from->x) * orientation;
    const double reach = fmax(from->shift, to->shift) + 1 / SUBPIXELS;
    return (et_edge){per_column, per_row, (from->x * to->y - to->x * from->y) * orientation,
                     is_decided ? -1 : reach * (fabs(per_column) + fabs(per_row))};
}

/* Adds the near and the far plane as edges, where they may cut the triangle. */
static void add_depth_edges(const set_up *in)
{
    const et_plane depth = depth_plane(in);
    for (int is_far = 0; is_far < 2; is_far++) {
        const double sign = is_far ? -1 : 1;
        bool is_inside = true;
        for (const corner *at = in->corners; at < in->corners + 3; at++)
            is_inside &= is_far + sign * at->depth >= at->depth_error;
        if (!is_inside)
            in->triangle->edges[in->triangle->edge_count++] = (et_edge){
                sign * (double)depth.per_column, sign * (double)depth.per_row,
                is_far + sign * (double)depth.at_origin, in->request->on_ranges ? (double)depth.error : -1};
    }
}

static et_rect bounds_of(const corner *at, et_size size)
{
    double low[2] = {size.width, size.height}, high[2] = {0, 0};
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 2; axis++) {
            const double place = axis ? at[i].y : at[i].x;
            low[axis] = fmin(low[axis], place - at[i].shift);
            high[axis] = fmax(high[axis], place + at[i].shift);
        }
    return (et_rect){(int)fmax(low[0], 0), (int)fmax(low[1], 0), (int)fmin(ceil(high[0]), size.width),
                     (int)fmin(ceil(high[1]), size.height)};
}

static et_status place_corners(const et_triangle_request *request, corner *corners, et_error *error)
{
    const et_shader *shader = request->pipeline->vertex.shader;
    if (!shader) {
        static const et_interval coordinates[3][2] = {{{0, 0}, {0, 0}}, {{2, 2}, {0, 0}}, {{0, 0}, {2, 2}}};
        for (int i = 0; i < 3; i++)
            corners[i] = (corner){.outputs = coordinates[i],
                                  .x = middle(coordinates[i][0]) * request->size.width,
                                  .y = middle(coordinates[i][1]) * request->size.height,
                                  .depth = request->pipeline->depth_from_zero ? 0 : 0.5,
                                  .inverse_w = 1};
        return ET_OK;
    }
    const et_shader_variable *position = et_find_builtin(&shader->outputs, SpvBuiltInPosition);
    if (!position || et_variable_scalars(position) != 4)
        return ET_FAIL(error, ET_ERROR_CONTENT, "%s writes no position", shader->name);
    for (int i = 0; i < request->pipeline->vertex_count; i++) {
        corners[i] = (corner){.outputs = request->vertices + (size_t)i * (size_t)shader->outputs.scalars};
        ET_TRY(place_corner(request, corners[i].outputs + position->first, i, &corners[i], error));
    }
    return ET_OK;
}

et_status et_triangles_set_up(et_context *context, const et_triangle_request *request,
                              et_triangles *triangles, et_error *error)
{
    const et_shader *vertex = request->pipeline->vertex.shader;
    const int count = vertex ? request->pipeline->vertex_count : 3;
    const size_t inputs = (size_t)request->pipeline->fragment.shader->inputs.scalars,
                 outputs = vertex ? (size_t)vertex->outputs.scalars : 0;
    corner *corners = et_scratch(context, (size_t)count * sizeof *corners);
    const corner_list all = {
        corners, (const corner **)et_scratch(context, (size_t)count * sizeof(const corner *)), count};
    et_interpolant *interpolants =
        et_scratch(context, ((size_t)count / 3 * inputs + 1) * sizeof *interpolants);
    *triangles = (et_triangles){et_scratch(context, (size_t)count / 3 * sizeof(et_triangle)), 0};
    if (!corners || !all.sorted || !interpolants || !triangles->items)
        return ET_OUT_OF_MEMORY(error);
    ET_TRY(place_corners(request, corners, error));
    for (int i = 0; i < count; i++)
        all.sorted[i] = &corners[i];
    qsort((void *)all.sorted, (size_t)count, sizeof(const corner *), by_place);
    for (const corner *at = corners; at < corners + count; at += 3) {
        if (twice_area(at) == 0)
            continue;
        const set_up in = {request, at, &triangles->items[triangles->count]};
        *in.triangle = (et_triangle){.bounds = bounds_of(at, request->size),
                                     .edge_count = 3,
                                     .inputs = interpolants + (size_t)triangles->count++ * inputs};
        for (int edge = 0; edge < 3; edge++)
            in.triangle->edges[edge] =
                edge_between(&at[edge], &at[(edge + 1) % 3], twice_area(at) > 0 ? 1 : -1,
                             !request->on_ranges || !vertex || is_shared(&all, at, edge, outputs));
        add_depth_edges(&in);
        ET_TRY(feed_inputs(&in, error));
    }
    return ET_OK;
}

/* A tie goes to a left edge, or to a level one at the first row. */
static et_coverage side_of(const et_edge *edge, int x, int y)
{
    const double distance = edge->per_column * (x + 0.5) + edge->per_row * (y + 0.5) + edge->at_origin;
    if (fabs(distance) <= edge->margin)
        return ET_COVERS_MAYBE;
    const bool takes_tie = edge->per_column > 0 || (edge->per_column == 0 && edge->per_row >= 0);
    return distance > 0 || (distance == 0 && takes_tie) ? ET_COVERS_ALL : ET_COVERS_NONE;
}

et_coverage et_triangle_coverage(const et_triangle *triangle, et_rect pixels)
{
    const et_rect within = rect_clipped(pixels, triangle->bounds);
    if (within.x0 >= within.x1 || within.y0 >= within.y1)
        return ET_COVERS_NONE;
    et_coverage coverage = ET_COVERS_ALL;
    for (const et_edge *edge = triangle->edges; edge < triangle->edges + triangle->edge_count; edge++) {
        const int x[2] = {pixels.x0, pixels.x1 - 1}, y[2] = {pixels.y0, pixels.y1 - 1};
        const bool rises_across = edge->per_column > 0, rises_up = edge->per_row > 0;
        if (side_of(edge, x[rises_across], y[rises_up]) == ET_COVERS_NONE)
            return ET_COVERS_NONE;
        if (side_of(edge, x[!rises_across], y[!rises_up]) != ET_COVERS_ALL)
            coverage = ET_COVERS_MAYBE;
    }
    return coverage;
}
