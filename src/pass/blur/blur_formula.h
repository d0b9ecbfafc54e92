/* A separable blur of the silhouette, after an optional reduction in size: the "blurred buffer" of Alexander
 * Ameye's "5 ways to draw an outline". Each draw stores its result in the format of blurred. The twins are
 * blur_downsample.frag and blur.frag. */
#ifndef ET_PASS_BLUR_FORMULA_H
#define ET_PASS_BLUR_FORMULA_H

#include "pass/outline_formula.h"
#include "pass/stage.h"

typedef struct blur_draw {
    const et_pass_call *call;
    const et_blur_taps *taps;
    const et_slot *source, *target;
    et_blur_axis axis; /* the reduction has none */
} blur_draw;

/* Four channels are blurred if source and target both have them, and otherwise coverage alone. */
ET_INLINE int blurred_channels(const blur_draw *draw)
{
    return holds_color(draw->source) && holds_color(draw->target) ? 4 : 1;
}

ET_INLINE lane blurred_channel(const et_slot *source, lane4 texel, int channels, int c)
{
    return channels == 1 ? coverage_of(source, texel)
                         : (const lane[]){texel.xyz.x, texel.xyz.y, texel.xyz.z, texel.w}[c];
}

ET_INLINE void add_texel(lane_sum sums[4], int channels, const et_slot *source, lane4 texel)
{
    ET_UNROLL
    for (int c = 0; c < channels; c++)
        sums[c] = lane_sum_add(sums[c], blurred_channel(source, texel, channels, c));
}

/* vec4(sum / count) */
ET_INLINE lane4 mean_of(const lane_sum sums[4], int channels, int count)
{
    lane means[4];
    ET_UNROLL
    for (int c = 0; c < channels; c++)
        means[c] = count == 1 ? lane_sum_total(sums[c])
                              : lane_div(lane_sum_total(sums[c]), lane_const((float)count));
    return channels == 1 ? lane4_splat(means[0]) : (lane4){{means[0], means[1], means[2]}, means[3]};
}

/* The texel (x, y) of each pixel's square, clamped. */
ET_INLINE lane4 square_texel(const et_slot *silhouette, lane_place at, int factor, int x, int y)
{
    const vint column = vint_min(place_columns(at) * factor + x, vint_splat(silhouette->image.width - 1));
    const vint row = vint_splat(et_min(at.y * factor + y, silhouette->image.height - 1));
    return factor % 2 ? lane_gather(silhouette, column, row) : lane_gather_in_quad(silhouette, column, row);
}

ET_INLINE void downsample_main(const blur_draw *draw, lane_place at)
{
    const int factor = draw->call->settings->blur.downsample, channels = blurred_channels(draw);
    const lane_sum zero = lane_sum_start(lane_const(0));
    lane_sum sums[4] = {zero, zero, zero, zero};
    for (int y = 0; y < factor; y++)
        for (int x = 0; x < factor; x++)
            add_texel(sums, channels, draw->source, square_texel(draw->source, at, factor, x, y));
    const lane4 mean = mean_of(sums, channels, factor * factor);
    lane4_note(draw->call, at, "downsampled", mean);
    lane_store(draw->target, ET_FORMAT_RGBA8, at, mean);
}

/* The texel `offset` pixels along the axis, clamped. */
ET_NOINLINE lane4 tap_texel(const blur_draw *draw, lane_place at, int offset)
{
    const bool along_x = draw->axis == ET_BLUR_ALONG_X;
    return lane_fetch_in_sum(draw->source, ET_FORMAT_RGBA8, at, along_x, !along_x, offset);
}

/* A box has no weights: its sum is divided by the count of taps. */
ET_INLINE lane term(lane texel, const float *weights, int tap)
{
    return weights ? lane_scale(texel, weights[tap]) : texel;
}

ET_INLINE void blur_main(const blur_draw *draw, lane_place at)
{
    const int radius = draw->taps->radius, taps = 2 * radius + 1, channels = blurred_channels(draw);
    const float *weights = draw->taps->is_box ? NULL : draw->taps->weights;
    const bool along_x = draw->axis == ET_BLUR_ALONG_X;
    lane_sum sums[4] = {0};
    for (int tap = 0; tap < taps; tap++) {
        const lane4 texel = tap_texel(draw, at, tap - radius);
        lane values[4];
        for (int c = 0; c < channels; c++) {
            values[c] = blurred_channel(draw->source, texel, channels, c);
            const lane weighted = term(values[c], weights, tap);
            sums[c] = tap == 0 ? lane_sum_start(weighted) : lane_sum_add(sums[c], weighted);
        }
        lane_note_turn(draw->call, at, "weight", tap, lane_const(draw->taps->weights[tap]));
        lane_note_step(draw->call, at, along_x ? "texel along x" : "texel along y", tap, values, channels);
    }
    const lane4 blurred = mean_of(sums, channels, weights ? 1 : taps);
    lane4_note(draw->call, at, along_x ? "blurred along x" : "blurred along y", blurred);
    lane_store(draw->target, ET_FORMAT_RGBA8, at, blurred);
}

/* A target between two draws is stored as blurred is, and sampled as the silhouette is. */
ET_INLINE et_format blur_stage_format(const et_pass_call *call)
{
    return et_call_image(call, ET_BUFFER_BLURRED)->format;
}

ET_INLINE et_slot blur_stage(const et_pass_call *call, et_size size, char *memory)
{
    return stage_slot(call, &call->buffers[ET_BUFFER_SILHOUETTE], blur_stage_format(call), size, memory);
}

/* How far the draws from that one on read along each axis. A pair of taps may reach one further. */
ET_INLINE et_size reach_from(const et_list *axes, int first, int radius)
{
    et_size reach = {0, 0};
    for (int i = first; i < axes->count; i++)
        *(axes->items[i] == ET_BLUR_ALONG_X ? &reach.width : &reach.height) += radius + 1;
    return reach;
}

ET_DECLARE_SHORTCUT(et_blur_fast, const et_pass_call *call, const et_blur_taps *taps);

#endif
