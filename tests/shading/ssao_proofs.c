/* SSAO's proofs leave out taps that nothing hides. On studded ground they clear most taps, and one that they
 * clear wrongly changes a pixel. The scalar variant takes every tap. */
#include "shading/terrain.h"
#include "support/test.h"

#include <etalon/verify.h>

static const char *const variants[] = {
    "",
    "ssao.samples=70 ssao.radius=0.3",
    "ssao.radius=1.2 ssao.bias=0.1",
    "ssao.radius=1 ssao.bias=-0.01 camera.fov=100",
    "ssao.radius=12 ssao.bias=6.5 ssao.kernel=0.02,0,0,0,0.03,0.01", /* studs and limits behind the eye */
    "ssao.radius=1.3 ssao.scale_lengths=false ssao.shape=sphere camera.fov=110",
    "camera.handedness=left preset=direct3d",
    "preset=vulkan ssao.radius_limit=0.1",
    "ssao.size=83x55",
    "ssao.size=83x55 ssao.wrap=drop",
    "ssao.size=120x80",
    "ssao.filter=linear",
    "ssao.filter=linear ssao.size=83x55 ssao.wrap=repeat",
    "ssao.filter=linear position.space=world camera.eye=0,0,0 camera.target=0,0,-9",
    "ssao.wrap=repeat",
    "ssao.wrap=border ssao.background=occludes ssao.margin=0.07",
    "ssao.wrap=drop ssao.margin=0.05 ssao.clip_depth=true camera.near=2 camera.far=4",
    "ssao.noise=1,0,0,0,1,0,-1,1,0,1,1,0,0,-1,0,1,2,0,2,1,0,-1,0,0,1,-1,0", /* a group's pixels turn apart */
    "camera.ortho_height=3",
    "camera.ortho_height=4 ssao.wrap=drop ssao.clip_depth=true camera.near=2 camera.far=4 preset=direct3d",
    "camera.projection=1.2,0,0.3,0,0,1.8,-0.2,0,0,0,-1,-0.2,0,0,-1,0",
    "camera.projection=0.5,0,0,0.4,0,0.7,0,-0.3,0,0,-0.1,-1,0,0,0,1",
};

static void expect_within_the_same_bounds(const et_inputs *inputs, const et_image *ao)
{
    et_bounds first = {0};
    for (et_isa isa = ET_ISA_BASELINE; isa < ET_ISA_COUNT && et_isa_available(isa); isa++) {
        et_context *context = context_new(isa, 2);
        et_bounds bounds;
        EXPECT_OK(et_bounds_compute(context, inputs, ET_BIT(ET_BUFFER_AO), &bounds, &error));
        et_context_destroy(context);
        if (isa == ET_ISA_BASELINE) {
            first = bounds;
            continue;
        }
        expect_same_values(&bounds.lower.of[ET_BUFFER_AO], &first.lower.of[ET_BUFFER_AO], "ao");
        expect_same_values(&bounds.upper.of[ET_BUFFER_AO], &first.upper.of[ET_BUFFER_AO], "ao");
        et_bounds_release(&bounds);
    }
    int outside = 0, bounded = 0;
    for (int y = 0; y < ao->height; y++)
        for (int x = 0; x < ao->width; x++) {
            const double value = image_get(ao, x, y, 0),
                         lower = image_get(&first.lower.of[ET_BUFFER_AO], x, y, 0),
                         upper = image_get(&first.upper.of[ET_BUFFER_AO], x, y, 0);
            outside += value < lower || upper < value;
            bounded += upper - lower < 0.01;
        }
    EXPECT(outside == 0, "%d values are outside their bounds", outside);
    EXPECT(bounded > ao->width * ao->height / 10, "only %d bounds would show a lost tap", bounded);
    et_bounds_release(&first);
}

TEST_EACH(ssao_proofs_clear_no_hidden_tap, 2 * ET_COUNT_OF(variants))
{
    test_random random = {(uint64_t)turn};
    et_settings settings = settings_from("format.ao=r32f ssao.samples=20");
    settings_apply(&settings, variants[turn / 2]);
    et_inputs inputs = {&settings, NULL,
                        studded_ground(&random, &settings, (et_size){166, 110},
                                       turn % 2 ? ET_FORMAT_RGBA32F : ET_FORMAT_RGBA16F)};
    if (turn % 2)
        terrain_spoil(&random, &inputs.supplied.of[ET_BUFFER_POSITION], 12);
    et_images results = render_everywhere(&inputs, ET_BIT(ET_BUFFER_AO));
    expect_within_the_same_bounds(&inputs, &results.of[ET_BUFFER_AO]);
    images_free(&results);
    images_free(&inputs.supplied);
    et_settings_release(&settings);
}
