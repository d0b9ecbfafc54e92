/* The bounds of a store, against the table's rules worked out in doubles, which hold these products exactly.
 */
#define ET_LANES 4
#define ET_RANGE 1

#include "check/geometry/pixels_fast.h"
#include "check/verify/ranges.h"
#include "sample/target.h"
#include "support/random.h"
#include "verify/fixtures.h"

typedef struct bounds {
    double lower, upper;
} bounds;

static const et_conversion NEAREST = {ET_HALF_NEAREST, ET_UNORM_D3D11};

/* Codes in order of value; for a float, the value itself. */
static double rank_of(const et_format_info *format, int channel, uint32_t code)
{
    const int bits = format->bits[channel];
    if (format->kind == ET_KIND_FLOAT)
        return et_texel_decode(format, channel, code, ET_UNORM_D3D11);
    return format->kind == ET_KIND_SNORM && code >> (bits - 1) ? code - ldexp(1, bits) : code;
}

static bounds legal_codes(const et_format_info *format, int channel, double value, bool is_minimum,
                          double slack)
{
    const int bits = format->bits[channel];
    const bool is_signed = format->kind == ET_KIND_SNORM,
               is_srgb = format->kind == ET_KIND_SRGB && channel < 3;
    const double largest = ldexp(1, bits - is_signed) - 1, clamped = fmin(fmax(value, -is_signed), 1);
    const double scaled = is_srgb && clamped < 1 ? et_linear_to_srgb(clamped) * largest : clamped * largest;
    const double error = (format->kind == ET_KIND_SRGB ? 0.7 : 0.6) + slack;
    if (is_minimum || format->bits[0] == 10 || bits == 24)
        return is_srgb ? (bounds){floor(scaled - slack), ceil(scaled + slack)}
                       : (bounds){floor(scaled), ceil(scaled)};
    const bounds codes = {ceil(scaled - error), floor(scaled + error)};
    const double through_half =
        rint(et_half_to_float(et_float_to_half((float)clamped, ET_HALF_TOWARD_ZERO)) * largest);
    return bits == 8 && !is_srgb ? (bounds){fmin(codes.lower, through_half), fmax(codes.upper, through_half)}
                                 : codes;
}

/* Bisects the codes for the two values around the magnitude. */
static bounds legal_floats(const et_format_info *format, int channel, double value, bool is_minimum)
{
    const int bits = format->bits[channel];
    if (bits == 32)
        return (bounds){value, value};
    const double magnitude = bits == 16 ? fabs(value) : fmax(value, 0);
    uint32_t low = 0;
    for (uint32_t high = et_texel_encode(format, channel, INFINITY, NEAREST) + 1; high - low > 1;)
        *(rank_of(format, channel, (low + high) / 2) <= magnitude ? &low : &high) = (low + high) / 2;
    const double below = rank_of(format, channel, low);
    const double above = below == magnitude ? below : rank_of(format, channel, low + 1);
    const double toward = magnitude < 0x1p-14 ? 0 : below, middle = (below + fmin(above, 65536)) / 2;
    const bool goes_up = bits < 16 || is_minimum || magnitude > middle || (magnitude == middle && low % 2);
    const double away = goes_up ? above : below;
    return value < 0 && bits == 16 ? (bounds){-away, -toward} : (bounds){toward, away};
}

/* Most lie on a value of the format, or halfway or 0.6 of the way to the next, give or take a few floats. */
static float awkward_value(test_random *random, const et_format_info *format, int channel)
{
    if (random_below(random, 8) == 0)
        return random_hostile(random);
    const uint32_t code = random_bits(random) >> (32 - format->bits[channel]) >> 6 * random_below(random, 2);
    const double held = et_texel_decode(format, channel, code, ET_UNORM_D3D11);
    const double shares[] = {0, 0, 0.4, 0.5, 0.6, 0.0005, 0.9995, random_between(random, 0, 1)};
    float value = (float)(held + shares[random_below(random, 8)] * et_texel_step(format, channel, held));
    const float direction = random_below(random, 2) ? INFINITY : -INFINITY;
    for (int steps = random_below(random, 3); steps > 0; steps--)
        value = nextafterf(value, direction);
    return value;
}

static void expect_inverse_accepts(const et_slot *slot, const void *pixel, int channel, float value)
{
    const et_format_info *format = et_format_describe(slot->image.format);
    const vwords words = words_load(pixel, format->bytes, 1);
    const lane accepted = channel_stored_from(format, channel, &words, &slot->allowance).accepted;
    /* The bounds of 8 bits take in their own rounding, and that of the sRGB curve. */
    const float slack = channel_is_srgb(format, channel) ? value * 1e-4f + 1e-7f
                        : format->bits[channel] == 8     ? 5e-7f
                                                         : 0;
    EXPECT((accepted.lower[0] <= value && value <= accepted.upper[0]) ||
               (accepted.lower[0] <= value + slack && value - slack <= accepted.upper[0]),
           "%s: %a may be stored as a code that accepts only %a to %a", format->name, value,
           accepted.lower[0], accepted.upper[0]);
}

static bounds stored_bounds(const et_settings *settings, et_format id, int channel, float value)
{
    const et_format_info *format = et_format_describe(id);
    uint32_t pixels[2][4];
    const et_slot slot =
        et_ranges_slot(settings, (et_image){pixels[0], 1, 1, 0, id}, (et_image){pixels[1], 1, 1, 0, id});
    lane_store(&slot, ET_FORMAT_RGBA8, (lane_place){0, 0, 1}, lane4_splat(lane_const(value)));
    for (int side = 0; side < 2 && !isnan(value); side++)
        expect_inverse_accepts(&slot, pixels[side], channel, value);
    return (bounds){rank_of(format, channel, et_texel_code(format, pixels[0], channel)),
                    rank_of(format, channel, et_texel_code(format, pixels[1], channel))};
}

static bool holds(bounds outer, bounds inner)
{
    return outer.lower <= inner.lower && inner.upper <= outer.upper;
}

static void expect_exact_bounds(const et_format_info *format, int channel, float value, bool is_minimum,
                                bounds found)
{
    const bool is_float = format->kind == ET_KIND_FLOAT;
    const double slack = format->kind == ET_KIND_SRGB          ? 0.003
                         : format->bits[0] == 8 && !is_minimum ? 0x1p-14
                                                               : 1e-7;
    const bounds least = is_float ? legal_floats(format, channel, value, is_minimum)
                                  : legal_codes(format, channel, value, is_minimum, 0);
    const bounds most = is_float ? least : legal_codes(format, channel, value, is_minimum, slack);
    EXPECT(holds(found, least) && holds(most, found),
           "%s, channel %d, minimum %d: %a gives %.9g to %.9g, not %.9g to %.9g", format->name, channel,
           is_minimum, value, found.lower, found.upper, least.lower, least.upper);
    for (int rule = 0; rule < 4; rule++) {
        const et_conversion conversion = {rule % 2 ? ET_HALF_NEAREST : ET_HALF_TOWARD_ZERO,
                                          rule / 2 ? ET_UNORM_D3D11 : ET_UNORM_MESA};
        const double own = rank_of(format, channel, et_texel_encode(format, channel, value, conversion));
        EXPECT(holds(found, (bounds){own, own}), "%s: Etalon stores %a as %.9g, beyond %.9g to %.9g",
               format->name, value, own, found.lower, found.upper);
    }
}

TEST_EACH(a_store_is_bounded_by_the_outermost_legal_values, ET_FORMAT_R32UI - ET_FORMAT_R8)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const et_format id = (et_format)(ET_FORMAT_R8 + turn);
    const et_format_info *format = et_format_describe(id);
    et_settings typical = settings_from(""), minimum = settings_from("verify.allow=vulkan-minimum");
    test_random random = {(uint64_t)turn};
    for (int i = 0; i < 4000; i++) {
        const int channel = random_below(&random, format->channels);
        const float value = awkward_value(&random, format, channel);
        if (fpclassify(value) == FP_SUBNORMAL) /* kernels flush them */
            continue;
        const bounds narrow = stored_bounds(&typical, id, channel, value),
                     wide = stored_bounds(&minimum, id, channel, value);
        if (isnan(value)) {
            const bounds all = {legal_codes(format, channel, -1, true, 0).lower,
                                legal_codes(format, channel, 1, true, 0).upper};
            EXPECT(format->kind == ET_KIND_FLOAT ? isnan(narrow.lower) : holds(narrow, all), "%s bounds NaN",
                   format->name);
            continue;
        }
        expect_exact_bounds(format, channel, value, false, narrow);
        expect_exact_bounds(format, channel, value, true, wide);
        EXPECT(holds(wide, narrow), "%s: vulkan-minimum is the stricter at %a", format->name, value);
    }
    et_settings_release(&typical);
    et_settings_release(&minimum);
}

TEST_EACH(adding_to_the_bits_of_a_half_finds_what_may_be_stored_as_it, 4)
{
    const et_allowance allowance = {.rounds_away = turn & 1, .flushes = turn & 2};
    int inner = 0, differing = 0;
    for (int32_t code = 0; code <= UINT16_MAX; code++) {
        vfloat halves[2];
        vec_from_halves(vint_splat(code), halves);
        if (!halves_are_inner(halves[0]))
            continue;
        const stored_value fast = inner_halves_stored_from(halves[0], &allowance),
                           plain = small_float_stored_from(16, halves[0], &allowance);
        inner++;
        differing += fast.accepted.lower[0] != plain.accepted.lower[0] ||
                     fast.accepted.upper[0] != plain.accepted.upper[0] ||
                     fast.sole.lower[0] != plain.sole.lower[0] || fast.sole.upper[0] != plain.sole.upper[0];
    }
    EXPECT(inner == 2 * (30 * 1024 - 2), "%d halves are inner", inner);
    ck_assert_int_eq(differing, 0);
}

TEST(no_row_is_stricter_under_vulkan_minimum)
{
    for (const et_allowed_error *row = et_allowed_errors; row < et_allowed_errors + ET_ALLOWED_COUNT; row++)
        EXPECT(row->typical <= row->vulkan_minimum && row->source[0], "row %s", row->name);
}

TEST_EACH(own_output_is_legal_in_every_format, ET_FORMAT_R32UI - ET_FORMAT_R8)
{
    const et_format_info *format = et_format_describe((et_format)(ET_FORMAT_R8 + turn));
    const bool is_color = format->channels >= 3;
    for (int variant = 0; variant < 4; variant++) {
        char settings[ET_MAX_SENTENCE_BYTES];
        (void)snprintf(settings, sizeof settings,
                       "size=53x40 ssao.samples=8 lighting.ao=raw format.%s=%s %s %s",
                       is_color ? "lit" : "ao", format->name,
                       variant % 2 ? "storage.half=nearest storage.unorm=d3d11" : "",
                       variant / 2 ? "verify.allow=vulkan-minimum" : "");
        capture taken =
            capture_room(settings, (uint64_t)turn, true, SURFACE | BUFFER(ALBEDO) | BUFFER(AO) | BUFFER(LIT));
        expect_legal(&taken, settings);
        capture_free(&taken);
    }
}

/* SwiftShader's conversion to a half gives NaN for all that is above 65519 (Half in Reactor.cpp). */
TEST(nan_in_place_of_infinity_fails_and_the_result_says_what_was_legal)
{
    const char *settings =
        "size=32x20 depth.encoding=linear camera.far=inf format.depth=r16f verify.diagnose=false";
    capture taken = capture_room(settings, 1, false, BUFFER(DEPTH));
    ck_assert(isinf(image_get(&taken.images.of[ET_BUFFER_DEPTH], 0, 19, 0)));
    image_set(&taken.images.of[ET_BUFFER_DEPTH], 0, 19, NAN, 0, 0, 1);
    test_scene room = scene_room(1, 3);
    const et_scene objects = {room.scene.draws + 1, room.scene.draw_count - 1};
    et_context *context = context_new(ET_ISA_BEST, 1);
    et_verification *verification;
    EXPECT_OK(
        et_verify(context, &(et_inputs){&taken.settings, &objects, taken.images}, &verification, &error));
    const et_buffer_result *depth = &verification->buffers[ET_BUFFER_DEPTH];
    ck_assert_uint_eq(depth->outside, 1);
    ck_assert(isnan(depth->worst.value) && isinf(depth->worst.lower) && isinf(depth->worst.upper));
    et_verification_destroy(verification);
    et_context_destroy(context);
    scene_free(&room);
    capture_free(&taken);
}
