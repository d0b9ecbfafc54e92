/* How each pass is drawn, on ranges: the order of its fragments, its tests against the scene's depth and ids,
 * and the silhouette's resolve. */
#include "check/geometry/tile.h"

enum {
    MAX_IDS_LOOKED_UP = 64 /* a wider range of ids may be of either kind */
};

ET_INLINE lane window_depth_at(const et_pass_call *call, vfloat distance)
{
    const float(*p)[4] = call->camera.projection.column;
    const lane z = lane_exact(vec_min(distance, vec_splat(1e30f)) * -call->camera.toward_eye);
    const lane ndc = lane_div(lane_remap(z, p[2][2], p[3][2]), lane_remap(z, p[2][3], p[3][3]));
    return call->settings->depth.range == ET_DEPTH_ZERO_TO_ONE ? ndc : lane_remap(ndc, 0.5f, 0.5f);
}

/* Linear depth comes from an interpolated position, whose errors are not those of window depth. */
ET_INLINE lane window_depth_from_linear(const et_pass_call *call, lane stored, lane distance)
{
    const lane wider = range_widen(distance.lower, vec_min(distance.upper, vec_splat(1e30f)), 64);
    const float nearest = et_camera_is_perspective(&call->camera) ? 0x1p-60f : -1e30f;
    const lane depth = range_hull(window_depth_at(call, vec_max(wider.lower, vec_splat(nearest))),
                                  window_depth_at(call, wider.upper));
    const lane zero = lane_const(0);
    const lane_mask is_background =
        lane_or(lane_equal(stored, zero), lane_less_equal(lane_const(call->camera.far_depth), stored));
    return lane_select(is_background, lane_const(call->settings->depth.reversed ? 0.0f : 1.0f), depth);
}

ET_NOINLINE lane4 block_load(const et_slot *slot, block_place at)
{
    block_buffer buffer;
    block_buffer_open(&buffer, slot);
    block_copy(&slot->image, at, buffer.lower, false);
    block_copy(&slot->upper, at, buffer.upper, false);
    return lane_load(&buffer.slot, ET_FORMAT_R32F, whole_block);
}

/* Keys of every depth that the depth buffer could hold as it does. */
ET_NOINLINE lane scene_depth_keys(const check_job *job, block_place at)
{
    const et_slot *slot = &job->call->buffers[ET_BUFFER_DEPTH];
    et_slot upper_slot = *slot;
    upper_slot.image = slot->upper;
    stored_value lower, upper;
    ET_VARIANT(et_block_load_stored)(slot, at, 1, &lower);
    ET_VARIANT(et_block_load_stored)(&upper_slot, at, 1, &upper);
    lane depth = {lower.accepted.lower, upper.accepted.upper};
    if (job->call->settings->depth.encoding == ET_DEPTH_LINEAR)
        depth = window_depth_from_linear(job->call, block_load(slot, at).xyz.x, depth);
    return depth_key_of(job, depth);
}

ET_INLINE bool is_outlined_id(const et_scene *scene, uint32_t id)
{
    return id > scene->draw_count || (id > 0 && scene->draws[id - 1].outlined);
}

ET_NOINLINE lane_mask ids_are_outlined(const et_pass_call *call, block_place at)
{
    const et_slot *slot = &call->buffers[ET_BUFFER_ID];
    const vuint first = (vuint)block_words(&slot->image, at).word[0],
                last = (vuint)block_words(&slot->upper, at).word[0];
    vint all = {0}, any = {0};
    for (int i = 0; i < ET_LANES; i++) {
        const uint32_t others = last[i] - first[i];
        all[i] = others < MAX_IDS_LOOKED_UP;
        any[i] = !all[i];
        for (uint32_t k = 0; others < MAX_IDS_LOOKED_UP && k <= others; k++) {
            const bool is_outlined = is_outlined_id(call->scene, first[i] + k);
            all[i] &= is_outlined;
            any[i] |= is_outlined;
        }
    }
    return (lane_mask){vint_less(vint_splat(0), all), vint_less(vint_splat(0), any)};
}

/* The standard pattern of Vulkan and Direct3D. */
static const double FOUR_SAMPLES[4][2] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};

/* What decides for all four samples of a pixel whose centre is covered. */
typedef struct centres {
    lane_mask is_covered[TILE_BLOCKS], is_shown[TILE_BLOCKS];
} centres;

/* As a shortcut, window depth that was supplied as floats is its own range. */
ET_NOINLINE void load_scene_depth(depth_test *test)
{
    const check_job *job = test->job;
    const et_slot *slot = &job->call->buffers[ET_BUFFER_DEPTH];
    const bool is_exact = job->drawn.list.takes_shortcuts && slot->image.format == ET_FORMAT_R32F &&
                          slot->upper.data == slot->image.data &&
                          job->call->settings->depth.encoding == ET_DEPTH_WINDOW;
    const et_image *line = &job->outputs[0].slot->image;
    const et_rect blocks = blocks_of(test->tile);
    ET_EACH_BLOCK (first, blocks) {
        vfloat nearest[ET_LANES], farthest[ET_LANES]; /* the first are negated */
        const unsigned within = mask_bits(block_within(first, blocks));
        for (unsigned i = 0; i < ET_LANES; i++) {
            const block_place at = group_member(first, i);
            if (job->pass != ET_PASS_GBUFFER) { /* whose outputs are asked for as they are read */
                prefetch_share(&slot->image, et_formats[slot->image.format].bytes, at, 1);
                prefetch_share(line, et_formats[line->format].bytes, at, 0);
            }
            lane keys = lane_const(0);
            if (within >> i & 1)
                keys = test->scene_depth[block_index(at)] =
                    is_exact
                        ? depth_key_of(job, lane_exact((vfloat)block_words_as(&slot->image, 4, at).word[0]))
                        : scene_depth_keys(job, at);
            nearest[i] = vec_select(range_is_defined(keys), -keys.lower, vec_splat(INFINITY));
            farthest[i] = vec_select(range_is_defined(keys), keys.upper, vec_splat(INFINITY));
        }
        group_store(test->scene_nearest, first, -vec_greatest_of_each(nearest, ET_LANES));
        group_store(test->scene_farthest, first, vec_greatest_of_each(farthest, ET_LANES));
    }
}

ET_INLINE void add_hull(depth_test *test, tile_pixels *pixels)
{
    const et_hull_settings *hull = &test->job->call->settings->hull;
    test->order = ANY_WINS;
    if (hull->visibility != ET_VISIBILITY_VISIBLE) {
        ET_VARIANT(et_depth_test_run)(test, &test->job->beside, PIXEL_CENTRE);
        ET_EACH_BLOCK (at, test->tile)
            test->shown[block_index(at)] = lane_not(is_covered(&test->blocks[block_index(at)]));
    } else if (hull->mask == ET_HULL_MASK_STENCIL) {
        ET_EACH_BLOCK (at, test->tile)
            test->shown[block_index(at)] = lane_not(ids_are_outlined(test->job->call, at));
    }
    const bool writes_depth = hull->visibility == ET_VISIBILITY_VISIBLE && hull->mask == ET_HULL_MASK_CULL;
    if (!test->job->has_one_color)
        test->order = writes_depth ? NEAREST_WINS : FIRST_DRAWN_WINS;
    test->tests_each_fragment = hull->visibility != ET_VISIBILITY_ALWAYS;
    if (test->tests_each_fragment)
        load_scene_depth(test);
    ET_VARIANT(et_depth_test_run)(test, &test->job->drawn, PIXEL_CENTRE);
    ET_VARIANT(et_candidates_add)(test, pixels, NULL, NULL);
}

/* A visible object ties with its own depth in the depth buffer, and ranges cannot settle a tie. But a GPU
 * gives the same triangle the same depth in both passes, so it is in front where no other object can be. */
ET_INLINE void test_silhouette_centre(depth_test *test, centres *centre)
{
    const et_visibility visibility = test->job->call->settings->silhouette.visibility;
    vfloat nearest_other[TILE_BLOCKS];
    load_scene_depth(test);
    ET_VARIANT(et_depth_test_run)(test, &test->job->beside, PIXEL_CENTRE);
    ET_EACH_BLOCK (at, test->tile)
        nearest_other[block_index(at)] = test->blocks[block_index(at)].of_the_possible.lower;
    ET_VARIANT(et_depth_test_run)(test, &test->job->drawn, PIXEL_CENTRE);
    ET_EACH_BLOCK (at, test->tile) {
        const unsigned block = block_index(at);
        const lane key = winning_key(&test->blocks[block]);
        lane_mask in_front = lane_less_equal(key, test->scene_depth[block]);
        in_front.surely =
            mask_or(in_front.surely, mask_and(in_front.possibly, vec_less(key.upper, nearest_other[block])));
        centre->is_covered[block] = is_covered(&test->blocks[block]);
        test->shown[block] = centre->is_shown[block] = visibility_test(visibility, in_front);
    }
}

ET_INLINE void test_silhouette_sample(depth_test *test, const centres *centre, const double sample[2])
{
    const et_visibility visibility = test->job->call->settings->silhouette.visibility;
    ET_VARIANT(et_depth_test_run)(test, &test->job->drawn, sample);
    if (visibility == ET_VISIBILITY_ALWAYS)
        return;
    ET_EACH_BLOCK (at, test->tile) {
        const unsigned block = block_index(at);
        const lane_mask in_front =
            lane_less_equal(winning_key(&test->blocks[block]), test->scene_depth[block]);
        test->shown[block] = mask_select(centre->is_covered[block], centre->is_shown[block],
                                         visibility_test(visibility, in_front));
    }
}

/* A resolve may round the means of pairs to the format before it takes theirs. */
ET_INLINE lane resolve_samples(lane sum, float step)
{
    const vfloat lower = sum.lower / 4.0f, upper = sum.upper / 4.0f;
    const vmask is_uniform = mask_or(vec_equal(upper, vec_splat(0)), vec_equal(lower, vec_splat(1)));
    const vfloat rounding = vec_select(is_uniform, vec_splat(0), step / 2 + upper * (4 * RANGE_ULP));
    return (lane){lower - rounding, upper + rounding};
}

/* A resolve should decode sRGB before it averages, but it may average the codes. */
ET_INLINE lane decoded_mean(lane mean)
{
    return (lane){srgb_to_linear(vec_max(mean.lower, vec_splat(0))), srgb_to_linear(mean.upper)};
}

/* The sums of a pixel's samples, as they are and with their colours encoded as sRGB. */
typedef struct sample_sums {
    bool is_srgb;
    int sample; /* the one that is being added */
    lane linear[TILE_BLOCKS][4], encoded[TILE_BLOCKS][3];
} sample_sums;

ET_INLINE void sum_add(lane *sum, bool is_first, vfloat lower, vfloat upper)
{
    *sum = is_first ? (lane){lower, upper} : (lane){sum->lower + lower, sum->upper + upper};
}

static void sum_sample(tile_pixels *pixels, void *user)
{
    sample_sums *sums = user;
    const lane *terms = pixels->outcome.ranges;
    const unsigned block = block_index(pixels->at);
    for (int i = 0; i < pixels->job->channel_count; i++)
        sum_add(&sums->linear[block][i], sums->sample == 0, terms[i].lower, terms[i].upper);
    for (int i = 0; sums->is_srgb && i < 3; i++)
        sum_add(&sums->encoded[block][i], sums->sample == 0, linear_to_srgb(terms[i].lower),
                linear_to_srgb(terms[i].upper));
}

ET_INLINE void add_resolved(depth_test *test, tile_pixels *pixels, const centres *centre)
{
    const check_job *job = test->job;
    const et_format_info *format = &et_formats[job->outputs[0].slot->image.format];
    const bool may_average_codes =
        ET_ALLOWED(RESOLVE_ENCODED) > 0 && format->kind == ET_KIND_SRGB && job->channel_count == 4;
    sample_sums sums;
    sums.is_srgb = may_average_codes;
    for (sums.sample = 0; sums.sample < 4; sums.sample++) {
        test_silhouette_sample(test, centre, FOUR_SAMPLES[sums.sample]);
        ET_VARIANT(et_candidates_add)(test, pixels, sum_sample, &sums);
    }
    float steps[4] = {0};
    for (int channel = 0; channel < job->channel_count; channel++)
        steps[channel] = (float)et_texel_step(format, channel, 0.5);
    ET_EACH_BLOCK (at, test->tile) {
        lane values[4];
        for (int channel = 0; channel < job->channel_count; channel++)
            values[channel] = resolve_samples(sums.linear[block_index(at)][channel], steps[channel]);
        ET_VARIANT(et_pixels_open)(pixels, at, !job->judges);
        ET_VARIANT(et_pixels_add)(pixels, mask_first(ET_LANES), values);
        if (may_average_codes) {
            for (int channel = 0; channel < 3; channel++)
                values[channel] =
                    decoded_mean(resolve_samples(sums.encoded[block_index(at)][channel], 1.0f / 255));
            ET_VARIANT(et_pixels_add)(pixels, mask_first(ET_LANES), values);
        }
        ET_VARIANT(et_pixels_close)(pixels);
    }
}

ET_INLINE void add_silhouette(depth_test *test, tile_pixels *pixels)
{
    const et_settings *settings = test->job->call->settings;
    const bool is_multisampled = et_silhouette_samples(settings) > 1;
    centres centre;
    if (settings->silhouette.visibility != ET_VISIBILITY_ALWAYS) {
        test_silhouette_centre(test, &centre);
    } else {
        test->order = test->job->has_one_color ? ANY_WINS : NEAREST_WINS;
        if (!is_multisampled)
            ET_VARIANT(et_depth_test_run)(test, &test->job->drawn, PIXEL_CENTRE);
    }
    if (is_multisampled)
        add_resolved(test, pixels, &centre);
    else
        ET_VARIANT(et_candidates_add)(test, pixels, NULL, NULL);
}

ET_INLINE void add_gbuffer(depth_test *test, tile_pixels *pixels)
{
    const check_job *job = test->job;
    test->guesses_limits =
        job->judges && job->drawn.list.takes_shortcuts && et_call_image(job->call, ET_BUFFER_DEPTH)->data;
    if (test->guesses_limits)
        load_scene_depth(test);
    ET_VARIANT(et_depth_test_run)(test, &job->drawn, PIXEL_CENTRE);
    ET_VARIANT(et_candidates_add)(test, pixels, NULL, NULL);
}

void ET_VARIANT(et_pass_check)(depth_test *test, tile_pixels *pixels)
{
    const check_job *job = test->job;
    test->order = NEAREST_WINS;
    test->guesses_limits = test->tests_each_fragment = false;
    for (int block = 0; block < TILE_BLOCKS; block++)
        test->shown[block] = lane_known(mask_first(ET_LANES));
    if (job->pass == ET_PASS_HULL)
        add_hull(test, pixels);
    else if (job->pass == ET_PASS_SILHOUETTE)
        add_silhouette(test, pixels);
    else
        add_gbuffer(test, pixels);
}
