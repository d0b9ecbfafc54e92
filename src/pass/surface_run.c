#include "pass/surface_run.h"

#include "pass/surface_differences.h"

/* The rows around the run's own, which is the middle one, and the run's first column. */
typedef struct surface_window {
    const window_row *rows[WINDOW_ROWS];
    int x;
} surface_window;

ET_INLINE const window_row *row_along(const surface_pixels *pixels, int axis, int offset)
{
    return pixels->window->rows[DIFFERENCE_REACH + (axis ? offset : 0)];
}

ET_INLINE int column_along(const surface_pixels *pixels, int axis, int offset)
{
    return pixels->at.x - pixels->window->x + DIFFERENCE_REACH + (axis ? 0 : offset);
}

/* Here a texel is its position. */
ET_INLINE lane3 texel_along(const surface_pixels *pixels, int axis, int offset)
{
    const window_row *row = row_along(pixels, axis, offset);
    const int column = column_along(pixels, axis, offset);
    return (lane3){{vec_load(row->position[0] + column)},
                   {vec_load(row->position[1] + column)},
                   {vec_load(row->position[2] + column)}};
}

ET_INLINE lane3 texel_position(__attribute__((unused)) const surface_pixels *pixels, lane3 texel)
{
    return texel;
}

ET_INLINE lane texel_depth(const surface_pixels *pixels, __attribute__((unused)) lane3 texel, int axis,
                           int offset)
{
    return (lane){vec_load(row_along(pixels, axis, offset)->depth + column_along(pixels, axis, offset))};
}

/* surface_point_of, with no call. */
ET_INLINE surface_point point_of(const et_pass_call *call, et_buffer buffer, lane3 texel)
{
    if (buffer == ET_BUFFER_POSITION && call->settings->position_space == ET_SPACE_WORLD)
        return (surface_point){view_transform(call, texel), lane3_is_zero(texel)};
    return surface_point_of(call, buffer, texel);
}

ET_INLINE void row_fill_from(const et_pass_call *call, et_buffer buffer, const surface_run *run, int y,
                             window_row *restrict row)
{
    const et_image *image = et_call_image(call, buffer);
    const int first = run->x - DIFFERENCE_REACH, count = run->count;
    const bool prefetches = !is_resized(call, buffer, NULL);
    const run_row stored = row_from(image, prefetches ? run->x : 0, et_clamp(y, 0, image->height - 1),
                                    et_formats[image->format].bytes);
    for (int i = 0; i <= count; i++) {
        if (prefetches && i < count)
            row_visit(stored, i);
        const int column = i * ET_LANES;
        const clamped_place place =
            place_clamped((lane_place){first + column, y, ET_LANES}, 0, 0, call->size);
        const lane3 texel = lane3_clamped(place, surface_texel(call, buffer, place.at, NULL));
        const surface_point point = point_of(call, buffer, texel);
        vec_store(row->position[0] + column, point.position.x.value);
        vec_store(row->position[1] + column, point.position.y.value);
        vec_store(row->position[2] + column, point.position.z.value);
        vec_store(row->depth + column, (buffer == ET_BUFFER_DEPTH ? texel : point.position).z.value);
        vint_store(row->is_background + column,
                   vint_select(point.is_background.holds, vint_splat(-1), vint_splat(0)));
    }
}

ET_INLINE window_row *ring_row(surface_run *run, int y)
{
    return &run->ring[(y + WINDOW_ROWS) % WINDOW_ROWS];
}

static void row_fill(const et_pass_call *call, surface_run *run, int y)
{
    if (has_position_buffer(call))
        row_fill_from(call, ET_BUFFER_POSITION, run, y, ring_row(run, y));
    else
        row_fill_from(call, ET_BUFFER_DEPTH, run, y, ring_row(run, y));
}

ET_INLINE void window_read(const et_pass_call *call, surface_run *restrict run, bool chooses)
{
    surface_window window = {.x = run->x};
    ET_UNROLL
    for (int i = 0; i < WINDOW_ROWS; i++)
        window.rows[i] = ring_row(run, run->y + i - DIFFERENCE_REACH);
    const int x = run->x, y = run->y, count = run->count;
    for (int i = 0; i < count; i++) {
        const surface_pixels pixels = {
            .call = call, .at = {x + i * ET_LANES, y, ET_LANES}, .window = &window};
        const int32_t *flags = row_along(&pixels, 0, 0)->is_background + column_along(&pixels, 0, 0);
        run->is_background[i] = vint_less(vint_load(flags), vint_splat(0));
        run->position[i] = texel_along(&pixels, 0, 0);
        run->normal[i] = normal_from_neighbours(&pixels, chooses);
    }
}

static void differences_read(const et_pass_call *call, surface_run *run, bool follows_last_row)
{
    const et_normal_source source = call->settings->normal.source;
    const int reach = et_normal_reach(call->settings);
    for (int y = run->y + (follows_last_row ? reach : -reach); y <= run->y + reach; y++)
        row_fill(call, run, y);
    if (source > ET_NORMAL_FROM_QUAD)
        window_read(call, run, true);
    else
        window_read(call, run, false);
}

ET_NOINLINE void texels_read(const et_pass_call *call, et_buffer buffer, const surface_run *run,
                             lane3 *texels)
{
    if (!is_resized(call, buffer, NULL))
        run_load(&call->buffers[buffer], ET_FORMAT_RGBA16F, run, texels);
    else
        for (int i = 0; i < run->count; i++)
            texels[i] = resized_texel_under(call, buffer, place_in(run, i), NULL);
}

ET_INLINE void points_read(const et_pass_call *call, et_buffer buffer, surface_run *restrict run)
{
    if (buffer == ET_BUFFER_POSITION)
        texels_read(call, buffer, run, run->position);
    const int x = run->x, y = run->y, count = run->count;
    for (int i = 0; i < count; i++) {
        const lane_place at = {x + i * ET_LANES, y, ET_LANES};
        const surface_point point =
            point_of(call, buffer,
                     buffer == ET_BUFFER_POSITION ? run->position[i] : surface_texel(call, buffer, at, NULL));
        run->position[i] = point.position;
        run->is_background[i] = point.is_background.holds;
    }
}

static void normals_read(const et_pass_call *call, surface_run *restrict run)
{
    texels_read(call, ET_BUFFER_NORMAL, run, run->normal);
    if (!normals_are_plain(call))
        for (int i = 0; i < run->count; i++)
            run->normal[i] = normal_unpack(call, run->normal[i]);
}

bool ET_VARIANT(et_surface_run_read)(const et_pass_call *call, int x, int y, int count, surface_run *run)
{
    const bool follows_last_row = x == run->x && y == run->y + 1 && count == run->count;
    surface_run_move(run, x, y, count);
    if (call->settings->normal.source != ET_NORMAL_FROM_BUFFER) {
        differences_read(call, run, follows_last_row);
        return shows_surface(run);
    }
    if (has_position_buffer(call))
        points_read(call, ET_BUFFER_POSITION, run);
    else
        points_read(call, ET_BUFFER_DEPTH, run);
    if (!shows_surface(run))
        return false;
    normals_read(call, run);
    return true;
}
