/* The shortcuts of cover.c. A vector of triangles is set up at once. The 4x4 blocks in which they may take
 * pixels go into one flat list, which keeps the sizes of triangles out of the branches, and are then drawn.
 *
 * A triangle or a block is left out only if it can take no pixel. Edge functions are integers and rounding
 * keeps the order of a plane's values, so over a rectangle both are least and greatest at its corners,
 * exactly. Keys in a tile only fall, so a bound on them that is out of date is still a bound.
 *
 * An alpha mask is the same for all samples of a pixel, so the first sample to find it leaves it for the
 * others. */
#include "raster/fragment_inl.h"

enum {
    BLOCK_PARTS = ET_BLOCK_PIXELS / ET_LANES, /* vectors in a block */
    LAST_OFFSET = ET_BLOCK_SIDE - 1,
    ITEM_LANE_SHIFT = 8, /* an item of the list is a block, and above that the lane of its triangle */
    MAX_ITEMS = ET_LANES * ET_TILE_BLOCKS,
    PREFETCHED_RECORDS = 48,
    BLOCKS_A_REFRESH = 256,
    MASKED_ITEMS = 64,
    /* Each part has a vector of known masks: a triangle's number, and below it the bits. 0 is a free place.
     */
    KNOWN_NUMBER_SHIFT = 16,
    MAX_KNOWN_NUMBER = INT16_MAX - ET_MAX_LANES
};

/* The pixels of each part of the blocks in one column, or in one row. */
typedef struct block_coordinates {
    vint in_tile[BLOCK_PARTS];
    vfloat for_planes[BLOCK_PARTS];
} block_coordinates;

/* What holds for a whole tile. */
typedef struct tile_pass {
    et_tile *tile;
    depth_scale scale;
    int32_t tie, ceiling;   /* an owner leaves the lesser of its key plus `tie`, and `ceiling` */
    sample_place first;     /* of the tile's first pixel */
    float plane_x, plane_y; /* the same, in pixels */
    block_coordinates columns[ET_BLOCKS_A_ROW], rows[ET_BLOCKS_A_ROW];
} tile_pass;

/* A vector of triangles after set-up, to be read a lane at a time. Pixels count from the tile's first. */
typedef struct triangle_batch {
    edge_function edges[3];
    edge_function block_edges[3]; /* moved out, so that the first pixel of a block is inside if any is */
    vplane depth;
    vint first_x, last_x, first_y, last_y; /* in blocks */
    vint draw, owner;
    int number; /* of its first triangle among those of the tile, from 1, and at most MAX_KNOWN_NUMBER */
    unsigned is_large; /* beyond 2x2 blocks */
    unsigned has_finite_depth, has_alpha_mask, covers_tile;
    float mask_planes[ET_LANES][ET_ALL_PLANE_WORDS];
} triangle_batch;

/* A constant argument, which leaves out what is not in use. */
typedef enum block_features {
    BLOCKS_WITHOUT_DEPTH, /* every key is 0 */
    BLOCKS_PLAIN,         /* float depth, and the nearest and earliest wins */
    BLOCKS_ANY_DEPTH
} block_features;

ET_INLINE depth_scale scale_with(const tile_pass *pass, block_features features)
{
    return features == BLOCKS_ANY_DEPTH ? pass->scale : (depth_scale){0};
}

/* Where a part's lanes lie in a 4x4: of pixels in a block, or of blocks in a window. */
ET_INLINE vint part_columns(int part)
{
    return (vint_ramp() + part * ET_LANES) & LAST_OFFSET;
}

ET_INLINE vint part_rows(int part)
{
    return (vint_ramp() + part * ET_LANES) >> 2;
}

ET_INLINE vint key_at(const tile_pass *pass, depth_scale scale, vplane depth, vint x, vint y)
{
    return depth_key(&scale,
                     plane_at(depth, vec_from_int(x) + pass->plane_x, vec_from_int(y) + pass->plane_y));
}

/* Where along an axis of a rectangle the key is least: `low` or `high`. */
ET_INLINE vint nearest_end(const depth_scale *scale, vfloat slope, vint low, vint high)
{
    return vint_select(vint_less((vint)slope ^ scale->flip, vint_splat(0)), high, low);
}

ET_INLINE vplane depth_of_lane(const triangle_batch *batch, size_t lane_index)
{
    return (vplane){vec_splat(batch->depth.origin[lane_index]), vec_splat(batch->depth.across[lane_index]),
                    vec_splat(batch->depth.up[lane_index])};
}

/* Lists the blocks that a triangle may take pixels of, testing a window of 4x4 blocks at a time. */
ET_INLINE int32_t *large_list(const tile_pass *pass, const triangle_batch *batch, size_t lane_index,
                              int32_t *items, block_features features)
{
    const vint zero = {0}, last = vint_splat(LAST_OFFSET), none = vint_splat(-1);
    const depth_scale scale = scale_with(pass, features);
    const vplane depth = depth_of_lane(batch, lane_index);
    const vint near_x = nearest_end(&scale, depth.across, zero, last),
               near_y = nearest_end(&scale, depth.up, zero, last);
    const vmask ignores_depth =
        vint_equal(vint_splat((int32_t)(batch->has_finite_depth >> lane_index & 1)), zero);
    const int first_x = batch->first_x[lane_index], last_x = batch->last_x[lane_index],
              last_y = batch->last_y[lane_index];
    for (int left = first_x, low = batch->first_y[lane_index]; low <= last_y;) {
        ET_UNROLL_4
        for (int part = 0; part < BLOCK_PARTS; part++) {
            const vint columns = part_columns(part) + left, rows = part_rows(part) + low;
            const vint x = columns * ET_BLOCK_SIDE, y = rows * ET_BLOCK_SIDE;
            const vint past_bounds = (last_x - columns) | (last_y - rows);
            vmask reached = vint_less(none, past_bounds | edges_at(batch->block_edges, lane_index, x, y));
            if (features != BLOCKS_WITHOUT_DEPTH) {
                const int first = (low + part * ET_LANES / ET_BLOCK_SIDE) * ET_BLOCKS_A_ROW + left;
                const vint farthest = quads_load(pass->tile->farthest + first, ET_BLOCKS_A_ROW);
                const vmask is_nearer =
                    vint_less(key_at(pass, scale, depth, x + near_x, y + near_y), farthest);
                reached = mask_and(reached, mask_or(is_nearer, ignores_depth));
            }
            items = lanes_append(items, reached,
                                 (rows * ET_BLOCKS_A_ROW + columns) | (int32_t)lane_index << ITEM_LANE_SHIFT);
        }
        const bool wraps = left + ET_BLOCK_SIDE > last_x;
        left = wraps ? first_x : left + ET_BLOCK_SIDE;
        low += wraps * ET_BLOCK_SIDE;
    }
    return items;
}

/* Returns the end of the list. A triangle within 2x2 blocks gets them all untested. */
ET_INLINE int32_t *blocks_list(const tile_pass *restrict pass, const triangle_batch *restrict batch,
                               unsigned lanes, int32_t *restrict items, block_features features)
{
    const vint more_columns = batch->last_x - batch->first_x, more_rows = batch->last_y - batch->first_y;
    const unsigned large = lanes & batch->is_large;
    const vint first = (batch->first_y * ET_BLOCKS_A_ROW + batch->first_x) | vint_ramp() << ITEM_LANE_SHIFT;
    const vint second = first + ET_BLOCKS_A_ROW - more_columns * (ET_BLOCKS_A_ROW - 1);
    lane_quads quads;
    quads_turn((vfloat)first, (vfloat)second, (vfloat)(first + ET_BLOCKS_A_ROW),
               (vfloat)(first + ET_BLOCKS_A_ROW + 1), &quads);
    const unsigned small = lanes & ~large;
    int32_t counts[ET_LANES];
    vint_store(counts, (more_columns + 1) * (more_rows + 1));
    if (!large) {
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++) {
            quads_copy_lane(&quads, i, items);
            items += counts[i] & -(int32_t)(small >> i & 1);
        }
        return items;
    }
    ET_EACH_BIT (i, lanes) {
        quads_copy_lane(&quads, (int)i, items);
        items = small >> i & 1 ? items + counts[i] : large_list(pass, batch, i, items, features);
    }
    return items;
}

ET_INLINE vmask part_inside(const tile_pass *pass, const triangle_batch *batch, size_t lane_index,
                            size_t block, size_t part)
{
    const vint x = pass->columns[block % ET_BLOCKS_A_ROW].in_tile[ET_LANES == 1 ? part : 0],
               y = pass->rows[block / ET_BLOCKS_A_ROW].in_tile[part];
    return vint_less(vint_splat(-1), edges_at(batch->edges, lane_index, x, y));
}

ET_INLINE vint part_keys(const tile_pass *pass, const triangle_batch *batch, size_t lane_index, size_t block,
                         size_t part, depth_scale scale)
{
    return depth_key(&scale, plane_at(depth_of_lane(batch, lane_index),
                                      pass->columns[block % ET_BLOCKS_A_ROW].for_planes[part],
                                      pass->rows[block / ET_BLOCKS_A_ROW].for_planes[part]));
}

/* Gives one part of a block to the lane's triangle, where it is `inside` and passes the depth test. */
ET_INLINE void part_draw(const tile_pass *pass, const triangle_batch *batch, size_t lane_index, size_t block,
                         size_t part, vmask inside, block_features features)
{
    const bool is_plain = features <= BLOCKS_PLAIN;
    vint *depths = (vint *)pass->tile->depths + block * BLOCK_PARTS + part;
    vint *owners = (vint *)pass->tile->owners + block * BLOCK_PARTS + part;
    vmask takes = inside;
    if (features != BLOCKS_WITHOUT_DEPTH) {
        const vint key = part_keys(pass, batch, lane_index, block, part, scale_with(pass, features)),
                   held = *depths;
        takes = mask_and(takes, vint_less(key, held));
        /* A minimum keeps the comparison out of the chain from one triangle to the next in this block. */
        *depths = is_plain ? vint_min(held, vint_select(inside, key, vint_splat(INT32_MAX)))
                           : vint_select(takes, vint_min(key + pass->tie, vint_splat(pass->ceiling)), held);
    }
    *owners = vint_select(takes, vint_splat(batch->owner[lane_index]), *owners);
}

ET_INLINE void blocks_draw(const tile_pass *restrict pass, const triangle_batch *restrict batch,
                           const int32_t *items, const int32_t *end, block_features features)
{
    for (; items < end; items++) {
        const size_t item = (uint32_t)*items, lane_index = item >> ITEM_LANE_SHIFT,
                     block = item % ET_TILE_BLOCKS;
        ET_UNROLL_4
        for (size_t part = 0; part < BLOCK_PARTS; part++)
            part_draw(pass, batch, lane_index, block, part, part_inside(pass, batch, lane_index, block, part),
                      features);
    }
}

/* alpha_passes, for one part of a block. */
ET_INLINE unsigned part_mask(const tile_pass *pass, const triangle_batch *batch, size_t lane_index,
                             size_t block, size_t part)
{
    et_tile *tile = pass->tile;
    int32_t *known = tile->known_masks + (block * BLOCK_PARTS + part) * ET_LANES;
    const int number = batch->number + (int)lane_index;
    unsigned free_places = 0;
    if (tile->raster->request.is_multisampled && batch->number < MAX_KNOWN_NUMBER) {
        const vint numbers = vint_load(known) >> KNOWN_NUMBER_SHIFT;
        const unsigned found = mask_bits(vint_equal(numbers, vint_splat(number)));
        if (found)
            return (unsigned)known[__builtin_ctz(found)] & ET_ALL_LANES;
        free_places = mask_bits(vint_equal(numbers, vint_splat(0)));
    }
    const unsigned bits =
        alpha_passes(tile, tile->raster->draws[batch->draw[lane_index]].draw, batch->mask_planes[lane_index],
                     pass->columns[block % ET_BLOCKS_A_ROW].in_tile[part],
                     pass->rows[block / ET_BLOCKS_A_ROW].in_tile[part]);
    if (free_places)
        known[__builtin_ctz(free_places)] = number << KNOWN_NUMBER_SHIFT | (int32_t)bits;
    return bits;
}

/* The pixels of a part that a triangle may take. */
typedef struct listed_part {
    uint8_t lane_index, block, part;
    unsigned bits;
} listed_part;

/* blocks_draw(), for a batch with alpha masks. They are costly, so the parts that pass the other tests are
 * listed first. */
ET_INLINE void masked_blocks_draw(const tile_pass *restrict pass, const triangle_batch *restrict batch,
                                  const int32_t *items, const int32_t *end, block_features features)
{
    while (items < end) {
        listed_part parts[MASKED_ITEMS * BLOCK_PARTS], *last = parts;
        for (int i = 0; i < MASKED_ITEMS && items < end; i++, items++) {
            const size_t item = (uint32_t)*items, lane_index = item >> ITEM_LANE_SHIFT,
                         block = item % ET_TILE_BLOCKS;
            ET_UNROLL_4
            for (size_t part = 0; part < BLOCK_PARTS; part++) {
                const size_t index = block * BLOCK_PARTS + part;
                const vmask may_take =
                    features == BLOCKS_WITHOUT_DEPTH
                        ? vint_equal(((const vint *)pass->tile->owners)[index], vint_splat(0))
                        : vint_less(
                              part_keys(pass, batch, lane_index, block, part, scale_with(pass, features)),
                              ((const vint *)pass->tile->depths)[index]);
                const unsigned bits =
                    mask_bits(mask_and(part_inside(pass, batch, lane_index, block, part), may_take));
                *last = (listed_part){(uint8_t)lane_index, (uint8_t)block, (uint8_t)part, bits};
                last += bits != 0;
            }
        }
        for (listed_part *own = parts; own < last; own++)
            if (batch->has_alpha_mask >> own->lane_index & 1)
                own->bits &= part_mask(pass, batch, own->lane_index, own->block, own->part);
        for (const listed_part *own = parts; own < last; own++)
            part_draw(pass, batch, own->lane_index, own->block, own->part, mask_of_bits(own->bits), features);
    }
}

/* For a triangle that covers the tile. */
ET_INLINE void tile_fill(const tile_pass *restrict pass, const triangle_batch *restrict batch,
                         size_t lane_index, block_features features)
{
    const size_t blocks = (size_t)et_tile_pixels_in_use(pass->tile) / ET_BLOCK_PIXELS;
    for (size_t block = 0; block < blocks; block++) {
        ET_UNROLL_4
        for (size_t part = 0; part < BLOCK_PARTS; part++)
            part_draw(pass, batch, lane_index, block, part, mask_first(ET_LANES), features);
    }
}

typedef struct covering {
    tile_pass pass;
    block_features features;
    int next_number;
    int32_t farthest;       /* of the whole tile */
    ptrdiff_t blocks_drawn; /* since the bounds on depth were found */
} covering;

ET_INLINE int32_t greatest_lane(vint values)
{
    ET_UNROLL
    for (int width = ET_LANES; width > 1; width /= 2)
        values = vint_max(vint_even(values, values), vint_odd(values, values));
    return values[0];
}

static void farthest_refresh(covering *state)
{
    et_tile *tile = state->pass.tile;
    ET_VARIANT(et_tile_bound_depths)(tile);
    vint farthest = vint_splat(INT32_MIN);
    for (int block = 0; block < ET_TILE_BLOCKS; block += ET_LANES)
        farthest = vint_max(farthest, vint_load(tile->farthest + block));
    state->farthest = greatest_lane(farthest);
    state->blocks_drawn = 0;
}

/* The greatest value of an edge function in the bounds; with `x0` and `x1` and so on exchanged, the least. */
ET_INLINE vint edge_extreme(edge_function edge, vint x0, vint y0, vint x1, vint y1)
{
    const vint zero = {0};
    return edge.origin + edge.across * vint_select(vint_less(edge.across, zero), x0, x1) +
           edge.up * vint_select(vint_less(edge.up, zero), y0, y1);
}

/* Returns the lanes that may cover a sample. */
ET_INLINE unsigned edges_set_up(const tile_pass *pass, const window_triangles *window, pixel_bounds *bounds,
                                triangle_batch *batch)
{
    const et_rect area = pass->tile->area;
    const int last_x = area.x1 - area.x0 - 1, last_y = area.y1 - area.y0 - 1;
    const pixel_bounds b = *bounds = tile_edges_set_up(pass->tile, pass->first, window, batch->edges);
    batch->first_x = b.x0 >> 2;
    batch->first_y = b.y0 >> 2;
    batch->last_x = b.x1 >> 2;
    batch->last_y = b.y1 >> 2;
    batch->is_large = mask_bits(
        vint_less(vint_splat(1), (batch->last_x - batch->first_x) | (batch->last_y - batch->first_y)));
    batch->covers_tile = 0;
    const vint zero = {0}, none = vint_splat(-1);
    vint most = (b.x1 - b.x0) | (b.y1 - b.y0), least = -(b.x0 | b.y0) | (b.x1 - last_x) | (b.y1 - last_y);
    if (!batch->is_large)
        return mask_bits(vint_less(none, most));
    ET_UNROLL
    for (int k = 0; k < 3; k++) {
        const edge_function edge = batch->block_edges[k] = batch->edges[k];
        batch->block_edges[k].origin += (vint_max(edge.across, zero) + vint_max(edge.up, zero)) * LAST_OFFSET;
        most |= edge_extreme(edge, b.x0, b.y0, b.x1, b.y1);
        least |= edge_extreme(edge, b.x1, b.y1, b.x0, b.y0);
    }
    batch->covers_tile = mask_bits(vint_less(none, least));
    return mask_bits(vint_less(none, most));
}

/* The lanes that cannot win a pixel: behind what is drawn, or behind another that covers the tile. */
ET_INLINE unsigned hidden_lanes(const covering *state, const triangle_batch *batch, pixel_bounds b)
{
    const tile_pass *pass = &state->pass;
    const vplane depth = batch->depth;
    const vint nearest = key_at(pass, pass->scale, depth, nearest_end(&pass->scale, depth.across, b.x0, b.x1),
                                nearest_end(&pass->scale, depth.up, b.y0, b.y1));
    int32_t limit = state->farthest;
    const unsigned hiding = batch->covers_tile & batch->has_finite_depth;
    if (hiding && pass->tile->raster->request.winner != ET_WINNER_FIRST) {
        const vint farthest =
            key_at(pass, pass->scale, depth, nearest_end(&pass->scale, depth.across, b.x1, b.x0),
                   nearest_end(&pass->scale, depth.up, b.y1, b.y0));
        ET_EACH_BIT (i, hiding)
            limit = et_min(limit, farthest[i] + 1);
    }
    return batch->has_finite_depth & ~mask_bits(vint_less(nearest, vint_splat(limit)));
}

ET_NOINLINE unsigned alpha_masks_set_up(const et_raster *raster, const et_triangle_record *const *queue,
                                        triangle_batch *batch, unsigned lanes)
{
    const et_triangle_record *records[ET_LANES];
    float *planes[ET_LANES];
    int count = 0;
    unsigned masked = 0;
    ET_EACH_BIT (i, lanes)
        if (et_draw_has_alpha_mask(raster, raster->draws[batch->draw[i]].draw)) {
            masked |= 1U << i;
            records[count] = queue[i];
            planes[count++] = batch->mask_planes[i];
        }
    if (count)
        ET_VARIANT(et_planes_set_up)(raster, ET_NEEDS_ALBEDO, records, planes, count);
    return masked;
}

/* Gives each lane a slot, where the pass needs planes. */
ET_INLINE vint owners_assign(et_tile *tile, const et_triangle_record *const *queue, unsigned lanes,
                             vint draws)
{
    if (!tile->raster->request.needs)
        return draws + 1;
    if (tile->slot_count > ET_TILE_SLOTS - ET_LANES)
        ET_VARIANT(et_tile_free_slots)(tile);
    int32_t slots[ET_LANES], slot = tile->slot_count;
    ET_UNROLL
    for (int i = 0; i < ET_LANES; i++) {
        slots[i] = slot;
        tile->slots[slot] = queue[lanes >> i & 1 ? i : 0];
        slot += (int32_t)(lanes >> i & 1);
    }
    tile->slot_count = slot;
    return vint_load(slots);
}

/* Returns the lanes that may take a pixel. */
static unsigned batch_set_up(const covering *state, const et_triangle_record *const *queue, int count,
                             triangle_batch *batch)
{
    const et_raster *raster = state->pass.tile->raster;
    const record_vector records = records_load(queue, count);
    pixel_bounds bounds;
    const unsigned lanes = edges_set_up(&state->pass, &records.window, &bounds, batch) & ((1U << count) - 1);
    vplane depth = {{0}, {0}, {0}};
    if (state->features != BLOCKS_WITHOUT_DEPTH) {
        const plane_basis basis = plane_basis_make(raster, &records.window);
        depth = plane_through(&basis, records.window.z[0], records.window.z[1], records.window.z[2]);
    }
    batch->depth = depth;
    batch->has_finite_depth = mask_bits(
        vec_less(vec_abs(depth.origin) + vec_abs(depth.across) + vec_abs(depth.up), vec_splat(0x1p100f)));
    batch->draw = records.draw;
    batch->has_alpha_mask = raster->has_alpha_masks ? alpha_masks_set_up(raster, queue, batch, lanes) : 0;
    batch->covers_tile &= lanes & ~batch->has_alpha_mask;
    return lanes & ~hidden_lanes(state, batch, bounds);
}

/* Draws the lanes in order. Returns the count of blocks, or 0 if all are too small to gain from bounds on
 * depth. */
ET_INLINE ptrdiff_t lanes_draw(const tile_pass *pass, const triangle_batch *batch, unsigned lanes,
                               block_features features)
{
    int32_t items[MAX_ITEMS + ET_MAX_LANES];
    ptrdiff_t blocks = 0;
    while (lanes) {
        const unsigned covering_lanes = lanes & batch->covers_tile, next = covering_lanes & -covering_lanes;
        const unsigned before = lanes & (next - 1);
        const int32_t *end = before ? blocks_list(pass, batch, before, items, features) : items;
        if (batch->has_alpha_mask)
            masked_blocks_draw(pass, batch, items, end, features);
        else
            blocks_draw(pass, batch, items, end, features);
        if (next)
            tile_fill(pass, batch, (size_t)__builtin_ctz(next), features);
        blocks += (end - items) + (next ? ET_TILE_BLOCKS : 0);
        lanes &= ~(before | next);
    }
    return batch->is_large ? blocks : 0;
}

#define LANES_DRAW(name, features)                                                                           \
    ET_NOINLINE ptrdiff_t name(const tile_pass *pass, const triangle_batch *batch, unsigned lanes)           \
    {                                                                                                        \
        return lanes_draw(pass, batch, lanes, features);                                                     \
    }
LANES_DRAW(lanes_draw_without_depth, BLOCKS_WITHOUT_DEPTH)
LANES_DRAW(lanes_draw_plain, BLOCKS_PLAIN)
LANES_DRAW(lanes_draw_any, BLOCKS_ANY_DEPTH)

static void batch_cover(covering *state, const et_triangle_record *const *queue, int count)
{
    const tile_pass *pass = &state->pass;
    if (state->blocks_drawn >= BLOCKS_A_REFRESH && state->features != BLOCKS_WITHOUT_DEPTH)
        farthest_refresh(state);
    triangle_batch batch;
    batch.number = state->next_number;
    state->next_number = et_min(batch.number + count, MAX_KNOWN_NUMBER);
    const unsigned lanes = batch_set_up(state, queue, count, &batch);
    if (!lanes)
        return;
    batch.owner = owners_assign(pass->tile, queue, lanes, batch.draw);
    if (state->features == BLOCKS_WITHOUT_DEPTH && batch.covers_tile)
        state->farthest = INT32_MIN; /* any owner will do, and every pixel is about to have one */
    state->blocks_drawn += (state->features == BLOCKS_PLAIN           ? lanes_draw_plain
                            : state->features == BLOCKS_WITHOUT_DEPTH ? lanes_draw_without_depth
                                                                      : lanes_draw_any)(pass, &batch, lanes);
}

ET_INLINE void records_prefetch(const et_triangle_record *const *records, int first, int end)
{
    for (int i = first; i < end; i++) {
        __builtin_prefetch(records[i]);
        __builtin_prefetch(records[i]->z);
    }
}

static void triangles_cover(void *state, const et_triangle_record *const *records, int count)
{
    records_prefetch(records, 0, et_min(PREFETCHED_RECORDS, count));
    for (int first = 0; first < count; first += ET_LANES) {
        const int ahead = first + PREFETCHED_RECORDS;
        records_prefetch(records, ahead, et_min(ahead + ET_LANES, count));
        batch_cover(state, records + first, et_min(ET_LANES, count - first));
    }
}

static void pass_begin(et_tile *tile, int sample, tile_pass *pass)
{
    const et_raster *raster = tile->raster;
    const et_raster_request *request = &raster->request;
    pass->tile = tile;
    pass->scale = depth_scale_of(raster);
    pass->tie = request->winner == ET_WINNER_NEAREST_LATEST;
    pass->ceiling = request->winner == ET_WINNER_FIRST ? INT32_MIN : INT32_MAX;
    pass->first = sample_place_of(raster, tile->area.x0, tile->area.y0, sample);
    pass->plane_x = (float)pass->first.x / 16;
    pass->plane_y = (float)pass->first.y / 16;
    for (int i = 0; i < ET_BLOCKS_A_ROW; i++)
        for (int part = 0; part < BLOCK_PARTS; part++) {
            const vint columns = part_columns(part) + i * ET_BLOCK_SIDE,
                       rows = part_rows(part) + i * ET_BLOCK_SIDE;
            pass->columns[i].in_tile[part] = columns;
            pass->columns[i].for_planes[part] = vec_from_int(columns) + pass->plane_x;
            pass->rows[i].in_tile[part] = rows;
            pass->rows[i].for_planes[part] = vec_from_int(rows) + pass->plane_y;
        }
}

static block_features features_of(const et_raster_request *request)
{
    if (request->winner == ET_WINNER_ANY)
        return BLOCKS_WITHOUT_DEPTH;
    const bool is_plain = request->winner == ET_WINNER_NEAREST && request->depth_format == ET_FORMAT_R32F &&
                          !request->greater_is_nearer;
    return is_plain ? BLOCKS_PLAIN : BLOCKS_ANY_DEPTH;
}

void ET_VARIANT(et_tile_cover_fast)(et_tile *tile, int sample)
{
    covering state;
    pass_begin(tile, sample, &state.pass);
    state.features = features_of(&tile->raster->request);
    state.farthest = INT32_MAX;
    state.blocks_drawn = 0;
    state.next_number = 1;
    if (sample == 0 && tile->raster->has_alpha_masks && tile->raster->request.is_multisampled)
        memset(tile->known_masks, 0, sizeof tile->known_masks);
    ET_VARIANT(et_tile_each_triangle)(tile, triangles_cover, &state);
}
