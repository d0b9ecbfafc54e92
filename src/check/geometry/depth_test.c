/* Coverage and the depth test on ranges: which triangles may own each pixel of a tile.
 *
 * A triangle surely covers a sample that is more than its reach inside every edge, and possibly covers one
 * that is no further than that outside. A sweep over the triangles finds the farthest that the winner
 * can be, and lists the fragments on its way. candidates.c takes those that may be as near as that.
 *
 * Along an edge that two triangles share, neither is sure, but one of them is: no API allows a crack there
 * (Vulkan, "Basic Polygon Rasterization"). Take any patch of triangles that possibly cover a sample. If each
 * of their edges within reach of it has an opposite among them, the patch winds around the sample, and its
 * outline is too far to cross it however the vertices move. So some triangle of the patch covers the sample,
 * and hides what lies behind them all. Hashes of opposite edges cancel, so a sum of 0 shows this without a
 * table of neighbours. Other edges sum to 0 once in 2^31 cases. */
#include "check/geometry/depth_test_fast.h"

#include <limits.h>

/* Each step of a triangle is a long chain, and ends in a branch that cannot be foreseen. So a gang of them
 * takes each step together. */
enum {
    GANG = 8
};

/* fragment_make for a group of blocks: which of them the triangle may touch, and a range that takes in all
 * its fragments' depths in each. Every error grows with the distances from the edges, so it is taken at their
 * greatest. `first` counts blocks. */
ET_INLINE vmask blocks_cull(const et_triangle_setup *setup, float depth_origin, block_place first,
                            lane *depth)
{
    const float half_width = (BLOCK_WIDTH - 1) / 2.0f, half_height = (BLOCK_HEIGHT - 1) / 2.0f,
                rounding = 1.0f / 64;
    fragment f;
    f.x = vec_from_int(block_columns(first) * BLOCK_WIDTH - setup->box.x0) + half_width;
    f.y = vec_from_int(block_rows(first) * BLOCK_HEIGHT - setup->box.y0) + half_height;
    vfloat inside = vec_splat(INFINITY), farthest[3];
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const et_plane *edge = &setup->edges[i];
        const float across = fabsf(edge->per_x) * half_width + fabsf(edge->per_y) * half_height + rounding;
        const vfloat distance = plane_at(edge, &f);
        inside = vec_min(distance + across, inside);
        farthest[i] = vec_abs(distance) + across;
    }
    f.thinness = vec_splat(setup->greatest_thinness);
    fragment_locate(setup, farthest, vec_splat(setup->reach), &f);
    const et_plane *plane = &setup->depth.plane;
    const vfloat middle = plane_at(plane, &f);
    const float across =
        plane_slope(plane) * (half_width + rounding) + (1 + fabsf(plane->origin)) * (4 * RANGE_ULP);
    const vfloat error =
        depth_error(setup, &f, vec_abs(middle - depth_origin) + across) * (1 + rounding) + across;
    *depth = (lane){middle - error, middle + error};
    return vec_less_equal(vec_splat(-setup->reach), inside);
}

/* Evaluates attributes at the pixel's centre, not at the sample. That may lie outside the triangle, where
 * the errors of its vertices are magnified. */
ET_INLINE void fragment_move_to_centre(const et_triangle_setup *setup, const double sample[2], fragment *f)
{
    f->x += (float)(0.5 - sample[0]);
    f->y += (float)(0.5 - sample[1]);
    const vfloat edges[3] = {plane_at(&setup->edges[0], f), plane_at(&setup->edges[1], f),
                             plane_at(&setup->edges[2], f)};
    const vfloat magnified = 1.0f + 4 * (0.5f + setup->reach) * f->thinness;
    const vfloat radius = f->radius;
    f->thinness *= magnified;
    fragment_locate(setup, edges, radius * magnified, f);
}

/* Makes candidates of the entries that may cover a sample, from `made` on. Returns their count. */
ET_INLINE int gang_set_up(depth_test *test, const et_bin_entry *const *gang, int count, candidate *made)
{
    const et_draw_list *list = &test->draws->list;
    et_triangle triangles[GANG];
    unsigned left = 0;
    for (int i = 0; i < count; i++)
        left |= (unsigned)ET_VARIANT(et_draw_list_triangle)(list, gang[i]->draw, gang[i]->triangle,
                                                            &test->cache, &triangles[i])
                << i;
    et_triangle_edges edges[GANG];
    ET_EACH_BIT (i, left)
        left ^= (unsigned)!ET_VARIANT(et_triangle_edges_find)(&triangles[i], &gang[i]->extent, test->tile,
                                                              test->sample, &edges[i])
                << i;
    if (list->takes_shortcuts)
        ET_EACH_BIT (i, left)
            left ^= (unsigned)falls_between_samples(&edges[i]) << i;
    candidate *next = made;
    ET_EACH_BIT (i, left) {
        next->entry = gang[i];
        next->surface.draw = NULL;
        next->is_cut_out =
            list->scene->draws[gang[i]->draw].alpha_cutoff > 0 && et_stage_cuts_out(&list->stage);
        next += ET_VARIANT(et_triangle_set_up)(&triangles[i], &edges[i], &list->viewport, test->tile,
                                               test->sample, &next->setup);
    }
    return (int)(next - made);
}

/* Where any wins, a pixel that is surely covered takes no more fragments. */
ET_INLINE lane order_key(const depth_test *test, const candidate *triangle, lane depth_key)
{
    if (test->order == NEAREST_WINS)
        return depth_key;
    return test->order == ANY_WINS ? (lane){vec_splat(1), vec_splat(0)}
                                   : lane_const((float)triangle->entry->draw);
}

/* A candidate at a block, in a word: from the top, its index, a flag, and the block's row and column of
 * pixels in the tile. */
enum {
    VISIT_ROW_SHIFT = 8,
    VISIT_PASSES = 1 << 16, /* block_cover may draw it */
    VISIT_CANDIDATE_SHIFT = 17
};

_Static_assert(ET_CHECK_TILE_WIDTH <= 256 && ET_CHECK_TILE_HEIGHT <= 256 && KEPT_CANDIDATES <= 1 << 14,
               "a word must hold a visit");

ET_INLINE block_place visit_place(const depth_test *test, int32_t visit)
{
    return (block_place){(test->tile.x0 & -ET_CHECK_TILE_WIDTH) + (visit & 255),
                         (test->tile.y0 & -ET_CHECK_TILE_HEIGHT) + (visit >> VISIT_ROW_SHIFT & 255)};
}

/* Appends the blocks where a candidate may have a fragment that may win. Returns the new end. */
ET_INLINE int32_t *visits_append(const depth_test *test, int index, int32_t *end)
{
    const candidate *triangle = &test->lists.candidates[index];
    const et_triangle_setup *setup = &triangle->setup;
    const et_rect blocks = blocks_of(setup->box);
    const bool is_plain = !triangle->is_cut_out & setup->faces_right & (setup->drawn_thinness == 0);
    ET_EACH_GROUP (first, blocks) {
        lane depth;
        const vmask touched =
            blocks_cull(setup, (float)test->draws->list.viewport.depth_origin, first, &depth);
        const vmask may_win =
            vec_less_equal(order_key(test, triangle, depth_key_of(test->job, lane_saturate(depth))).lower,
                           group_load(test->block_limits, first));
        vmask is_visited = mask_and(mask_and(touched, may_win), block_within(first, blocks));
        vint visits = index << VISIT_CANDIDATE_SHIFT |
                      (block_rows(first) * BLOCK_HEIGHT & (ET_CHECK_TILE_HEIGHT - 1)) << VISIT_ROW_SHIFT |
                      (block_columns(first) * BLOCK_WIDTH & (ET_CHECK_TILE_WIDTH - 1));
        if (takes_line_shortcuts(test)) {
            const depth_outcome known = depth_outcome_of(test, first, depth);
            is_visited = mask_and(mask_and(is_visited, has_open_pixel(test, first, setup->box)),
                                  mask_not(known.fails));
            visits = vint_select(known.passes, visits | is_plain * VISIT_PASSES, visits);
        }
        end = lanes_append(end, is_visited, visits);
    }
    return end;
}

/* Drops the visits that a shortcut draws. Returns the new end. */
ET_INLINE int32_t *visits_cover(depth_test *test, int32_t *visits, const int32_t *end)
{
    int32_t *kept = visits;
    for (; visits < end; visits++) {
        const int32_t visit = *kept = *visits;
        kept += !(visit & VISIT_PASSES) ||
                !block_cover(test, &test->lists.candidates[visit >> VISIT_CANDIDATE_SHIFT].setup,
                             visit_place(test, visit));
    }
    return kept;
}

/* The fragment is `possibly` there only where it may win. */
ET_INLINE void candidate_fragment(const depth_test *test, const candidate *triangle, block_place at,
                                  fragment *f, lane *key)
{
    fragment_make(&triangle->setup, (float)test->draws->list.viewport.depth_origin, at, f);
    *key = depth_key_of(test->job, lane_saturate(f->depth));
    const et_settings *settings = test->job->call->settings;
    if (test->tests_each_fragment)
        f->covers =
            lane_and(f->covers, visibility_test(settings->hull.visibility,
                                                lane_less_equal(*key, test->scene_depth[block_index(at)])));
    /* A fragment fails against the cleared depth if it is stored as the same. */
    f->covers.surely =
        mask_and(f->covers.surely, vec_less(key->upper, vec_splat(settings->depth.reversed ? 0.0f : 1.0f)));
    *key = order_key(test, triangle, *key);
    f->covers.possibly =
        mask_and(f->covers.possibly, vec_less_equal(key->lower, test->blocks[block_index(at)].limit));
}

/* The part of a fragment's coverage that its alpha mask leaves. The fragment is a copy, so that the caller's
 * can stay in registers. */
ET_NOINLINE lane_mask unmasked_coverage(const depth_test *test, candidate *triangle, fragment f)
{
    if (!triangle->surface.draw)
        ET_VARIANT(et_surface_make)(test, triangle);
    if (test->sample[0] != PIXEL_CENTRE[0])
        fragment_move_to_centre(&triangle->setup, test->sample, &f);
    return lane_and(f.covers, ET_VARIANT(et_fragment_alpha_test)(test->job, &triangle->surface, &f));
}

/* Adds a fragment to its block's patch where an edge is within reach, and returns the keys that the winner
 * cannot exceed: infinite unless the fragment, or the patch with it, surely covers the sample. */
ET_INLINE vfloat limit_with(const depth_test *test, const candidate *triangle, const fragment *f, lane key,
                            block_depths *block)
{
    const et_triangle_setup *setup = &triangle->setup;
    vuint open_edges = {0};
    vmask is_near_edge = mask_first(0);
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const vmask is_near = mask_not(vec_less(vec_splat(setup->reach), plane_at(&setup->edges[i], f)));
        open_edges += (vuint)vint_select(is_near, vint_splat((int32_t)setup->edge_hashes[i]), vint_splat(0));
        is_near_edge = mask_or(is_near_edge, is_near);
    }
    const vmask is_sure = mask_and(f->covers.surely, f->covers.possibly);
    const vfloat none = vec_splat(INFINITY),
                 alone = vec_select(mask_and(is_sure, mask_not(is_near_edge)), key.upper, none);

    /* Neighbours have overlapping depths at their edge. A fragment in front of the patch starts a new one. */
    const lane depth = depth_key_of(test->job, lane_saturate(f->depth)), held = block->patch;
    const vmask joins = mask_and(mask_and(is_sure, is_near_edge), vec_less_equal(depth.lower, held.upper));
    const vmask starts = mask_and(joins, vec_less(depth.upper, held.lower));
    const vint sum = (vint)(open_edges + (vuint)vint_select(starts, vint_splat(0), block->open_edges));
    const lane patch = {vec_min(depth.lower, held.lower),
                        vec_select(starts, depth.upper, vec_max(depth.upper, held.upper))};
    block->open_edges = vint_select(joins, sum, block->open_edges);
    block->patch =
        (lane){vec_select(joins, patch.lower, held.lower), vec_select(joins, patch.upper, held.upper)};
    return vec_select(mask_and(joins, vint_equal(sum, vint_splat(0))), order_key(test, triangle, patch).upper,
                      alone);
}

ET_INLINE void lists_clear(fragment_lists *lists)
{
    lists->candidate_count = lists->count = 0;
    for (unsigned block = 0; block < TILE_BLOCKS; block++) {
        lists->last[block] = (uint16_t)block;
        lists->links[block].next = END_OF_LIST;
    }
}

/* A fragment of a candidate, unless it is nowhere. A branch on that would be a toss-up. */
ET_INLINE void lists_append(fragment_lists *lists, int index, unsigned block, vmask where, lane key)
{
    _Static_assert(TILE_BLOCKS + KEPT_FRAGMENTS <= UINT16_MAX && END_OF_LIST == 0,
                   "a link can name any fragment");
    const int link = TILE_BLOCKS + lists->count, last = lists->last[block], is_there = mask_any(where);
    lists->least_keys[lists->count] = vec_select(where, key.lower, vec_splat(NAN));
    lists->links[link] = (fragment_link){END_OF_LIST, (uint16_t)index};
    lists->links[last].next = (uint16_t)(link * is_there);
    lists->last[block] = (uint16_t)(last + (link - last) * is_there);
    lists->count += is_there;
}

ET_INLINE bool lists_are_full(const fragment_lists *lists)
{
    return lists->candidate_count + GANG > KEPT_CANDIDATES ||
           lists->count + GANG * TILE_BLOCKS > KEPT_FRAGMENTS;
}

ET_INLINE void fragment_draw(depth_test *test, const candidate *triangle, const fragment *f, lane key,
                             block_place at)
{
    block_depths *block = &test->blocks[block_index(at)];
    lane *range = &block->of_the_possible;
    const vfloat limit = block->limit = vec_min(limit_with(test, triangle, f, key, block), block->limit);
    *range = (lane){vec_select(f->covers.possibly, vec_min(key.lower, range->lower), range->lower),
                    vec_select(f->covers.possibly, vec_max(key.upper, range->upper), range->upper)};
    float *greatest = &test->block_limits[block_index(at)];
    if (test->order == ANY_WINS)
        *greatest = limit_of_coverage(vec_less(vec_splat(0), limit));
    else if (!test->guesses_limits) /* a guess is already close */
        *greatest = vec_greatest(limit);
}

/* Lists the fragment if it may win, as things stand. */
ET_INLINE void visit_draw(depth_test *test, int32_t visit, bool only_lists)
{
    const int index = visit >> VISIT_CANDIDATE_SHIFT;
    candidate *triangle = &test->lists.candidates[index];
    const block_place at = visit_place(test, visit);
    fragment f;
    lane key;
    candidate_fragment(test, triangle, at, &f, &key);
    if (triangle->is_cut_out && mask_any(f.covers.possibly))
        f.covers = unmasked_coverage(test, triangle, f);
    if (test->order != ANY_WINS)
        lists_append(&test->lists, index, block_index(at), f.covers.possibly, key);
    if (!only_lists)
        fragment_draw(test, triangle, &f, key, at);
}

/* Finds the next entries that may show. Returns their count, which is less than a gang at the end. */
ET_INLINE int gang_find(const depth_test *test, et_bin_cursor *cursor, const et_bin_entry *gang[GANG])
{
    int count = 0;
    while (count < GANG && (gang[count] = ET_VARIANT(et_bins_next)(&test->draws->bins, cursor)))
        count += !entry_is_hidden(test, gang[count]);
    for (int i = 0; i < count; i++) {
        const et_mesh *mesh = &test->draws->list.scene->draws[gang[i]->draw].mesh;
        ET_UNROLL
        for (size_t corner = 0; corner < 3; corner++) {
            const uint32_t vertex = et_mesh_index(mesh, (size_t)3 * gang[i]->triangle + corner);
            __builtin_prefetch(et_stream_at(mesh->positions, 3, vertex));
            if (mesh->normals.data)
                __builtin_prefetch(et_stream_at(mesh->normals, 3, vertex), 0, 2);
        }
    }
    return count;
}

/* Draws entries until the lists are full. False once there are no more. */
static bool draw_entries(depth_test *test, et_bin_cursor *cursor, bool only_lists)
{
    fragment_lists *lists = &test->lists;
    while (!lists_are_full(lists)) {
        const et_bin_entry *gang[GANG];
        const int count = gang_find(test, cursor, gang), first = lists->candidate_count;
        const int next = first + gang_set_up(test, gang, count, &lists->candidates[first]);
        int32_t visits[GANG * TILE_BLOCKS + ET_LANES], *end = visits;
        for (int i = first; i < next; i++)
            end = visits_append(test, i, end);
        if (takes_line_shortcuts(test))
            end = visits_cover(test, visits, end);
        for (const int32_t *visit = visits; visit < end; visit++)
            visit_draw(test, *visit, only_lists);
        if (lists->count) /* those after the last that is listed are not needed */
            lists->candidate_count = lists->links[TILE_BLOCKS + lists->count - 1].candidate + 1;
        if (count < GANG)
            return false;
    }
    return true;
}

/* `part` of the tile holds every block that takes fragments. */
ET_INLINE void sweep(depth_test *test, et_rect part)
{
    for (et_bin_cursor cursor = {.tile = part}; draw_entries(test, &cursor, false);) {
        test->lists.have_overflowed = true;
        lists_clear(&test->lists);
    }
}

ET_INLINE void block_clear(depth_test *test, block_place at, float limit)
{
    const vfloat none = vec_splat(INFINITY);
    const unsigned block = block_index(at);
    test->blocks[block] = (block_depths){vec_splat(limit), {none, -none}, {none, none}, {0}};
    test->block_limits[block_index(at)] = limit;
    test->lists.last[block] = (uint16_t)block;
    test->lists.links[block].next = END_OF_LIST;
}

/* Sweeps the blocks whose guess was wrong again, with none. */
ET_INLINE void redo_wrong_guesses(depth_test *test)
{
    float limits[TILE_BLOCKS];
    memcpy(limits, test->block_limits, sizeof limits);
    et_rect wrong = {INT_MAX, INT_MAX, 0, 0};
    ET_EACH_BLOCK (at, test->tile) {
        const unsigned index = block_index(at);
        if (guess_holds(test, at)) {
            test->block_limits[index] = NAN;
            continue;
        }
        wrong = rect_union(wrong, (et_rect){at.x, at.y, at.x + BLOCK_WIDTH, at.y + BLOCK_HEIGHT});
        limits[index] = INFINITY;
        block_clear(test, at, INFINITY);
    }
    if (wrong.x1 > 0)
        sweep(test, rect_clipped(wrong, test->tile));
    memcpy(test->block_limits, limits, sizeof limits);
}

void ET_VARIANT(et_depth_test_run)(depth_test *test, const binned_draws *draws, const double sample[2])
{
    if (test->draws != draws)
        et_vertex_cache_clear(&test->cache);
    test->draws = draws;
    test->sample = sample;
    test->lists.have_overflowed = false;
    test->lists.candidate_count = test->lists.count = 0;
    guess_limits(test);
    ET_EACH_BLOCK (at, test->tile)
        block_clear(test, at, test->block_limits[block_index(at)]);
    sweep(test, test->tile);
    if (test->guesses_limits)
        redo_wrong_guesses(test);
}

bool ET_VARIANT(et_depth_test_list_batch)(depth_test *test, et_bin_cursor *cursor)
{
    lists_clear(&test->lists);
    return draw_entries(test, cursor, true);
}
