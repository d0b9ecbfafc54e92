/* The interpreter's shortcuts against the scalar variant, which takes none. */
#include "base/meter.h"
#include "check/verify/ranges.h"
#include "shader/compiled.h"
#include "shader/rig.h"
#include "support/random.h"
#include "support/test.h"

enum {
    WIDTH = 75,
    HEIGHT = 19
};

/* A fifth of the values are hostile, and a fifth lie on a boundary between texels. */
static et_image hostile_texture(uint64_t seed, et_format format, float low, float high)
{
    test_random random = {seed};
    const et_image image = image_new(WIDTH, HEIGHT, format);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        double texel[4];
        for (int c = 0; c < 4; c++) {
            const int kind = random_below(&random, 5);
            texel[c] = (double)(kind == 0   ? random_hostile(&random)
                                : kind == 1 ? (float)random_below(&random, WIDTH + 1) / WIDTH
                                            : random_between(&random, low, high));
        }
        et_image_store(&image, i % WIDTH, i / WIDTH, 1, texel);
    }
    return image;
}

/* Every variant puts the same workgroups in a batch, so those are held to the ranges, which put one in each.
 */
static void expect_variants_agree(rig *in)
{
    const et_buffer_set targets = rig_link(in);
    et_images own = render_everywhere(&in->inputs, targets);
    et_bounds bounds = bounds_everywhere(&in->inputs, targets);
    expect_within(&own, &bounds, in->draw.compute.words ? targets : 0, 0, "a batch of several workgroups");
    images_free(&own);
    et_bounds_release(&bounds);
    rig_release(in);
}

TEST(a_batch_of_lookups_reads_what_each_would)
{
    static const et_format formats[] = {ET_FORMAT_R8,    ET_FORMAT_RGBA8,   ET_FORMAT_RGBA16F, ET_FORMAT_R32F,
                                        ET_FORMAT_RG32F, ET_FORMAT_RGBA32F, ET_FORMAT_RGB10A2};
    const et_shader_code fragment =
        compiled("lookups.frag", ET_SHADER_FRAGMENT,
                 "#version 330\nuniform sampler2D source, places; in vec2 uv; layout(location = 0) out vec4 "
                 "color[4];\n"
                 "void main() { vec4 at = texture(places, uv); ivec2 own = ivec2(gl_FragCoord.xy);\n"
                 "color[0] = texture(source, (own.y & 1) == 0 ? at.xy : uv);\n"
                 "color[1] = textureOffset(source, own.y % 3 == 0 ? at.zw : uv, ivec2(-3, 2)).wyyw;\n"
                 "color[2] = texelFetch(source, own.y < 9 ? own - 2 : ivec2(at.xw * 20.0), 0);\n"
                 "color[3] = at.x > 0.5 ? texture(source, at.yz).zzzz : at; }");
    for (int i = 0; i < 3 * (int)ET_COUNT_OF(formats); i++) {
        rig in;
        rig_start(&in, "size=75x19", ET_FORMAT_RGBA32F);
        in.draw.fragment = fragment;
        for (int target = 1; target < 4; target++)
            in.draw.targets[target] =
                (et_draw_target){.buffer = (const char *[]){"second", "third", "fourth"}[target - 1],
                                 .format = ET_FORMAT_RGBA32F};
        const et_filter filter = i % 3 == 2 ? ET_FILTER_LINEAR : ET_FILTER_NEAREST;
        rig_texture(&in, "source", hostile_texture((uint64_t)i, formats[i / 3], -1, 2),
                    (et_sampler){.mag_filter = filter,
                                 .min_filter = filter,
                                 .wrap_u = i % 3 ? (et_wrap)(i / 3 % 3) : ET_WRAP_CLAMP,
                                 .wrap_v = i % 3 == 1 ? ET_WRAP_REPEAT : ET_WRAP_CLAMP});
        rig_texture(&in, "places", hostile_texture((uint64_t)i + 99, ET_FORMAT_RGBA32F, -0.5f, 1.5f),
                    (et_sampler){0});
        expect_variants_agree(&in);
    }
}

TEST(vectors_of_integers_divide_as_each_would)
{
    static const uint32_t edges[] = {0, 1, 2, 3, 0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001, 0xffffffff};
    test_random random = {1};
    const et_image numbers = image_new(WIDTH, HEIGHT, ET_FORMAT_RG32UI);
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < 2 * WIDTH; i++)
            ((uint32_t *)et_image_row(&numbers, y))[i] =
                y < 6 ? edges[random_below(&random, ET_COUNT_OF(edges))]
                      : random_bits(&random) >> (y % 2 + (i % 2 ? random_below(&random, 31) : 0));
    rig in;
    rig_start(&in, "size=75x19", ET_FORMAT_RGBA32UI);
    in.draw.fragment = compiled(
        "divide.frag", ET_SHADER_FRAGMENT,
        "#version 330\nuniform usampler2D numbers; out uvec4 color;\n"
        "void main() { uvec2 u = texelFetch(numbers, ivec2(gl_FragCoord.xy), 0).xy; ivec2 s = ivec2(u);\n"
        "color = uvec4(u.x / u.y, u.x % u.y, s.x / s.y, s.x % s.y); }");
    rig_texture(&in, "numbers", numbers, (et_sampler){0});
    expect_variants_agree(&in);
}

TEST(moved_code_computes_the_same)
{
    rig in;
    rig_start(&in, "size=75x19", ET_FORMAT_RGBA32F);
    in.draw.fragment = compiled(
        "loops.frag", ET_SHADER_FRAGMENT,
        "#version 330\nuniform sampler2D source; uniform float table[40]; in vec2 uv; out vec4 color;\n"
        "void main() { vec4 t = texture(source, uv); float a = 0.0, b = 1.0, c = uv.x, d = 0.0;\n"
        "int own = int(gl_FragCoord.x);\n"
        "for (int i = 0; i < 3; i++) { float before = a;\n"
        "  for (int k = 0; k < 4; k++) {\n"
        "    a += table[own % 40] * table[own & 7] * float(k) + sin(uv.y + float(i)) * before;\n"
        "    if (t.x * t.y > 0.1 * float(k)) continue;\n"
        "    float was = b; b = c * 0.5; c = was + uv.x * uv.y;\n"
        "    if (c > t.z + 1.0) break; }\n"
        "  for (int k = 0; k < (own & 3); k++) d = max(d, b * c) + 0.25 * abs(t.w);\n"
        "  if (d > 0.9) { color = vec4(a, b, before, d); return; } }\n"
        "color = vec4(a, b, c, d); }");
    double table[40];
    for (int i = 0; i < 40; i++)
        table[i] = i / 32.0;
    rig_uniform(&in, "table", table, 40);
    rig_texture(&in, "source", hostile_texture(1, ET_FORMAT_RGBA32F, -1, 1), (et_sampler){0});
    expect_variants_agree(&in);
}

TEST_EACH(every_variant_counts_the_same_steps, 2)
{
    rig in;
    rig_start(&in, "size=75x19", ET_FORMAT_R32F);
#define LOOP                                                                                                 \
    "float s = 0.0; for (int i = 0; i < at.x; i++) { s = max(s, sqrt(float(at.y)) - float(i & 3));\n"        \
    "for (int k = 0; k < 3; k++) { s += abs(float(at.x - 9)); if (s > 99.0) break; } }\n"
    if (turn)
        in.draw.compute = compiled(
            "steps.comp", ET_SHADER_COMPUTE,
            "#version 450\nlayout(local_size_x = 8, local_size_y = 8) in; layout(r32f) uniform image2D r;\n"
            "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n" LOOP
            "imageStore(r, at, vec4(s)); }");
    else
        in.draw.fragment = compiled(
            "steps.frag", ET_SHADER_FRAGMENT,
            "#version 330\nout float r; void main() { ivec2 at = ivec2(gl_FragCoord.xy);\n" LOOP "r = s; }");
#undef LOOP
    const et_buffer_set targets = rig_link(&in);
    double steps[ET_ISA_COUNT];
    for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT && et_isa_available(isa); isa++) {
        et_context *context = context_new(isa, 2);
        et_frame *frame;
        et_bounds bounds;
        EXPECT_OK(et_frame_create(context, &frame, &error));
        EXPECT_OK(et_frame_render(frame, &in.inputs, targets, &error));
        EXPECT_OK(et_bounds_compute(context, &in.inputs, targets, &bounds, &error));
        steps[isa] = et_context_steps(context);
        ck_assert_double_gt(steps[isa], 0);
        ck_assert_double_eq(steps[isa], steps[ET_ISA_SCALAR]);
        et_bounds_release(&bounds);
        et_frame_destroy(frame);
        et_context_destroy(context);
    }
    rig_release(&in);
}

/* The first two keep to their own texels, and the others only seem to. */
TEST_EACH(workgroups_that_share_a_batch_keep_apart, 5)
{
    static const char *const sizes[] = {"8, local_size_y = 8", "5, local_size_y = 3",
                                        "8, local_size_y = 2, local_size_z = 2", "7",
                                        "32, local_size_y = 11"};
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "#version 450\nlayout(local_size_x = %s) in;\n"
        "uniform sampler2D source; layout(rgba16f) uniform image2D result; shared float tile[400];\n"
        "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy); int own = int(gl_LocalInvocationIndex);\n"
        "vec4 t = texelFetch(source, at, 0); if (t.y < 0.8 || gl_WorkGroupID.y == 1) tile[own] = t.x;\n"
        "tile[399 - own / 2] = t.z; barrier();\n"
        "t = vec4(tile[own ^ 1], tile[399 - own], tile[int(t.w * 99.0)], gl_LocalInvocationID.z + 9 * "
        "gl_WorkGroupID.y);\n"
        "if (at.x %% 29 != 3) imageStore(result, %s, t + 0.5 * imageLoad(result, %s)); }",
        sizes[turn], turn == 3 ? "at.yy" : "at",
        turn == 4   ? "at + ivec2(0, 1)"
        : turn == 3 ? "at.yy"
                    : "at");
    rig in;
    rig_start(&in, "size=75x19", ET_FORMAT_RGBA16F);
    in.draw.compute = compiled("tiles.comp", ET_SHADER_COMPUTE, text);
    rig_texture(&in, "source", hostile_texture((uint64_t)turn, ET_FORMAT_RGBA32F, 0, 1), (et_sampler){0});
    rig_supply(&in, in.draw.targets[0].over = "before",
               random_texture(9, WIDTH, HEIGHT, ET_FORMAT_RGBA16F, 0, 1));
    expect_variants_agree(&in);
}

TEST_EACH(single_rows_are_drawn_as_in_the_whole_target, 2)
{
    static const double corners[] = {-1, -1, 1, -0.8, -0.9, 1, -0.9, 1, 1, -0.8, 3, 3};
    rig in;
    rig_start(&in, "size=600x9 verify.allow=exact", ET_FORMAT_RGBA32F);
    in.draw.vertex = compiled(
        "rows.vert", ET_SHADER_VERTEX,
        "#version 330\nin vec2 at; out vec2 uv; void main() { uv = at; gl_Position = vec4(at, 0, 1); }");
    in.draw.fragment = compiled(
        "rows.frag", ET_SHADER_FRAGMENT,
        turn
            ? "#version 330\nin vec2 uv; out vec4 color; void main() { color = dFdy(uv * uv).xyxy; }"
            : "#version 330\nin vec2 uv; out vec4 color; void main() { color = vec4(uv, gl_FragCoord.xy); }");
    in.draw.attributes = &(const et_attribute){"at", corners, 2};
    in.draw.attribute_count = 1;
    in.draw.vertex_count = 6;
    const et_buffer_set targets = rig_link(&in);
    const et_buffer target = rig_buffer(&in, "out");
    et_images whole = render_with(ET_ISA_SCALAR, 1, &in.inputs, targets);
    et_context *context = context_new(ET_ISA_BEST, 2);
    et_ranges rows = {0};
    EXPECT_OK(et_ranges_plan(&rows, context, &in.inputs, targets, &error));
    for (int y = 0; y < 9; y++)
        EXPECT_OK(et_ranges_compute(
            &rows, ET_PASS_FIRST_DRAW, targets,
            &(et_regions){
                (const et_rect[]){{0, y, 35 * y + 17, y + 1}, {35 * y + 17, y, 600, y + 1}}, 2, {600, 9}},
            &error));
    expect_same_values(&rows.bounds.lower.of[target], &whole.of[target], "the rows");
    et_ranges_release(&rows);
    et_context_destroy(context);
    images_free(&whole);
    rig_release(&in);
}
