/* The vertex shaders in double, with a bound on a GPU's error in each vertex. The figures follow from "Range
 * and Precision" in the GLSL specification, for sums in any order and rounding in either direction. */
#include "check/geometry/triangle.h"

#include "base/fail.h"
#include "lane/errors.h"

#include <math.h>

/* In ULPs. A product of matrices and a vector, in any order, rounds each term once for each term that the
 * sums on its way have. */
enum {
    VIEW_ULPS = 4,     /* a row of the view matrix */
    DIVISION_ULPS = 4, /* by w, then the viewport's scale */
    OFFSET_ULPS = 2    /* of the frame's side: the viewport's offset, and the half pixel */
};

/* The most terms in a row or a column; none for the identity, which rounds nothing. */
static int model_ulps(const et_matrix *model)
{
    int most = 0;
    bool is_identity = true;
    for (int i = 0; i < 4; i++) {
        int in_row = 0, in_column = 0;
        for (int j = 0; j < 4; j++) {
            in_row += model->column[j][i] != 0;
            in_column += model->column[i][j] != 0;
            is_identity &= model->column[i][j] == (float)(i == j);
        }
        most = et_max(most, et_max(in_row, in_column));
    }
    return is_identity ? 0 : most;
}

static int row_terms(const et_matrix *matrix, int row)
{
    int terms = 0;
    for (int column = 0; column < 4; column++)
        terms += matrix->column[column][row] != 0;
    return terms;
}

/* matrix * vector, and the same on magnitudes, in place. */
static void transform_sized(const et_matrix *matrix, double value[4], double size[4])
{
    double new_value[4] = {0}, new_size[4] = {0};
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            new_value[row] += matrix->column[column][row] * value[column];
            new_size[row] += fabsf(matrix->column[column][row]) * size[column];
        }
    memcpy(value, new_value, sizeof new_value);
    memcpy(size, new_size, sizeof new_size);
}

static void set_matrices(const et_draw_list *list, const et_matrix *model, et_draw_transform *draw)
{
    const et_matrix *projection = &list->stage.projection;
    const double half[2] = {list->viewport.size.width / 2.0, list->viewport.size.height / 2.0};
    const double depth_origin = list->viewport.depth_origin, depth_scale = 1 - depth_origin;
    draw->view_ulps = VIEW_ULPS + model_ulps(model);
    for (int column = 0; column < 4; column++) {
        double clip[4], size[4];
        double4 window = {0}, error = {0};
        for (int row = 0; row < 4; row++) {
            clip[row] = model->column[column][row];
            size[row] = fabs(clip[row]);
        }
        transform_sized(&list->stage.view, clip, size);
        transform_sized(projection, clip, size);
        for (int row = 0; row < 4; row++)
            size[row] *= (draw->view_ulps + row_terms(projection, row)) * ET_ULP;
        for (int axis = 0; axis < 2; axis++) {
            window[axis] = (clip[axis] + clip[3]) * half[axis];
            error[axis] = (size[axis] + size[3]) * half[axis];
        }
        window[2] = clip[2] * depth_scale + clip[3] * depth_origin;
        error[2] = size[2] * depth_scale;
        window[3] = clip[3];
        error[3] = size[3];
        draw->to_window.column[column] = window;
        draw->to_error.column[column] = error;
    }
}

static bool is_of_the_gbuffer(et_draw_kind kind)
{
    return kind == ET_DRAW_GBUFFER || kind == ET_DRAW_OCCLUDERS;
}

static et_facing facing_drawn(et_draw_kind kind, const et_vertex_stage *stage, const et_placed_draw *placed)
{
    const et_settings *settings = stage->settings;
    et_cull cull = et_draw_cull(stage, placed->draw, settings->raster.cull);
    if (!is_of_the_gbuffer(kind))
        cull =
            kind == ET_DRAW_HULL && settings->hull.mask == ET_HULL_MASK_CULL ? ET_CULL_FRONT : ET_CULL_NONE;
    if (cull == ET_CULL_NONE)
        return ET_FACING_ANY;
    return placed->front_is_clockwise == (cull == ET_CULL_BACK) ? ET_FACING_CLOCKWISE
                                                                : ET_FACING_COUNTERCLOCKWISE;
}

static et_viewport viewport_of(et_draw_kind kind, const et_pass_call *call)
{
    const et_settings *settings = call->settings;
    const bool is_multisampled = kind == ET_DRAW_SILHOUETTE && et_silhouette_samples(settings) > 1;
    return (et_viewport){.size = call->size,
                         .snap = ldexp(1, -settings->verify.subpixel_bits),
                         .depth_origin = settings->depth.range == ET_DEPTH_ZERO_TO_ONE ? 0 : 0.5,
                         .first_sample = is_multisampled ? 0.125 : 0.5,
                         .last_sample = is_multisampled ? 0.875 : 0.5};
}

et_status ET_VARIANT(et_draw_list_make)(et_draw_kind kind, const et_pass_call *call, et_draw_list *list,
                                        et_error *error)
{
    const et_scene *scene = call->scene;
    et_draw_transform *draws = et_scratch(call->context, (scene->draw_count + 1) * sizeof *draws);
    et_placed_draw *placed = et_scratch(call->context, (scene->draw_count + 1) * sizeof *placed);
    if (!draws || !placed)
        return ET_OUT_OF_MEMORY(error);
    *list = (et_draw_list){
        .viewport = viewport_of(kind, call),
        .stage = et_vertex_stage_make(call->settings, &call->camera, call->size, kind == ET_DRAW_HULL),
        .scene = scene,
        .takes_shortcuts = et_context_isa(call->context) != ET_ISA_SCALAR,
        .draw_count = (uint32_t)scene->draw_count,
        .draws = draws,
        .placed = placed};
    const et_matrix identity = et_matrix_identity();
    set_matrices(list, &identity, &list->world);
    for (size_t i = 0; i < scene->draw_count; i++) {
        const et_draw *draw = &scene->draws[i];
        placed[i] = et_draw_place(&list->stage, draw);
        set_matrices(list, &draw->model, &draws[i]);
        draws[i].drawn = facing_drawn(kind, &list->stage, &placed[i]);
        const bool is_taken = kind == ET_DRAW_GBUFFER || draw->outlined != is_of_the_gbuffer(kind);
        draws[i].triangle_count = is_taken ? draw->mesh.triangle_count : 0;
        list->triangle_count += (int)draws[i].triangle_count;
    }
    if (kind == ET_DRAW_HULL)
        return et_bake_normals(call->context, list->stage.hull, placed, scene->draw_count, error);
    return ET_OK;
}

/* matrix * (point, w) */
ET_INLINE double4 window_transform(const et_window_matrix *matrix, double4 point, double w)
{
    const double4 *m = matrix->column;
    return (m[0] * point[0] + m[1] * point[1]) + (m[2] * point[2] + m[3] * w);
}

/* In the coordinates of et_window_vertex, with a bound on the error of each. */
typedef struct window_point {
    double4 place, errors;
} window_point;

/* The hull's move. Its formula cannot serve here: that does not say where a direction is so short that
 * rounding decides it. */
enum {
    DIRECTION_ULPS = 24, /* of a direction's terms: up to four matrices, one of which may be an inverse */
    UNIT_ULPS = 16       /* making it unit, and scaling it by the width */
};

/* Makes the first `count` components unit, or leaves them zero, and spoils the rest. Returns a bound on each
 * one's error. */
ET_INLINE double make_unit(et_sized_vector *vector, int count)
{
    double squares = 0, error = 0;
    ET_UNROLL
    for (int i = 0; i < count; i++) {
        squares += vector->value[i] * vector->value[i];
        error += DIRECTION_ULPS * ET_ULP * vector->size[i];
    }
    const double length = sqrt(squares), inverse = length > 0 ? 1 / length : 0;
    vector->value *= inverse;
    vector->size = double4_abs(vector->value);
    if (error == 0)
        return 0;
    const bool may_underflow = length < 0x1p-60;
    return UNIT_ULPS * ET_ULP + (error < length && !may_underflow ? 2 * error * inverse : 2);
}

/* In object space. `error` gets a bound on the error of making it unit. */
ET_INLINE et_sized_vector direction_of(const et_hull_settings *hull, const et_placed_draw *placed,
                                       uint32_t index, uint32_t vertex, double *error)
{
    const et_mesh *mesh = &placed->draw->mesh;
    *error = 0;
    if (placed->baked)
        return et_sized_vector_of(placed->baked + (size_t)3 * (vertex - placed->baked_vertices.first));
    if (hull->mode == ET_HULL_NORMAL && mesh->normals.data)
        return et_sized_vector_of(et_stream_at(mesh->normals, 3, vertex));
    if (hull->mode == ET_HULL_NORMAL) {
        float flat[3];
        et_flat_normal(mesh, index, flat);
        return et_sized_vector_of(flat);
    }
    const bool is_color = hull->mode == ET_HULL_VERTEX_COLOR;
    et_sized_vector direction = et_sized_vector_of(is_color ? et_stream_at(mesh->colors, 4, vertex)
                                                            : et_stream_at(mesh->positions, 3, vertex));
    if (is_color && !hull->signed_colors) {
        direction.value = 2 * direction.value - 1;
        direction.size = double4_abs(direction.value);
    }
    if (hull->mode == ET_HULL_POSITION)
        *error = make_unit(&direction, 3);
    return direction;
}

/* Moves a vertex by `width` times a direction in the space that `draw` takes to the window. */
static void move_in_space(const et_draw_list *list, const et_draw_transform *draw,
                          const et_sized_vector *direction, double direction_error, window_point *point)
{
    const double width = list->stage.hull->width;
    const double4 step = window_transform(&draw->to_window, direction->value, 0),
                  step_errors = window_transform(&draw->to_error, direction->size, 0);
    /* to_error is at least view_ulps ULPs of the matrix's magnitudes, so it carries other errors too. */
    const double4 carried =
        window_transform(&draw->to_error, double4_splat(direction_error / (draw->view_ulps * ET_ULP)), 0);
    const double with_the_sum = 1 + 2 / draw->view_ulps;
    point->place += width * step;
    point->errors = (point->errors + width * step_errors) * with_the_sum + width * carried;
}

ET_INLINE void move_in_pixels(const et_draw_list *list, const et_sized_vector *in_world, window_point *point)
{
    const et_vertex_stage *stage = &list->stage;
    const et_sized_vector in_view = et_sized_transform(&stage->view, in_world, 0);
    et_sized_vector along = et_sized_transform(&stage->projection, &in_view, 0);
    if (stage->hull->correct_aspect) {
        const double4 aspect = {(double)stage->size.width / stage->size.height, 1, 1, 1};
        along.value *= aspect;
        along.size *= aspect;
    }
    const double width = stage->hull->width, error = make_unit(&along, 2), step = width * point->place[3];
    const double4 place = point->place + step * along.value,
                  errors = point->errors * 1.25 + fabs(step) * error + width * point->errors[3];
    *point = (window_point){{place[0], place[1], point->place[2], point->place[3]},
                            {errors[0], errors[1], point->errors[2], point->errors[3]}};
}

/* Moves a vertex of a triangle as the hull does, and adds to its errors. */
ET_NOINLINE void hull_move(const et_draw_list *list, uint32_t draw, uint32_t index, uint32_t vertex,
                           window_point *point)
{
    const et_hull_settings *hull = list->stage.hull;
    const et_placed_draw *placed = &list->placed[draw];
    double error;
    const et_sized_vector direction = direction_of(hull, placed, index, vertex, &error);
    if (hull->space == ET_HULL_OBJECT_SPACE) {
        move_in_space(list, &list->draws[draw], &direction, error, point);
        return;
    }
    et_sized_vector in_world = et_sized_transform(&placed->direction, &direction, 0);
    if (hull->space == ET_HULL_CLIP_SPACE) {
        move_in_pixels(list, &in_world, point);
    } else {
        error = make_unit(&in_world, 3);
        move_in_space(list, &list->world, &in_world, error, point);
    }
}

/* Adds what the division by w and the viewport may cost. */
ET_INLINE void add_viewport_errors(const et_viewport *viewport, const window_point *point,
                                   et_window_vertex *vertex)
{
    const double4 place = point->place, error = point->errors;
    const double w = place[3], half_width = viewport->size.width / 2.0,
                 half_height = viewport->size.height / 2.0;
    const double4 centre = (double4){half_width, half_height, viewport->depth_origin, 0} * w,
                  from_centre = double4_abs(place - centre);
    const double shift = DIVISION_ULPS * et_greater(from_centre[0], from_centre[1]) +
                         OFFSET_ULPS * 2 * et_greater(half_width, half_height) * fabs(w);
    vertex->place = place;
    vertex->errors =
        (double4){et_greater(error[0], error[1]) + ET_ULP * shift,
                  error[2] + ET_ULP * (DIVISION_ULPS * from_centre[2] + 2 * fabs(centre[2])), error[3], 0};
    vertex->screen = (double4){place[0], place[1], place[2], 1} * (1 / w);
}

enum {
    MAY_BE_CUT = 1,
    NOT_FINITE = 2
};

/* Within one draw, equal inputs give a GPU equal vertices. Two draws may have shaders that round apart. */
static inline uint32_t identity_of(uint32_t draw, const double4 *place)
{
    uint64_t words[4], hash = draw;
    memcpy(words, place, sizeof words);
    ET_UNROLL
    for (int i = 0; i < 4; i++)
        hash = et_hash_add(hash, words[i]);
    return (uint32_t)(et_hash_add(hash, 0) >> 32) | 1;
}

/* Returns the vertex's flags. */
ET_INLINE uint8_t vertex_shade(const et_draw_list *list, uint32_t draw, uint32_t index, uint32_t vertex,
                               et_window_vertex *shaded)
{
    const et_draw_transform *matrices = &list->draws[draw];
    const et_sized_vector point =
        et_sized_vector_of(et_stream_at(list->scene->draws[draw].mesh.positions, 3, vertex));
    window_point moved = {window_transform(&matrices->to_window, point.value, 1),
                          window_transform(&matrices->to_error, point.size, 1)};
    if (list->stage.hull)
        hull_move(list, draw, index, vertex, &moved);
    add_viewport_errors(&list->viewport, &moved, shaded);
    if (!isfinite((shaded->x + shaded->y) + (shaded->z + shaded->w)))
        return NOT_FINITE;
    const bool may_be_cut = et_outcode(shaded, -1, &list->viewport) != 0 || shaded->w <= 0;
    const bool is_minimum = list->stage.settings->verify.allow == ET_ALLOW_VULKAN_MINIMUM;
    const bool may_crack = may_be_cut && et_allowed_under(ET_ALLOWED_CLIP_CRACK, is_minimum) != 0;
    shaded->identity = may_crack ? 0 : identity_of(draw, &shaded->place);
    return may_be_cut ? MAY_BE_CUT : 0;
}

/* Equal inputs give a GPU equal vertices, whatever their errors, and so no area. */
static inline bool repeats_a_position(const et_mesh *mesh, const uint32_t indices[3],
                                      const et_window_vertex *vertices)
{
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3;
        if (vertices[i].x != vertices[next].x)
            continue;
        const float *a = et_stream_at(mesh->positions, 3, indices[i]),
                    *b = et_stream_at(mesh->positions, 3, indices[next]);
        if (a[0] == b[0] && a[1] == b[1] && a[2] == b[2])
            return true;
    }
    return false;
}

bool ET_VARIANT(et_draw_list_triangle)(const et_draw_list *list, uint32_t draw, uint32_t index,
                                       et_vertex_cache *cache, et_triangle *triangle)
{
    const et_mesh *mesh = &list->scene->draws[draw].mesh;
    /* A hull that moves along flat normals takes each triangle apart. */
    const bool shares_vertices = !list->stage.hull || mesh->normals.data || list->placed[draw].baked;
    uint32_t indices[3];
    unsigned flags = 0;
    for (int i = 0; i < 3; i++) {
        indices[i] = et_mesh_index(mesh, (size_t)3 * index + (size_t)i);
        const uint64_t key = (uint64_t)draw << 32 | indices[i];
        const uint32_t slot = indices[i] * 0x9e3779b1U / (UINT32_MAX / ET_CACHED_VERTICES + 1);
        if (cache->keys[slot] != key || !shares_vertices) {
            cache->keys[slot] = key;
            cache->flags[slot] = vertex_shade(list, draw, index, indices[i], &cache->vertices[slot]);
        }
        const et_window_vertex *cached = &cache->vertices[slot];
        et_window_vertex *own = &triangle->vertices[i];
        own->place = cached->place; /* member by member, so that each load meets one store */
        own->errors = cached->errors;
        own->screen = cached->screen;
        own->identity = cached->identity;
        flags |= cache->flags[slot];
    }
    if (flags & NOT_FINITE || (!list->stage.hull && repeats_a_position(mesh, indices, triangle->vertices)))
        return false;
    triangle->drawn = list->draws[draw].drawn;
    triangle->clipped = flags & MAY_BE_CUT;
    if (triangle->clipped)
        ET_VARIANT(et_triangle_add_clipper_errors)(triangle->vertices, &list->viewport);
    return true;
}

/* The box round some triangles in object space, as its centre and half its sides; and for a hull, the most
 * that its direction has along each axis. */
typedef struct object_box {
    double4 centre, half, direction;
} object_box;

static object_box box_around(const et_draw_list *list, uint32_t draw, uint32_t first, uint32_t count)
{
    const et_mesh *mesh = &list->scene->draws[draw].mesh;
    const bool moves_in_object = list->stage.hull && list->stage.hull->space == ET_HULL_OBJECT_SPACE;
    float least[3] = {INFINITY, INFINITY, INFINITY}, most[3] = {-INFINITY, -INFINITY, -INFINITY};
    object_box box = {0};
    for (size_t corner = (size_t)3 * first; corner < (size_t)3 * (first + count); corner++) {
        const uint32_t vertex = et_mesh_index(mesh, corner);
        const float *position = et_stream_at(mesh->positions, 3, vertex);
        ET_UNROLL
        for (int i = 0; i < 3; i++) {
            least[i] = position[i] < least[i] ? position[i] : least[i];
            most[i] = position[i] > most[i] ? position[i] : most[i];
        }
        if (!moves_in_object)
            continue;
        double error;
        const et_sized_vector direction =
            direction_of(list->stage.hull, &list->placed[draw], (uint32_t)(corner / 3), vertex, &error);
        for (int i = 0; i < 3; i++)
            box.direction[i] = et_greater(box.direction[i], direction.size[i] + error);
    }
    for (int i = 0; i < 3; i++) {
        box.centre[i] = ((double)least[i] + (double)most[i]) / 2;
        box.half[i] = ((double)most[i] - (double)least[i]) / 2;
    }
    return box;
}

bool ET_VARIANT(et_draw_list_may_touch)(const et_draw_list *list, uint32_t draw, uint32_t first,
                                        uint32_t count, const et_rect *rects, int rect_count)
{
    const et_hull_settings *hull = list->stage.hull;
    const double width = hull ? fabs((double)hull->width) : 0;
    const object_box box = box_around(list, draw, first, count);
    const double4 spread = box.half + width * box.direction;
    const double4 centre = window_transform(&list->draws[draw].to_window, box.centre, 1);
    double4 reach = 4 * window_transform(&list->draws[draw].to_error, double4_abs(box.centre) + spread, 1);
    for (int i = 0; i < 3; i++) {
        reach += double4_abs(list->draws[draw].to_window.column[i]) * spread[i];
        if (hull && hull->space == ET_HULL_WORLD_SPACE)
            reach += double4_abs(list->world.to_window.column[i]) * width;
    }
    const double least_w = centre[3] - reach[3], most_w = centre[3] + reach[3];
    if (!(least_w > 0))
        return !(most_w < 0);
    const double margin = 2 + (hull && hull->space == ET_HULL_CLIP_SPACE ? width : 0);
    double from[2], to[2];
    for (int axis = 0; axis < 2; axis++) {
        const double least = centre[axis] - reach[axis], most = centre[axis] + reach[axis];
        from[axis] = least / (least < 0 ? least_w : most_w) - margin;
        to[axis] = most / (most < 0 ? most_w : least_w) + margin;
    }
    for (const et_rect *rect = rects; rect < rects + rect_count; rect++)
        if (!(to[1] < rect->y0 || from[1] > rect->y1 || to[0] < rect->x0 || from[0] > rect->x1))
            return true;
    return false;
}

uint32_t ET_VARIANT(et_draw_list_section)(const et_draw_list *list, uint32_t draw, uint32_t index)
{
    const et_mesh *mesh = &list->scene->draws[draw].mesh;
    if (list->stage.settings->gbuffer.section == ET_SECTION_OBJECT || !mesh->colors.data)
        return et_draw_section(list->scene, draw);
    const size_t provoking = (size_t)3 * index + (size_t)et_provoking_corner(list->stage.settings);
    const float *color = et_stream_at(mesh->colors, 4, et_mesh_index(mesh, provoking));
    uint32_t section = 1;
    ET_UNROLL
    for (int channel = 0; channel < 3; channel++)
        section += (uint32_t)lrintf((float)et_lesser(et_greater(color[channel], 0), 1) * 255.0f)
                   << 8 * channel;
    return section;
}
