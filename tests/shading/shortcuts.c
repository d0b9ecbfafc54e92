/* The vector variants skip taps and drop zero terms; the scalar one does neither. They must agree. */
#include "outline/fixtures.h"
#include "shading/terrain.h"
#include "support/scenes.h"
#include "support/test.h"

#include <etalon/verify.h>

static const char *const variants[] = {
    "",
    "ssao.bias=0",
    "ssao.radius=0.1 ssao.bias=0.002",
    "ssao.radius=3",
    "ssao.shape=sphere ssao.samples=37",
    "ssao.background=occludes ssao.range_check=none",
    "camera.fov=120 ssao.normalize=true",
    "camera.fov=10 ssao.radius=0.05",
    "camera.handedness=left preset=direct3d",
    "preset=vulkan ssao.scale_lengths=false",
    "ssao.size=50x41",
    "ssao.size=200x150 ssao.filter=linear",
    "ssao.wrap=repeat ssao.radius=0.3",
    "ssao.filter=linear ssao.wrap=repeat ssao.radius=0.3",
    "ssao.bias=-0.004 ssao.range_check=smoother",
    "ssao.wrap=mirror ssao.radius=0.3 ssao.range_check=fade ssao.range_from=tap",
    "ssao.wrap=skip ssao.margin=0.1 ssao.radius_limit=0.05",
    "ssao.wrap=drop ssao.margin=0.1 ssao.radius=0.2",
    "ssao.wrap=drop ssao.clip_depth=true camera.near=1.5 camera.far=5 ssao.radius=0.3",
    "ssao.wrap=border ssao.background=occludes ssao.margin=0.05 ssao.radius=0.2",
    "ssao.wrap=border ssao.filter=linear ssao.radius=0.2",
    "ssao.tap_depth=alpha gbuffer.clear_alpha=1 ssao.radius=1",
    "position.space=world camera.eye=0.1,0,0.1 camera.target=0,0,-9",
    "position.space=world ssao.filter=linear camera.eye=0.1,0,0.1 camera.target=0,0,-9",
    ("position.space=world ssao.filter=linear ssao.wrap=border camera.eye=0,0,0 camera.target=0,0,9 "
     "preset=direct3d camera.handedness=left"),
    "position.space=world ssao.filter=linear ssao.wrap=repeat camera.eye=0,0,0 camera.target=0,0,-9",
    "normal.source=planar ssao.fade=2,9",
    "normal.source=quad",
    "ssao.kernel=1,0,0,0,1,0,-0.2,0,0,0,-0.2,0,0.1,0.1,-0.02,0,0,0", /* in the surface, where the bias decides
                                                                      */
};

TEST_EACH(ssao_shortcuts_change_no_bit, 4 * ET_COUNT_OF(variants))
{
    test_random random = {(uint64_t)turn};
    et_settings settings = settings_from("format.ao=r32f ssao.samples=24");
    settings_apply(&settings, variants[turn / 4]);
    const et_size size = {131 + turn, 97 - turn % 60};
    et_inputs inputs = {
        &settings, NULL,
        terrain_new(&random, &settings, size, turn & 1 ? ET_FORMAT_RGBA32F : ET_FORMAT_RGBA16F)};
    if (turn & 2) {
        terrain_spoil(&random, &inputs.supplied.of[ET_BUFFER_POSITION], 12);
        terrain_spoil(&random, &inputs.supplied.of[ET_BUFFER_NORMAL], 12);
    }
    et_images results = render_everywhere(&inputs, ET_BIT(ET_BUFFER_AO) | ET_BIT(ET_BUFFER_AO_BLURRED));
    int occluded = 0;
    const et_image *ao = &results.of[ET_BUFFER_AO];
    for (int i = 0; i < ao->width * ao->height; i++)
        occluded += image_get(ao, i % ao->width, i / ao->width, 0) < 1;
    EXPECT(occluded > 0, "the terrain occludes nothing, so it tests nothing");
    images_free(&results);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
}

TEST_EACH(lighting_is_the_same_everywhere_on_hostile_buffers, 4)
{
    test_random random = {(uint64_t)turn};
    et_settings settings = settings_from("format.lit=rgba32f lighting.ao=none");
    et_inputs inputs = {&settings, NULL,
                        terrain_new(&random, &settings, (et_size){45, 23}, ET_FORMAT_RGBA32F)};
    inputs.supplied.of[ET_BUFFER_ALBEDO] = image_copy(&inputs.supplied.of[ET_BUFFER_NORMAL]);
    for (et_buffer buffer = ET_BUFFER_POSITION; buffer <= ET_BUFFER_ALBEDO; buffer++)
        terrain_spoil(&random, &inputs.supplied.of[buffer], 300);
    et_images results = render_everywhere(&inputs, ET_BIT(ET_BUFFER_LIT));
    images_free(&results);
    images_free(&inputs.supplied);
}

static const char *const lights[] = {
    "",
    "lighting.shininess=2 lighting.ambient=0.9 storage.unorm=d3d11",
    "lighting.shininess=128 lighting.lights=0,0,0,3,2,1,0,0 lighting.space=view",
    ("lighting.shininess=22 lighting.lights=0,0,-9,1,1,1,0,0,1,1,-2,40,9,0,3,8,0,5,0,0.2,0.2,0.7,0.09,0.032 "
     "lighting.space=view"),
    "lighting.lights=1e6,1e6,0,1e6,1e5,1e4,0,1e-6 lighting.shininess=6",
    /* Every colour is albedo / 2, so each odd code is a tie. */
    "lighting.lights=0,0,0,0,0,0,0,0 lighting.ambient=0.5 lighting.ao=none",
    "lighting.lights=0,0,0,1e-7,1e-6,0,0,0 lighting.ambient=0.5",
    "lighting.lights=0,0,0,1e-7,1e-6,1e-5,0,0 lighting.ambient=0.5 lighting.ao=none storage.unorm=d3d11",
};

/* Normals point anywhere, so some face every light squarely, and the lights lie on every side. */
static et_images rough_surfaces(const et_settings *settings, int turn)
{
    test_random random = {(uint64_t)turn};
    const et_size size = {275, 120};
    et_images images = terrain_new(&random, settings, size, turn % 2 ? ET_FORMAT_RGBA32F : ET_FORMAT_RGBA16F);
    et_image *of = images.of;
    of[ET_BUFFER_ALBEDO] = image_new(size.width, size.height, ET_FORMAT_RGBA8);
    of[ET_BUFFER_AO_BLURRED] = image_new(size.width, size.height, ET_FORMAT_R8);
    for (int i = 0; i < size.width * size.height; i++) {
        double values[7];
        for (size_t c = 0; c < ET_COUNT_OF(values); c++)
            values[c] = (double)random_between(&random, c < 3 ? -1 : 0, 1);
        const double length = sqrt(values[0] * values[0] + values[1] * values[1] + values[2] * values[2]);
        const int x = i % size.width, y = i / size.width;
        image_set(&of[ET_BUFFER_NORMAL], x, y, values[0] / length, values[1] / length, values[2] / length, 1);
        image_set(&of[ET_BUFFER_ALBEDO], x, y, values[3], values[4], values[5], 1);
        image_set(&of[ET_BUFFER_AO_BLURRED], x, y, 2 * values[6], 0, 0, 0);
    }
    terrain_spoil(&random, &of[ET_BUFFER_POSITION], 300);
    terrain_spoil(&random, &of[ET_BUFFER_NORMAL], 300);
    return images;
}

TEST_EACH(estimated_lighting_has_the_codes_of_the_formula, 2 * ET_COUNT_OF(lights))
{
    et_settings settings = settings_from(lights[turn / 2]);
    et_inputs inputs = {&settings, NULL, rough_surfaces(&settings, turn)};
    et_images results = render_everywhere(&inputs, ET_BIT(ET_BUFFER_LIT));
    images_free(&results);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
}

TEST_EACH(estimated_lighting_has_the_bounds_of_the_formula, 3 * ET_COUNT_OF(lights))
{
    et_settings settings = settings_from(lights[turn / 3]);
    settings_apply(&settings, turn % 3 == 2 ? "verify.allow=vulkan-minimum" : "");
    et_inputs inputs = {&settings, NULL, rough_surfaces(&settings, turn)};
    uint64_t plain[2] = {0};
    for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT; isa++) {
        if (!et_isa_available(isa))
            continue;
        et_context *context = context_new(isa, 1);
        et_bounds bounds;
        EXPECT_OK(et_bounds_compute(context, &inputs, ET_BIT(ET_BUFFER_LIT), &bounds, &error));
        const uint64_t hashes[2] = {image_hash(&bounds.lower.of[ET_BUFFER_LIT]),
                                    image_hash(&bounds.upper.of[ET_BUFFER_LIT])};
        if (isa == ET_ISA_SCALAR)
            memcpy(plain, hashes, sizeof plain);
        EXPECT(hashes[0] == plain[0] && hashes[1] == plain[1], "the bounds differ with %s", et_isa_name(isa));
        et_bounds_release(&bounds);
        et_context_destroy(context);
    }
    images_free(&inputs.supplied);
    et_settings_release(&settings);
}

static const char *const conventions[] = {
    "position.source=depth normal.source=depth",
    "position.source=depth normal.source=planar format.depth=d24",
    "normal.source=planar position.space=world format.position=rgb32f",
    "normal.source=quad lighting.ao=none format.lit=rgba16f",
    "ssao.size=28x7 lighting.ao_filter=linear",
    "ssao.size=29x50 lighting.ao_filter=linear lighting.ao=raw format.ao=r32f format.lit=rgba32f",
    "position.source=depth normal.source=nearer depth.encoding=linear",
    "normal.source=shorter preset=vulkan format.lit=rgba32f",
    "position.space=world normal.space=world format.albedo=rgba8_srgb",
    "position.source=depth normal.encoding=octahedral format.normal=rg16_snorm",
};

/* Frames are several runs wide, or end with a whole vector. In the third of each, surfaces have another size.
 */
TEST_EACH(runs_of_surfaces_equal_single_ones, 3 * ET_COUNT_OF(conventions))
{
    static const char *const sizes[] = {"size=277x35", "size=48x9", "size=50x21"};
    test_random random = {(uint64_t)turn};
    test_scene room = scene_room((uint64_t)turn, 4);
    et_settings settings = settings_from(conventions[turn / 3]);
    settings_apply(&settings, sizes[turn % 3]);
    settings_apply(&settings, "ssao.samples=1");
    et_inputs inputs = {.settings = &settings, .scene = &room.scene};
    const et_buffer_set surfaces =
        ET_BIT(settings.position_source == ET_POSITION_FROM_DEPTH ? ET_BUFFER_DEPTH : ET_BUFFER_POSITION) |
        (settings.normal.source == ET_NORMAL_FROM_BUFFER ? ET_BIT(ET_BUFFER_NORMAL) : 0);
    inputs.supplied = render_with(ET_ISA_BEST, 1, &inputs, surfaces);
    for (et_buffer buffer = ET_BUFFER_POSITION; buffer <= ET_BUFFER_DEPTH; buffer++)
        if (surfaces & ET_BIT(buffer))
            terrain_spoil(&random, &inputs.supplied.of[buffer], 20);
    if (turn % 3 == 2) {
        inputs.supplied.of[ET_BUFFER_ALBEDO] =
            noise_new(&random, (et_size){100, 42}, ET_FORMAT_RGBA8, 1, false);
        et_image_free(&inputs.supplied.of[ET_BUFFER_NORMAL]);
        inputs.supplied.of[ET_BUFFER_NORMAL] =
            noise_new(&random, (et_size){100, 42}, ET_FORMAT_RGBA16F, 1, false);
        settings_apply(&settings, "size=100x42 lighting.ao=none format.albedo=auto format.normal=auto");
    }
    et_images results = render_everywhere(&inputs, ET_BIT(ET_BUFFER_LIT));
    images_free(&results);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
    scene_free(&room);
}
