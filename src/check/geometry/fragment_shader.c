/* Bounds on what gbuffer.frag writes for one triangle: interpolation, unit normals, and the texture. */
#include "check/geometry/tile.h"
#include "pass/gbuffer/encoding_inl.h"

/* The division by interpolated 1 / w that all of a fragment's attributes share. */
typedef struct perspective {
    const et_plane *plane;
    vfloat w;     /* at the pixel */
    vfloat error; /* of 1 / w */
    vfloat gain;  /* the greatest w within the radius; NaN if there is none */
} perspective;

ET_INLINE perspective perspective_of(const et_interpolant *inverse_w, const fragment *f)
{
    const vfloat q = plane_at(&inverse_w->plane, f), error = interpolant_error(inverse_w, f);
    const vfloat least = q - f->radius * plane_slope(&inverse_w->plane) - error;
    return (perspective){&inverse_w->plane, 1.0f / q, error + q * (RANGE_DIVISION_ULPS * RANGE_ULP),
                         vec_select(vec_less(vec_splat(0), least), 1.0f / least, vec_splat(NAN))};
}

/* A quotient of planes N / Q moves by exactly d . (grad N - value * grad Q) / Q' over a step d. */
ET_INLINE lane attribute_at(const et_interpolant *interpolant, const perspective *divisor, const fragment *f)
{
    const vfloat value = plane_at(&interpolant->plane, f) * divisor->w;
    const vfloat slope = vec_abs(interpolant->plane.per_x - value * divisor->plane->per_x) +
                         vec_abs(interpolant->plane.per_y - value * divisor->plane->per_y);
    const vfloat error =
        (f->radius * slope + interpolant_error(interpolant, f) + vec_abs(value) * divisor->error) *
        divisor->gain;
    const vfloat undefined = error * 0.0f; /* an infinite error bounds nothing */
    return (lane){value - error + undefined, value + error + undefined};
}

/* One axis of the texels that the sampler may read. */
typedef struct texture_axis {
    vint first, count;
    vfloat middle; /* of the coordinate's range, in texels from the centre of the first */
    vfloat moved;  /* how far from that the coordinate may be */
} texture_axis;

ET_INLINE texture_axis texture_axis_of(lane coordinate, int size, et_wrap wrap, float reach, float slack)
{
    const texel_span span = texels_in_reach(coordinate, size, wrap, reach + slack);
    const lane texel = lane_scale(coordinate, (float)size);
    vfloat middle = (texel.lower + texel.upper) * 0.5f - 0.5f;
    if (wrap == ET_WRAP_CLAMP)
        middle = vec_clamp(middle, 0, (float)(size - 1));
    const vmask is_bounded = vec_less(range_magnitude(texel), vec_splat(0x1p22f));
    return (texture_axis){
        span.first, vint_select(is_bounded, span.last - span.first + 1, vint_splat(MAX_SPAN_TEXELS + 1)),
        middle - vec_from_int(span.first), (texel.upper - texel.lower) * 0.5f + slack};
}

ET_INLINE vfloat texture_tent(const texture_axis *axis, int step)
{
    return vec_max(1.0f - vec_abs(axis->middle - (float)step), vec_splat(0));
}

ET_INLINE vint texture_texel(const texture_axis *axis, int step, int size, et_wrap wrap)
{
    return wrap_indices(axis->first + vint_min(vint_splat(step), axis->count - 1), size, wrap);
}

/* The least and the greatest of the texels in reach, and their blend at the middle. In codes, but for sRGB
 * colours, which are decoded. */
typedef struct texel_survey {
    const float *srgb; /* the value of each code; NULL for a texture that is linear */
    lane range[4];
    vfloat blend[4];
} texel_survey;

ET_INLINE void survey_add(texel_survey *survey, const et_image *image, vint x, vint y, vfloat weight)
{
    int32_t words[ET_LANES];
    for (int i = 0; i < ET_LANES; i++)
        memcpy(&words[i], pixel_address(image, x[i], y[i], 4), 4);
    ET_UNROLL
    for (int channel = 0; channel < 4; channel++) {
        const vint code = vint_load(words) >> 8 * channel & 255;
        const vfloat value =
            survey->srgb && channel < 3 ? vec_gather(survey->srgb, code) * 255.0f : vec_from_int(code);
        lane *range = &survey->range[channel];
        *range = (lane){vec_min(range->lower, value), vec_max(range->upper, value)};
        survey->blend[channel] += weight * value;
    }
}

/* `moved` is the sum over both axes of how far the coordinate may be from the middle, in texels. */
ET_INLINE lane filtered_range(const texel_survey *survey, int channel, vfloat moved)
{
    const lane range = survey->range[channel];
    /* A filter in bytes rounds by half a code along each axis. */
    const vfloat code = survey->srgb && channel < 3
                            ? storage_step(ET_FORMAT_RGBA8_SRGB, channel, range.upper / 255.0f) * 255.0f
                            : vec_splat(1);
    const vfloat error = (range.upper - range.lower) * moved + code;
    return (lane){vec_max(survey->blend[channel] - error, range.lower),
                  vec_min(survey->blend[channel] + error, range.upper)};
}

/* Lanes not `wanted` get any range. */
ET_NOINLINE void texture_bounds(const check_job *job, const et_texture *texture, et_filter filter, lane u,
                                lane v, vmask wanted, lane sample[4])
{
    const et_image *image = &texture->image;
    const bool is_linear = filter == ET_FILTER_LINEAR;
    const float reach = is_linear ? 0.5f : 0;
    const float slack =
        et_allowed_under(ET_ALLOWED_TEXEL, job->call->settings->verify.allow == ET_ALLOW_VULKAN_MINIMUM);
    const texture_axis across = texture_axis_of(u, image->width, texture->wrap_u, reach, slack),
                       up = texture_axis_of(v, image->height, texture->wrap_v, reach, slack);
    const vmask surveyed =
        mask_and(wanted, vint_less(vint_max(across.count, up.count), vint_splat(MAX_SPAN_TEXELS + 1)));
    texel_survey survey;
    survey.srgb = image->format == ET_FORMAT_RGBA8_SRGB ? job->srgb : NULL;
    for (int channel = 0; channel < 4; channel++) {
        survey.range[channel] = (lane){vec_select(surveyed, vec_splat(255), vec_splat(0)),
                                       vec_select(surveyed, vec_splat(0), vec_splat(255))};
        survey.blend[channel] = vec_splat(0);
    }
    for (int row = 0; mask_any(mask_and(surveyed, vint_less(vint_splat(row), up.count))); row++) {
        const vint y = texture_texel(&up, row, image->height, texture->wrap_v);
        for (int column = 0; mask_any(mask_and(surveyed, vint_less(vint_splat(column), across.count)));
             column++)
            survey_add(&survey, image, texture_texel(&across, column, image->width, texture->wrap_u), y,
                       texture_tent(&across, column) * texture_tent(&up, row));
    }
    for (int channel = 0; channel < 4; channel++) {
        lane range = survey.range[channel];
        if (is_linear)
            range = lane_select(lane_known(surveyed),
                                filtered_range(&survey, channel, across.moved + up.moved), range);
        range = (lane){range.lower / 255.0f, range.upper / 255.0f};
        if (survey.srgb && channel < 3)
            range = channel_range(ET_FORMAT_RGBA8_SRGB, channel, range.lower, range.upper);
        sample[channel] = range_widen(range.lower, range.upper, RANGE_DIVISION_ULPS);
    }
}

/* Whether a step of one pixel is more than one texel. OpenGL and Vulkan let its length be anything from its
 * greater component to the sum of the two, and take it anywhere in the pixel's quad. */
ET_INLINE lane_mask is_minified(const surface *s, const perspective *divisor, const fragment *f)
{
    const et_image *image = &s->draw->texture->image;
    vfloat across[2], up[2], rounding = vec_splat(0);
    for (int axis = 0; axis < 2; axis++) {
        const et_interpolant *uv = &s->attributes.uv[axis];
        const vfloat value = plane_at(&uv->plane, f) * divisor->w,
                     size = vec_splat((float)(axis ? image->height : image->width));
        across[axis] = vec_abs(uv->plane.per_x - value * divisor->plane->per_x) * divisor->w * size;
        up[axis] = vec_abs(uv->plane.per_y - value * divisor->plane->per_y) * divisor->w * size;
        rounding += 4 * (interpolant_error(uv, f) + vec_abs(value) * divisor->error) * divisor->gain * size;
    }
    const vfloat least = vec_max(vec_max(across[0], across[1]), vec_max(up[0], up[1])),
                 greatest = vec_max(across[0] + across[1], up[0] + up[1]);
    /* Perspective changes the step within the quad, and snapping stretches the triangle. */
    const vfloat doubt =
        8 * (plane_slope(divisor->plane) * divisor->gain + f->radius * f->thinness) + 1.0f / 16;
    const vmask is_known = vec_less(doubt, vec_splat(1));
    return (lane_mask){
        mask_and(is_known, vec_less(1 + rounding, least * (1 - doubt))),
        mask_not(mask_and(is_known, vec_less(greatest * (1 + doubt) + rounding, vec_splat(1))))};
}

ET_INLINE void base_color(const check_job *job, const surface *s, const perspective *divisor,
                          const fragment *f, lane sample[4])
{
    const et_texture *texture = s->draw->texture;
    const lane u = attribute_at(&s->attributes.uv[0], divisor, f),
               v = attribute_at(&s->attributes.uv[1], divisor, f);
    texture_bounds(job, texture, texture->filter, u, v, f->covers.possibly, sample);
    if (!et_texture_has_two_filters(texture))
        return;
    const lane_mask uses_min_filter = is_minified(s, divisor, f);
    lane minified[4];
    texture_bounds(job, texture, texture->min_filter, u, v,
                   mask_and(f->covers.possibly, uses_min_filter.possibly), minified);
    for (int channel = 0; channel < 4; channel++)
        sample[channel] = lane_select(uses_min_filter, minified[channel], sample[channel]);
}

/* A component of a unit vector rises with its own, and shrinks as the others grow. Bounding the length
 * apart from it would be far wider. `others` is the sum of their squares. */
ET_INLINE lane unit_component(lane own, lane others)
{
    const vfloat zero = vec_splat(0);
    const vfloat beside_lower = vec_select(vec_less(own.lower, zero), others.lower, others.upper),
                 beside_upper = vec_select(vec_less(zero, own.upper), others.lower, others.upper);
    return range_widen(own.lower / vec_sqrt(own.lower * own.lower + beside_lower),
                       own.upper / vec_sqrt(own.upper * own.upper + beside_upper), 2 * RANGE_RSQRT_ULPS);
}

ET_INLINE void range_normalize(lane vector[3])
{
    lane squares[3];
    ET_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const vfloat least = vec_max(vec_max(vector[axis].lower, -vector[axis].upper), vec_splat(0));
        const vfloat greatest = range_magnitude(vector[axis]);
        squares[axis] = (lane){least * least, greatest * greatest};
    }
    const vmask has_length =
        mask_and(vec_less(vec_splat(0x1p-120f), squares[0].lower + squares[1].lower + squares[2].lower),
                 vec_less(squares[0].upper + squares[1].upper + squares[2].upper, vec_splat(0x1p120f)));
    ET_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const lane next = squares[(axis + 1) % 3], last = squares[(axis + 2) % 3];
        vector[axis] = range_where(has_length, unit_component(vector[axis], (lane){next.lower + last.lower,
                                                                                   next.upper + last.upper}));
    }
}

ET_NOINLINE void varying_albedo(const check_job *job, const surface *s, const fragment *f, lane albedo[4])
{
    const perspective divisor = perspective_of(&s->attributes.inverse_w, f);
    const et_draw *draw = s->draw;
    for (int channel = 0; channel < 4; channel++)
        albedo[channel] =
            draw->mesh.colors.data
                ? lane_scale(attribute_at(&s->attributes.color[channel], &divisor, f), draw->color[channel])
                : lane_const(draw->color[channel]);
    if (!draw->texture)
        return;
    lane sample[4];
    base_color(job, s, &divisor, f, sample);
    for (int channel = 0; channel < 4; channel++)
        albedo[channel] = lane_mul(albedo[channel], sample[channel]);
}

ET_INLINE void shade_output(const check_job *job, et_buffer buffer, const surface *s,
                            const perspective *divisor, const fragment *f, lane value[4])
{
    const et_settings *settings = job->call->settings;
    value[3] = lane_const(1);
    if (buffer == ET_BUFFER_POSITION || buffer == ET_BUFFER_NORMAL) {
        const et_interpolant *vector =
            buffer == ET_BUFFER_NORMAL ? s->attributes.normal : s->attributes.position;
        ET_UNROLL
        for (int axis = 0; axis < 3; axis++)
            value[axis] = attribute_at(&vector[axis], divisor, f);
        if (buffer == ET_BUFFER_NORMAL) {
            for (int axis = 0; s->is_turned && axis < 3; axis++)
                value[axis] = lane_neg(value[axis]);
            range_normalize(value);
        } else if (!position_is_plain(settings)) {
            lane4 texel;
            position_texels(settings, &job->call->camera, &(lane3){value[0], value[1], value[2]}, 1, &texel);
            memcpy(value, &texel, sizeof texel);
        }
        if (buffer == ET_BUFFER_NORMAL && settings->normal.encoding != ET_NORMAL_SIGNED) {
            const lane3 normal = encoded(settings->normal.encoding, (lane3){value[0], value[1], value[2]});
            memcpy(value, &normal, sizeof normal);
        }
    } else if (buffer == ET_BUFFER_ALBEDO) {
        for (int channel = 0; channel < 4; channel++)
            value[channel] = lane_const(s->draw->color[channel]);
        if (s->draw->mesh.colors.data || s->draw->texture)
            varying_albedo(job, s, f, value);
    } else if (buffer != ET_BUFFER_DEPTH) {
        integer_to_halves(vint_splat((int32_t)(buffer == ET_BUFFER_ID ? s->id : s->section)), value);
    } else if (settings->depth.encoding == ET_DEPTH_LINEAR) {
        const lane z = attribute_at(&s->attributes.position[2], divisor, f);
        value[0] = job->call->camera.toward_eye > 0 ? lane_neg(z) : z;
    } else {
        value[0] = f->depth;
    }
}

void ET_VARIANT(et_fragment_shade)(const check_job *job, unsigned outputs, const surface *s,
                                   const fragment *f, lane *restrict values)
{
    const perspective divisor = perspective_of(&s->attributes.inverse_w, f);
    ET_EACH_BIT (k, outputs)
        shade_output(job, job->outputs[k].buffer, s, &divisor, f, values + job->outputs[k].first_channel);
}

lane_mask ET_VARIANT(et_fragment_alpha_test)(const check_job *job, const surface *s, const fragment *f)
{
    lane albedo[4];
    varying_albedo(job, s, f, albedo);
    return lane_less_equal(lane_const(s->draw->alpha_cutoff), albedo[3]);
}
