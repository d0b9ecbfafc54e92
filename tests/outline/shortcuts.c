/* The scalar variant takes no shortcuts, and render_everywhere holds every other variant to its bytes.
 * These frames are large enough to have tiles that are skipped, and hold hostile values. */
#include "base/scalar.h"
#include "outline/fixtures.h"
#include "support/scenes.h"
#include "support/test.h"

static const struct {
    const char *assignments;
    et_buffer wanted;
    et_format format;
    et_size size;
} on_discs[] = {
    {"blur.radius=3", ET_BUFFER_BLURRED, ET_FORMAT_RGBA8, {270, 130}},
    {"blur.weights=-1,0.3,2 blur.axes=x,y format.blurred=rgba32f",
     ET_BUFFER_BLURRED,
     ET_FORMAT_RGBA32F,
     {300, 101}},
    {"blur.radius=1024", ET_BUFFER_BLURRED, ET_FORMAT_R8, {70, 35}},
    {"blur.downsample=2 blur.radius=1 format.blurred=rgba16f",
     ET_BUFFER_BLURRED,
     ET_FORMAT_RGBA16F,
     {401, 131}},
    {"blur.downsample=3 blur.radius=1", ET_BUFFER_BLURRED, ET_FORMAT_RGBA8, {401, 131}},
    {"blur.downsample=4 blur.radius=1", ET_BUFFER_BLURRED, ET_FORMAT_R8, {401, 131}},
    {"blur.downsample=4 blur.radius=0 format.blurred=rgba32f", ET_BUFFER_BLURRED, ET_FORMAT_RGBA8, {600, 50}},
    {"blur.downsample=8 blur.radius=0 format.blurred=r32f", ET_BUFFER_BLURRED, ET_FORMAT_RGBA8, {600, 50}},
    {"blur.downsample=16 blur.radius=0 format.blurred=rgba32f",
     ET_BUFFER_BLURRED,
     ET_FORMAT_RGBA8,
     {600, 50}},
    {"blur.kind=box blur.radius=5 blur.axes=x,y", ET_BUFFER_BLURRED, ET_FORMAT_RGBA8, {300, 70}},
    {"", ET_BUFFER_SEEDS, ET_FORMAT_R32F, {260, 170}},
    {"flood.width=17 flood.method=separable", ET_BUFFER_DISTANCE, ET_FORMAT_RGBA8, {300, 150}},
    {"flood.steps=16,1,17 flood.border=skip", ET_BUFFER_SEEDS, ET_FORMAT_R16F, {257, 161}},
    {"flood.steps=1,33 format.seeds=rg16f flood.encoding=offset", ET_BUFFER_SEEDS, ET_FORMAT_R8, {250, 160}},
    {"format.seeds=rg16f flood.width=3", ET_BUFFER_DISTANCE, ET_FORMAT_R8, {2200, 20}},
    {"flood.width=16384 format.seeds=rg16_snorm", ET_BUFFER_SEEDS, ET_FORMAT_R8, {90, 50}},
    {"flood.method=exact", ET_BUFFER_DISTANCE, ET_FORMAT_R32F, {260, 170}},
    {"outline=flood,edges,blur blur.radius=2 composite.colors=object",
     ET_BUFFER_FINAL,
     ET_FORMAT_RGBA8,
     {150, 70}},
    {"outline=blur blur.downsample=2 blur.radius=2", ET_BUFFER_FINAL, ET_FORMAT_RGBA8, {211, 77}},
    {"outline=blur blur.downsample=5 blur.radius=1 blur.mask=none", ET_BUFFER_FINAL, ET_FORMAT_R8, {211, 77}},
    {"outline=edges,blur,flood blur.radius=1 composite.colors=object format.blurred=rgba32f "
     "format.final=rgba32f",
     ET_BUFFER_FINAL,
     ET_FORMAT_RGBA32F,
     {101, 50}},
};

TEST_EACH(skipping_empty_and_solid_areas_changes_no_byte, ET_COUNT_OF(on_discs))
{
    test_random random = {(uint64_t)turn};
    const et_size size = on_discs[turn].size;
    const et_format format = on_discs[turn].format, color = format == ET_FORMAT_R8 ? ET_FORMAT_RGBA8 : format;
    et_images supplied = {.of = {[ET_BUFFER_SILHOUETTE] = discs_new(&random, size, format, 3)}};
    image_spoil(&random, &supplied.of[ET_BUFFER_SILHOUETTE], 8);
    if (on_discs[turn].wanted == ET_BUFFER_FINAL) {
        supplied.of[ET_BUFFER_LIT] = noise_new(&random, size, color, 1, true);
        supplied.of[ET_BUFFER_EDGES] = discs_new(&random, size, color, 1);
        image_spoil(&random, &supplied.of[ET_BUFFER_LIT], 300);
        image_spoil(&random, &supplied.of[ET_BUFFER_EDGES], 100);
    }
    et_image result = render_from(&supplied, on_discs[turn].assignments, on_discs[turn].wanted);
    et_image_free(&result);
    images_free(&supplied);
}

static const char *const flood_forms[] = {
    "",
    "flood.method=separable",
    "flood.border=skip flood.schedule=twice",
    "format.seeds=rg16_snorm",
    "format.seeds=rg16f flood.encoding=offset",
    "flood.schedule=half-size",
};

/* Steps of any length and order, so that they go down a band in chains of every kind. */
TEST_EACH(chained_steps_change_no_byte, 3 * ET_COUNT_OF(flood_forms))
{
    test_random random = {(uint64_t)turn};
    const et_size size = {turn % 4 ? 40 + random_below(&random, 160) : 128, 17 + random_below(&random, 20)};
    et_image silhouette = turn % 2 ? discs_new(&random, size, ET_FORMAT_RGBA8, 2)
                                   : noise_new(&random, size, ET_FORMAT_R32F, 0.001f, true);
    image_set(&silhouette, turn % 5 < 3 ? 0 : size.width - 1, random_below(&random, size.height), 1, 1, 1, 1);
    image_spoil(&random, &silhouette, 2);
    int steps[4];
    for (int i = 0; i < 4; i++)
        steps[i] = (1 + random_below(&random, random_below(&random, 4) ? 4 : 140)) * (turn / 3 == 5 ? 2 : 1);
    char assignments[160];
    (void)snprintf(assignments, sizeof assignments, "%s flood.steps=%d,%d,%d,%d", flood_forms[turn / 3],
                   steps[0], steps[1], steps[2], steps[3]);
    et_image result = render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, assignments,
                                      turn % 3 ? ET_BUFFER_SEEDS : ET_BUFFER_DISTANCE);
    et_image_free(&result);
    et_image_free(&silhouette);
}

static const char *const seed_forms[] = {
    "flood.width=2",
    "flood.width=0",
    "flood.width=1 format.seeds=rg16_snorm",
    "flood.width=0 format.seeds=rg16_snorm",
    "flood.width=1 format.seeds=rg16f flood.encoding=offset",
    "flood.schedule=half-size",
    "flood.method=exact",
    "flood.method=exact format.seeds=rg16_snorm",
};

/* Beside infinite coverage, a seed's x, its y or both become NaN. */
TEST_EACH(seeds_that_are_not_numbers_change_no_byte, 2 * ET_COUNT_OF(seed_forms))
{
    test_random random = {(uint64_t)turn};
    et_image silhouette = noise_new(&random, (et_size){53, 14}, ET_FORMAT_R32F, 0.2f, true);
    image_spoil(&random, &silhouette, 100);
    et_image result = render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, seed_forms[turn / 2],
                                      turn % 2 ? ET_BUFFER_SEEDS : ET_BUFFER_DISTANCE);
    et_image_free(&result);
    et_image_free(&silhouette);
}

static const et_format byte_formats[] = {ET_FORMAT_BGRA8, ET_FORMAT_RGBA8_SRGB, ET_FORMAT_BGRA8_SRGB};

/* Where no line is drawn, each code must come back as it was read. */
TEST_EACH(copying_lit_changes_no_byte, 2 * ET_COUNT_OF(byte_formats))
{
    test_random random = {(uint64_t)turn};
    const et_size size = {531, 9};
    et_images supplied = {.of = {[ET_BUFFER_LIT] = image_new(size.width, size.height, byte_formats[turn / 2]),
                                 [ET_BUFFER_HULL] = discs_new(&random, size, ET_FORMAT_RGBA8, 1)}};
    for (ptrdiff_t i = 0; i < supplied.of[ET_BUFFER_LIT].stride * size.height; i++)
        ((uint8_t *)supplied.of[ET_BUFFER_LIT].data)[i] = (uint8_t)random_bits(&random);
    char assignments[128];
    (void)snprintf(assignments, sizeof assignments, "outline=hull format.final=%s storage.unorm=%s",
                   et_format_describe(byte_formats[turn / 2])->name, turn % 2 ? "mesa" : "d3d11");
    et_image final = render_from(&supplied, assignments, ET_BUFFER_FINAL);
    et_image_free(&final);
    images_free(&supplied);
}

static const int box_radii[] = {0, 1, 2, 7, 31, 64, 124, 125, 126};

/* Bright noise makes the float sums err most, and its means fall as near to ties as any can. */
TEST_EACH(the_integer_box_equals_the_float_one, ET_COUNT_OF(box_radii))
{
    test_random random = {(uint64_t)turn};
    et_image silhouette =
        image_new(turn % 2 ? 300 : 9, turn % 2 ? 9 : 300, turn % 3 ? ET_FORMAT_RGBA8 : ET_FORMAT_R8);
    for (ptrdiff_t i = 0; i < silhouette.stride * silhouette.height; i++)
        ((uint8_t *)silhouette.data)[i] = (uint8_t)(255 - random_below(&random, 2));
    char assignments[128];
    (void)snprintf(assignments, sizeof assignments, "blur.kind=box blur.radius=%d storage.unorm=%s",
                   box_radii[turn], turn % 4 < 2 ? "mesa" : "d3d11");
    et_image blurred = render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, assignments, ET_BUFFER_BLURRED);
    et_image_free(&blurred);
    et_image_free(&silhouette);
}

static const char *const in_room[] = {
    "size=1100x50 edges.grazing=mask rim.power=900 rim.softness=0",
    "size=130x110 edges.operator=sobel edges.thickness=20 edges.sources=depth,section",
    "size=90x70 rim.power=0.3 edges.depth=raw edges.grazing=roystan normal.source=depth",
    "size=60x230 edges.thickness=140",
};

TEST_EACH(skipping_objects_without_lines_changes_no_byte, ET_COUNT_OF(in_room))
{
    static const et_buffer spoiled[] = {ET_BUFFER_POSITION, ET_BUFFER_NORMAL, ET_BUFFER_DEPTH};
    test_random random = {(uint64_t)turn};
    test_scene room = scene_room((uint64_t)turn, 2);
    et_settings settings = settings_from(in_room[turn]);
    settings_apply(&settings, "camera.fov=80 format.rim=rgba32f");
    et_inputs inputs = {.settings = &settings, .scene = &room.scene};
    inputs.supplied =
        render_with(ET_ISA_BEST, 1, &inputs,
                    ET_BIT(ET_BUFFER_POSITION) | ET_BIT(ET_BUFFER_NORMAL) | ET_BIT(ET_BUFFER_DEPTH) |
                        ET_BIT(ET_BUFFER_ID) | ET_BIT(ET_BUFFER_SECTION));
    for (size_t i = 0; i < ET_COUNT_OF(spoiled); i++)
        image_spoil(&random, &inputs.supplied.of[spoiled[i]], 500);
    et_images layers = render_everywhere(&inputs, ET_BIT(ET_BUFFER_RIM) | ET_BIT(ET_BUFFER_EDGES));
    images_free(&layers);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
    scene_free(&room);
}

/* Taps further apart than a tile is large use windows with gaps, in every variant. */
TEST_EACH(distant_taps_read_the_right_pixels, 2)
{
    const int thickness = turn ? 530 : 27;
    test_random random = {(uint64_t)turn};
    et_image depth = noise_new(&random, (et_size){turn ? 1200 : 40, turn ? 3 : 90}, ET_FORMAT_R32F, 1, true);
    char assignments[128];
    (void)snprintf(assignments, sizeof assignments, "edges.sources=depth edges.depth=raw edges.thickness=%d",
                   2 * thickness + 1);
    et_image gradient = render_from_one(ET_BUFFER_DEPTH, &depth, assignments, ET_BUFFER_GRADIENT);
    for (int y = 0; y < depth.height; y++)
        for (int x = 0; x < depth.width; x++) {
            const int west = et_max(x - thickness, 0), east = et_min(x + thickness + 1, depth.width - 1);
            const int south = et_max(y - thickness, 0), north = et_min(y + thickness + 1, depth.height - 1);
            EXPECT_NEAR(image_get(&gradient, x, y, 0),
                        hypot(image_get(&depth, west, north, 0) - image_get(&depth, east, south, 0),
                              image_get(&depth, east, north, 0) - image_get(&depth, west, south, 0)),
                        1e-6);
        }
    et_image_free(&gradient);
    et_image_free(&depth);
}

static const char *const plain_lines[] = {
    "edges.color=0.3,0.5,0.7,0.5",
    "edges.operator=sobel edges.thickness=9 edges.depth_weight=0.5 edges.normal_weight=0.5",
    "edges.depth_weight=0.3 edges.thickness=1",
    "edges.normal_weight=0.3",
};

/* None of the objects has a colour of its own; one, half or all but one are outlined. Some ids name no
 * object. */
TEST_EACH(lines_of_one_colour_change_no_byte, 3 * ET_COUNT_OF(plain_lines))
{
    test_random random = {(uint64_t)turn};
    test_scene room = scene_room((uint64_t)turn, 11);
    for (size_t i = 0; i < room.scene.draw_count; i++) {
        room.draws[i].outlined = turn % 3 == 0 ? i == 2 : turn % 3 == 1 ? i % 2 : i > 0;
        room.draws[i].has_outline_color = false;
    }
    et_settings settings = settings_from("size=141x75");
    settings_apply(&settings, plain_lines[turn / 3]);
    et_inputs inputs = {.settings = &settings, .scene = &room.scene};
    inputs.supplied = render_with(ET_ISA_BEST, 1, &inputs,
                                  ET_BIT(ET_BUFFER_NORMAL) | ET_BIT(ET_BUFFER_DEPTH) | ET_BIT(ET_BUFFER_ID));
    image_spoil(&random, &inputs.supplied.of[ET_BUFFER_NORMAL], 500);
    image_spoil(&random, &inputs.supplied.of[ET_BUFFER_DEPTH], 500);
    for (int i = 0; i < 40; i++) {
        const int x = random_below(&random, 141), y = random_below(&random, 75);
        image_set(&inputs.supplied.of[ET_BUFFER_ID], x, y, i % 2 ? UINT32_MAX - (uint32_t)i : (uint32_t)i, 0,
                  0, 0);
    }
    et_images layers = render_everywhere(&inputs, ET_BIT(ET_BUFFER_EDGES));
    images_free(&layers);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
    scene_free(&room);
}
