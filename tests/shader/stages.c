/* What surrounds a shader: triangles, interpolation, blending, and a dispatch's images. */
#include "gl/twin.h"
#include "shader/compiled.h"
#include "shader/rig.h"
#include "support/random.h"
#include "support/test.h"

/* Holds the reference and llvmpipe to the ranges, and returns the share of those that are narrow. */
static double check_against_llvmpipe(rig *in, double width)
{
    const et_buffer_set targets = rig_link(in);
    et_bounds bounds = bounds_everywhere(&in->inputs, targets);
    et_images own = render_everywhere(&in->inputs, targets), driver = twin_render(&in->inputs, targets);
    expect_within(&own, &bounds, targets, width, "Etalon");
    const double narrow = expect_within(&driver, &bounds, targets, width, "llvmpipe");
    images_free(&own);
    images_free(&driver);
    et_bounds_release(&bounds);
    rig_release(in);
    return narrow;
}

static void use_triangles(rig *in, et_attribute *attribute, const double *positions, bool is_clipped)
{
    static et_shader_code vertex, fragment;
    if (!vertex.words) {
        vertex = compiled(
            "mesh.vert", ET_SHADER_VERTEX,
            "#version 330\nin vec4 position; out vec2 uv; noperspective out float along; flat out int "
            "first;\n"
            "void main() { gl_Position = position; uv = position.xy; along = position.w; first = 3; }");
        fragment = compiled(
            "mesh.frag", ET_SHADER_FRAGMENT,
            "#version 330\nflat in int first; noperspective in float along; in vec2 uv; out vec4 color;\n"
            "uniform bool is_clipped; /* llvmpipe 22 makes NaN of some clipped noperspective inputs */\n"
            "void main() { color = vec4(uv, (is_clipped ? 0.0 : along) + float(first) * gl_FragCoord.w, "
            "dFdy(uv.y) + "
            "gl_FragCoord.z); }");
    }
    *attribute = (et_attribute){"position", positions, 4};
    in->draw.vertex = vertex;
    in->draw.fragment = fragment;
    in->draw.attributes = attribute;
    in->draw.attribute_count = 1;
    in->draw.vertex_count = 6;
    static const double truths[] = {0, 1};
    rig_uniform(in, "is_clipped", &truths[is_clipped], 1);
}

TEST(two_triangles_cover_each_pixel_of_their_diagonal_once)
{
    static const double quad[] = {-1, -1, 0, 1, 1, -1, 0, 1, 1,  1, 0, 1,
                                  -1, -1, 0, 1, 1, 1,  0, 1, -1, 1, 0, 1};
    rig in;
    et_attribute attribute;
    rig_start(&in, "size=40x40", ET_FORMAT_RGBA32F);
    use_triangles(&in, &attribute, quad, false);
    const et_blend_function add = {ET_FACTOR_ONE, ET_FACTOR_ONE, ET_BLEND_ADD};
    in.draw.targets[0].blend = (et_blend){.is_enabled = true, .color = add, .alpha = add};
    in.draw.targets[0].is_cleared = true;
    ck_assert_double_eq(check_against_llvmpipe(&in, 1e-5), 1);
}

TEST(triangles_in_perspective_are_interpolated_and_clipped)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        test_random random = {seed};
        double positions[6][4];
        for (int i = 0; i < 6; i++) {
            positions[i][3] = (double)random_between(&random, 0.7f, 2);
            for (int axis = 0; axis < 3; axis++)
                positions[i][axis] =
                    (double)random_between(&random, -1, 1) * (seed % 2 ? 1.4 : 1) * positions[i][3];
        }
        rig in;
        et_attribute attribute;
        rig_start(&in, "size=53x37", ET_FORMAT_RGBA32F);
        use_triangles(&in, &attribute, positions[0], seed % 2);
        in.draw.targets[0].is_cleared = true;
        ck_assert_double_gt(check_against_llvmpipe(&in, 0.05), 0.9);
    }
}

TEST(the_blender_has_every_factor_and_equation)
{
    static const et_format formats[] = {ET_FORMAT_RGBA8,     ET_FORMAT_RGBA16F, ET_FORMAT_RGBA8_SRGB,
                                        ET_FORMAT_R8,        ET_FORMAT_RGBA32F, ET_FORMAT_RGB10A2,
                                        ET_FORMAT_R11G11B10F};
    const et_shader_code fragment = compiled(
        "layer.frag", ET_SHADER_FRAGMENT,
        "#version 330\nuniform sampler2D layer; out vec4 color;\n"
        "void main() { color = texelFetch(layer, ivec2(gl_FragCoord.xy), 0); if (color.g > 1.0) discard; }");
    test_random random = {1};
    for (int i = 0; i < 35; i++) {
        const et_format format = formats[(size_t)i % ET_COUNT_OF(formats)];
        rig in;
        rig_start(&in, "size=19x9", format);
        in.draw.fragment = fragment;
        rig_texture(&in, "layer", random_texture((uint64_t)i, 19, 9, ET_FORMAT_RGBA32F, -0.1f, 1.1f),
                    (et_sampler){0});
        rig_supply(&in, in.draw.targets[0].over = "before",
                   random_texture((uint64_t)i + 99, 19, 9, format, 0, 1));
        et_blend *blend = &in.draw.targets[0].blend;
        *blend = (et_blend){
            .is_enabled = true, .constant = {0.2f, 0.9f, 0.5f, 0.3f}, .kept_channels = i % 6 ? 0 : 2};
        for (int is_alpha = 0; is_alpha < 2; is_alpha++) {
            et_blend_function *function = is_alpha ? &blend->alpha : &blend->color;
            function->source = (et_blend_factor)((i + 4 * is_alpha) % (ET_FACTOR_SRC_ALPHA_SATURATE + 1));
            function->destination = (et_blend_factor)random_below(&random, ET_FACTOR_SRC_ALPHA_SATURATE);
            function->equation = (et_blend_equation)(random_below(&random, 8) % (ET_BLEND_MAX + 1));
        }
        const double narrow = check_against_llvmpipe(&in, format == ET_FORMAT_R11G11B10F ? 0.25 : 0.04);
        EXPECT(narrow > 0.7, "case %d has only %g of its ranges narrow", i, narrow);
    }
}

typedef struct dispatched {
    et_image input, value, lower, upper;
} dispatched;

/* Runs `body` over 20x12 texels of r32f, in workgroups of 8x4. The images last until the test ends. */
static dispatched dispatch(const char *body, bool is_over_input)
{
    static rig in;
    static et_images own;
    static et_bounds bounds;
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        "#version 450\nlayout(local_size_x = 8, local_size_y = 4) in;\n"
        "uniform sampler2D source; layout(r32f) uniform image2D result; shared float tile[4][8];\n"
        "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy), local = ivec2(gl_LocalInvocationID.xy);\n"
        "float own = texelFetch(source, min(at, ivec2(19, 11)), 0).r;\n%s }",
        body);
    rig_start(&in, "size=20x12", ET_FORMAT_R32F);
    in.draw.compute = compiled("tiles.comp", ET_SHADER_COMPUTE, text);
    rig_texture(&in, "source", random_texture(1, 20, 12, ET_FORMAT_R32F, 0, 1), (et_sampler){0});
    in.draw.targets[0].over = is_over_input ? "source" : NULL;
    const et_buffer_set wanted = rig_link(&in);
    const et_buffer target = rig_buffer(&in, "out");
    own = render_everywhere(&in.inputs, wanted);
    bounds = bounds_everywhere(&in.inputs, wanted);
    expect_within(&own, &bounds, wanted, 0, "Etalon");
    return (dispatched){in.images[0], own.of[target], bounds.lower.of[target], bounds.upper.of[target]};
}

static void expect_range(const dispatched *result, int x, int y, double lower, double upper)
{
    const double from = image_get(&result->lower, x, y, 0), to = image_get(&result->upper, x, y, 0);
    EXPECT(isnan(lower) ? isnan(from) : from == lower && to == upper,
           "(%d, %d) runs from %g to %g, not from %g to %g", x, y, from, to, lower, upper);
}

TEST_EACH(shared_memory_is_defined_only_across_a_barrier, 2)
{
    const dispatched result = dispatch(
        turn ? "tile[local.y][local.x] = own; barrier(); imageStore(result, at, vec4(tile[3 - "
               "local.y][local.x]));"
             : "tile[local.y][local.x] = own; imageStore(result, at, vec4(tile[3 - local.y][local.x]));",
        false);
    for (int i = 0; i < 20 * 12; i++) {
        const double mirrored = turn ? image_get(&result.input, i % 20, i / 20 ^ 3, 0) : (double)NAN;
        expect_range(&result, i % 20, i / 20, mirrored, mirrored);
    }
}

TEST(an_invocation_may_change_its_own_texel_in_place)
{
    const dispatched result =
        dispatch("if (at.x != 5) imageStore(result, at, -imageLoad(result, at));", true);
    for (int i = 0; i < 20 * 12; i++) {
        const double value = image_get(&result.input, i % 20, i / 20, 0) * (i % 20 == 5 ? 1 : -1);
        expect_range(&result, i % 20, i / 20, value, value);
    }
}

TEST(a_texel_with_two_writers_holds_either_value_and_one_with_none_is_undefined)
{
    const dispatched result =
        dispatch("if (at.x < 20) imageStore(result, ivec2(at.x / 2, at.y), vec4(own));", false);
    for (int y = 0; y < 12; y++)
        for (int x = 0; x < 10; x++) {
            const double a = image_get(&result.input, 2 * x, y, 0),
                         b = image_get(&result.input, 2 * x + 1, y, 0);
            expect_range(&result, x, y, fmin(a, b), fmax(a, b));
            expect_range(&result, x + 10, y, NAN, NAN);
        }
}

TEST(a_texel_that_another_invocation_writes_cannot_be_read)
{
    const dispatched result =
        dispatch("if (at.y > 0) imageStore(result, at, imageLoad(result, at - ivec2(0, 1)));", true);
    for (int x = 0; x < 20; x++) {
        expect_range(&result, x, 1, image_get(&result.input, x, 0, 0), image_get(&result.input, x, 0, 0));
        expect_range(&result, x, 2, NAN, NAN);
    }
}

/* Each expression gives a denormal in the odd columns, and 0 in the others. */
TEST_EACH(a_denormal_may_be_flushed_or_kept, 6)
{
    static const char *const denormals[] = {"texelFetch(source, at, 0).x",
                                            "texture(source, vec2(at.x + 0.5, at.y) / 20.0).x",
                                            "abs(uintBitsToFloat(1000 * (at.x & 1)))",
                                            "table[at.x & 1]",
                                            "(at.x & 1) == 1 ? table[1] : 0.0",
                                            "(at.x & 1) == 1 ? texture(blended, vec2(at) / 20.0).x : 0.0"};
    char text[512];
    (void)snprintf(text, sizeof text,
                   "#version 450\nuniform sampler2D source, blended; uniform float table[2]; out uvec4 r;\n"
                   "void main() { ivec2 at = ivec2(gl_FragCoord.xy); float x = %s;\n"
                   "r = uvec4(floatBitsToUint(x), x > 0.0, -x == 0.0, table[1] > 0.0); }",
                   denormals[turn]);
    rig in;
    rig_start(&in, "size=20x20", ET_FORMAT_RGBA32UI);
    in.draw.fragment = compiled("denormal.frag", ET_SHADER_FRAGMENT, text);
    rig_uniform(&in, "table", (const double[]){0, 1000 * 0x1p-149}, 2);
    for (et_filter filter = ET_FILTER_NEAREST; filter <= ET_FILTER_LINEAR; filter++) {
        const et_image image = image_new(20, 20, ET_FORMAT_R32F);
        for (int i = 0; i < 20 * 20; i++)
            ((uint32_t *)et_image_row(&image, i / 20))[i % 20] = i % 2 ? 1000 : 0;
        rig_texture(&in, filter == ET_FILTER_LINEAR ? "blended" : "source", image,
                    (et_sampler){.mag_filter = filter, .min_filter = filter});
    }
    et_bounds bounds = bounds_everywhere(&in.inputs, rig_link(&in));
    const et_buffer target = rig_buffer(&in, "out");
    static const double lower[2][4] = {{0, 0, 1, 0}, {0, 0, 0, 0}},
                        upper[2][4] = {{0, 0, 1, 1}, {0x800000, 1, 1, 1}};
    for (int x = 0; x < 20; x++)
        for (int c = 0; c < 4; c++) {
            ck_assert_double_eq(image_get(&bounds.lower.of[target], x, 7, c), lower[x % 2][c]);
            ck_assert_double_eq(image_get(&bounds.upper.of[target], x, 7, c), upper[x % 2][c]);
        }
    et_bounds_release(&bounds);
    rig_release(&in);
}

TEST(half_precision_has_wider_ranges)
{
    static const char *const shaders[][2] = {
        {"full.frag",
         "#version 300 es\nprecision highp float; uniform float a; out float r; void main() { r = a * a; }"},
        {"relaxed.frag", "#version 300 es\nprecision mediump float; uniform float a; out float r; void "
                         "main() { r = a * a; }"},
        {"relaxed.hlsl", "float a; float main() : SV_Target { min16float b = a; return b * b; }"},
        {"half.frag", "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n"
                      "layout(binding = 0) uniform U { float a; }; layout(location = 0) out float r;\n"
                      "void main() { float16_t b = float16_t(a); r = float(b * b); }"}};
    for (size_t i = 0; i < ET_COUNT_OF(shaders); i++) {
        rig in;
        rig_start(&in, "size=1x1", ET_FORMAT_R32F);
        in.draw.fragment = compiled(shaders[i][0], ET_SHADER_FRAGMENT, shaders[i][1]);
        rig_uniform(&in, "a", &(const double){1.1}, 1);
        et_bounds bounds = bounds_everywhere(&in.inputs, rig_link(&in));
        const et_buffer target = rig_buffer(&in, "out");
        const double lower = image_get(&bounds.lower.of[target], 0, 0, 0),
                     upper = image_get(&bounds.upper.of[target], 0, 0, 0);
        /* The halves around 1.1 are 1126/1024 and 1127/1024, and those around their squares 1238 and 1241. */
        EXPECT(i ? lower == 1238.0 / 1024 && upper == 1241.0 / 1024
                 : lower < 1.21 && upper > 1.21 && upper - lower < 1e-6,
               "%s runs from %.9g to %.9g", shaders[i][0], lower, upper);
        et_bounds_release(&bounds);
        rig_release(&in);
    }
}
