/* Finds the triangle that owns each pixel of a tile: each triangle in turn is tested at every sample within
 * its bounds, against its edges, the depth buffer and its alpha mask. cover_fast.c has the shortcuts. */
#include "raster/fragment_inl.h"

typedef struct covering {
    et_tile *tile;
    sample_place first; /* of the tile's first pixel */
} covering;

/* Every lane holds the same triangle. */
typedef struct triangle {
    edge_function edges[3];
    vplane depth;
    const et_draw *masked; /* its draw, if that has an alpha mask */
    float mask_planes[ET_ALL_PLANE_WORDS];
    int32_t owner;
} triangle;

/* What a pixel holds to name the triangle: a slot, where the pass needs planes. */
static int32_t owner_assign(et_tile *tile, const et_triangle_record *record)
{
    if (!tile->raster->request.needs)
        return (int32_t)record->draw + 1;
    if (tile->slot_count == ET_TILE_SLOTS)
        ET_VARIANT(et_tile_free_slots)(tile);
    tile->slots[tile->slot_count] = record;
    return tile->slot_count++;
}

/* The key that a fragment leaves in the depth buffer, which a later one must be less than. */
ET_INLINE vint key_left_by(et_winner winner, vint key)
{
    return winner == ET_WINNER_FIRST ? vint_splat(INT32_MIN) : key + (winner == ET_WINNER_NEAREST_LATEST);
}

/* `at` counts from the tile's first pixel. */
static void fragments_draw(const covering *state, const triangle *drawn, lane_place at)
{
    et_tile *tile = state->tile;
    const vint x = place_columns(at), y = vint_splat(at.y);
    vmask takes = mask_and(mask_first(at.count), vint_less(vint_splat(-1), edges_at(drawn->edges, 0, x, y)));
    if (!mask_any(takes))
        return;

    const et_winner winner = tile->raster->request.winner;
    const depth_scale scale = depth_scale_of(tile->raster);
    const vfloat depth = plane_at(drawn->depth, vec_from_int(x) + (float)state->first.x / 16,
                                  vec_from_int(y) + (float)state->first.y / 16);
    const vint key = depth_key(&scale, depth), held = tile_load(tile->depths, at);
    if (winner != ET_WINNER_ANY)
        takes = mask_and(takes, vint_less(key, held));
    if (drawn->masked && mask_any(takes))
        takes = mask_and(takes, mask_of_bits(alpha_passes(tile, drawn->masked, drawn->mask_planes, x, y)));

    tile_store(tile->depths, at, vint_select(takes, key_left_by(winner, key), held));
    tile_store(tile->owners, at, vint_select(takes, vint_splat(drawn->owner), tile_load(tile->owners, at)));
}

static void triangle_draw(const covering *state, const et_triangle_record *record)
{
    const et_raster *raster = state->tile->raster;
    const window_triangles window = records_load(&record, 1).window;
    const plane_basis basis = plane_basis_make(raster, &window);
    const et_draw *draw = raster->draws[record->draw].draw;
    triangle drawn;
    const pixel_bounds bounds = tile_edges_set_up(state->tile, state->first, &window, drawn.edges);
    drawn.depth = plane_through(&basis, window.z[0], window.z[1], window.z[2]);
    drawn.owner = owner_assign(state->tile, record);
    drawn.masked = et_draw_has_alpha_mask(raster, draw) ? draw : NULL;
    if (drawn.masked)
        ET_VARIANT(et_planes_set_up)(raster, ET_NEEDS_ALBEDO, &record, (float *[]){drawn.mask_planes}, 1);
    for (int y = bounds.y0[0]; y <= bounds.y1[0]; y++)
        for (int x = bounds.x0[0] & -ET_LANES; x <= bounds.x1[0]; x += ET_LANES)
            fragments_draw(state, &drawn, (lane_place){x, y, et_min(ET_LANES, bounds.x1[0] + 1 - x)});
}

static void triangles_draw(void *state, const et_triangle_record *const *records, int count)
{
    for (int i = 0; i < count; i++)
        triangle_draw(state, records[i]);
}

void ET_VARIANT(et_tile_cover)(et_tile *tile, int sample)
{
    const et_raster *raster = tile->raster;
    covering state = {tile, sample_place_of(raster, tile->area.x0, tile->area.y0, sample)};
    if (raster->request.takes_shortcuts)
        ET_VARIANT(et_tile_cover_fast)(tile, sample);
    else
        ET_VARIANT(et_tile_each_triangle)(tile, triangles_draw, &state);
    if (raster->request.needs)
        ET_VARIANT(et_tile_set_up_planes)(tile);
}
