/* The shortcuts of composite. Whatever is drawn still takes the formula's steps.
 *
 * - A technique is passed over where the formula's own tests say that it draws nothing in the whole vector.
 *   A run of vectors is tested before any is drawn, which leaves few branches to guess.
 * - Where none draws, the bytes of lit are those of final, and are copied.
 * - A smaller blurred is enlarged by enlarge_fast.h. */
#include "pass/composite/composite_formula.h"
#include "pass/enlarge_fast.h"
#include "pass/outline_fast.h"
#include "raster/quads_inl.h"

enum {
    RUN_VECTORS = ET_LANES < 16 ? 32 : 16
};

typedef struct composite_job {
    composite_uniforms uniforms;
    bool can_copy;
    bool enlarges; /* only exact values are enlarged here */
    enlargement axes;
} composite_job;

/* blurred_texel, of which only the channels from `first_channel` on are filtered. */
ET_INLINE lane4 enlarged_texel(const composite_job *job, const et_slot *slot, lane_place at,
                               int first_channel)
{
    return premultiplied_of(slot, enlarged_sample(&job->axes, slot, ET_FORMAT_RGBA8, at, first_channel));
}

ET_INLINE lane4 silhouette_texels(const et_slot *silhouette, vint x, vint y, lane_mask is_needed)
{
    if (!holds_words(silhouette))
        return lane_gather(silhouette, x, y);
    int32_t words[ET_LANES] = {0};
    for (unsigned rest = mask_bits(lane_possibly(is_needed)); rest; rest &= rest - 1) {
        const int i = __builtin_ctz(rest);
        memcpy(&words[i], pixel_address(&silhouette->image, x[i], y[i], 4), 4);
    }
    const et_slot known = slot_of_format(silhouette, ET_FORMAT_RGBA8);
    return words_decode(&known, vint_load(words));
}

/* Vectors along a row, of which only the last may be short. A set of them has a bit for each. */
typedef struct composite_run {
    int x, y, end;
    unsigned all, whole;
    unsigned started; /* those that have a colour */
    blend_target colors[RUN_VECTORS];
} composite_run;

ET_INLINE lane_place place_in(const composite_run *run, unsigned i)
{
    const int x = run->x + (int)i * ET_LANES;
    return (lane_place){x, run->y, et_min(ET_LANES, run->end - x)};
}

/* The CPU does not fetch so many streams soon enough, so this asks for the next row. */
ET_INLINE void prefetch_next_row(const et_image *image, lane_place at)
{
    const int bytes = et_formats[image->format].bytes;
    const char *next = pixel_address(image, at.x, et_min(at.y + 1, image->height - 1), bytes);
    __builtin_prefetch(next, 0, 2);
    if (bytes * ET_LANES > 64 && at.count == ET_LANES)
        __builtin_prefetch(next + 64, 0, 2);
}

/* The vectors that may hold anything but zeros. It needs no decoding. */
ET_INLINE unsigned not_transparent(const et_slot *slot, const composite_run *run)
{
    if (slot->image.format != ET_FORMAT_RGBA8)
        return run->all;
    const et_image image = slot_of_format(slot, ET_FORMAT_RGBA8).upper;
    unsigned found = run->all & ~run->whole;
    for (int i = 0, count = (run->end - run->x) / ET_LANES; i < count; i++) {
        const lane_place at = {run->x + i * ET_LANES, run->y, ET_LANES};
        prefetch_next_row(&image, at);
        found |=
            (unsigned)!mask_all(vint_equal(vint_load(pixel_address(&image, at.x, at.y, 4)), vint_splat(0)))
            << i;
    }
    return found;
}

ET_NOINLINE void colors_start(const et_pass_call *call, unsigned vectors, composite_run *restrict run)
{
    const et_slot *lit = &call->buffers[ET_BUFFER_LIT], *final = &call->buffers[ET_BUFFER_FINAL];
    ET_EACH_BIT (i, vectors & ~run->started)
        run->colors[i] = blend_start(lane_load(lit, ET_FORMAT_RGBA8, place_in(run, i)), lit, final);
    run->started |= vectors;
}

ET_INLINE unsigned shows_through_mask(const et_pass_call *call, lane_place at, lane_mask is_drawn,
                                      et_line_mask mask)
{
    if (mask != ET_MASK_NONE)
        prefetch_next_row(et_call_image(call, ET_BUFFER_SILHOUETTE), at);
    return lane_any(lane_and(is_drawn, is_outside(call, at, mask)));
}

static void draw_blur(const composite_job *job, composite_run *restrict run)
{
    const et_pass_call *call = job->uniforms.call;
    const et_blur_settings *blur = &call->settings->blur;
    const et_slot *blurred = &call->buffers[ET_BUFFER_BLURRED];
    const bool enlarges = !ET_RANGE && job->enlarges, takes_alpha_first = enlarges && holds_words(blurred);
    const et_slot words = slot_of_format(blurred, ET_FORMAT_RGBA8);
    lane4 texels[RUN_VECTORS];
    unsigned drawn = 0, shown = 0;
    ET_EACH_BIT (i, blur->downsample == 1 ? not_transparent(blurred, run) : run->all) {
        const lane_place at = place_in(run, i);
        texels[i] = takes_alpha_first ? enlarged_texel(job, &words, at, 3)
                    : enlarges        ? enlarged_texel(job, blurred, at, 0)
                                      : blurred_texel(call, at);
        drawn |= (unsigned)lane_any(blur_is_drawn(blur, texels[i])) << i;
    }
    ET_EACH_BIT (i, drawn)
        shown |= shows_through_mask(call, place_in(run, i), blur_is_drawn(blur, texels[i]), blur->mask) << i;
    colors_start(call, shown, run);
    ET_EACH_BIT (i, shown) {
        const lane_place at = place_in(run, i);
        if (takes_alpha_first && job->uniforms.uses_silhouette_color)
            texels[i] = enlarged_texel(job, blurred, at, 0);
        blend_over(&run->colors[i], &call->buffers[ET_BUFFER_FINAL],
                   blur_line(&job->uniforms, at, texels[i]));
    }
}

static void draw_flood(const composite_job *job, composite_run *restrict run)
{
    const et_pass_call *call = job->uniforms.call;
    const et_flood_settings *flood = &call->settings->flood;
    const et_image *image = et_call_image(call, ET_BUFFER_DISTANCE);
    lane distances[RUN_VECTORS];
    unsigned drawn = 0, shown = 0;
    ET_EACH_BIT (i, image->data ? run->all : 0) {
        prefetch_next_row(image, place_in(run, i));
        distances[i] = flood_distance(call, place_in(run, i));
        drawn |= (unsigned)lane_any(flood_is_drawn(flood, distances[i])) << i;
    }
    ET_EACH_BIT (i, drawn)
        shown |= shows_through_mask(call, place_in(run, i), flood_is_drawn(flood, distances[i]), flood->mask)
                 << i;
    colors_start(call, shown, run);
    ET_EACH_BIT (i, shown)
        blend_over(&run->colors[i], &call->buffers[ET_BUFFER_FINAL],
                   flood_line(&job->uniforms, place_in(run, i), distances[i]));
}

static void draw_layer(const composite_job *job, int place, composite_run *restrict run)
{
    const et_pass_call *call = job->uniforms.call;
    const unsigned shown = not_transparent(&call->buffers[job->uniforms.buffers[place]], run);
    colors_start(call, shown, run);
    ET_EACH_BIT (i, shown)
        blend_over(&run->colors[i], &call->buffers[ET_BUFFER_FINAL],
                   layer_line(&job->uniforms, place_in(run, i), place));
}

ET_INLINE void copy_words(et_image from, et_image to, const composite_run *run)
{
    from.format = to.format = ET_FORMAT_RGBA8;
    for (lane_place at = {run->x, run->y, ET_LANES}; at.x + ET_LANES <= run->end; at.x += ET_LANES) {
        prefetch_next_row(&from, at);
        prefetch_next_row(&to, at);
        vint_store(pixel_address(&to, at.x, at.y, 4), vint_load(pixel_address(&from, at.x, at.y, 4)));
    }
}

static void composite_along(const composite_job *job, composite_run *restrict run)
{
    const et_pass_call *call = job->uniforms.call;
    const et_slot *lit = &call->buffers[ET_BUFFER_LIT], *final = &call->buffers[ET_BUFFER_FINAL];
    for (int place = 0; place < call->settings->outline.count; place++) {
        const et_buffer buffer = job->uniforms.buffers[place];
        if (buffer == ET_BUFFER_BLURRED)
            draw_blur(job, run);
        else if (buffer == ET_BUFFER_DISTANCE)
            draw_flood(job, run);
        else
            draw_layer(job, place, run);
    }
    colors_start(call, job->can_copy ? run->all & ~run->whole : run->all, run);
    if (job->can_copy)
        copy_words(lit->image, final->image, run);
    if (job->can_copy && ET_RANGE)
        copy_words(lit->upper, final->upper, run);
    ET_EACH_BIT (i, run->started) {
        if (!job->can_copy) {
            prefetch_next_row(&lit->image, place_in(run, i));
            prefetch_next_row(&final->image, place_in(run, i));
        }
        lane_store(final, ET_FORMAT_RGBA8, place_in(run, i), blend_result(&run->colors[i]));
    }
}

ET_INLINE unsigned first_bits(int count)
{
    return (unsigned)((UINT64_C(1) << count) - 1);
}

static void composite_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    composite_run run; /* not cleared, as it is large */
    for (run.y = tile.y0; run.y < tile.y1; run.y++)
        for (run.x = tile.x0; run.x < tile.x1; run.x = run.end) {
            run.end = et_min(run.x + RUN_VECTORS * ET_LANES, tile.x1);
            run.all = first_bits(et_divide_up(run.end - run.x, ET_LANES));
            run.whole = first_bits((run.end - run.x) / ET_LANES);
            run.started = 0;
            composite_along(shared, &run);
        }
}

/* Whether storing what was read gives the same word. On ranges, a decoded sRGB code is too wide for that. */
static bool keeps_words(const et_slot *lit, const et_slot *final)
{
    const et_format_info *format = &et_formats[lit->image.format];
    const bool is_exact_code = format->kind == ET_KIND_UNORM || (format->kind == ET_KIND_SRGB && !ET_RANGE);
    /* A store that may be a whole code off need not give back the code that was read. */
    return lit->image.format == final->image.format && is_exact_code && format->bytes == 4 &&
           format->bits[0] == 8 && final->allowance.codes < 1;
}

ET_SHORTCUT(et_composite_fast, const composite_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const et_slot *lit = &call->buffers[ET_BUFFER_LIT], *final = &call->buffers[ET_BUFFER_FINAL];
    const et_image *blurred = et_call_image(call, ET_BUFFER_BLURRED);
    const int factor = call->settings->blur.downsample;
    if (lit->allowance.centre > 0) /* a texel's range then depends on more than its own bytes */
        return ET_SHORTCUT_DECLINED;
    composite_job job = {.uniforms = *uniforms,
                         .can_copy = keeps_words(lit, final),
                         .enlarges = !ET_RANGE && blurred->data && factor > 1};
    const et_size enlarged = {blurred->width * factor, blurred->height * factor};
    if (job.enlarges && !enlargement_make(call->context, blurred, enlarged, &job.axes))
        return ET_SHORTCUT_OUT_OF_MEMORY;
    et_for_each_output_tile(call, band_tiling(&final->image, 0.2 + 0.3 * call->settings->outline.count),
                            composite_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
