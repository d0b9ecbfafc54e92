/* The shortcuts of edge detection. None changes the formula's arithmetic.
 *
 * - The formula decodes a texel for each tap that reads it. Here a tile decodes each row once, into windows
 *   that hold only the rows between one pixel's taps, as a ring.
 * - A row's gradients are found one source at a time, in loops short enough to keep all else in registers.
 * - The modulations after the first only take pixels away. So a vector in which no gradient is above its
 *   first threshold holds no line, and stays clear.
 * - So does any part of a tile whose taps reach no outlined object.
 * - Depth's costly tests are left out where another source draws the line anyway.
 * - Where every line has one colour and one weight, a pixel is either clear or holds one texel. */
#include "pass/edges/edges_formula.h"
#include "pass/outline_fast.h"

#include <assert.h>

enum {
    TILE_WIDTH = ET_RANGE ? 512 : 1024,
    TILE_HEIGHT = 64,
    MAX_REACH = 256, /* beyond it the windows would outgrow most frames */
    WINDOW_COUNT = 8,
    MAX_EXCEPTIONS = 4
};

/* Each source's buffer, the format that it usually has, and the first of its windows. */
static const struct {
    et_buffer buffer;
    et_format usual;
    int window;
} SOURCES[ET_EDGE_SOURCE_COUNT] = {[ET_EDGE_DEPTH] = {ET_BUFFER_DEPTH, ET_FORMAT_R32F, 0},
                                   [ET_EDGE_NORMAL] = {ET_BUFFER_NORMAL, ET_FORMAT_RGBA16F, 1},
                                   [ET_EDGE_COLOR] = {ET_BUFFER_ALBEDO, ET_FORMAT_RGBA8, 4},
                                   [ET_EDGE_SECTION] = {ET_BUFFER_SECTION, ET_FORMAT_R32UI, 7}};

typedef struct plain_lines {
    bool apply;
    int32_t texel; /* in rgba8 */
    /* The entries of the palette that have a line if `are_lined`, and else those that have none. */
    int32_t exceptions[MAX_EXCEPTIONS];
    bool are_lined;
} plain_lines;

typedef struct edges_job {
    const edges_uniforms *uniforms;
    et_edge_reach margin; /* of the windows: the taps' reach, and at least the pixels that touch the centre */
    et_size window;
    char *memory; /* for each worker's windows */
    plain_lines plain;
} edges_job;

/* The windows lie one above another in a plane. */
typedef struct edge_windows {
    lane_plane plane;
    ptrdiff_t spacing;
    ptrdiff_t taps[TAP_COUNT]; /* of the row at hand: a tap's index in the first window, less the pixel's x */
} edge_windows;

typedef struct edges_tile {
    const edges_job *job;
    et_rect area;
    edge_windows windows;
    /* Of the row at hand. */
    float gradients[ET_EDGE_SOURCE_COUNT][1 + ET_RANGE][TILE_WIDTH];
    bool may_fire[TILE_WIDTH / ET_LANES];
} edges_tile;

/* The formula ignores the last two channels of a source that has one, so they are never loaded. */
ET_INLINE lane3 source_at(const edge_pixel *pixel, et_edge_source source, edge_tap tap)
{
    const edge_windows *windows = pixel->windows;
    const ptrdiff_t first = SOURCES[source].window * windows->spacing + windows->taps[tap] + pixel->at.x;
    const ptrdiff_t spacing = source == ET_EDGE_NORMAL || source == ET_EDGE_COLOR ? windows->spacing : 0;
    return (lane3){window_load(&windows->plane, first), window_load(&windows->plane, first + spacing),
                   window_load(&windows->plane, first + 2 * spacing)};
}

/* source_value, from a buffer that has its usual format and holds normals as they are. */
ET_INLINE lane3 usual_value(const edges_uniforms *uniforms, et_edge_source source, const et_slot *slot,
                            lane_place at)
{
    if (source == ET_EDGE_SECTION)
        return lane3_splat(ids_load(slot, at));
    const lane3 texel = lane_load(slot, SOURCES[source].usual, at).xyz;
    return source == ET_EDGE_DEPTH    ? lane3_splat(depth_value(uniforms, texel.x))
           : source == ET_EDGE_NORMAL ? encoded_normal(texel)
                                      : color_value(&uniforms->call->settings->edges, texel);
}

ET_INLINE void windows_store(const lane_plane *plane, int x, int y, int ring, int channels, lane3 value)
{
    plane_store(plane, x, y, value.x);
    if (channels == 1)
        return;
    plane_store(plane, x, y + ring, value.y);
    plane_store(plane, x, y + 2 * ring, value.z);
}

/* The row of the ring that holds row `y` of the frame. */
ET_INLINE int ring_row(const edges_tile *tile, int y)
{
    return (y - tile->area.y0 + tile->job->margin.before) % tile->job->window.height;
}

/* Decodes row `y` of the frame, which may lie outside it. Up to a vector more is written. */
ET_INLINE void fill_row(const edges_tile *tile, et_edge_source source, int y)
{
    const edges_job *job = tile->job;
    const edges_uniforms *uniforms = job->uniforms;
    const et_pass_call *call = uniforms->call;
    const et_slot *slot = &call->buffers[SOURCES[source].buffer];
    const et_slot usual = slot_of_format(slot, SOURCES[source].usual);
    const bool is_usual =
        slot->image.format == SOURCES[source].usual && (source != ET_EDGE_NORMAL || normals_are_plain(call));
    const lane_plane plane = tile->windows.plane;
    const int ring = job->window.height, row = SOURCES[source].window * ring + ring_row(tile, y);
    const int channels = source_channels(&call->settings->edges, source);
    const int start = tile->area.x0 - job->margin.before, end = tile->area.x1 + job->margin.after;
    const int last_whole = et_min(end - 1, call->size.width - ET_LANES);
    const int inside_y = et_clamp(y, 0, call->size.height - 1);
    for (int x = start; x < end; x += ET_LANES) {
        if (is_usual && x >= 0)
            for (; x <= last_whole; x += ET_LANES)
                windows_store(&plane, x - start, row, ring, channels,
                              usual_value(uniforms, source, &usual, (lane_place){x, inside_y, ET_LANES}));
        if (x >= end)
            break;
        const clamped_place place = place_clamped((lane_place){x, y, ET_LANES}, 0, 0, call->size);
        windows_store(&plane, x - start, row, ring, channels,
                      lane3_clamped(place, source_value(uniforms, source, place.at)));
    }
}

static void fill_rows(const edges_tile *tile, int y)
{
    ET_UNROLL
    for (et_edge_source source = 0; source < ET_EDGE_SOURCE_COUNT; source++)
        if (tile->job->uniforms->uses[source])
            fill_row(tile, source, y);
}

static void aim_taps(edges_tile *tile, int y)
{
    const et_edge_reach reach = tile->job->uniforms->reach, margin = tile->job->margin;
    const int ring = tile->job->window.height, centre = ring_row(tile, y);
    ET_UNROLL
    for (edge_tap tap = 0; tap < TAP_COUNT; tap++) {
        const int row = centre + tap_row(reach, tap);
        tile->windows.taps[tap] =
            plane_index(&tile->windows.plane, margin.before - tile->area.x0 + tap_column(reach, tap),
                        row < 0       ? row + ring
                        : row >= ring ? row - ring
                                      : row);
    }
}

ET_INLINE lane_plane gradient_row(edges_tile *tile, et_edge_source source)
{
    return (lane_plane){tile->gradients[source][0], tile->gradients[source][ET_RANGE], TILE_WIDTH, 1, 0};
}

/* One source's gradients along a row. Meanwhile memory fetches the next row that the windows will need. */
ET_INLINE void find_gradients(edges_tile *tile, et_edge_source source, et_edge_operator stencil, int y)
{
    const edges_uniforms *uniforms = tile->job->uniforms;
    const et_pass_call *call = uniforms->call;
    const et_image *image = et_call_image(call, SOURCES[source].buffer);
    const ptrdiff_t bytes = et_formats[image->format].bytes;
    const int start = tile->area.x0, length = tile->area.x1 - start;
    const int next_y = et_min(y + tile->job->margin.after + 1, call->size.height - 1);
    const char *next = image->data ? pixel_address(image, start, next_y, (int)bytes) : "";
    const edge_windows windows = tile->windows; /* a copy stays in registers */
    const lane_plane row = gradient_row(tile, source);
    const float threshold = call->settings->edges.thresholds[source];
    bool *may_fire = tile->may_fire;
    for (int i = 0; i < length; i += ET_LANES) {
        __builtin_prefetch(next + i * bytes);
        if (ET_LANES > 8 && source == ET_EDGE_NORMAL)
            __builtin_prefetch(next + et_min(i + 8, length) * bytes);
        const edge_pixel pixel = {uniforms, {start + i, y, ET_LANES}, stencil, &windows};
        const lane gradient = source_gradient(&pixel, source);
        const lane least = source == ET_EDGE_DEPTH ? distance_threshold(&pixel) : lane_const(threshold);
        plane_store(&row, i, 0, gradient);
        *may_fire++ |= lane_any(lane_less(least, gradient));
    }
}

ET_INLINE void gradients_load(edges_tile *tile, lane_place at, lane gradients[ET_EDGE_SOURCE_COUNT])
{
    ET_UNROLL
    for (et_edge_source source = 0; source < ET_EDGE_SOURCE_COUNT; source++) {
        const lane_plane row = gradient_row(tile, source);
        gradients[source] =
            tile->job->uniforms->uses[source] ? plane_load(&row, at.x - tile->area.x0, 0) : lane_const(0);
    }
}

/* Depth's gradient, or 0 where a source that weighs as much fires. */
ET_INLINE lane depth_where_it_matters(const edges_uniforms *uniforms,
                                      const lane gradients[ET_EDGE_SOURCE_COUNT])
{
    const et_edges_settings *settings = &uniforms->call->settings->edges;
    lane depth = gradients[ET_EDGE_DEPTH];
    ET_UNROLL
    for (int source = ET_EDGE_DEPTH + 1; source < ET_EDGE_SOURCE_COUNT; source++)
        if (uniforms->uses[source] && settings->weights[source] >= settings->weights[ET_EDGE_DEPTH])
            depth = lane_select(lane_less(lane_const(settings->thresholds[source]), gradients[source]),
                                lane_const(0), depth);
    return depth;
}

/* Whether the pixel or any of its taps shows an outlined object. All of them must lie within their rows. */
ET_INLINE vmask is_near_line(const edges_job *job, const char *const rows[3], int x, et_edge_operator stencil)
{
    const et_edge_reach reach = job->uniforms->reach;
    /* With the top bit flipped, signed order is unsigned order. */
    const vint last = vint_splat((job->uniforms->palette.count - 1) ^ INT32_MIN);
    vmask has_exception = mask_first(0), all_are = mask_first(ET_LANES);
    ET_UNROLL
    for (edge_tap tap = SW; tap <= NE; tap++) {
        if (tap != CENTRE && !operator_reads(stencil, tap))
            continue;
        const vint id = vint_load(rows[tap / 3] + (ptrdiff_t)(x + tap_column(reach, tap)) * 4);
        const vint entry = vint_min(id ^ INT32_MIN, last);
        vmask is_exception = mask_first(0);
        ET_UNROLL
        for (int i = 0; i < MAX_EXCEPTIONS; i++)
            is_exception =
                mask_or(is_exception, vint_equal(entry, vint_splat(job->plain.exceptions[i] ^ INT32_MIN)));
        has_exception = mask_or(has_exception, is_exception);
        all_are = mask_and(all_are, is_exception);
    }
    return job->plain.are_lined ? has_exception : mask_not(all_are);
}

ET_INLINE void store_lines(edges_tile *tile, et_rect row, et_edge_operator stencil)
{
    const edges_job job = *tile->job;
    const edges_uniforms *uniforms = job.uniforms;
    const et_pass_call *call = uniforms->call;
    const bool debug = call->settings->edges.debug;
    const et_image *ids = et_call_image(call, ET_BUFFER_ID);
    const char *id_rows[3] = {NULL};
    for (int i = 0; ids->data && i < 3; i++)
        id_rows[i] = et_image_row(
            ids, et_clamp(row.y0 + tap_row(uniforms->reach, (edge_tap)(3 * i)), 0, ids->height - 1));
    const char *next_ids =
        ids->data ? et_image_row(ids, et_min(row.y1 + uniforms->reach.after, ids->height - 1)) : NULL;
    const int first_plain = !ET_RANGE && job.plain.apply ? uniforms->reach.before : ET_MAX_SIDE,
              last_plain = et_min(row.x1, call->size.width - uniforms->reach.after) - ET_LANES;

    const et_image *layer = et_call_image(call, ET_BUFFER_EDGES);
    const int next_y = et_min(row.y1, layer->height - 1), bytes = et_formats[layer->format].bytes;

    /* Listing the vectors first leaves no branch to guess. */
    int listed[TILE_WIDTH / ET_LANES], count = 0;
    for (int x = row.x0, i = 0; x < row.x1; x += ET_LANES, i++) {
        __builtin_prefetch(pixel_address(layer, x, next_y, bytes), 1, 2);
        listed[count] = x;
        count += tile->may_fire[i];
    }
    for (const int *x = listed; x < listed + count; x++) {
        const edge_pixel pixel = {
            uniforms, {*x, row.y0, et_min(ET_LANES, row.x1 - *x)}, stencil, &tile->windows};
        lane gradients[ET_EDGE_SOURCE_COUNT];
        gradients_load(tile, pixel.at, gradients);
        if (!debug && !ET_RANGE)
            gradients[ET_EDGE_DEPTH] = depth_where_it_matters(uniforms, gradients);
        const fired_sources fired = sources_that_fire(&pixel, gradients);
        if (*x < first_plain || *x > last_plain) {
            if (debug || lane_any(fired.any))
                store_edges(&pixel, fired);
            continue;
        }
        vmask is_drawn = lane_surely(fired.any);
        if (ids->data) {
            __builtin_prefetch(next_ids + (ptrdiff_t)*x * 4);
            is_drawn = mask_and(is_drawn, is_near_line(&job, id_rows, *x, stencil));
        }
        vint_store(pixel_address(et_call_image(call, ET_BUFFER_EDGES), *x, row.y0, 4),
                   vint_select(is_drawn, vint_splat(job.plain.texel), vint_splat(0)));
    }
}

ET_INLINE void detect_row(edges_tile *tile, int y, et_edge_operator stencil)
{
    const edges_uniforms *uniforms = tile->job->uniforms;
    const et_pass_call *call = uniforms->call;
    const bool debug = call->settings->edges.debug; /* which draws every pixel */
    const et_rect row = {tile->area.x0, y, tile->area.x1, y + 1};
    memset(tile->may_fire, debug, sizeof tile->may_fire);
    ET_UNROLL
    for (et_edge_source source = 0; source < ET_EDGE_SOURCE_COUNT; source++)
        if (uniforms->uses[source])
            find_gradients(tile, source, stencil, y);

    lane gradients[ET_EDGE_SOURCE_COUNT];
    if (et_call_image(call, ET_BUFFER_GRADIENT)->data)
        ET_EACH_PLACE (at, row) {
            gradients_load(tile, at, gradients);
            store_gradients(&(edge_pixel){uniforms, at, stencil, &tile->windows}, gradients);
        }
    if (!et_call_image(call, ET_BUFFER_EDGES)->data)
        return;
    clear_layer(&call->buffers[ET_BUFFER_EDGES], row);
    store_lines(tile, row, stencil);
}

static void detect_edges(const edges_job *job, et_rect area, int worker)
{
    assert(area.x1 - area.x0 <= TILE_WIDTH);
    edges_tile tile; /* not cleared, as it is large */
    tile.job = job;
    tile.area = area;
    tile.windows.plane =
        plane_among(job->memory, worker, job->window.width, WINDOW_COUNT * job->window.height);
    tile.windows.spacing = plane_index(&tile.windows.plane, 0, job->window.height);
    for (int y = area.y0 - job->margin.before; y < area.y0 + job->margin.after; y++)
        fill_rows(&tile, y);
    for (int y = area.y0; y < area.y1; y++) {
        fill_rows(&tile, y + job->margin.after);
        aim_taps(&tile, y);
        if (job->uniforms->call->settings->edges.stencil == ET_EDGE_SOBEL)
            detect_row(&tile, y, ET_EDGE_SOBEL);
        else
            detect_row(&tile, y, ET_EDGE_ROBERTS);
    }
}

/* Extends the bounds over the pixels of `rect` that may show an outlined object. */
ET_NOINLINE void add_outlined(const et_palette *palette, const et_slot *slot, et_rect rect, et_rect *bounds)
{
    const et_slot ids = *slot;
    ET_EACH_PLACE (at, rect) {
        const lane_place whole = {at.x, at.y, et_min(ET_LANES, ids.image.width - at.x)};
        __builtin_prefetch(pixel_address(&ids.image, at.x, et_min(at.y + 2, ids.image.height - 1), 4));
        if (lane_any(has_line(line_color_of(palette, ids_load(&ids, whole)))))
            *bounds = rect_union(*bounds, (et_rect){at.x, at.y, at.x + at.count, at.y + 1});
    }
}

/* A rectangle around all such pixels. It is inside out if there is none. What it already holds is not read.
 */
static et_rect outlined_bounds(const et_palette *palette, const et_slot *ids, et_rect rect)
{
    et_rect bounds = {2 * ET_MAX_SIDE, 2 * ET_MAX_SIDE, -ET_MAX_SIDE, -ET_MAX_SIDE};
    int first = rect.y0, end = rect.y1;
    for (; first < end && bounds.y1 < first; first++)
        add_outlined(palette, ids, (et_rect){rect.x0, first, rect.x1, first + 1}, &bounds);
    for (; first < end && bounds.y1 <= end; end--)
        add_outlined(palette, ids, (et_rect){rect.x0, end - 1, rect.x1, end}, &bounds);
    for (int y = first; y < end; y++) {
        add_outlined(palette, ids, (et_rect){rect.x0, y, bounds.x0, y + 1}, &bounds);
        add_outlined(palette, ids, (et_rect){bounds.x1, y, rect.x1, y + 1}, &bounds);
    }
    return bounds;
}

/* The part of the area whose taps may reach an outlined object. gradient is wanted everywhere. */
static et_rect part_near_objects(const edges_uniforms *uniforms, et_rect area)
{
    const et_slot *ids = &uniforms->call->buffers[ET_BUFFER_ID];
    const int reach = uniforms->reach.after;
    if (!ids->image.data || et_call_image(uniforms->call, ET_BUFFER_GRADIENT)->data ||
        reach > TILE_HEIGHT / 2)
        return area;
    const et_rect objects = outlined_bounds(
        &uniforms->palette, ids, rect_clipped(rect_expanded(area, reach), image_rect(&ids->image)));
    return rect_clipped(rect_expanded(objects, reach), area);
}

static void edges_task(const void *shared, et_rect area, int worker)
{
    const edges_job *job = shared;
    et_rect part = part_near_objects(job->uniforms, area);
    if (memcmp(&part, &area, sizeof part) != 0)
        clear_layer(&job->uniforms->call->buffers[ET_BUFFER_EDGES], area);
    if (part.x0 >= part.x1 || part.y0 >= part.y1)
        return;
    part.x0 -= (part.x0 - area.x0) % ET_LANES; /* whole vectors are faster */
    part.x1 = et_min(part.x0 + et_divide_up(part.x1 - part.x0, ET_LANES) * ET_LANES, area.x1);
    detect_edges(job, part, worker);
}

static plain_lines plain_lines_of(const edges_uniforms *uniforms)
{
    const et_edges_settings *settings = &uniforms->call->settings->edges;
    const et_slot *layer = &uniforms->call->buffers[ET_BUFFER_EDGES];
    const float weight = settings->weights[settings->sources.items[0]];
    bool apply = !ET_RANGE && !settings->debug && layer->image.format == ET_FORMAT_RGBA8;
    for (int i = 1; i < settings->sources.count; i++)
        apply = apply && settings->weights[settings->sources.items[i]] == weight;
    const lane4 texel = layer_texel(color_const(settings->color), lane_const(weight));
    const vpixel pixel = {
        {lane_lower(texel.xyz.x), lane_lower(texel.xyz.y), lane_lower(texel.xyz.z), lane_lower(texel.w)}};
    plain_lines plain = {apply,
                         pixels_encode(&et_formats[ET_FORMAT_RGBA8], pixel, layer->conversion).word[0][0],
                         {-1, -1, -1, -1},
                         false};
    if (!et_call_image(uniforms->call, ET_BUFFER_ID)->data)
        return plain;

    const et_palette *palette = &uniforms->palette;
    int lined = 0, exceptions = 0;
    for (int i = 0; i < palette->count; i++)
        lined += palette->colors[i][3] >= 0;
    plain.are_lined = lined <= MAX_EXCEPTIONS;
    for (int i = 0; i < palette->count && plain.apply; i++) {
        const bool is_lined = palette->colors[i][3] >= 0;
        for (int c = 0; is_lined && c < 4; c++)
            plain.apply = plain.apply && palette->colors[i][c] == settings->color[c];
        if (is_lined != plain.are_lined)
            continue;
        if (exceptions == MAX_EXCEPTIONS)
            plain.apply = false;
        else
            plain.exceptions[exceptions++] = i;
    }
    return plain;
}

ET_SHORTCUT(et_edges_fast, const edges_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    if (uniforms->reach.after > MAX_REACH)
        return ET_SHORTCUT_DECLINED;
    const et_edge_reach margin = {et_max(uniforms->reach.before, 1), et_max(uniforms->reach.after, 1)};
    const et_size window = {margin.before + et_min(TILE_WIDTH, call->size.width) + margin.after +
                                ET_MAX_LANES,
                            margin.before + 1 + margin.after};
    const size_t bytes =
        planes_bytes(et_context_threads(call->context), window.width, WINDOW_COUNT * window.height);
    const edges_job job = {uniforms, margin, window, et_scratch(call->context, bytes),
                           plain_lines_of(uniforms)};
    if (!job.memory)
        return ET_SHORTCUT_OUT_OF_MEMORY;
    const et_tiling tiling = {call->size,
                              {TILE_WIDTH, et_max(TILE_HEIGHT, 3 * uniforms->reach.after)},
                              0.6 * call->settings->edges.sources.count};
    et_for_each_output_tile(call, tiling, edges_task, &job);
    return ET_SHORTCUT_TAKEN;
}
