/* Reading buffers as lanes: texelFetch, and NEAREST and LINEAR sampling.
 * Exact lanes follow lp_bld_sample_soa.c and lp_bld_sample_aos.c of Mesa 22.3. */
#ifndef ET_SAMPLE_SAMPLER_H
#define ET_SAMPLE_SAMPLER_H

#include "image/pixels.h"
#include "lane/lane_geometry.h"
#include "sample/slot.h"

/* The pixels that a lane stands for: `count` of them from (x, y). */
typedef struct lane_place {
    _Alignas(8) int x; /* at 12 bytes GCC passes it through memory, in a way that stalls the CPU */
    int y, count;
} lane_place;

ET_INLINE vint place_columns(lane_place at)
{
    return vint_ramp() + at.x;
}

/* gl_FragCoord.x / size and gl_FragCoord.y / size */
ET_INLINE lane place_u(lane_place at, int width)
{
    return lane_div(lane_exact(vec_from_int(place_columns(at)) + 0.5f), lane_const((float)width));
}

ET_INLINE lane place_v(lane_place at, int height)
{
    return lane_div(lane_const((float)at.y + 0.5f), lane_const((float)height));
}

ET_INLINE int wrap_index(int index, int size, et_wrap wrap)
{
    if (index >= 0 && index < size)
        return index;
    if (wrap == ET_WRAP_CLAMP)
        return index < 0 ? 0 : size - 1;
    const int period = wrap == ET_WRAP_MIRROR ? 2 * size : size, phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

ET_INLINE vint wrap_indices(vint index, int size, et_wrap wrap)
{
    if (wrap == ET_WRAP_CLAMP)
        return vint_clamp(index, 0, size - 1);
    if (wrap == ET_WRAP_REPEAT && (size & (size - 1)) == 0)
        return index & (size - 1);
    if (wrap == ET_WRAP_REPEAT) /* most are within one period of the image */
        index += (index >> 31 & size) - ((size - 1 - index) >> 31 & size);
    if (mask_all(vint_equal(index, vint_clamp(index, 0, size - 1))))
        return index;
    for (int i = 0; i < ET_LANES; i++)
        index[i] = wrap_index(index[i], size, wrap);
    return index;
}

/* A mirrored axis is folded into 0 to 1, and then clamped. */
ET_INLINE vfloat mirror_fold(vfloat coordinate, et_wrap *wrap)
{
    if (*wrap != ET_WRAP_MIRROR)
        return coordinate;
    *wrap = ET_WRAP_CLAMP;
    const vfloat periods = coordinate * 0.5f, part = periods - vec_floor(periods);
    const vfloat below = vec_floor(periods), above = below + 1.0f;
    return vec_abs(periods - vec_select(vec_less(part, vec_splat(0.5f)), below, above)) * 2.0f;
}

/* The texel that llvmpipe's NEAREST filter picks. In range for any coordinate. */
ET_INLINE vint nearest_texel(vfloat coordinate, int size, et_wrap wrap)
{
    coordinate = mirror_fold(coordinate, &wrap);
    if (wrap != ET_WRAP_CLAMP && (size & (size - 1)) == 0)
        return vec_truncate(vec_floor(vec_clamp(coordinate * (float)size, -0x1p30f, 0x1p30f))) & (size - 1);
    if (wrap != ET_WRAP_CLAMP)
        coordinate -= vec_floor(coordinate);
    return vec_truncate(vec_clamp(coordinate * (float)size, 0, (float)(size - 1)));
}

#if ET_RANGE

#define SMALL_FLOAT_MIN 0x1p-14f /* the least normal value of a half, or of a float of 10 or 11 bits */
#define SRGB_CURVE_ULPS 64.0f    /* the error of srgb_to_linear and linear_to_srgb, with room to spare */

ET_INLINE float small_float_epsilon(int bits)
{
    return 1.0f / (float)(1 << (bits == 16 ? 10 : bits - 5));
}

ET_INLINE float small_float_largest(int bits)
{
    return 0x1p15f * (2 - small_float_epsilon(bits));
}

/* The gap between the values of such a float, just above `magnitude`. */
ET_INLINE vfloat small_float_step(int bits, vfloat magnitude)
{
    return vec_clamp((vfloat)((vint)magnitude & 0x7f800000), SMALL_FLOAT_MIN, 0x1p15f) *
           small_float_epsilon(bits);
}

/* At least the gap between the values that a channel can hold around `magnitude`. It is 0 for 32 bits. */
ET_INLINE vfloat storage_step(et_format id, int channel, vfloat magnitude)
{
    const et_format_info *format = &et_formats[id];
    const int bits = format->bits[channel];
    if (channel >= format->channels || bits == 32)
        return vec_splat(0);
    if (format->kind == ET_KIND_FLOAT)
        return small_float_step(bits, magnitude);
    const float code = 1 / channel_largest_code(format, channel);
    if (!channel_is_srgb(format, channel))
        return vec_splat(code);
    /* The curve's slope is 1 / 12.92 up to its knee, and 2.28 * value^0.58 from there. */
    return vec_max(vec_sqrt(magnitude) * 2.3f, vec_splat(1 / 12.9f)) * code;
}

/* Whether each texel reads as what the image holds, so that a shortcut may look at its bytes. */
ET_INLINE bool slot_is_known(const et_slot *slot)
{
    return slot->image.data == slot->upper.data && slot->allowance.centre == 0;
}

/* What decoding may make of a channel. 0 and 1 are exact. */
ET_INLINE lane channel_range(et_format id, int channel, vfloat lower, vfloat upper)
{
    const et_format_info *format = &et_formats[id];
    const vfloat one = vec_splat(1);
    if (format->kind == ET_KIND_FLOAT || et_holds_integers(format))
        return (lane){lower, upper};
    vfloat below = vec_abs(lower) * (ET_ALLOWED(DECODE) * RANGE_ULP),
           above = vec_abs(upper) * (ET_ALLOWED(DECODE) * RANGE_ULP);
    if (channel_is_srgb(format, channel)) {
        below = vec_min(storage_step(id, channel, lower) * ET_ALLOWED(DECODE_SRGB), lower);
        above = vec_select(vec_less(vec_splat(0), upper),
                           storage_step(id, channel, upper) * ET_ALLOWED(DECODE_SRGB), upper);
    }
    return (lane){vec_select(vec_less(lower, one), lower - below, lower), vec_min(upper + above, one)};
}

ET_INLINE lane4 texel_lanes(const et_slot *slot, vpixel lower, vpixel upper)
{
    const et_format format = slot->image.format;
    return (lane4){{channel_range(format, 0, lower.channel[0], upper.channel[0]),
                    channel_range(format, 1, lower.channel[1], upper.channel[1]),
                    channel_range(format, 2, lower.channel[2], upper.channel[2])},
                   channel_range(format, 3, lower.channel[3], upper.channel[3])};
}

ET_INLINE lane4 lane4_hull(lane4 a, lane4 b)
{
    return (lane4){{range_hull(a.xyz.x, b.xyz.x), range_hull(a.xyz.y, b.xyz.y), range_hull(a.xyz.z, b.xyz.z)},
                   range_hull(a.w, b.w)};
}

#else

ET_INLINE bool slot_is_known(__attribute__((unused)) const et_slot *slot)
{
    return true;
}

ET_INLINE lane4 texel_lanes(__attribute__((unused)) const et_slot *slot, vpixel pixel,
                            __attribute__((unused)) vpixel same)
{
    return (lane4){{{pixel.channel[0]}, {pixel.channel[1]}, {pixel.channel[2]}}, {pixel.channel[3]}};
}

#endif

ET_INLINE bool slot_has_bounds(const et_slot *slot)
{
    return ET_RANGE && slot->image.data != slot->upper.data;
}

/* Whether the pixels of a rectangle, which is not empty, all have the same bytes. */
ET_NOINLINE bool image_is_uniform(const et_image *image, et_rect rect)
{
    const int bytes = et_formats[image->format].bytes;
    const size_t row_bytes = (size_t)(rect.x1 - rect.x0) * (size_t)bytes;
    const char *first = pixel_address(image, rect.x0, rect.y0, bytes);
    if (memcmp(first, first + bytes, row_bytes - (size_t)bytes) != 0)
        return false;
    for (int y = rect.y0 + 1; y < rect.y1; y++)
        if (memcmp(first, pixel_address(image, rect.x0, y, bytes), row_bytes) != 0)
            return false;
    return true;
}

ET_INLINE bool slot_is_uniform(const et_slot *slot, et_rect rect)
{
    return image_is_uniform(&slot->image, rect) &&
           (!slot_has_bounds(slot) || image_is_uniform(&slot->upper, rect));
}

/* The texels at any coordinates within the image. */
ET_INLINE lane4 lane_gather(const et_slot *slot, vint x, vint y)
{
    const vpixel lower = pixels_gather(&slot->image, x, y, slot->conversion.unorm);
    return texel_lanes(slot, lower,
                       slot_has_bounds(slot) ? pixels_gather(&slot->upper, x, y, slot->conversion.unorm)
                                             : lower);
}

#if ET_RANGE

/* Takes in a neighbour's finite bounds. A shader that filtered the others would be wrong anyway. */
ET_INLINE lane hull_with_finite(lane hull, lane other)
{
    const vmask is_finite = vec_less(vec_abs(other.lower) + vec_abs(other.upper), vec_splat(INFINITY));
    return (lane){vec_select(is_finite, vec_min(other.lower, hull.lower), hull.lower),
                  vec_select(is_finite, vec_max(other.upper, hull.upper), hull.upper)};
}

/* Moves the texel's bounds `share` of the way to those of its neighbours. Among equals it stays as it is. */
ET_INLINE lane blend_toward(lane texel, lane around, float share)
{
    const vfloat rounding = range_magnitude(texel) * (ET_ALLOWED(FILTER_ARITHMETIC) * RANGE_ULP);
    const vfloat lower = texel.lower - ((texel.lower - around.lower) * share + rounding),
                 upper = texel.upper + ((around.upper - texel.upper) * share + rounding);
    const vmask is_finite = vec_less(rounding, vec_splat(INFINITY));
    return (lane){vec_select(is_finite, vec_max(lower, around.lower), texel.lower),
                  vec_select(is_finite, vec_min(upper, around.upper), texel.upper)};
}

ET_INLINE lane4 hull_with_neighbour(lane4 hull, lane4 other)
{
    return (lane4){{hull_with_finite(hull.xyz.x, other.xyz.x), hull_with_finite(hull.xyz.y, other.xyz.y),
                    hull_with_finite(hull.xyz.z, other.xyz.z)},
                   hull_with_finite(hull.w, other.w)};
}

ET_INLINE lane4 blend_toward_neighbours(const et_slot *slot, lane4 own, lane4 around)
{
    const float share = 2 * slot->allowance.centre;
    return (lane4){{blend_toward(own.xyz.x, around.xyz.x, share),
                    blend_toward(own.xyz.y, around.xyz.y, share),
                    blend_toward(own.xyz.z, around.xyz.z, share)},
                   blend_toward(own.w, around.w, share)};
}

/* What a LINEAR sampler may give for texels whose centres it misses by allowance.centre on each axis. The
 * neighbours are those of a repeating wrap, which takes in what a clamping one gives. */
ET_NOINLINE lane4 texels_filtered_at_centres(const et_slot *slot, vint x, int y)
{
    const lane4 own = lane_gather(slot, x, vint_splat(y));
    lane4 around = own;
    for (int tap = 0; tap < 9; tap++)
        around = hull_with_neighbour(
            around, lane_gather(slot, wrap_indices(x + (tap % 3 - 1), slot->image.width, ET_WRAP_REPEAT),
                                vint_splat(wrap_index(y + tap / 3 - 1, slot->image.height, ET_WRAP_REPEAT))));
    return blend_toward_neighbours(slot, own, around);
}

ET_INLINE lane4 texels_in_row(const et_slot *slot, int x, int y)
{
    const vpixel lower = pixels_load_any(&slot->image, x, y, ET_LANES, slot->conversion.unorm);
    return texel_lanes(slot, lower,
                       slot_has_bounds(slot)
                           ? pixels_load_any(&slot->upper, x, y, ET_LANES, slot->conversion.unorm)
                           : lower);
}

/* The same for a run of them. Away from the edges nothing wraps, so the neighbours are runs too, and need not
 * be read where they all equal the texels. */
ET_NOINLINE lane4 run_filtered_at_centres(const et_slot *slot, lane_place at)
{
    const et_rect read = rect_expanded((et_rect){at.x, at.y, at.x + ET_LANES, at.y + 1}, 1);
    if (read.x0 < 0 || read.y0 < 0 || read.x1 > slot->image.width || read.y1 > slot->image.height ||
        at.count < ET_LANES)
        return texels_filtered_at_centres(slot, vint_min(place_columns(at), vint_splat(at.x + at.count - 1)),
                                          at.y);
    const lane4 own = texels_in_row(slot, at.x, at.y);
    lane4 around = own;
    for (int tap = slot_is_uniform(slot, read) ? 9 : 0; tap < 9; tap++)
        around = hull_with_neighbour(around, texels_in_row(slot, read.x0 + tap % 3, read.y0 + tap / 3));
    return blend_toward_neighbours(slot, own, around);
}

#endif

/* The texels at the lane's own place. */
ET_INLINE lane4 lane_load(const et_slot *slot, et_format usual, lane_place at)
{
#if ET_RANGE
    if (__builtin_expect(slot->allowance.centre > 0, 0))
        return run_filtered_at_centres(slot, at);
#endif
    const et_unorm_rule rule = slot->conversion.unorm;
    const vpixel lower = pixels_load(&slot->image, usual, at.x, at.y, at.count, rule);
    return texel_lanes(slot, lower,
                       slot_has_bounds(slot) ? pixels_load(&slot->upper, usual, at.x, at.y, at.count, rule)
                                             : lower);
}

/* The texels (dx, dy) away from the lane's place, which may lie outside the image. */
ET_INLINE lane4 lane_fetch(const et_slot *slot, et_format usual, lane_place at, int dx, int dy, et_wrap wrap)
{
    const lane_place moved = {at.x + dx, wrap_index(at.y + dy, slot->image.height, wrap), at.count};
    if (__builtin_expect(moved.x >= 0 && moved.x + at.count <= slot->image.width, 1))
        return lane_load(slot, usual, moved);
    const vint columns = wrap_indices(place_columns(moved), slot->image.width, wrap);
#if ET_RANGE
    if (slot->allowance.centre > 0)
        return texels_filtered_at_centres(slot, columns, moved.y);
#endif
    return lane_gather(slot, columns, vint_splat(moved.y));
}

/* The texels along one axis that a sampler may read, before a repeating wrap. */
typedef struct texel_span {
    vint first, last;
} texel_span;

enum {
    MAX_SPAN_TEXELS = 12 /* what a less certain coordinate reads is left undefined */
};

/* `reach` is how far the filter extends from the coordinate, in texels. */
ET_INLINE texel_span texels_in_reach(lane coordinate, int size, et_wrap wrap, float reach)
{
    const lane texel = lane_scale(coordinate, (float)size);
    const vmask defined = vec_less_equal(lane_lower(texel), lane_upper(texel));
    const float low = wrap == ET_WRAP_CLAMP ? 0 : -0x1p24f,
                high = wrap == ET_WRAP_CLAMP ? (float)(size - 1) : 0x1p24f;
    /* Where a float no longer tells texels apart, a coordinate that repeats may read any. */
    const vmask is_placed =
        wrap == ET_WRAP_CLAMP
            ? defined
            : mask_and(defined, vec_less(vec_max(-lane_lower(texel), lane_upper(texel)), vec_splat(high)));
    const vfloat first =
        vec_select(is_placed, vec_clamp(lane_lower(texel) - reach, low, high), vec_splat(low));
    const vfloat last =
        vec_select(is_placed, vec_clamp(lane_upper(texel) + reach, low, high), vec_splat(high));
    if (wrap == ET_WRAP_CLAMP)
        return (texel_span){vec_truncate(first), vec_truncate(last)};
    return (texel_span){vec_truncate(vec_floor(first)), vec_truncate(vec_floor(last))};
}

#if ET_RANGE

/* Bounds on every texel within `reach` of (u, v). */
ET_NOINLINE lane4 texels_hull(const et_slot *slot, lane u, lane v, et_wrap wrap, float reach)
{
    const int width = slot->image.width, height = slot->image.height;
    const texel_span across = texels_in_reach(u, width, wrap, reach),
                     up = texels_in_reach(v, height, wrap, reach);
    const vmask small =
        vint_less(vint_max(across.last - across.first, up.last - up.first), vint_splat(MAX_SPAN_TEXELS));
    const vint columns = vint_select(small, across.last - across.first, vint_splat(0));
    const vint rows = vint_select(small, up.last - up.first, vint_splat(0));
    lane4 hull =
        lane_gather(slot, wrap_indices(across.first, width, wrap), wrap_indices(up.first, height, wrap));
    for (int dy = 0; mask_any(vint_less(vint_splat(dy - 1), rows)); dy++)
        for (int dx = dy == 0; mask_any(vint_less(vint_splat(dx - 1), columns)); dx++)
            hull = lane4_hull(
                hull,
                lane_gather(slot, wrap_indices(across.first + vint_min(vint_splat(dx), columns), width, wrap),
                            wrap_indices(up.first + vint_min(vint_splat(dy), rows), height, wrap)));
    return (lane4){
        {range_where(small, hull.xyz.x), range_where(small, hull.xyz.y), range_where(small, hull.xyz.z)},
        range_where(small, hull.w)};
}

ET_INLINE lane4 lane_sample_nearest(const et_slot *slot, lane u, lane v, et_wrap wrap)
{
    return texels_hull(slot, u, v, wrap, slot->allowance.texel);
}

#else

ET_INLINE lane4 lane_sample_nearest(const et_slot *slot, lane u, lane v, et_wrap wrap)
{
    return lane_gather(slot, nearest_texel(u.value, slot->image.width, wrap),
                       nearest_texel(v.value, slot->image.height, wrap));
}

#endif

/* Two neighbouring texels along an axis, and the weight of the second. */
typedef struct texel_pair {
    vint first, second;
    vfloat weight;
} texel_pair;

/* llvmpipe filters these in integers, with 8 bits of weight. */
ET_INLINE bool filters_in_bytes(et_format format)
{
    return et_formats[format].kind == ET_KIND_UNORM && et_formats[format].bits[0] == 8;
}

ET_INLINE texel_pair texel_pair_from(vint first, vfloat weight, int size, et_wrap wrap)
{
    return (texel_pair){wrap_indices(first, size, wrap), wrap_indices(first + 1, size, wrap), weight};
}

ET_INLINE texel_pair linear_pair(vfloat coordinate, int size, et_wrap wrap, bool in_bytes)
{
    const float extent = (float)size;
    coordinate = mirror_fold(coordinate, &wrap);
    if (wrap != ET_WRAP_CLAMP && (size & (size - 1)) != 0)
        coordinate -= vec_floor(coordinate);
    if (in_bytes) {
        const vint fixed = vec_round(vec_clamp(coordinate * (extent * 256), -0x1.fffp30f, 0x1.fffp30f)) - 128;
        return texel_pair_from(fixed >> 8, vec_from_int(fixed & 255) * (1.0f / 256), size, wrap);
    }
    const vfloat texel = wrap == ET_WRAP_CLAMP
                             ? vec_max(vec_min(coordinate * extent, vec_splat(extent)) - 0.5f, vec_splat(0))
                             : vec_clamp(coordinate * extent - 0.5f, -0x1p30f, 0x1p30f);
    const vfloat whole = vec_floor(texel);
    return texel_pair_from(vec_truncate(whole), texel - whole, size, wrap);
}

/* On byte codes held in floats every step here is exact, so it equals llvmpipe's integer arithmetic. */
ET_INLINE vfloat linear_blend(vfloat a, vfloat b, vfloat weight, bool in_bytes, et_unorm_rule rule)
{
    if (!in_bytes)
        return vec_fma(weight, b - a, a);
    const vfloat step = weight * (b - a);
    return a + (rule == ET_UNORM_MESA_26 ? vec_from_int(vec_round(step)) : vec_floor(step + 0.5f));
}

/* corners[] is left and right of the first row, then of the second. */
ET_INLINE vfloat linear_filter(const vfloat corners[4], vfloat across, vfloat up, bool in_bytes,
                               et_unorm_rule rule)
{
    vfloat texels[4];
    ET_UNROLL
    for (int i = 0; i < 4; i++)
        texels[i] = in_bytes ? vec_from_int(vec_round(corners[i] * 255.0f)) : corners[i];
    const vfloat blend =
        linear_blend(linear_blend(texels[0], texels[1], across, in_bytes, rule),
                     linear_blend(texels[2], texels[3], across, in_bytes, rule), up, in_bytes, rule);
    return in_bytes ? code_normalise(vec_truncate(blend), 255, rule) : blend;
}

ET_NOINLINE vpixel pixels_sample_linear(const et_image *image, vfloat u, vfloat v, et_wrap wrap,
                                        bool in_bytes, et_unorm_rule rule)
{
    const texel_pair x = linear_pair(u, image->width, wrap, in_bytes),
                     y = linear_pair(v, image->height, wrap, in_bytes);
    const vpixel texels[4] = {
        pixels_gather(image, x.first, y.first, rule), pixels_gather(image, x.second, y.first, rule),
        pixels_gather(image, x.first, y.second, rule), pixels_gather(image, x.second, y.second, rule)};
    vpixel result = texels[0];
    for (int c = 0; c < et_formats[image->format].channels; c++) {
        const vfloat corners[4] = {texels[0].channel[c], texels[1].channel[c], texels[2].channel[c],
                                   texels[3].channel[c]};
        result.channel[c] = linear_filter(corners, x.weight, y.weight, in_bytes, rule);
    }
    return result;
}

#if ET_RANGE

/* How far a blend of the texels may be from the true one. It moves by at most their spread for each texel
 * that the coordinate moves, and may be rounded to the texture's format. It always stays between them. */
ET_INLINE vfloat linear_filter_error(const et_slot *slot, int channel, lane texels, vfloat texels_moved)
{
    return (texels.upper - texels.lower) * texels_moved +
           storage_step(slot->allowance.format, channel, range_magnitude(texels)) * ET_ALLOWED(FILTER);
}

ET_INLINE lane linear_range(const et_slot *slot, int channel, lane central, lane texels, vfloat texels_moved)
{
    const vfloat error = linear_filter_error(slot, channel, texels, texels_moved);
    const vfloat arithmetic = range_magnitude(texels) * (ET_ALLOWED(FILTER_ARITHMETIC) * RANGE_ULP);
    return range_where(range_is_defined(texels),
                       (lane){vec_max(central.lower - error, texels.lower) - arithmetic,
                              vec_min(central.upper + error, texels.upper) + arithmetic});
}

ET_NOINLINE lane4 lane_sample_linear(const et_slot *slot, lane u, lane v, et_wrap wrap)
{
    const vfloat middle_u = (u.lower + u.upper) * 0.5f, middle_v = (v.lower + v.upper) * 0.5f;
    const vpixel lower = pixels_sample_linear(&slot->image, middle_u, middle_v, wrap, false, ET_UNORM_D3D11);
    const lane4 central =
        texel_lanes(slot, lower,
                    slot_has_bounds(slot)
                        ? pixels_sample_linear(&slot->upper, middle_u, middle_v, wrap, false, ET_UNORM_D3D11)
                        : lower);
    const lane4 texels = texels_hull(slot, u, v, wrap, 0.5f + slot->allowance.texel);
    const vfloat moved = (u.upper - u.lower) * (float)slot->image.width +
                         (v.upper - v.lower) * (float)slot->image.height + 2 * slot->allowance.texel;
    return (lane4){{linear_range(slot, 0, central.xyz.x, texels.xyz.x, moved),
                    linear_range(slot, 1, central.xyz.y, texels.xyz.y, moved),
                    linear_range(slot, 2, central.xyz.z, texels.xyz.z, moved)},
                   linear_range(slot, 3, central.w, texels.w, moved)};
}

#else

ET_INLINE lane4 lane_sample_linear(const et_slot *slot, lane u, lane v, et_wrap wrap)
{
    const vpixel pixel = pixels_sample_linear(&slot->image, u.value, v.value, wrap,
                                              filters_in_bytes(slot->image.format), slot->conversion.unorm);
    return texel_lanes(slot, pixel, pixel);
}

#endif

#if ET_RANGE

ET_INLINE bool may_merge_taps(const et_slot *slot)
{
    return ET_ALLOWED(MERGED_TAPS) > 0 && slot->allowance.centre > 0;
}

/* Widens a texel by the error of a filter that blends `texels` along so many axes. It may
 * pass their hull, since it stands for its share of a blend that does not. */
ET_INLINE lane merged_range(const et_slot *slot, int channel, lane value, lane texels, int axes)
{
    const et_allowance *allowed = &slot->allowance;
    const bool rounds_once = axes == 1 && et_formats[allowed->format].kind != ET_KIND_FLOAT;
    const vfloat spread = texels.upper - texels.lower;
    const vfloat step = storage_step(allowed->format, channel, range_magnitude(texels));
    const vfloat error = vec_min(spread * (allowed->texel * (float)axes) +
                                     step * (rounds_once ? allowed->codes : ET_ALLOWED(FILTER)),
                                 spread);
    return lane_select(lane_known(vec_less(spread, vec_splat(INFINITY))),
                       (lane){value.lower - error, value.upper + error}, value);
}

ET_NOINLINE lane4 merged_ranges(const et_slot *slot, lane4 value, lane4 texels, int axes)
{
    return (lane4){{merged_range(slot, 0, value.xyz.x, texels.xyz.x, axes),
                    merged_range(slot, 1, value.xyz.y, texels.xyz.y, axes),
                    merged_range(slot, 2, value.xyz.z, texels.xyz.z, axes)},
                   merged_range(slot, 3, value.w, texels.w, axes)};
}

#endif

/* A clamped tap of a weighted sum, `offset` steps of (dx, dy) from the lane's place. Its range allows that a
 * shader reads it together with the tap before or after, as one LINEAR sample between them. */
ET_INLINE lane4 lane_fetch_in_sum(const et_slot *slot, et_format usual, lane_place at, int dx, int dy,
                                  int offset)
{
    const lane4 texel = lane_fetch(slot, usual, at, offset * dx, offset * dy, ET_WRAP_CLAMP);
#if ET_RANGE
    if (may_merge_taps(slot)) {
        et_slot nearest = *slot;
        nearest.allowance.centre = 0;
        lane4 texels = texel;
        for (int other = offset - 1; other <= offset + 1; other += 2)
            texels =
                lane4_hull(texels, lane_fetch(&nearest, usual, at, other * dx, other * dy, ET_WRAP_CLAMP));
        return merged_ranges(slot, texel, texels, 1);
    }
#endif
    return texel;
}

/* lane_gather, for a sum of whole 2x2 quads of texels. Its range allows that a shader reads each quad as one
 * LINEAR sample. */
ET_INLINE lane4 lane_gather_in_quad(const et_slot *slot, vint x, vint y)
{
    const lane4 texel = lane_gather(slot, x, y);
#if ET_RANGE
    if (may_merge_taps(slot)) {
        lane4 texels = texel;
        for (int other = 1; other < 4; other++)
            texels = lane4_hull(texels,
                                lane_gather(slot, vint_min(x ^ other % 2, vint_splat(slot->image.width - 1)),
                                            vint_min(y ^ other / 2, vint_splat(slot->image.height - 1))));
        return merged_ranges(slot, texel, texels, 2);
    }
#endif
    return texel;
}

/* texture(slot, gl_FragCoord.xy / target), for a pass that writes an image of the size `target`. */
ET_INLINE lane4 lane_resample(const et_slot *slot, et_format usual, lane_place at, et_size target,
                              et_filter filter)
{
    if (slot->image.width == target.width && slot->image.height == target.height)
        return lane_load(slot, usual, at);
    const lane u = place_u(at, target.width), v = place_v(at, target.height);
    return filter == ET_FILTER_LINEAR ? lane_sample_linear(slot, u, v, ET_WRAP_CLAMP)
                                      : lane_sample_nearest(slot, u, v, ET_WRAP_CLAMP);
}

#endif
