/* A shader's reads of its textures: samples, gathers and fetches, with levels, offsets and comparison. It
 * follows Vulkan's chapter "Image Operations"; the exact lanes round as llvmpipe does. */
#include "shader/texels.h"
#include "shader/worker.h"

#if ET_RANGE
#include "shader/range_float.h"
#else
#include "shader/exact.h"
#endif

/* One instruction, and one vector of its operands. */
typedef struct request {
    stage_worker *worker;
    const et_lookup *lookup;
    const et_bound_resource *image;
    const et_sampler *sampler;
    unsigned channels; /* that are read of each texel */
    bool is_plain;     /* a texel is what the image holds: there is no border and no comparison */
    vmask is_active;
    lane coordinate[2], offset[2], reference;
} request;

/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is a name being declared */
#define EACH_CHANNEL(c, in)                                                                                  \
    ET_UNROLL                                                                                                \
    for (int c = 0; (c) < 4; (c)++)                                                                          \
        if ((in)->channels >> (c)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

static const et_sampler FETCHING_SAMPLER = {0};

ET_INLINE et_wrap wrap_along(const request *in, int axis)
{
    return axis ? in->sampler->wrap_v : in->sampler->wrap_u;
}

ET_INLINE int side_along(const et_slot *level, int axis)
{
    return axis ? level->image.height : level->image.width;
}

ET_INLINE lane border_of(const request *in, const et_slot *level, int channel)
{
    const float value = channel < et_formats[level->image.format].channels ? in->sampler->border[channel]
                                                                           : (float)(channel == 3);
    return in->lookup->is_integer ? lane_exact(exact_float_to_signed(vec_splat(value))) : lane_const(value);
}

/* A normalised format's reference is clamped to it, and may be rounded to it. */
ET_INLINE lane compare(const request *in, const et_slot *level, lane depth)
{
    const bool is_normalised = et_formats[level->image.format].kind != ET_KIND_FLOAT;
    lane reference = is_normalised ? lane_saturate(in->reference) : in->reference;
#if ET_RANGE
    if (is_normalised)
        reference = widen_by(reference, storage_step(level->image.format, 0, reference.upper));
#endif
    /* The operation's bits stand for less, equal and greater. */
    const lane_mask is_less = lane_less(reference, depth), is_at_most = lane_less_equal(reference, depth),
                    is_equal = lane_equal(reference, depth), never = lane_known(mask_first(0));
    const unsigned operation = in->sampler->comparison, below = operation & 4 ? ~operation & 3 : operation;
    const lane_mask holds = below == 0 ? never : below == 1 ? is_less : below == 2 ? is_equal : is_at_most;
    return lane_select(operation & 4 ? lane_not(holds) : holds, lane_const(1), lane_const(0));
}

/* An index stays outside only beyond a border. */
ET_INLINE vint wrapped(const request *in, const et_slot *level, int axis, vint index)
{
    const et_wrap wrap = wrap_along(in, axis);
    return wrap == ET_WRAP_BORDER ? index : wrap_indices(index, side_along(level, axis), wrap);
}

ET_NOINLINE void read_unusual(const request *in, const et_slot *level, vint x, vint y, lane texel[4])
{
    const vint column = vint_clamp(x, 0, level->image.width - 1),
               row = vint_clamp(y, 0, level->image.height - 1);
    const vmask is_inside = vint_equal((x ^ column) | (y ^ row), vint_splat(0));
    ET_VARIANT(et_read_texels)(level, column, row, in->channels, texel);
    EACH_CHANNEL(c, in)
    texel[c] = choose(is_inside, texel[c], border_of(in, level, c));
    if (in->lookup->compares)
        texel[0] = compare(in, level, texel[0]);
}

/* At indices that are wrapped. */
ET_INLINE void read(const request *in, const et_slot *level, vint x, vint y, lane texel[4])
{
    if (in->is_plain)
        ET_VARIANT(et_read_texels)(level, x, y, in->channels, texel);
    else
        read_unusual(in, level, x, y, texel);
}

#if ET_RANGE

/* The texels along one axis that a lookup may read: from `first`, and `more` after it. A filtered coordinate
 * lies from `start` to `end` texels past the centre of the first. */
typedef struct span {
    vint first, more;
    vfloat start, end;
} span;

/* The coordinate in texels, with the offset. */
ET_INLINE lane in_texels(const request *in, const et_slot *level, int axis)
{
    const lane texels = lane_scale(in->coordinate[axis], (float)side_along(level, axis));
    return in->lookup->has_offset ? lane_add(texels, range_signed_to_float(in->offset[axis])) : texels;
}

/* What lies beyond an edge that does not repeat reads the same, however far. Nothing is read for a lane that
 * is not active. */
ET_INLINE span span_between(const request *in, const et_slot *level, int axis, lane texels, bool is_filtered)
{
    const et_wrap wrap = wrap_along(in, axis);
    const float beyond = wrap == ET_WRAP_CLAMP ? 0 : wrap == ET_WRAP_BORDER ? 1 : 0x1p24f;
    const float last = (float)(side_along(level, axis) - 1) + beyond;
    const vfloat from = vec_clamp(texels.lower, -beyond, last), whole = vec_floor(from);
    /* Where a float no longer tells texels apart, a coordinate that repeats may read any. */
    const vmask is_placed =
        beyond > 1 ? mask_and(range_is_defined(texels), vec_less(range_magnitude(texels), vec_splat(beyond)))
                   : range_is_defined(texels);
    const vfloat to = vec_select(is_placed, vec_clamp(texels.upper, -beyond, last), vec_splat(0x1p25f));
    const vint more = vec_truncate((is_filtered ? -vec_floor(-to) : vec_floor(to)) - whole);
    return (span){vec_truncate(whole), vint_select(in->is_active, more, vint_splat(0)), from - whole,
                  to - whole};
}

/* `shift` is in texels. */
ET_INLINE span nearest_span(const request *in, const et_slot *level, int axis, float shift)
{
    const lane texels = in_texels(in, level, axis);
    const float reach = level->allowance.texel;
    return span_between(in, level, axis,
                        (lane){texels.lower + (shift - reach), texels.upper + (shift + reach)}, false);
}

/* A sampler that rounds its coordinate to sub-texel steps finds a centre that it misses by less than 0.4 of
 * one (D3D11 §3.2.4.1). `off_centre` is how far the coordinate may be from the nearest. */
ET_INLINE span linear_span(const request *in, const et_slot *level, int axis, vfloat *off_centre)
{
    const lane scaled = in_texels(in, level, axis), texels = {scaled.lower - 0.5f, scaled.upper - 0.5f};
    const float step = et_allowed_errors[ET_ALLOWED_TEXEL].typical;
    const vfloat centre = exact_round_even(texels.lower),
                 miss = vec_max(centre - texels.lower, texels.upper - centre);
    const vfloat reach =
        vec_select(vec_less(miss, vec_splat(0.4f * step)),
                   vec_splat(et_allowed_under(ET_ALLOWED_CENTRE_SNAP, level->allowance.texel > step)),
                   vec_splat(level->allowance.texel));
    *off_centre = miss + reach;
    return span_between(in, level, axis, widen_by(texels, reach), true);
}

static const texture_extent *extent_of(const request *in, const et_slot *level)
{
    texture_extent *extent =
        &in->worker->extents[(ptrdiff_t)in->lookup->image * ET_MAX_LEVELS + (level - in->image->levels)];
    if (extent->is_known)
        return extent;
    const bool is_float = !in->lookup->is_integer;
    lane all[4], texel[4];
    ET_VARIANT(et_read_texels)(level, vint_splat(0), vint_splat(0), ALL_CHANNELS, all);
    for (int y = 0; y < level->image.height; y++)
        for (int x = 0; x < level->image.width; x += ET_LANES) {
            ET_VARIANT(et_read_texels)
            (level, vint_min(vint_ramp() + x, vint_splat(level->image.width - 1)), vint_splat(y),
             ALL_CHANNELS, texel);
            for (int c = 0; c < 4; c++)
                all[c] = hull(all[c], texel[c], is_float);
        }
    for (int c = 0; c < 4; c++) {
        lane whole = all[c];
        for (int i = 1; i < ET_LANES; i++)
            whole = hull(whole, (lane){vec_splat(all[c].lower[i]), vec_splat(all[c].upper[i])}, is_float);
        extent->channels[c] = (et_interval){whole.lower[0], whole.upper[0]};
    }
    extent->is_known = true;
    return extent;
}

/* Gives those lanes the bounds of the whole level. */
ET_NOINLINE void read_anywhere(const request *in, const et_slot *level, vmask lanes, lane texel[4])
{
    const texture_extent *extent = extent_of(in, level);
    const bool has_border = wrap_along(in, 0) == ET_WRAP_BORDER || wrap_along(in, 1) == ET_WRAP_BORDER;
    EACH_CHANNEL(c, in)
    {
        lane any = {vec_splat(extent->channels[c].lower), vec_splat(extent->channels[c].upper)};
        any = has_border ? hull(any, border_of(in, level, c), !in->lookup->is_integer) : any;
        texel[c] = choose(lanes, in->lookup->compares ? compare(in, level, any) : any, texel[c]);
    }
}

/* Returns the lanes whose spans are too long to read texel by texel, and shortens them. */
ET_INLINE vmask cut_long_spans(span *across, span *up)
{
    const vmask is_long = vint_less(vint_splat(MAX_SPAN_TEXELS - 1), vint_max(across->more, up->more));
    across->more = vint_select(is_long, vint_splat(0), across->more);
    up->more = vint_select(is_long, vint_splat(0), up->more);
    return is_long;
}

ET_INLINE bool reaches(span along, int step)
{
    return mask_any(vint_less(vint_splat(step - 1), along.more));
}

ET_INLINE vint index_at(const request *in, const et_slot *level, int axis, span along, int step)
{
    return wrapped(in, level, axis, along.first + vint_min(vint_splat(step), along.more));
}

/* Widens the spans' first texel by the others. */
ET_NOINLINE void read_the_rest(request in, const et_slot *level, span across, span up, lane texel[4])
{
    const vmask is_long = cut_long_spans(&across, &up);
    for (int row = 0; reaches(up, row); row++)
        for (int column = row == 0; reaches(across, column); column++) {
            lane other[4];
            read(&in, level, index_at(&in, level, 0, across, column), index_at(&in, level, 1, up, row),
                 other);
            EACH_CHANNEL(c, &in)
            texel[c] = hull(texel[c], other[c], !in.lookup->is_integer);
        }
    if (mask_any(is_long))
        read_anywhere(&in, level, is_long, texel);
}

ET_INLINE void read_spans(const request *in, const et_slot *level, span across, span up, lane texel[4])
{
    read(in, level, wrapped(in, level, 0, across.first), wrapped(in, level, 1, up.first), texel);
    if (mask_any(vint_less(vint_splat(0), across.more | up.more)))
        read_the_rest(*in, level, across, up, texel);
}

ET_INLINE void sample_nearest(const request *in, const et_slot *level, lane texel[4])
{
    read_spans(in, level, nearest_span(in, level, 0, 0), nearest_span(in, level, 1, 0), texel);
}

/* One of the four texels that a LINEAR filter would blend. */
ET_INLINE void gather_corner(const request *in, const et_slot *level, int right, int above, lane texel[4])
{
    read_spans(in, level, nearest_span(in, level, 0, (float)right - 0.5f),
               nearest_span(in, level, 1, (float)above - 0.5f), texel);
}

/* Takes in the blends between the values at `step` - 1 and at `step`. A blend is linear in its weight, so the
 * ends of the span bound it. */
ET_INLINE lane with_blends(lane so_far, lane before, lane after, span along, int step)
{
    const vfloat from = vec_max(along.start - (float)(step - 1), vec_splat(0)),
                 to = vec_min(along.end - (float)(step - 1), vec_splat(1));
    const vfloat lower_rise = after.lower - before.lower, upper_rise = after.upper - before.upper;
    lane blends = {before.lower + vec_min(lower_rise * from, lower_rise * to),
                   before.upper + vec_max(upper_rise * from, upper_rise * to)};
    if (step > 1)
        blends = (lane){vec_min(blends.lower, so_far.lower), vec_max(blends.upper, so_far.upper)};
    return choose(vint_less(along.more, vint_splat(step)), so_far, blends);
}

/* The filter's result may be rounded to the texture's format, but stays between its texels. Beside a centre,
 * rounding moves it no further than the filter did. */
ET_INLINE lane with_filter_error(const request *in, const et_slot *level, int channel, lane blend,
                                 lane texels, vfloat off_centre)
{
    const vfloat magnitude = range_magnitude(texels), spread = texels.upper - texels.lower;
    const vfloat step = in->lookup->compares ? vec_splat(1.0f / 256)
                                             : storage_step(level->allowance.format, channel, magnitude);
    const vfloat most = step * ET_ALLOWED(FILTER);
    const vfloat error =
        vec_select(vec_less(off_centre, vec_splat(1.0f / 32)), vec_min(spread * off_centre, most), most) +
        4 * ET_ALLOWED(DENORMAL); /* for the blends' products */
    const lane rounded = {vec_max(blend.lower - error, texels.lower),
                          vec_min(blend.upper + error, texels.upper)};
    const vfloat arithmetic = magnitude * (ET_ALLOWED(FILTER_ARITHMETIC) * RANGE_ULP);
    return range_where(is_finite_range(texels),
                       choose(is_exactly(texels, 1), texels, widen_by(rounded, arithmetic)));
}

ET_INLINE void sample_linear(const request *in, const et_slot *level, lane result[4])
{
    vfloat off_column, off_row;
    span across = linear_span(in, level, 0, &off_column), up = linear_span(in, level, 1, &off_row);
    const vmask is_long = cut_long_spans(&across, &up);
    lane texels[4] = {0}, earlier_row[4] = {0};
    for (int row = 0; reaches(up, row); row++) {
        const vint y = index_at(in, level, 1, up, row);
        lane blend[4] = {0}, earlier[4] = {0}, texel[4] = {0};
        for (int column = 0; reaches(across, column); column++) {
            read(in, level, index_at(in, level, 0, across, column), y, texel);
            EACH_CHANNEL(c, in)
            {
                blend[c] = column ? with_blends(blend[c], earlier[c], texel[c], across, column) : texel[c];
                texels[c] = row || column ? range_hull(texels[c], texel[c]) : texel[c];
                earlier[c] = texel[c];
            }
        }
        EACH_CHANNEL(c, in)
        {
            result[c] = row ? with_blends(result[c], earlier_row[c], blend[c], up, row) : blend[c];
            earlier_row[c] = blend[c];
        }
    }
    if (mask_any(is_long)) {
        read_anywhere(in, level, is_long, texels);
        EACH_CHANNEL(c, in)
        result[c] = choose(is_long, texels[c], result[c]);
    }
    /* A weight that is NaN makes NaN of floats. */
    const vmask is_placed =
        mask_or(mask_and(is_finite_range(in->coordinate[0]), is_finite_range(in->coordinate[1])),
                mask_first(filters_in_bytes(level->image.format) ? ET_LANES : 0));
    EACH_CHANNEL(c, in)
    result[c] =
        range_where(is_placed, with_filter_error(in, level, c, result[c], texels[c], off_column + off_row));
}

/* Returns the lanes that are inside the image. */
ET_INLINE vmask fetched_spans(const request *in, const et_slot *level, span spans[2])
{
    vmask is_inside = in->is_active;
    for (int axis = 0; axis < 2; axis++)
        is_inside = mask_and(is_inside, lies_within(in->coordinate[axis], 0, side_along(level, axis) - 1));
    for (int axis = 0; axis < 2; axis++) {
        spans[axis].first = vint_clamp(least(in->coordinate[axis]), 0, side_along(level, axis) - 1);
        spans[axis].more =
            vint_select(is_inside, greatest(in->coordinate[axis]), spans[axis].first) - spans[axis].first;
        spans[axis].start = spans[axis].end = vec_splat(0);
    }
    return is_inside;
}

/* Outside the image, Vulkan and OpenGL leave it undefined. */
ET_INLINE void fetch(const request *in, const et_slot *level, lane texel[4])
{
    span spans[2];
    const vmask is_inside = fetched_spans(in, level, spans);
    read_spans(in, level, spans[0], spans[1], texel);
    EACH_CHANNEL(c, in)
    texel[c] = choose(is_inside, texel[c], undefined_value(!in->lookup->is_integer));
}

/* The scale along a direction may be anything from the greater of its two slopes to their sum (OpenGL 4.6
 * §8.14.1). */
ET_INLINE lane level_from_slopes(const lane slopes[4])
{
    const lane across = {vec_max(slopes[0].lower, slopes[1].lower), slopes[0].upper + slopes[1].upper},
               up = {vec_max(slopes[2].lower, slopes[3].lower), slopes[2].upper + slopes[3].upper};
    return widen_by(range_log2(lane_at_least(lane_max(across, up), 0x1p-32f)),
                    vec_splat(ET_ALLOWED(LEVEL_FROM_SLOPES)));
}

#else

/* llvmpipe's own arithmetic serves where there is no offset, and the wrap is one that it knows. */
ET_INLINE bool is_usual_axis(const request *in, int axis)
{
    return !in->lookup->has_offset && wrap_along(in, axis) <= ET_WRAP_REPEAT;
}

ET_INLINE vfloat in_texels(const request *in, const et_slot *level, int axis)
{
    return vec_clamp(in->coordinate[axis].value * (float)side_along(level, axis) +
                         vec_from_int((vint)in->offset[axis].value),
                     -0x1p22f, 0x1p22f);
}

ET_INLINE vint nearest_index(const request *in, const et_slot *level, int axis)
{
    return is_usual_axis(in, axis)
               ? nearest_texel(in->coordinate[axis].value, side_along(level, axis), wrap_along(in, axis))
               : wrapped(in, level, axis, vec_truncate(vec_floor(in_texels(in, level, axis))));
}

ET_INLINE texel_pair pair_along(const request *in, const et_slot *level, int axis, bool in_bytes)
{
    if (is_usual_axis(in, axis) && in->lookup->kind != ET_LOOKUP_GATHER)
        return linear_pair(in->coordinate[axis].value, side_along(level, axis), wrap_along(in, axis),
                           in_bytes);
    vfloat texel = in_texels(in, level, axis) - 0.5f;
    texel = in_bytes ? vec_from_int(vec_round(texel * 256.0f)) * (1.0f / 256) : texel;
    const vint first = vec_truncate(vec_floor(texel));
    return (texel_pair){wrapped(in, level, axis, first), wrapped(in, level, axis, first + 1),
                        texel - vec_floor(texel)};
}

ET_INLINE void sample_nearest(const request *in, const et_slot *level, lane texel[4])
{
    read(in, level, nearest_index(in, level, 0), nearest_index(in, level, 1), texel);
}

ET_INLINE void gather_corner(const request *in, const et_slot *level, int right, int above, lane texel[4])
{
    const texel_pair x = pair_along(in, level, 0, false), y = pair_along(in, level, 1, false);
    read(in, level, right ? x.second : x.first, above ? y.second : y.first, texel);
}

ET_INLINE void sample_linear(const request *in, const et_slot *level, lane result[4])
{
    const bool in_bytes = in->is_plain && filters_in_bytes(level->image.format);
    const texel_pair x = pair_along(in, level, 0, in_bytes), y = pair_along(in, level, 1, in_bytes);
    lane texels[4][4] = {0};
    ET_UNROLL
    for (int corner = 0; corner < 4; corner++)
        read(in, level, corner % 2 ? x.second : x.first, corner / 2 ? y.second : y.first, texels[corner]);
    EACH_CHANNEL(c, in)
    result[c].value = linear_filter(
        (const vfloat[]){texels[0][c].value, texels[1][c].value, texels[2][c].value, texels[3][c].value},
        x.weight, y.weight, in_bytes, level->conversion.unorm);
}

/* Outside the image it gives 0, as Direct3D does. */
ET_INLINE void fetch(const request *in, const et_slot *level, lane texel[4])
{
    const vint x = (vint)in->coordinate[0].value, y = (vint)in->coordinate[1].value;
    const vint column = vint_clamp(x, 0, level->image.width - 1),
               row = vint_clamp(y, 0, level->image.height - 1);
    read(in, level, column, row, texel);
    EACH_CHANNEL(c, in)
    texel[c] = choose(vint_equal((x ^ column) | (y ^ row), vint_splat(0)), texel[c], lane_const(0));
}

ET_INLINE lane level_from_slopes(const lane slopes[4])
{
    const lane across = lane_add(lane_square(slopes[0]), lane_square(slopes[1])),
               up = lane_add(lane_square(slopes[2]), lane_square(slopes[3]));
    return lane_exact(exact_log2(lane_at_least(lane_max(across, up), 0x1p-64f).value) * 0.5f);
}

#endif

ET_NOINLINE void sample_level(const request *in, int level, et_filter filter, lane texel[4])
{
    if (filter == ET_FILTER_LINEAR && !in->lookup->is_integer)
        sample_linear(in, &in->image->levels[level], texel);
    else
        sample_nearest(in, &in->image->levels[level], texel);
}

/* What a lane may get from any of the levels that it may read. */
typedef struct alternatives {
    lane texel[4];
    vmask has_one;
} alternatives;

ET_INLINE void add_alternative(const request *in, alternatives *all, vmask lanes, const lane texel[4])
{
    EACH_CHANNEL(c, in)
    all->texel[c] =
        choose(lanes, hull(choose(all->has_one, all->texel[c], texel[c]), texel[c], !in->lookup->is_integer),
               all->texel[c]);
    all->has_one = mask_or(all->has_one, lanes);
}

/* The level of detail, before it is clamped to the levels that exist. One that is undefined may be any. */
ET_INLINE lane level_of_detail(const request *in, const lane operands[ET_LOOKUP_OPERANDS])
{
    const et_sampler *sampler = in->sampler;
    lane level = operands[ET_LOOKUP_LEVEL];
    if (in->lookup->has_gradients) {
        lane slopes[4];
        for (int i = 0; i < 4; i++)
            slopes[i] = lane_abs(
                lane_scale(operands[ET_LOOKUP_DU_DX + i], (float)side_along(in->image->levels, i % 2)));
        level = lane_add(level, level_from_slopes(slopes));
    }
    level = sampler->lod_bias != 0 ? lane_add(level, lane_const(sampler->lod_bias)) : level;
    const vmask is_number = vec_less_equal(lane_lower(level), lane_upper(level));
    const float least = sampler->clamps_lod ? sampler->min_lod : -ET_MAX_LEVELS,
                most = sampler->clamps_lod ? sampler->max_lod : ET_MAX_LEVELS;
    vfloat lower = vec_select(is_number, lane_lower(level), vec_splat(least)),
           upper = vec_select(is_number, lane_upper(level), vec_splat(most));
#if ET_RANGE
    const float steps = 1 / ET_ALLOWED(LEVEL);
    lower = vec_floor(lower * steps) / steps;
    upper = -vec_floor(-upper * steps) / steps;
#endif
    return lane_between(vec_clamp(lower, least, most), vec_clamp(upper, least, most));
}

/* Between two levels, at each end of the range of weights. */
ET_INLINE void add_blend_of_levels(const request *in, alternatives *all, vmask lanes, int level, lane detail)
{
    lane finer[4], coarser[4], blend[4] = {0};
    sample_level(in, level, in->sampler->min_filter, finer);
    const vfloat from = vec_clamp(lane_lower(detail) - (float)level, 0, 1),
                 to = vec_clamp(lane_upper(detail) - (float)level, 0, 1);
    if (!mask_any(mask_and(lanes, vec_less(vec_splat(0), to)))) {
        add_alternative(in, all, lanes, finer);
        return;
    }
    sample_level(in, level + 1, in->sampler->min_filter, coarser);
    EACH_CHANNEL(c, in)
    {
#if ET_RANGE
        const lane both = range_hull(finer[c], coarser[c]);
        blend[c] = with_filter_error(in, in->image->levels, c,
                                     range_mix(finer[c], coarser[c], (lane){from, to}), both, vec_splat(1));
#else
        blend[c].value = exact_mix(finer[c].value, coarser[c].value, from);
#endif
        blend[c] = choose(vec_less(vec_splat(0), to), blend[c], finer[c]);
    }
    add_alternative(in, all, lanes, blend);
}

static void sample_with_levels(const request *in, const lane operands[ET_LOOKUP_OPERANDS], lane texel[4])
{
    const et_sampler *sampler = in->sampler;
    const int last = sampler->mip_filter == ET_MIP_NONE ? 0 : in->image->level_count - 1;
    const bool blends = sampler->mip_filter == ET_MIP_LINEAR && !in->lookup->is_integer;
    const lane detail = level_of_detail(in, operands);
    const vmask is_magnified = vec_less_equal(lane_lower(detail), vec_splat(0)),
                is_minified = vec_less(vec_splat(0), lane_upper(detail));
    const lane held = lane_between(vec_clamp(lane_lower(detail), 0, (float)last),
                                   vec_clamp(lane_upper(detail), 0, (float)last));
    /* A tie between two levels may go either way, and goes to the finer here. */
    const vfloat first = blends ? vec_floor(lane_lower(held)) : -vec_floor(0.5f - lane_lower(held)),
                 final = blends     ? vec_floor(lane_upper(held))
                         : ET_RANGE ? vec_floor(lane_upper(held) + 0.5f)
                                    : first;
    alternatives all = {.has_one = mask_first(0)};
    if (mask_any(is_magnified)) {
        sample_level(in, 0, sampler->mag_filter, texel);
        add_alternative(in, &all, is_magnified, texel);
    }
    for (int level = 0; level <= last; level++) {
        const vfloat own = vec_splat((float)level);
        const vmask lanes =
            mask_and(is_minified, mask_and(vec_less_equal(first, own), vec_less_equal(own, final)));
        if (mask_any(lanes) && blends) {
            add_blend_of_levels(in, &all, lanes, level, lane_select(lane_known(lanes), held, lane_const(0)));
        } else if (mask_any(lanes)) {
            sample_level(in, level, sampler->min_filter, texel);
            add_alternative(in, &all, lanes, texel);
        }
    }
    memcpy(texel, all.texel, sizeof all.texel);
}

static void fetch_with_levels(const request *in, lane level, lane texel[4])
{
    const vint from = (vint)lane_lower(level), to = (vint)lane_upper(level);
    const lane nothing = undefined_value(!in->lookup->is_integer);
    alternatives all = {.has_one = mask_first(0)};
    add_alternative(
        in, &all,
        mask_or(vint_less(from, vint_splat(0)), vint_less(vint_splat(in->image->level_count - 1), to)),
        (const lane[]){nothing, nothing, nothing, nothing});
    for (int number = 0; number < in->image->level_count; number++) {
        const vmask lanes =
            mask_not(mask_or(vint_less(vint_splat(number), from), vint_less(to, vint_splat(number))));
        if (mask_any(lanes)) {
            fetch(in, &in->image->levels[number], texel);
            add_alternative(in, &all, lanes, texel);
        }
    }
    memcpy(texel, all.texel, sizeof all.texel);
}

/* Counter-clockwise from the upper left. */
static void gather(const request *in, lane texel[4])
{
    const int channel = __builtin_ctz(in->channels);
    for (int i = 0; i < 4; i++) {
        lane corner[4];
        gather_corner(in, in->image->levels, i == 1 || i == 2, i < 2, corner);
        texel[i] = corner[channel];
    }
}

static void look_up_in_general(const request *in, const et_register *places, int v, lane texel[4])
{
    lane operands[ET_LOOKUP_OPERANDS];
    for (int i = 0; i < ET_LOOKUP_OPERANDS; i++)
        operands[i] = *machine_at(machine_register(&in->worker->machine, places[i]), v);
    if (in->lookup->kind == ET_LOOKUP_GATHER)
        gather(in, texel);
    else if (in->lookup->kind == ET_LOOKUP_FETCH && !in->lookup->has_level)
        fetch(in, in->image->levels, texel);
    else if (in->lookup->kind == ET_LOOKUP_FETCH)
        fetch_with_levels(in, operands[ET_LOOKUP_LEVEL], texel);
    else if (in->lookup->has_level)
        sample_with_levels(in, operands, texel);
    else
        sample_level(in, 0, in->sampler->mag_filter, texel);
}

/* Takes the operands of vector v. False if none of its lanes needs a result. */
ET_INLINE bool take_operands(request *in, const machine_view views[ET_LOOKUP_LEVEL], int v)
{
    in->is_active = ET_RANGE ? lane_possibly(machine_active(&in->worker->machine, v)) : mask_first(ET_LANES);
    ET_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        in->coordinate[axis] = *machine_at(views[ET_LOOKUP_U + axis], v);
        in->offset[axis] = *machine_at(views[ET_LOOKUP_OFFSET_X + axis], v);
    }
    return !ET_RANGE || mask_any(in->is_active);
}

/* The registers of one instruction. */
typedef struct lookup_registers {
    const et_register *operands;
    machine_view views[ET_LOOKUP_LEVEL];
    lane *results[4]; /* NULL if unused */
} lookup_registers;

static void look_up_vector(request *in, const lookup_registers *at, int v)
{
    if (!take_operands(in, at->views, v))
        return;
    lane texel[4] = {0};
    in->reference = *machine_at(machine_register(&in->worker->machine, at->operands[ET_LOOKUP_REFERENCE]), v);
    look_up_in_general(in, at->operands, v, texel);
    ET_UNROLL
    for (int c = 0; c < 4; c++)
        if (at->results[c])
            at->results[c][v] = texel[c];
}

#include "shader/lookup_fast.h"

void ET_VARIANT(et_look_up)(et_machine *machine, const et_instruction *instruction)
{
    const et_lookup *lookup = &machine->program->lookups[instruction->immediate];
    const et_bound_resource *resources = worker_of(machine)->team->stage->bound->resources;
    /* Member by member, since clearing their vectors would cost as much as a small lookup. */
    request in;
    lookup_registers at;
    in.worker = worker_of(machine);
    in.lookup = lookup;
    in.image = &resources[lookup->image];
    in.sampler = lookup->sampler < 0 ? &FETCHING_SAMPLER : &resources[lookup->sampler].sampler;
    in.channels = 0;
    at.operands = instruction->operands + 4;
    for (int i = 0; i < ET_LOOKUP_LEVEL; i++)
        at.views[i] = machine_register(machine, at.operands[i]);
    for (int c = 0; c < 4; c++) {
        at.results[c] = instruction->operands[c].exists
                            ? machine_register(machine, instruction->operands[c]).first
                            : NULL;
        in.channels |= at.results[c] ? 1U << c : 0;
    }
    if (lookup->compares || lookup->kind == ET_LOOKUP_GATHER)
        in.channels = 1U << lookup->component;
    in.is_plain =
        !lookup->compares && in.sampler->wrap_u != ET_WRAP_BORDER && in.sampler->wrap_v != ET_WRAP_BORDER;
    if (ET_LANES >= 8 && look_up_quickly(&in, &at))
        return;
    for (int v = 0; v < machine->vectors; v++)
        look_up_vector(&in, &at, v);
}
