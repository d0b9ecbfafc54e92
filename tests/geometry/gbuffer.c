/* The G-buffer's values, and the paths that only large or crowded frames take. */
#include "geometry/drawing.h"
#include "image/texel.h"
#include "support/scenes.h"

#include <stdlib.h>

#define FACING "size=8x8 camera.eye=0,0,0 camera.target=0,0,-1 camera.fov=90 camera.near=1 camera.far=3 "

static void expect_pixel(const et_draw *draw, const char *assignments, et_buffer buffer,
                         const double expected[4], double tolerance)
{
    et_image image = render_buffer(draw, 1, assignments, buffer);
    for (int channel = 0; channel < et_format_describe(image.format)->channels; channel++)
        EXPECT(fabs(image_get(&image, 5, 2, channel) - expected[channel]) <= tolerance,
               "%s: channel %d of %s is %.9g", assignments, channel, et_buffer_describe(buffer)->name,
               image_get(&image, 5, 2, channel));
    et_image_free(&image);
}

/* With near 1 and far 3, z = -2 has the depth 3/4. */
TEST(a_facing_plane_has_the_known_values)
{
    float positions[18];
    et_draw draw = rectangle(positions, -2, -2, 2, 2, -2);
    draw.section = 7;
    expect_pixel(&draw, FACING, ET_BUFFER_POSITION, (const double[4]){0.75, -0.75, -2, 1}, 0);
    expect_pixel(&draw, FACING "origin=top-left", ET_BUFFER_POSITION, (const double[4]){0.75, 0.75, -2, 1},
                 0);
    expect_pixel(&draw, FACING, ET_BUFFER_NORMAL, (const double[4]){0, 0, 1, 1}, 0);
    expect_pixel(&draw, FACING, ET_BUFFER_ALBEDO, (const double[4]){242 / 255.0, 242 / 255.0, 242 / 255.0, 1},
                 1e-7);
    expect_pixel(&draw, FACING, ET_BUFFER_DEPTH, (const double[4]){0.75}, 0);
    expect_pixel(&draw, FACING "profile=d3d11", ET_BUFFER_DEPTH, (const double[4]){0.75}, 0);
    expect_pixel(&draw, FACING "depth.reversed=true", ET_BUFFER_DEPTH, (const double[4]){0.25}, 0);
    expect_pixel(&draw, FACING "depth.reversed=true camera.far=inf", ET_BUFFER_DEPTH, (const double[4]){0.5},
                 0);
    expect_pixel(&draw, FACING "depth.encoding=linear", ET_BUFFER_DEPTH, (const double[4]){2}, 0);
    expect_pixel(&draw, FACING "format.depth=d16", ET_BUFFER_DEPTH, (const double[4]){49151 / 65535.0}, 1e-7);
    expect_pixel(&draw, FACING, ET_BUFFER_ID, (const double[4]){1}, 0);
    expect_pixel(&draw, FACING, ET_BUFFER_SECTION, (const double[4]){7}, 0);
}

TEST(the_background_holds_the_clear_values)
{
    const et_draw nothing = et_draw_defaults();
    expect_pixel(&nothing, FACING, ET_BUFFER_NORMAL, (const double[4]){0}, 0);
    expect_pixel(&nothing, FACING "preset=learnopengl", ET_BUFFER_POSITION, (const double[4]){0, 0, 0, 1}, 0);
    expect_pixel(&nothing, FACING "format.depth=d24", ET_BUFFER_DEPTH, (const double[4]){1}, 0);
    expect_pixel(&nothing, FACING "depth.reversed=true", ET_BUFFER_DEPTH, (const double[4]){0}, 0);
    expect_pixel(&nothing, FACING "depth.encoding=linear", ET_BUFFER_DEPTH, (const double[4]){3}, 0);
}

/* Stretching x by 2 turns the normal (6, -2, -6) into (3, -2, -6), whose length is 7. */
TEST(normals_go_through_the_inverse_transpose_and_the_encodings)
{
    float positions[18], normals[6][3];
    et_draw draw = rectangle(positions, -1, -2, 1, 2, -2);
    for (int i = 0; i < 6; i++)
        memcpy(normals[i], (const float[3]){6, -2, -6}, sizeof normals[i]);
    draw.mesh.normals.data = normals[0];
    draw.model.column[0][0] = 2;
#define EXPECT_NORMAL(assignments, ...)                                                                      \
    expect_pixel(&draw, FACING "format.normal=rgb32f " assignments, ET_BUFFER_NORMAL,                        \
                 (const double[4]){__VA_ARGS__}, 1e-6)
    EXPECT_NORMAL("", 3 / 7.0, -2 / 7.0, -6 / 7.0);
    EXPECT_NORMAL("camera.up=0,-1,0", -3 / 7.0, 2 / 7.0, -6 / 7.0);
    EXPECT_NORMAL("camera.up=0,-1,0 normal.space=world", 3 / 7.0, -2 / 7.0, -6 / 7.0);
    EXPECT_NORMAL("normal.encoding=unsigned", 10 / 14.0, 5 / 14.0, 1 / 14.0);
    EXPECT_NORMAL("normal.encoding=octahedral", 9 / 11.0, -8 / 11.0, 0);
    draw.negate_normals = true;
    EXPECT_NORMAL("normal.encoding=octahedral", -3 / 11.0, 2 / 11.0, 0);
}

TEST(a_tiny_model_keeps_its_flat_normals)
{
    float positions[18];
    et_draw draw = rectangle(positions, -0x2p-50f, -0x2p-50f, 0x2p-50f, 0x2p-50f, -0x2p-50f);
    for (int axis = 0; axis < 3; axis++)
        draw.model.column[axis][axis] = 0x1p50f;
    expect_pixel(&draw, FACING, ET_BUFFER_NORMAL, (const double[4]){0, 0, 1, 1}, 0);
}

/* Two depths 2^-20 apart are one code of d16, so the earlier draw keeps the pixel. */
TEST(the_depth_test_has_the_precision_of_the_format)
{
    float positions[2][18];
    const et_draw draws[2] = {rectangle(positions[0], 0, 0, 64, 64, 1),
                              rectangle(positions[1], 0, 0, 64, 64, 1 + 0x1p-17f)};
    et_image coarse = render_buffer(draws, 2, PIXEL_CAMERA "format.depth=d16", ET_BUFFER_ID);
    et_image fine = render_buffer(draws, 2, PIXEL_CAMERA "format.depth=d24", ET_BUFFER_ID);
    ck_assert(image_get(&coarse, 9, 9, 0) == 1 && image_get(&fine, 9, 9, 0) == 2);
    et_image_free(&coarse);
    et_image_free(&fine);
}

/* More triangles take a pixel of one tile than it has slots: three layers of one for each pixel. */
TEST(a_crowded_tile_keeps_the_right_owners)
{
    enum {
        COUNT = 3 * 64 * 64
    };
    float(*positions)[9] = malloc(COUNT * sizeof *positions);
    for (int i = 0; i < COUNT; i++) {
        const int row = i / 64 % 64, layer = (i / 4096 + i) % 3;
        const float x = (float)(i % 64), y = (float)row, z = (float)layer;
        memcpy(positions[i], (const float[9]){x, y, z, x + 1, y, z, x + 0.5f, y + 1, z}, sizeof positions[i]);
    }
    const et_draw draw = draw_of(positions[0], COUNT);
    et_image image = render_buffer(&draw, 1, PIXEL_CAMERA "format.position=rgba32f", ET_BUFFER_POSITION);
    for (int y = 0; y < 64; y++)
        for (int x = 0; x < 64; x++)
            EXPECT(image_get(&image, x, y, 0) == x - 31.5 && image_get(&image, x, y, 2) == -2, "pixel %d,%d",
                   x, y);
    et_image_free(&image);
    free(positions);
}

/* Layers that cover whole tiles and tie in depth, among slivers whose planes overflow. The scalar variant
 * takes no shortcut, so the others are checked against it. */
TEST_EACH(hidden_triangles_are_skipped_without_changing_a_pixel, 4)
{
    static const char *const variants[] = {PIXEL_CAMERA, PIXEL_CAMERA "depth.reversed=true format.depth=d16",
                                           PIXEL_CAMERA "camera.ortho_height=20 size=70x66",
                                           PIXEL_CAMERA "profile=d3d11"};
    test_random random = {(uint64_t)turn};
    float positions[90][3][3];
    et_draw draws[90];
    for (int i = 0; i < 90; i++) {
        const float reach = i % 3 ? 400 : 30, level = (float)random_below(&random, 3);
        for (int k = 0; k < 3; k++) {
            positions[i][k][0] = 32 + random_between(&random, -reach, reach);
            positions[i][k][1] = i % 5 ? 32 + random_between(&random, -reach, reach)
                                       : positions[i][k][0] + random_between(&random, 0, 0.003f);
            positions[i][k][2] = i % 2 ? level : random_between(&random, -5, 3);
        }
        draws[i] = draw_of(positions[i][0], 1);
    }
    et_image ids = render_buffer(draws, 90, variants[turn], ET_BUFFER_ID);
    et_image hull = render_buffer(draws, 90, variants[turn], ET_BUFFER_HULL);
    ck_assert(count_set(&ids, 0) == ids.width * ids.height);
    et_image_free(&ids);
    et_image_free(&hull);
}

/* Large targets are written past the cache, in whole lines, wherever their rows start. */
TEST(a_large_target_may_have_any_address_and_stride)
{
    enum {
        WIDTH = 523,
        HEIGHT = 509,
        STRIDE = 16 * WIDTH + 3
    };
    test_scene room = scene_room(2, 3);
    const et_scene scene = {room.draws + 1, 5};
    et_settings settings = settings_from("size=523x509 format.position=rgba32f");
    et_images plain = render_with(ET_ISA_SCALAR, 1, &(et_inputs){.settings = &settings, .scene = &scene},
                                  ET_BIT(ET_BUFFER_POSITION));
    char *memory = malloc((size_t)STRIDE * HEIGHT);
    for (et_isa isa = ET_ISA_BASELINE; isa < ET_ISA_COUNT && et_isa_available(isa); isa++) {
        memset(memory, 0x55, (size_t)STRIDE * HEIGHT);
        const et_image image =
            et_image_flipped(&(et_image){memory + 3, WIDTH, HEIGHT, STRIDE, ET_FORMAT_RGBA32F});
        et_context *context = context_new(isa, 2);
        EXPECT_OK(et_run_pass(context, ET_PASS_GBUFFER, &settings, &scene, &(et_images){{image}}, &error));
        et_context_destroy(context);
        for (int y = 0; y < HEIGHT; y++) {
            const char *row = et_image_row(&image, y);
            EXPECT(!memcmp(row, et_image_row(&plain.of[ET_BUFFER_POSITION], y), (size_t)16 * WIDTH) &&
                       !memcmp(row - 3, "\x55\x55\x55", 3),
                   "row %d", y);
        }
    }
    free(memory);
    images_free(&plain);
    et_settings_release(&settings);
    scene_free(&room);
}

TEST(strided_vertices_and_short_indices_give_the_same_picture)
{
    enum {
        COUNT = 40,
        CORNERS = 3 * COUNT
    };
    test_random random = {1};
    float packed[CORNERS][3], interleaved[CORNERS][7];
    uint16_t indices[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        indices[i] = (uint16_t)(CORNERS - 1 - i);
        for (int k = 0; k < 3; k++)
            packed[i][k] = interleaved[indices[i]][4 + k] = random_between(&random, -1, 1);
    }
    et_draw draw = draw_of(packed[0], COUNT);
    et_image expected = render_buffer(&draw, 1, "size=40x30", ET_BUFFER_NORMAL);
    draw.mesh.positions = (et_stream){&interleaved[0][4], sizeof interleaved[0]};
    draw.mesh.indices = indices;
    draw.mesh.index_type = ET_INDEX_UINT16;
    et_image actual = render_buffer(&draw, 1, "size=40x30", ET_BUFFER_NORMAL);
    ck_assert_int_gt(count_set(&expected, 3), 100);
    expect_same_values(&actual, &expected, "normal");
    et_image_free(&actual);
    et_image_free(&expected);
}

/* Plain colours are encoded once for each draw, and vertex colours for each pixel. */
TEST_EACH(albedo_in_any_format_is_the_rounded_binary32_result, 2)
{
    test_scene room = scene_room(5, 2);
    for (size_t i = 1; i < room.scene.draw_count; i += 1 + (size_t)turn)
        room.draws[i].mesh.colors.data = NULL;
    et_image exact = render_buffer(room.draws + 1, 5, "size=37x21 format.albedo=rgba32f", ET_BUFFER_ALBEDO);
    for (et_format format = ET_FORMAT_NONE + 1; format < ET_FORMAT_COUNT; format++) {
        const et_format_info *info = et_format_describe(format);
        if (info->channels < 3 || et_holds_integers(info))
            continue;
        char assignments[64];
        snprintf(assignments, sizeof assignments, "size=37x21 format.albedo=%s", info->name);
        et_image stored = render_buffer(room.draws + 1, 5, assignments, ET_BUFFER_ALBEDO);
        for (int i = 0; i < 37 * 21 * info->channels; i++) {
            const int channel = i / (37 * 21), x = i % 37, y = i / 37 % 21;
            const char *pixel = (const char *)et_image_row(&stored, y) + (ptrdiff_t)x * info->bytes;
            const float value = (float)image_get(&exact, x, y, channel);
            EXPECT(et_texel_code(info, pixel, channel) ==
                       et_texel_encode(info, channel, value, (et_conversion){0}),
                   "%s: channel %d of %d,%d", info->name, channel, x, y);
        }
        et_image_free(&stored);
    }
    et_image_free(&exact);
    scene_free(&room);
}

/* Many masked triangles lie on each pixel, of which some reach the sides of their texture. */
TEST_EACH(textures_and_masks_are_the_same_everywhere, 6)
{
    static const char *const rules[] = {"storage.unorm=mesa", "storage.unorm=mesa-26", "storage.unorm=d3d11"};
    test_random random = {(uint64_t)turn};
    test_scene soup = scene_triangles((uint64_t)turn, 160, 1);
    et_image image = image_new(turn % 2 ? 64 : 37, 9, turn % 2 ? ET_FORMAT_RGBA8 : ET_FORMAT_RGBA8_SRGB);
    for (ptrdiff_t i = 0; i < image.stride * image.height; i++)
        ((uint8_t *)image.data)[i] = (uint8_t)random_bits(&random);
    et_texture textures[4];
    for (int i = 0; i < 4; i++) {
        textures[i] = (et_texture){.image = image,
                                   .filter = ET_FILTER_LINEAR,
                                   .wrap_u = (et_wrap)(i % 2),
                                   .has_min_filter = i == 3,
                                   .min_filter = ET_FILTER_NEAREST};
        soup.draws[i].texture = &textures[i];
        soup.draws[i].alpha_cutoff = i == 2 ? 0 : 0.3f;
        soup.draws[i].outlined = true;
        soup.draws[i].has_outline_color = turn >= 3;
        soup.draws[i].outline_color[i] = 1;
    }
    et_settings settings = settings_from("size=99x70 format.albedo=rgba32f silhouette.samples=4");
    settings_apply(&settings, rules[turn % 3]);
    et_images results = render_everywhere(&(et_inputs){.settings = &settings, .scene = &soup.scene},
                                          ET_BIT(ET_BUFFER_ALBEDO) | ET_BIT(ET_BUFFER_SILHOUETTE));
    images_free(&results);
    et_settings_release(&settings);
    et_image_free(&image);
    scene_free(&soup);
}
