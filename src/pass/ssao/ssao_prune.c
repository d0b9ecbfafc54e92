/* Proves, for a block of pixels, that some taps are hidden at none of them. Those add nothing to the sum, so
 * leaving them out changes no bit.
 *
 * Let d = -z, and let a texel's nearness be 1 / d. In perspective a point lands on the texel at
 * X = focal.x * x / d + centre.x, Y likewise, and the nearness of a plane f . p = 1 is an affine function
 * L(X, Y). Take the plane of one of the block's pixels. If no texel within a tap's reach has a nearness above
 * L + rise, the tap s is hidden only where (L + rise) * (d - bias) >= 1. Since L * d = f . s, it is in the
 * clear wherever
 *
 *     f . s + rise * d < 1 + bias / d.
 *
 * The left side is linear in the tap's offset, so a few extremes over the block bound it for every tap. The
 * rise comes from a table that bounds the nearness in each cell of 8x8 texels. NaN fails every test here. */
#include "pass/ssao/ssao_prune.h"

#include <assert.h>

enum {
    CELL = BAND_ROWS, /* the side of a square of texels whose depths are bounded together */
    MAX_REACH_CELLS = 28,
    MAX_BLOCK_CELLS = 6, /* across; a block covers more than its own pixels where ao is the smaller */
    SCAN_COLUMNS = 64,
    ROW_PADDING = ET_MAX_LANES
};

_Static_assert(2 * MAX_REACH_CELLS + MAX_BLOCK_CELLS <= SCAN_COLUMNS, "a scan must fit");

struct pruner {
    tap_space space;
    et_size cells;
    bool clamps;
    float radius; /* 0 where every pixel has the whole radius */
    int samples;
    /* Each tap's offset, radius included: its length in the tangent plane, and its height above that. */
    float *sideways, *height;
    /* In each cell nearness is at most `peak`, and at most a plane through `level` at the cell's centre. */
    float *peak, *level, *slope[2];
};

/* Of a surface at or behind the eye: it hides any tap. */
static const float UNBOUNDED = 0x1p100f;

/* NaN hides nothing. */
ET_INLINE vfloat nearness(vfloat z)
{
    const vfloat distance = -z;
    return vec_select(vec_less_equal(distance, vec_splat(1 / UNBOUNDED)), vec_splat(UNBOUNDED),
                      vec_max(1.0f / distance, vec_splat(0)));
}

/* The nearness of ET_LANES cells, one in each lane. Beyond the image the last texels repeat. */
ET_INLINE void load_cells(const lane_plane *z, int x, int y, vfloat texels[CELL][CELL])
{
    for (int row = 0; row < CELL; row++) {
        const float *source = z->upper + plane_index(z, x, et_min(y + row, z->height - 1));
        float padded[CELL * ET_LANES];
        if (x + CELL * ET_LANES > z->width) {
            for (int i = 0; i < CELL * ET_LANES; i++)
                padded[i] = source[et_min(i, z->width - 1 - x)];
            source = padded;
        }
        vint places[CELL];
        memcpy(places, source, sizeof places);
        vint_deinterleave(places, CELL, 3);
        ET_UNROLL
        for (int column = 0; column < CELL; column++) {
            const vfloat depth = (vfloat)places[column]; /* an undefined range may be anything */
            texels[row][column] = nearness(ET_RANGE ? vec_min(depth, vec_splat(0)) : depth);
        }
    }
}

void ET_VARIANT(et_pruner_take_band)(const pruner *prune, const lane_plane *z, int y)
{
    for (int cell = 0; cell < prune->cells.width; cell += ET_LANES) {
        vfloat texels[CELL][CELL];
        load_cells(z, cell * CELL, y, texels);
        const vfloat across = (texels[3][7] - texels[3][0] + texels[4][7] - texels[4][0]) * (1.0f / 14);
        const vfloat up = (texels[7][3] - texels[0][3] + texels[7][4] - texels[0][4]) * (1.0f / 14);
        vfloat peak = vec_splat(0), level = vec_splat(-FLT_MAX);
        for (int row = 0; row < CELL; row++) {
            vfloat row_level = vec_splat(-FLT_MAX);
            ET_UNROLL
            for (int column = 0; column < CELL; column++) {
                peak = vec_max(peak, texels[row][column]);
                row_level = vec_max(row_level, texels[row][column] - across * ((float)column - 3.5f));
            }
            level = vec_max(level, row_level - up * ((float)row - 3.5f));
        }
        const vfloat rounding = peak * ROUNDING_MARGIN;
        const ptrdiff_t index = (ptrdiff_t)(y / CELL) * (prune->cells.width + ROW_PADDING) + cell;
        vec_store(prune->peak + index, peak + rounding);
        /* A tap reads a texel from anywhere within it, not only from its centre. */
        vec_store(prune->level + index, level + (vec_abs(across) + vec_abs(up)) * 0.5f + rounding);
        vec_store(prune->slope[0] + index, across);
        vec_store(prune->slope[1] + index, up);
    }
}

const pruner *ET_VARIANT(et_pruner_make)(const ssao_uniforms *uniforms, const tap_space *space)
{
    const et_pass_call *call = uniforms->call;
    const et_ssao_settings *ssao = &call->settings->ssao;
    const et_ssao_tables *tables = uniforms->tables;
    pruner *prune = et_scratch(call->context, sizeof *prune);
    if (!prune)
        return NULL;
    *prune = (pruner){.space = *space,
                      .cells = {et_divide_up(call->size.width, CELL), et_divide_up(call->size.height, CELL)},
                      .clamps = ssao->wrap == ET_WRAP_CLAMP,
                      .radius = ssao->radius_limit > 0 ? ssao->radius : 0,
                      .samples = tables->samples};
    const size_t cells = (size_t)(prune->cells.width + ROW_PADDING) * (size_t)prune->cells.height;
    const size_t taps = (size_t)tables->samples + ET_MAX_LANES,
                 bytes = (4 * cells + 2 * taps) * sizeof(float);
    float *memory = et_scratch(call->context, bytes);
    if (!memory)
        return NULL;
    memset(memory, 0, bytes);
    prune->peak = memory;
    prune->level = prune->peak + cells;
    prune->slope[0] = prune->level + cells;
    prune->slope[1] = prune->slope[0] + cells;
    prune->sideways = prune->slope[1] + cells;
    prune->height = prune->sideways + taps;
    for (int i = 0; i < tables->samples; i++) {
        const double x = (double)tables->kernel[i][0], y = (double)tables->kernel[i][1];
        prune->sideways[i] = (float)(sqrt(x * x + y * y) * (double)ssao->radius);
        prune->height[i] = tables->kernel[i][2] * ssao->radius;
    }
    return prune;
}

/* Bounds on a linear function g of a tap's offset: |g(T) kx + g(B) ky| <= sideways * tangential. */
typedef struct offset_bound {
    float tangential, normal_least, normal_greatest;
} offset_bound;

typedef struct block_bounds {
    float plane[3]; /* f */
    float plane_greatest;
    float nearest, furthest; /* d */
    float first[2], last[2]; /* X and Y */
    offset_bound along_plane, along_z, along_screen[2];
} block_bounds;

typedef struct extremes {
    vfloat least, greatest;
} extremes;

ET_INLINE void extend(extremes *bounds, vmask included, lane value)
{
    bounds->least = vec_select(included, vec_min(bounds->least, lane_lower(value)), bounds->least);
    bounds->greatest = vec_select(included, vec_max(bounds->greatest, lane_upper(value)), bounds->greatest);
}

typedef struct offset_extremes {
    extremes tangential_squared, normal;
} offset_extremes;

ET_INLINE void extend_offsets(offset_extremes *bounds, vmask included, lane tangent, lane bitangent,
                              lane normal)
{
    extend(&bounds->tangential_squared, included, lane_add(lane_square(tangent), lane_square(bitangent)));
    extend(&bounds->normal, included, normal);
}

ET_INLINE offset_bound reduce_offsets(const offset_extremes *bounds)
{
    return (offset_bound){sqrtf(vec_greatest(bounds->tangential_squared.greatest)),
                          vec_least(bounds->normal.least), vec_greatest(bounds->normal.greatest)};
}

ET_INLINE lane plane_dot(const float plane[3], lane3 v)
{
    return lane_add(lane_add(lane_scale(v.x, plane[0]), lane_scale(v.y, plane[1])),
                    lane_scale(v.z, plane[2]));
}

/* The plane of the first surface pixel from the block's middle on, in the same order at every width. */
ET_INLINE bool choose_plane(const pixel_block *block, float plane[3])
{
    const int pixels = BLOCK_SIDE * BLOCK_SIDE;
    for (int i = 0; i < pixels; i++) {
        const int pixel = (i + (pixels + BLOCK_SIDE) / 2) % pixels, which = pixel % ET_LANES;
        const tap_origin *origin = &block->vectors[pixel / ET_LANES].origin;
        if (!(block->surface_lanes[pixel / ET_LANES] >> which & 1))
            continue;
        const float offset = lane_lower(lane3_dot(origin->tbn.normal, origin->position))[which];
        plane[0] = lane_lower(origin->tbn.normal.x)[which] / offset;
        plane[1] = lane_lower(origin->tbn.normal.y)[which] / offset;
        plane[2] = lane_lower(origin->tbn.normal.z)[which] / offset;
        return fabsf(plane[0]) + fabsf(plane[1]) + fabsf(plane[2]) < 0x1p20f;
    }
    return false;
}

ET_INLINE bool bound_block(const pruner *prune, const pixel_block *block, block_bounds *bounds)
{
    if (!choose_plane(block, bounds->plane))
        return false;
    const extremes none = {vec_splat(INFINITY), vec_splat(-INFINITY)};
    extremes on_plane = none, distance = none, ray[2] = {none, none};
    offset_extremes along_plane = {none, none}, along_z = along_plane,
                    along_screen[2] = {along_plane, along_plane};
    for (int i = 0; i < BLOCK_VECTORS; i++) {
        const tap_origin *origin = &block->vectors[i].origin;
        const vmask included = mask_of_bits(block->surface_lanes[i]);
        if (!block->surface_lanes[i])
            continue;
        lane3 t = origin->tbn.tangent, b = origin->tbn.bitangent, n = origin->tbn.normal;
        if (prune->radius > 0) {
            const lane share = lane_div(origin->radius, lane_const(prune->radius));
            t = lane3_times(t, share);
            b = lane3_times(b, share);
            n = lane3_times(n, share);
        }
        const lane d = lane_neg(origin->position.z), inverse = lane_div(lane_const(1), d);
        const lane x = lane_mul(origin->position.x, inverse), y = lane_mul(origin->position.y, inverse);
        extend(&on_plane, included, plane_dot(bounds->plane, origin->position));
        extend(&distance, included, d);
        extend(&ray[0], included, x);
        extend(&ray[1], included, y);
        extend_offsets(&along_plane, included, plane_dot(bounds->plane, t), plane_dot(bounds->plane, b),
                       plane_dot(bounds->plane, n));
        extend_offsets(&along_z, included, t.z, b.z, n.z);
        /* An offset v moves X by focal * (v.x + v.z * x / d) over the tap's own d. */
        extend_offsets(&along_screen[0], included, lane_add(t.x, lane_mul(t.z, x)),
                       lane_add(b.x, lane_mul(b.z, x)), lane_add(n.x, lane_mul(n.z, x)));
        extend_offsets(&along_screen[1], included, lane_add(t.y, lane_mul(t.z, y)),
                       lane_add(b.y, lane_mul(b.z, y)), lane_add(n.y, lane_mul(n.z, y)));
    }
    bounds->plane_greatest = vec_greatest(on_plane.greatest);
    bounds->nearest = vec_least(distance.least);
    bounds->furthest = vec_greatest(distance.greatest);
    bounds->along_plane = reduce_offsets(&along_plane);
    bounds->along_z = reduce_offsets(&along_z);
    bool usable = bounds->nearest > 0x1p-20f;
    for (int axis = 0; axis < 2; axis++) {
        const float from = vec_least(ray[axis].least) * prune->space.focal[axis],
                    to = vec_greatest(ray[axis].greatest) * prune->space.focal[axis];
        bounds->first[axis] = (from < to ? from : to) + prune->space.centre[axis];
        bounds->last[axis] = (from < to ? to : from) + prune->space.centre[axis];
        bounds->along_screen[axis] = reduce_offsets(&along_screen[axis]);
        usable = usable && bounds->first[axis] > -CELL &&
                 bounds->last[axis] <
                     (float)((axis ? prune->space.texels.height : prune->space.texels.width) + CELL) &&
                 bounds->last[axis] - bounds->first[axis] < (MAX_BLOCK_CELLS - 1) * CELL;
    }
    return usable;
}

ET_INLINE vfloat offset_magnitude(offset_bound bound, vfloat sideways, vfloat height)
{
    const float normal =
        -bound.normal_least > bound.normal_greatest ? -bound.normal_least : bound.normal_greatest;
    return sideways * bound.tangential + vec_abs(height) * normal;
}

/* For each tap, how many texels it can move, and the greatest rise that leaves it in the clear. */
typedef struct tap_bounds {
    float reach[2][ET_MAX_SSAO_SAMPLES], tolerated_rise[ET_MAX_SSAO_SAMPLES];
    float greatest_reach[2], greatest_tolerance; /* of the taps that tolerate any rise */
    bool are_bounded;                            /* every tap's reach holds */
} tap_bounds;

ET_INLINE void bound_taps(const pruner *prune, const block_bounds *block, tap_bounds *taps)
{
    const float *f = block->plane;
    /* No term of L is larger, wherever on or near the screen it is taken. */
    const float terms = fabsf(f[2]) +
                        fabsf(f[0] / prune->space.focal[0]) * (float)(2 * prune->space.texels.width + 512) +
                        fabsf(f[1] / prune->space.focal[1]) * (float)(2 * prune->space.texels.height + 512);
    const float room = fminf(block->nearest / 2, fminf(block->nearest - prune->space.least_distance,
                                                       prune->space.greatest_distance - block->furthest)) *
                       (1 - ROUNDING_MARGIN);
    vfloat greatest_reach[2] = {vec_splat(0), vec_splat(0)}, greatest_tolerance = vec_splat(-1);
    taps->are_bounded = true;
    for (int i = 0; i < prune->samples; i += ET_LANES) {
        const vfloat sideways = vec_load(prune->sideways + i), height = vec_load(prune->height + i);
        const vfloat depth_change = offset_magnitude(block->along_z, sideways, height);
        const vfloat inverse_nearest = 1.0f / (block->nearest - depth_change),
                     inverse_furthest = 1.0f / (block->furthest + depth_change);
        const vfloat on_plane =
            block->plane_greatest + sideways * block->along_plane.tangential +
            vec_max(height * block->along_plane.normal_least, height * block->along_plane.normal_greatest);
        const vfloat least_bias = prune->space.bias < 0
                                      ? prune->space.bias * inverse_nearest * (1 + ROUNDING_MARGIN)
                                      : prune->space.bias * inverse_furthest * (1 - ROUNDING_MARGIN);
        const vfloat clearance = (1 - ROUNDING_MARGIN) + least_bias - on_plane;
        const vmask usable =
            mask_and(mask_first(prune->samples - i), vec_less(depth_change, vec_splat(room)));
        const vfloat tolerance =
            vec_select(usable, clearance * inverse_furthest - terms * ROUNDING_MARGIN, vec_splat(-1));
        vec_store(taps->tolerated_rise + i, tolerance);
        taps->are_bounded &= mask_bits(usable) == mask_bits(mask_first(prune->samples - i));
        greatest_tolerance = vec_max(tolerance, greatest_tolerance);
        ET_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const vfloat reach = offset_magnitude(block->along_screen[axis], sideways, height) *
                                     inverse_nearest * fabsf(prune->space.focal[axis]) +
                                 (prune->space.margin + TEXEL_MARGIN);
            vec_store(taps->reach[axis] + i, reach);
            greatest_reach[axis] = vec_select(vec_less(vec_splat(0), tolerance),
                                              vec_max(reach, greatest_reach[axis]), greatest_reach[axis]);
        }
    }
    taps->greatest_tolerance = vec_greatest(greatest_tolerance);
    for (int axis = 0; axis < 2; axis++)
        taps->greatest_reach[axis] = vec_greatest(greatest_reach[axis]);
}

/* The greatest rise above L in each column of cells, over the rows scanned so far. */
typedef struct cell_scan {
    float slope[2], constant; /* L(X, Y) */
    int first_column, columns;
    int first_row, last_row;
    float rise[SCAN_COLUMNS];
} cell_scan;

ET_INLINE void scan_row(const pruner *prune, cell_scan *scan, int row)
{
    const float half = CELL / 2.0f, steepness = (fabsf(scan->slope[0]) + fabsf(scan->slope[1])) * half;
    const float at_row = scan->constant + scan->slope[1] * ((float)(row * CELL) + half);
    for (int i = 0; i < scan->columns; i += ET_LANES) {
        const int column = scan->first_column + i;
        const ptrdiff_t index = (ptrdiff_t)row * (prune->cells.width + ROW_PADDING) + column;
        const vfloat reference =
            at_row + scan->slope[0] * (vec_from_int((vint_ramp() + column) * CELL) + half);
        const vfloat tilt = vec_abs(vec_load(prune->slope[0] + index) - scan->slope[0]) +
                            vec_abs(vec_load(prune->slope[1] + index) - scan->slope[1]);
        const vfloat highest =
            vec_min(vec_load(prune->level + index) + tilt * half, vec_load(prune->peak + index) + steepness);
        vec_store(scan->rise + i, vec_max(vec_load(scan->rise + i), highest - reference));
    }
}

ET_INLINE int cell_at(float texel, int cells)
{
    return et_clamp((int)texel / CELL, 0, cells - 1);
}

/* The greatest rise within `reach` of the block. The reach may only grow from one call to the next. */
ET_INLINE float rise_within(const pruner *prune, const block_bounds *block, cell_scan *scan,
                            const float reach[2])
{
    const float first[2] = {block->first[0] - reach[0], block->first[1] - reach[1]},
                last[2] = {block->last[0] + reach[0], block->last[1] + reach[1]};
    while (scan->first_row > cell_at(first[1], prune->cells.height))
        scan_row(prune, scan, --scan->first_row);
    while (scan->last_row < cell_at(last[1], prune->cells.height))
        scan_row(prune, scan, ++scan->last_row);

    const int from = cell_at(first[0], prune->cells.width) - scan->first_column,
              to = cell_at(last[0], prune->cells.width) - scan->first_column;
    vfloat rise = vec_splat(0);
    for (int i = from / ET_LANES * ET_LANES; i <= to; i += ET_LANES) {
        const vint column = vint_ramp() + i;
        rise = vec_select(vint_equal(column, vint_clamp(column, from, to)),
                          vec_max(rise, vec_load(scan->rise + i)), rise);
    }
    /* A tap may read a texel from just outside it, or from far outside the screen, where L has moved on. */
    float total = vec_greatest(rise);
    for (int axis = 0; axis < 2; axis++) {
        const float beyond =
            last[axis] - (float)(axis ? prune->space.texels.height : prune->space.texels.width);
        const float outside = scan->slope[axis] > 0 ? -first[axis] : beyond;
        if (prune->space.minds_edge &&
            (first[axis] < prune->space.edge[axis] || beyond >= -prune->space.edge[axis]))
            return INFINITY;
        total += fabsf(scan->slope[axis]) * (prune->space.margin + (outside > 0 ? outside : 0));
    }
    return total;
}

/* Sets a bit in `clear` for each tap that is proved to be in the clear, trying ever wider surroundings. */
ET_INLINE void find_clear_taps(const pruner *prune, const block_bounds *block, const tap_bounds *taps,
                               uint16_t *clear)
{
    static const float ring_cells[] = {0.9f, 1.9f, 2.9f, 4.9f, 8.9f, 15.9f, MAX_REACH_CELLS - 0.1f};
    const float *greatest = taps->greatest_reach,
                longer = greatest[0] > greatest[1] ? greatest[0] : greatest[1];
    if (!(longer > 0 && longer < INFINITY))
        return;
    const float limit = longer < MAX_REACH_CELLS * CELL ? longer : MAX_REACH_CELLS * CELL;
    cell_scan scan = {
        .slope = {block->plane[0] / prune->space.focal[0], block->plane[1] / prune->space.focal[1]}};
    scan.constant =
        -block->plane[2] - scan.slope[0] * prune->space.centre[0] - scan.slope[1] * prune->space.centre[1];
    const float scanned = limit * (greatest[0] / longer) + 1;
    scan.first_column = cell_at(block->first[0] - scanned, prune->cells.width);
    scan.columns = cell_at(block->last[0] + scanned, prune->cells.width) + 1 - scan.first_column;
    assert(scan.columns <= SCAN_COLUMNS);
    scan.first_row = cell_at(block->first[1], prune->cells.height);
    scan.last_row = scan.first_row - 1;

    for (size_t ring = 0; ring < sizeof ring_cells / sizeof *ring_cells; ring++) {
        const float share = ring_cells[ring] * CELL < longer ? ring_cells[ring] * CELL / longer : 1;
        const float reach[2] = {greatest[0] * share, greatest[1] * share};
        const float rise = rise_within(prune, block, &scan, reach);
        if (!(rise < taps->greatest_tolerance))
            return;
        for (int i = 0; i < prune->samples; i += ET_LANES) {
            const vmask within = mask_and(vec_less_equal(vec_load(taps->reach[0] + i), vec_splat(reach[0])),
                                          vec_less_equal(vec_load(taps->reach[1] + i), vec_splat(reach[1])));
            clear[i / 16] |=
                (uint16_t)(mask_bits(mask_and(within,
                                              vec_less(vec_splat(rise), vec_load(taps->tolerated_rise + i))))
                           << i % 16);
        }
        if (share == 1)
            return;
    }
}

ET_INLINE bool stays_inside(const pruner *prune, const block_bounds *block, const tap_bounds *taps)
{
    bool stays = taps->are_bounded;
    for (int axis = 0; axis < 2; axis++) {
        const float side = (float)(axis ? prune->space.texels.height : prune->space.texels.width);
        const float room = fminf(block->first[axis], side - block->last[axis]) - prune->space.edge[axis];
        for (int i = 0; i < prune->samples && stays; i += ET_LANES)
            stays = mask_all(vec_less(vec_load(taps->reach[axis] + i), vec_splat(room)));
    }
    return stays;
}

void ET_VARIANT(et_pruner_list_taps)(const pruner *prune, const pixel_block *block, tap_list *list)
{
    uint16_t clear[ET_MAX_SSAO_SAMPLES / 16] = {0};
    block_bounds bounds;
    list->stays_inside = false;
    if (bound_block(prune, block, &bounds)) {
        tap_bounds taps;
        bound_taps(prune, &bounds, &taps);
        find_clear_taps(prune, &bounds, &taps, clear);
        list->stays_inside = !prune->clamps && stays_inside(prune, &bounds, &taps);
    }
    list->count = 0;
    for (int first = 0; first < prune->samples; first += 16)
        for (unsigned left = ~(unsigned)clear[first / 16] & ((1U << et_min(16, prune->samples - first)) - 1);
             left; left &= left - 1)
            list->taps[list->count++] = (uint16_t)(first + __builtin_ctz(left));
}
