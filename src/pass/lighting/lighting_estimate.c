/* A shortcut for a target of 8 bits. An estimate of the colour in half the steps gives the formula's code,
 * unless it lies near the middle of two codes. The pixels where it does are gathered, and take the formula
 * together.
 *
 * The estimate needs no unit vector. With h = to_light + to_eye, |h|^2 = 2 + 2 to_light . to_eye, and for an
 * even shininess s the specular term is ((N . h)^2 / |h|^2)^(s / 2).
 *
 * In units of 2^-24, and for |N|^2 < 1.1, the formula and the estimate together err by at most:
 *
 *     diffuse            16
 *     attenuation        20, relative
 *     N . h / |h|        1.05 (24 / |h| + 12 / |h|^2 + 11), which is under 110 / |h|^2
 *     its power          s c^(s - 1) times that, and c^(s - 1) <= 2 (c^s + 2^-s)
 *     pow's own steps    (12 s + 16) c^s + 7, by lane/errors.def
 *     the last products and sums, and the store    18 + 2 a light, relative
 *
 * No term is negative, so a relative error of each is one of the colour. NaN fails every test here.
 *
 * The estimate also serves lighting_range_fast.c. With the widening of lane_range.h and its own roundings,
 * an end of the formula's range is further than that from the true value by at most:
 *
 *     to_light, to_eye   39 and 31, relative
 *     diffuse            56
 *     attenuation        90, relative
 *     N . h / |h|        1.05 (138 / |h| + 54), which is under 520 / |h|^2
 *     pow's own steps    (25 s + 32) c^s + 13
 *     decoding, and the last products and sums     28 + 4 a light, relative
 */
#include "pass/lighting/lighting_estimate.h"

#include "pass/lighting/lighting_run.h"
#include "raster/quads_inl.h"

enum {
    MAX_SHININESS = 128,
    USUAL_SHININESS = 8,
    DOUBTFUL_VECTORS = 8,
    DOUBTFUL_PIXELS = DOUBTFUL_VECTORS * ET_LANES,
    OPAQUE = -(1 << 24), /* the alpha of an rgba8 */
    /* Colours are summed in steps, of which so many make a code. A step is a little more than a unit. */
    CODE_STEPS = 1 << 16,
    WHITE_STEPS = 255 * CODE_STEPS
};

/* The errors above, gathered. `relative` takes in adding the error to the colour, and cutting both to whole
 * steps. */
typedef struct error_units {
    float diffuse, specular, relative, relative_a_light;
} error_units;

static const error_units EXACT_UNITS = {24, 336, 42 + 4, 2}, RANGE_UNITS = {96, 1540, 164, 6};

/* Within these nothing overflows, no denormal matters, and errors are of the first order. */
static const float MODERATE = 0x1p20f, LEAST_SQUARE = 0x1p-20f, GREATEST_SQUARE = 0x1p40f,
                   LEAST_HALFWAY_SQUARE = 0x1p-5f;

typedef struct vec3 {
    vfloat x, y, z;
} vec3;

/* N . to_light, |h|^2, and 1 / attenuation. */
typedef struct light_angles {
    vfloat diffuse, halfway, falloff;
} light_angles;

/* Of a light whose colour is 1. */
typedef struct light_share {
    vfloat diffuse, specular;
    vfloat error; /* in units; NaN where nothing bounds it */
} light_share;

/* A channel is its albedo, in codes, times `diffuse`, plus `specular`; that is in steps. */
typedef struct light_sum {
    vfloat diffuse[3], specular[3];
    vfloat error;
} light_sum;

/* Each step is taken for a whole run before the next, since the CPU can overlap few long chains of dependent
 * steps. */
typedef struct estimated_run {
    surface_run surface;
    run_materials materials;                                   /* unless both are read as bytes */
    vfloat inverse_distance[RUN_VECTORS], facing[RUN_VECTORS]; /* -2 / |P|, and N . P / 2 */
    light_angles angles[RUN_VECTORS];
    light_share shares[RUN_VECTORS];
    light_sum sums[RUN_VECTORS];
    vmask is_bounded[RUN_VECTORS], is_doubtful[RUN_VECTORS];
} estimated_run;

/* Pixels that wait for the formula: the bits of what it reads, and y << 16 | x. */
enum {
    POSITION_WORDS = 0,
    NORMAL_WORDS = 3,
    ALBEDO_WORDS = 6,
    AO_WORD = 9,
    PLACE_WORD,
    PIXEL_WORDS
};

typedef struct doubtful_pixels {
    int32_t words[PIXEL_WORDS][DOUBTFUL_PIXELS + ET_LANES];
    int count;
} doubtful_pixels;

ET_INLINE vfloat multiply_add(vfloat a, vfloat b, vfloat c)
{
#ifdef __FMA__
    return vec_fma(a, b, c);
#else
    return a * b + c;
#endif
}

ET_INLINE vec3 vec3_of(lane3 a)
{
    return (vec3){a.x.value, a.y.value, a.z.value};
}

ET_INLINE vfloat dot(vec3 a, vec3 b)
{
    return multiply_add(a.x, b.x, multiply_add(a.y, b.y, a.z * b.z));
}

/* One comparison of the bits, as an unsigned difference from those of the least. */
ET_INLINE vmask is_moderate(vfloat square)
{
    const uint32_t shift = (UINT32_C(1) << 31) - et_float_bits(LEAST_SQUARE);
    return vint_less((vint)((vuint)square + shift),
                     vint_splat((int32_t)(et_float_bits(GREATEST_SQUARE) + shift)));
}

ET_INLINE void find_eye(estimated_run *run, int i)
{
    const vec3 p = vec3_of(run->surface.position[i]), n = vec3_of(run->surface.normal[i]);
    const vfloat square = dot(p, p);
    run->inverse_distance[i] = -2.0f / vec_sqrt(square);
    run->facing[i] = dot(n, p) * 0.5f;
    run->is_bounded[i] = mask_and(is_moderate(square), vec_less(dot(n, n), vec_splat(1.1f)));
}

ET_INLINE void find_angles(const point_light *light, estimated_run *run, int i)
{
    const vec3 p = vec3_of(run->surface.position[i]);
    const vec3 offset = {light->position[0] - p.x, light->position[1] - p.y, light->position[2] - p.z};
    const vfloat square = dot(offset, offset), inverse = 1.0f / vec_sqrt(square);
    run->is_bounded[i] = mask_and(run->is_bounded[i], is_moderate(square));
    run->angles[i] =
        (light_angles){dot(vec3_of(run->surface.normal[i]), offset) * inverse,
                       multiply_add(dot(offset, p) * run->inverse_distance[i], inverse, vec_splat(2)),
                       multiply_add(square * light->linear, inverse,
                                    multiply_add(square, vec_splat(light->quadratic), vec_splat(1)))};
}

ET_INLINE vfloat whole_power(vfloat base, unsigned exponent)
{
    for (; exponent % 2 == 0; exponent /= 2)
        base *= base;
    vfloat power = base;
    while (exponent /= 2) {
        base *= base;
        power = exponent % 2 ? power * base : power;
    }
    return power;
}

ET_INLINE void find_shares(int shininess, error_units units, estimated_run *run)
{
    const float steepness = units.specular * (float)shininess,
                least_specular = et_bits_float((uint32_t)(127 - et_min(shininess, 64)) << 23);
    const vfloat zero = vec_splat(0), least = vec_splat(LEAST_HALFWAY_SQUARE);
    const int count = run->surface.count;
    for (int i = 0; i < count; i++) {
        const light_angles angles = run->angles[i];
        const vfloat attenuation = 1.0f / angles.falloff, inverse = 1.0f / vec_max(angles.halfway, least);
        const vfloat along =
            vec_max(multiply_add(run->facing[i], run->inverse_distance[i], angles.diffuse), zero);
        const vfloat specular = whole_power(along * along * inverse, (unsigned)shininess / 2);
        const vfloat error =
            multiply_add(specular + least_specular, inverse * steepness, vec_splat(units.diffuse));
        const vmask is_bounded = mask_and(run->is_bounded[i], vec_less(least, angles.halfway));
        run->shares[i] = (light_share){vec_max(angles.diffuse, zero) * attenuation, specular * attenuation,
                                       vec_select(is_bounded, error * attenuation, vec_splat(NAN))};
    }
}

ET_INLINE void share_light(const lighting_uniforms *uniforms, int index, error_units units,
                           estimated_run *restrict run)
{
    const point_light light = uniforms->lights[index];
    const int count = run->surface.count, shininess = (int)uniforms->call->settings->lighting.shininess;
    for (int i = 0; i < count; i++)
        find_angles(&light, run, i);
    if (shininess == USUAL_SHININESS)
        find_shares(USUAL_SHININESS, units, run);
    else
        find_shares(shininess, units, run);
}

/* -0 changes no sum, so adding to it takes no instruction. */
ET_INLINE light_sum ambient_sum(const et_lighting_settings *settings, vfloat ao, float white)
{
    const vfloat ambient = ao * (settings->ambient * (CODE_STEPS / white)), none = vec_splat(-0.0f);
    return (light_sum){{ambient, ambient, ambient}, {none, none, none}, none};
}

ET_INLINE float relative_error(const et_lighting_settings *settings, error_units units)
{
    return units.relative + units.relative_a_light * (float)settings->lights.rows;
}

ET_INLINE light_sum plus_light(light_sum sum, const point_light *light, light_share share)
{
    float brightest = 0;
    ET_UNROLL
    for (int c = 0; c < 3; c++) {
        sum.diffuse[c] = multiply_add(share.diffuse, vec_splat(light->color[c] * CODE_STEPS), sum.diffuse[c]);
        sum.specular[c] =
            multiply_add(share.specular, vec_splat(light->color[c] * WHITE_STEPS), sum.specular[c]);
        brightest = light->color[c] > brightest ? light->color[c] : brightest;
    }
    sum.error = multiply_add(share.error, vec_splat(brightest), sum.error);
    return sum;
}

/* Adds the error and half a code, so that the third byte of a channel is the greatest code that it may have.
 */
ET_INLINE light_sum raised(const et_lighting_settings *settings, light_sum sum)
{
    sum.error = vec_min(sum.error + relative_error(settings, EXACT_UNITS), vec_splat(CODE_STEPS / 2.0f));
    ET_UNROLL
    for (int c = 0; c < 3; c++)
        sum.specular[c] += sum.error + CODE_STEPS / 2.0f;
    return sum;
}

/* A code is in doubt where twice the error reaches back to the one before. */
ET_INLINE vint estimate_texels(light_sum sum, const vfloat albedo[3], vmask *is_doubtful)
{
    const int part = CODE_STEPS - 1;
    vint most[3];
    ET_UNROLL
    for (int c = 0; c < 3; c++)
        most[c] = vec_truncate(vec_min(multiply_add(albedo[c], sum.diffuse[c], sum.specular[c]),
                                       vec_splat((float)(WHITE_STEPS + part))));
    *is_doubtful = vint_less(vint_min(vint_min(most[0] & part, most[1] & part), most[2] & part),
                             vec_truncate(sum.error + sum.error));
    return most[0] >> 16 | (most[1] >> 8 & 0xff00) | (most[2] & 0xff0000) | OPAQUE;
}

/* For one light, and the usual formats. It stores every estimate, and returns a bit for each vector where
 * that may be wrong. */
ET_INLINE unsigned light_bytes(const lighting_job *job, estimated_run *restrict run)
{
    const lighting_uniforms *uniforms = &job->uniforms;
    const et_pass_call *call = uniforms->call;
    share_light(uniforms, 0, EXACT_UNITS, run);
    const et_lighting_settings settings = call->settings->lighting;
    const point_light light = uniforms->lights[0];
    const surface_run *surface = &run->surface;
    const run_row albedos = run_row_of(et_call_image(call, ET_BUFFER_ALBEDO), surface, 4),
                  ao = run_row_of(&job->ao->image, surface, 1),
                  lit = run_row_of(et_call_image(call, ET_BUFFER_LIT), surface, 4);
    unsigned doubtful = 0;
    for (int i = 0; i < surface->count; i++) {
        const vint words = vint_load(row_visit(albedos, i));
        const vfloat albedo[3] = {vec_from_int(words & 0xff), vec_from_int(words >> 8 & 0xff),
                                  vec_from_int(words >> 16 & 0xff)};
        const light_sum sum = ambient_sum(&settings, vec_from_int(vint_load_u8(row_visit(ao, i))), 255);
        vint_store(row_visit(lit, i),
                   estimate_texels(raised(&settings, plus_light(sum, &light, run->shares[i])), albedo,
                                   &run->is_doubtful[i]));
        doubtful |= (unsigned)mask_any(run->is_doubtful[i]) << i;
    }
    return doubtful;
}

ET_INLINE void sum_lights(const lighting_job *job, error_units units, estimated_run *restrict run)
{
    const lighting_uniforms *uniforms = &job->uniforms;
    const et_lighting_settings settings = uniforms->call->settings->lighting;
    const int count = run->surface.count;
    materials_read(job, &run->surface, &run->materials);
    for (int k = 0; k < settings.lights.rows; k++) {
        share_light(uniforms, k, units, run);
        const point_light light = uniforms->lights[k];
        for (int i = 0; i < count; i++)
            run->sums[i] =
                plus_light(k ? run->sums[i] : ambient_sum(&settings, run->materials.ao[i].x.value, 1), &light,
                           run->shares[i]);
    }
}

/* As light_bytes, for any lights and formats. */
ET_INLINE unsigned light_floats(const lighting_job *job, estimated_run *restrict run)
{
    const et_pass_call *call = job->uniforms.call;
    const et_lighting_settings settings = call->settings->lighting;
    const surface_run *surface = &run->surface;
    const int count = surface->count;
    sum_lights(job, EXACT_UNITS, run);
    const run_row lit = run_row_of(et_call_image(call, ET_BUFFER_LIT), surface, 4);
    unsigned doubtful = 0;
    for (int i = 0; i < count; i++) {
        const vec3 albedo = vec3_of(lane3_scale(run->materials.albedo[i], 255));
        vint_store(row_visit(lit, i),
                   estimate_texels(raised(&settings, run->sums[i]),
                                   (const vfloat[]){albedo.x, albedo.y, albedo.z}, &run->is_doubtful[i]));
        doubtful |= (unsigned)mask_any(run->is_doubtful[i]) << i;
    }
    return doubtful;
}

ET_INLINE lane3 waiting_lanes(const doubtful_pixels *pixels, int word, int first)
{
    return (lane3){{vec_load(pixels->words[word] + first)},
                   {vec_load(pixels->words[word + 1] + first)},
                   {vec_load(pixels->words[word + 2] + first)}};
}

ET_NOINLINE void settle(const lighting_uniforms *uniforms, doubtful_pixels *pixels)
{
    const et_pass_call *call = uniforms->call;
    const et_slot lit = call->buffers[ET_BUFFER_LIT];
    const int count = pixels->count;
    shaded_point points[DOUBTFUL_VECTORS], *point = points;
    for (int first = 0; first < count; first += ET_LANES, point++) {
        point->at = (lane_place){-1, -1, ET_LANES};
        point->position = waiting_lanes(pixels, POSITION_WORDS, first);
        point->normal = waiting_lanes(pixels, NORMAL_WORDS, first);
        point->albedo = waiting_lanes(pixels, ALBEDO_WORDS, first);
        start_color(call, (lane){vec_load(pixels->words[AO_WORD] + first)}, point);
    }
    ET_VARIANT(et_lighting_add_lights)(uniforms, points, point);
    int32_t texels[DOUBTFUL_PIXELS];
    for (int first = 0; first < count; first += ET_LANES) {
        const lane_sum *color = points[first / ET_LANES].color;
        const vpixel pixel = {{color[0].total, color[1].total, color[2].total, vec_splat(1)}};
        vint_store(texels + first,
                   pixels_encode(&et_formats[ET_FORMAT_RGBA8], pixel, lit.conversion).word[0]);
    }
    for (int k = 0; k < count; k++) {
        const int32_t place = pixels->words[PLACE_WORD][k];
        memcpy(pixel_address(&lit.image, place & 0xffff, place >> 16, 4), &texels[k], 4);
    }
    pixels->count = 0;
}

ET_INLINE void wait_for_formula(const estimated_run *run, int i, doubtful_pixels *restrict pixels)
{
    const lane_place at = place_in(&run->surface, i);
    const vec3 p = vec3_of(run->surface.position[i]), n = vec3_of(run->surface.normal[i]),
               albedo = vec3_of(run->materials.albedo[i]);
    const vfloat words[PIXEL_WORDS] = {p.x,
                                       p.y,
                                       p.z,
                                       n.x,
                                       n.y,
                                       n.z,
                                       albedo.x,
                                       albedo.y,
                                       albedo.z,
                                       run->materials.ao[i].x.value,
                                       (vfloat)(place_columns(at) | at.y << 16)};
    const int first = pixels->count;
    const vmask is_doubtful = run->is_doubtful[i];
    ET_UNROLL
    for (int word = 0; word < PIXEL_WORDS; word++)
        pixels->count = (int)(lanes_append(pixels->words[word] + first, is_doubtful, (vint)words[word]) -
                              pixels->words[word]);
}

static void estimate_run(const lighting_job *job, estimated_run *run, doubtful_pixels *doubtful)
{
    const lighting_uniforms *uniforms = &job->uniforms;
    const et_pass_call *call = uniforms->call;
    const et_slot *albedo = &call->buffers[ET_BUFFER_ALBEDO], *ao = job->resizes_ao ? NULL : job->ao;
    const bool reads_bytes = call->settings->lighting.lights.rows == 1 &&
                             albedo->image.format == ET_FORMAT_RGBA8 && ao &&
                             ao->image.format == ET_FORMAT_R8;
    ET_EACH_BIT (i, reads_bytes ? light_bytes(job, run) : light_floats(job, run)) {
        /* Nothing bounds the background's error, so it is among these. */
        const vmask is_background = run->surface.is_background[i];
        if (mask_any(is_background)) {
            char *texels = pixel_address(et_call_image(call, ET_BUFFER_LIT),
                                         place_in(&run->surface, (int)i).x, run->surface.y, 4);
            vint_store(texels, vint_select(is_background, vint_splat(OPAQUE), vint_load(texels)));
            run->is_doubtful[i] = mask_and(run->is_doubtful[i], mask_not(is_background));
            if (!mask_any(run->is_doubtful[i]))
                continue;
        }
        if (reads_bytes) {
            run->materials.albedo[i] =
                lane_load(albedo, ET_FORMAT_RGBA8, place_in(&run->surface, (int)i)).xyz;
            run->materials.ao[i] = lane_load(ao, ET_FORMAT_R8, place_in(&run->surface, (int)i)).xyz;
        }
        wait_for_formula(run, (int)i, doubtful);
        if (doubtful->count > DOUBTFUL_PIXELS - ET_LANES)
            settle(uniforms, doubtful);
    }
}

/* et_surface_run_read, and then find_eye. The usual buffers are decoded in the time of its divisions. */
ET_INLINE bool surfaces_read(const et_pass_call *call, int x, int y, int count, estimated_run *restrict run)
{
    surface_run *surface = &run->surface;
    if (!surfaces_are_halves(call)) {
        const bool shows = ET_VARIANT(et_surface_run_read)(call, x, y, count, surface);
        for (int i = 0; shows && i < count; i++) {
            find_eye(run, i);
            run->is_bounded[i] = mask_and(run->is_bounded[i], mask_not(surface->is_background[i]));
        }
        return shows;
    }
    surface_run_move(surface, x, y, count);
    const run_row positions = run_row_of(et_call_image(call, ET_BUFFER_POSITION), surface, 8),
                  normals = run_row_of(et_call_image(call, ET_BUFFER_NORMAL), surface, 8);
    for (int i = 0; i < count; i++) {
        surface->position[i] = row_load(positions, i, ET_FORMAT_RGBA16F, ET_UNORM_MESA);
        surface->normal[i] = row_load(normals, i, ET_FORMAT_RGBA16F, ET_UNORM_MESA);
        surface->is_background[i] = lane3_is_zero(surface->position[i]).holds;
        find_eye(run, i);
    }
    return shows_surface(surface);
}

static void estimate_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const lighting_job *job = shared;
    const lighting_uniforms *uniforms = &job->uniforms;
    const et_pass_call *call = uniforms->call;
    const int rest = (tile.x1 - tile.x0) % ET_LANES, end = tile.x1 - rest;
    doubtful_pixels doubtful = {0};
    estimated_run run; /* not cleared, as it is large */
    surface_run_move(&run.surface, 0, 0, 0);
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < end; x += RUN_PIXELS) {
            const int count = et_min(RUN_VECTORS, (end - x) / ET_LANES);
            if (surfaces_read(call, x, y, count, &run))
                estimate_run(job, &run, &doubtful);
            else
                for (int i = 0; i < count; i++)
                    store_background(call, place_in(&run.surface, i));
        }
        if (rest)
            take_formula(uniforms, (lane_place){end, y, rest});
    }
    if (doubtful.count)
        settle(uniforms, &doubtful);
}

void ET_VARIANT(et_lighting_estimate_ranges)(const lighting_uniforms *uniforms, int x, int y, int count,
                                             color_estimate *restrict estimates)
{
    _Static_assert((int)ESTIMATE_VECTORS <= RUN_VECTORS, "they are one run");
    const et_pass_call *call = uniforms->call;
    const et_lighting_settings *settings = &call->settings->lighting;
    estimated_run run; /* not cleared, as it is large */
    surface_run_move(&run.surface, 0, 0, 0);
    if (!surfaces_read(call, x, y, count, &run)) {
        memset(estimates, 0, (size_t)count * sizeof *estimates);
        return;
    }
    const et_slot *ao = settings->ao == ET_AO_NONE ? NULL : &call->buffers[occlusion_buffer(settings)];
    sum_lights(&(lighting_job){.uniforms = *uniforms, .ao = ao}, RANGE_UNITS, &run);
    const vfloat zero = vec_splat(0), relative = vec_splat(relative_error(settings, RANGE_UNITS) * 0x1p-24f);
    for (int i = 0; i < count; i++) {
        const light_sum sum = run.sums[i];
        const vmask is_background = run.surface.is_background[i];
        const vec3 albedo = vec3_of(lane3_scale(run.materials.albedo[i], 255));
        const vfloat codes[3] = {albedo.x, albedo.y, albedo.z};
        /* One more unit covers denormals. */
        const vfloat error = vec_select(is_background, zero, (sum.error + 1) * 0x1p-24f);
        ET_UNROLL
        for (int c = 0; c < 3; c++) {
            const vfloat color = vec_select(is_background, zero,
                                            multiply_add(codes[c], sum.diffuse[c], sum.specular[c]) *
                                                (1 / (float)WHITE_STEPS));
            estimates[i].color[c] = color;
            estimates[i].margin[c] = multiply_add(color, relative, error);
        }
    }
}

static bool holds_fractions(const et_image *image)
{
    const et_number_kind kind = et_formats[image->format].kind;
    return !image->data || kind == ET_KIND_UNORM || kind == ET_KIND_SRGB;
}

bool ET_VARIANT(et_lighting_can_estimate)(const lighting_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const et_lighting_settings *settings = &call->settings->lighting;
    bool hold = et_call_image(call, ET_BUFFER_LIT)->format == ET_FORMAT_RGBA8 &&
                settings->ambient < MODERATE && settings->shininess >= 2 &&
                settings->shininess <= MAX_SHININESS && fmodf(settings->shininess, 2) == 0 &&
                holds_fractions(et_call_image(call, ET_BUFFER_ALBEDO)) &&
                holds_fractions(et_call_image(call, ET_BUFFER_AO)) &&
                holds_fractions(et_call_image(call, ET_BUFFER_AO_BLURRED));
    for (const point_light *light = uniforms->lights; light < uniforms->lights + settings->lights.rows;
         light++) {
        const float factors[] = {light->color[0], light->color[1], light->color[2], light->linear,
                                 light->quadratic};
        for (size_t i = 0; i < ET_COUNT_OF(factors); i++)
            hold = hold && factors[i] >= 0 && factors[i] < MODERATE;
    }
    return hold;
}

ET_SHORTCUT(et_lighting_estimate, const lighting_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    if (!ET_VARIANT(et_lighting_can_estimate)(uniforms))
        return ET_SHORTCUT_DECLINED;
    return light_runs(uniforms, 0.5 + 0.3 * call->settings->lighting.lights.rows, estimate_tile);
}
