/* The shortcuts of depth_test.c. Each leaves what the plain path would.
 *
 * - A triangle is not set up if its entry shows that it is hidden in every block that it may touch, or, where
 *   any wins, that every pixel of its box is covered.
 * - Nor is a small one, if its edges show that it falls between the samples.
 * - For lines of one colour only coverage counts, which many blocks settle without a depth for each pixel.
 * - The depth that is being judged gives a guess of each block's limit, a little behind what it shows. The
 *   sweep starts from that, and so passes over what is hidden, in whatever order it comes. A fragment that
 *   lies wholly behind the guess can only join a patch that reaches behind it too. That leaves the patch's
 *   nearest key as it was, or behind the guess, and nothing else decides how a fragment in front starts a new
 *   one. So where every limit ends in front of the guess, they are those of the plain sweep. Any other block
 *   is swept again: a wrong depth costs only time. */
#ifndef ET_CHECK_GEOMETRY_DEPTH_TEST_FAST_H
#define ET_CHECK_GEOMETRY_DEPTH_TEST_FAST_H

#include "check/geometry/fragment.h"

/* What stands for the greatest limit of a block where any wins: every key is 1, so any number from 1 on does
 * for infinity. This one has a bit for each pixel that is open. */
ET_INLINE float limit_of_coverage(vmask is_open)
{
    return (float)mask_bits(is_open);
}

ET_INLINE bool takes_line_shortcuts(const depth_test *test)
{
    return test->order == ANY_WINS && test->draws->list.takes_shortcuts;
}

/* For a group of blocks, a bit for each pixel that lies in the box. */
ET_INLINE vint pixels_within(block_place first, et_rect box)
{
    const vint x = block_columns(first) * BLOCK_WIDTH, y = block_rows(first) * BLOCK_HEIGHT,
               one = vint_splat(1);
    const vint columns =
        (one << vint_clamp(box.x1 - x, 0, BLOCK_WIDTH)) - (one << vint_clamp(box.x0 - x, 0, BLOCK_WIDTH));
    const vint rows = (one << BLOCK_WIDTH * vint_clamp(box.y1 - y, 0, BLOCK_HEIGHT)) -
                      (one << BLOCK_WIDTH * vint_clamp(box.y0 - y, 0, BLOCK_HEIGHT));
    const vint two_rows = columns | columns << BLOCK_WIDTH;
    return (two_rows | two_rows << 2 * BLOCK_WIDTH) & rows;
}

/* Where any wins: the blocks of a group in which a pixel of the box is not yet surely covered. */
ET_INLINE vmask has_open_pixel(const depth_test *test, block_place first, et_rect box)
{
    const vint open = vec_truncate(vec_clamp(group_load(test->block_limits, first), 0, ET_ALL_LANES));
    return vint_less(vint_splat(0), open & pixels_within(first, box));
}

ET_INLINE bool entry_is_hidden(const depth_test *test, const et_bin_entry *entry)
{
    if (!test->draws->list.takes_shortcuts)
        return false;
    const et_extent *extent = &entry->extent;
    const et_rect box = rect_clipped((et_rect){extent->x0, extent->y0, extent->x1, extent->y1}, test->tile),
                  blocks = blocks_of(box);
    const vfloat nearest = vec_splat(entry->nearest - test->job->depth_step);
    const vfloat key = test->order == NEAREST_WINS ? nearest : vec_splat((float)entry->draw);
    const bool scene_hides =
        test->tests_each_fragment && test->job->call->settings->hull.visibility == ET_VISIBILITY_VISIBLE;
    ET_EACH_GROUP (first, blocks) {
        vmask may_win = test->order == ANY_WINS
                            ? has_open_pixel(test, first, box)
                            : mask_and(block_within(first, blocks),
                                       vec_less_equal(key, group_load(test->block_limits, first)));
        if (scene_hides)
            may_win = mask_and(may_win, vec_less_equal(nearest, group_load(test->scene_farthest, first)));
        if (mask_any(may_win))
            return false;
    }
    return true;
}

/* For a box of up to 4x4 pixels, the test of the edges in fragment_make. Any other may be hit. */
ET_INLINE bool falls_between_samples(const et_triangle_edges *edges)
{
    const et_rect box = {0, 0, edges->box.x1 - edges->box.x0, edges->box.y1 - edges->box.y0};
    vmask is_hit = mask_first(0);
    ET_UNROLL
    for (block_place at = {0, 0}; at.y < BLOCK_WIDTH; at.y += BLOCK_HEIGHT) {
        const fragment f = {.x = vec_from_int(block_columns(at)), .y = vec_from_int(block_rows(at))};
        vmask is_near = block_within(at, box);
        ET_UNROLL
        for (int i = 0; i < 3; i++) {
            const vfloat inside =
                plane_at(&(et_plane){edges->origin[i], edges->per_x[i], edges->per_y[i]}, &f);
            is_near = mask_and(is_near, mask_not(vec_less(inside, vec_splat(-edges->reach))));
        }
        is_hit = mask_or(is_hit, is_near);
    }
    return !mask_any(is_hit) & (box.x1 <= BLOCK_WIDTH) & (box.y1 <= BLOCK_WIDTH);
}

/* The room behind the stored depth is for the widths of the fragments' ranges, which grow with the slope. */
ET_INLINE void guess_limits(depth_test *test)
{
    for (int i = 0; i < TILE_BLOCKS; i += ET_LANES)
        vec_store(test->block_limits + i, vec_splat(INFINITY));
    if (!test->guesses_limits)
        return;
    const float cleared = test->job->call->settings->depth.reversed ? 0.0f : 1.0f;
    const et_rect blocks = blocks_of(test->tile);
    ET_EACH_BLOCK (first, blocks) {
        const vfloat nearest = group_load(test->scene_nearest, first),
                     farthest = group_load(test->scene_farthest, first);
        const vfloat guess = farthest + (farthest - nearest) * 0.5f + (cleared - farthest) * 0x1p-7f +
                             (4 * test->job->depth_step + 0x1p-16f * vec_abs(farthest));
        group_store(test->block_limits, first,
                    vec_select(vec_less(guess, vec_splat(cleared)), guess, vec_splat(INFINITY)));
    }
}

ET_INLINE bool guess_holds(const depth_test *test, block_place at)
{
    const float guess = test->block_limits[block_index(at)];
    return mask_all(vec_less(test->blocks[block_index(at)].limit, vec_splat(guess))) || guess == INFINITY;
}

/* What the depth test does to all of a triangle's fragments in each block of a group. */
typedef struct depth_outcome {
    vmask fails, passes;
} depth_outcome;

/* `depth` takes in all those fragments. */
ET_INLINE depth_outcome depth_outcome_of(const depth_test *test, block_place first, lane depth)
{
    const et_settings *settings = test->job->call->settings;
    const lane key = depth_key_of(test->job, lane_saturate(depth));
    const vmask is_in_range =
        mask_and(mask_and(vec_less(vec_splat(0), depth.lower), vec_less(depth.upper, vec_splat(1))),
                 vec_less(key.upper, vec_splat(settings->depth.reversed ? 0.0f : 1.0f)));
    if (!test->tests_each_fragment)
        return (depth_outcome){mask_first(0), is_in_range};
    const vmask in_front = vec_less_equal(key.upper, group_load(test->scene_nearest, first)),
                behind = vec_less(group_load(test->scene_farthest, first), key.lower);
    return settings->hull.visibility == ET_VISIBILITY_HIDDEN
               ? (depth_outcome){in_front, mask_and(behind, is_in_range)}
               : (depth_outcome){behind, mask_and(in_front, is_in_range)};
}

/* For a block whose fragments all pass, of a triangle that no GPU culls or masks: draws the samples that are
 * surely inside. False if one that is not yet covered is within reach of an edge, and so needs the plain
 * path.
 */
ET_INLINE bool block_cover(depth_test *test, const et_triangle_setup *setup, block_place at)
{
    fragment f;
    vfloat edges[3];
    fragment_place(setup, at, &f, edges);
    const vfloat inside = vec_min(vec_min(edges[0], edges[1]), edges[2]), reach = vec_splat(setup->reach);
    const vmask covers = mask_and(vec_less(reach, inside), block_within(at, setup->box));
    block_depths *block = &test->blocks[block_index(at)];
    lane *range = &block->of_the_possible;
    block->limit = vec_select(covers, vec_splat(0), block->limit);
    *range = (lane){vec_select(covers, vec_splat(1), range->lower),
                    vec_select(covers, vec_splat(0), range->upper)};
    const vmask is_open = vec_less(vec_splat(0), block->limit);
    test->block_limits[block_index(at)] = limit_of_coverage(is_open);
    return !mask_any(mask_and(is_open, mask_not(vec_less(reach, vec_abs(inside)))));
}

#endif
