/* The checker's shortcuts change no bound and no verdict. ET_ISA_SCALAR takes none, and otherwise runs the
 * code of ET_ISA_BASELINE. */
#include "raster/scene.h"
#include "support/random.h"
#include "verify_geometry/checks.h"

static void expect_same_bytes(const et_image *fast, const et_image *plain, const char *what)
{
    EXPECT(image_hash(fast) == image_hash(plain), "%s differ with the shortcuts", what);
}

/* Blocks have another shape at each width, and so do the shortcuts' masks of pixels. */
static void expect_same_bounds_in_wider_blocks(const et_inputs *inputs, et_buffer_set wanted,
                                               const et_bounds *plain)
{
    for (et_isa isa = ET_ISA_AVX2; isa < ET_ISA_COUNT; isa++) {
        if (!et_isa_available(isa))
            continue;
        et_context *context = context_new(isa, 1);
        et_bounds wide;
        EXPECT_OK(et_bounds_compute(context, inputs, wanted, &wide, &error));
        ET_EACH_BUFFER (buffer, wanted) {
            expect_same_bytes(&wide.lower.of[buffer], &plain->lower.of[buffer], "wider lower bounds");
            expect_same_bytes(&wide.upper.of[buffer], &plain->upper.of[buffer], "wider upper bounds");
        }
        et_bounds_release(&wide);
        et_context_destroy(context);
    }
}

static void expect_same_check(const et_inputs *inputs, const et_images *judged, et_buffer_set wanted)
{
    et_bounds bounds[2];
    et_verification *verdicts[2];
    for (int i = 0; i < 2; i++) {
        et_context *context = context_new(i ? ET_ISA_SCALAR : ET_ISA_BASELINE, 1);
        EXPECT_OK(et_bounds_compute(context, inputs, wanted, &bounds[i], &error));
        EXPECT_OK(et_verify(
            context, &(et_inputs){.settings = inputs->settings, .scene = inputs->scene, .supplied = *judged},
            &verdicts[i], &error));
        et_context_destroy(context);
    }
    ET_EACH_BUFFER (buffer, wanted) {
        const et_buffer_result *fast = &verdicts[0]->buffers[buffer], *plain = &verdicts[1]->buffers[buffer];
        expect_same_bytes(&bounds[0].lower.of[buffer], &bounds[1].lower.of[buffer], "lower bounds");
        expect_same_bytes(&bounds[0].upper.of[buffer], &bounds[1].upper.of[buffer], "upper bounds");
        expect_same_bytes(&fast->states, &plain->states, "states");
        EXPECT(fast->pixels == plain->pixels && fast->decided == plain->decided &&
                   fast->loose == plain->loose && fast->outside == plain->outside &&
                   fast->mean_width == plain->mean_width,
               "the counts differ with the shortcuts");
    }
    expect_same_bounds_in_wider_blocks(inputs, wanted, &bounds[1]);
    for (int i = 0; i < 2; i++) {
        et_bounds_release(&bounds[i]);
        et_verification_destroy(verdicts[i]);
    }
}

/* NaN, huge values, and vertices that repeat others, which makes ties and triangles with no area. */
static void spoil_vertices(const test_scene *spoilt, test_random *random)
{
    for (size_t i = 1; i < spoilt->scene.draw_count; i++) {
        const et_mesh *mesh = &spoilt->draws[i].mesh;
        for (uint32_t vertex = 1; vertex < mesh->vertex_count; vertex += 23) {
            float *position = (float *)et_stream_at(mesh->positions, 3, vertex);
            memcpy(position, et_stream_at(mesh->positions, 3, vertex - 1), 3 * sizeof *position);
            if (vertex % 2)
                position[random_below(random, 3)] = random_hostile(random);
        }
    }
}

static const char *const VARIANTS[] = {
    "",
    "raster.cull=back verify.subpixel_bits=8 hull.width=9 silhouette.samples=1",
    "raster.cull=front hull.visibility=hidden depth.reversed=true format.depth=d16",
    "hull.visibility=always hull.mask=stencil camera.near=4 camera.far=4.8",
    "depth.encoding=linear hull.mask=stencil format.hull=rgba16f format.silhouette=r8",
};

TEST_EACH(shortcuts_agree_with_the_plain_path_on_hostile_scenes, 2 * ET_COUNT_OF(VARIANTS))
{
    test_random random = {(uint64_t)turn};
    test_scene scene = turn % 2 ? scene_room((uint64_t)turn, 3) : scene_triangles((uint64_t)turn, 80, 2);
    if (turn % 4 < 2)
        spoil_vertices(&scene, &random);
    et_settings settings = settings_from("size=131x77 verify.diagnose=false");
    settings_apply(&settings, VARIANTS[turn / 2]);
    et_inputs inputs = {.settings = &settings, .scene = &scene.scene};
    const et_buffer_set wanted = GBUFFER | HULL | SILHOUETTE;
    et_images images = render_with(ET_ISA_BEST, 1, &inputs, wanted);
    ET_EACH_BUFFER (buffer, wanted)
        for (int i = 0; i < 20; i++)
            image_set(&images.of[buffer], random_below(&random, 131), random_below(&random, 77),
                      (double)random_hostile(&random), 0.5, 0, 1);
    expect_same_check(&inputs, &images, wanted);
    images_free(&images);
    et_settings_release(&settings);
    scene_free(&scene);
}

/* Layers of small triangles and slivers, each within a little of the last, so that most lie just behind or in
 * front of a limit. Two layers are one grid, whose shared edges make patches. */
static void make_layers(test_random *random, float gap, int count, float (*positions)[3])
{
    for (int i = 0; i < count; i++) {
        const int cell = i / 2 % 96, layer = i / 192, row = cell / 12;
        const float x = (float)(cell % 12) * 3 - 18.47f, y = (float)row * 3 - 11.53f;
        const float shift = layer % 3 ? random_between(random, -2, 2) : 0;
        const float height = layer % 3 == 2 ? ldexpf(3, -random_below(random, 10)) : 3;
        const float corners[3][2] = {{0, 0}, {3, height}, {i % 2 ? 3 : 0, i % 2 ? 0 : height}};
        for (int corner = 0; corner < 3; corner++) {
            float *position = positions[3 * i + corner];
            position[0] = x + corners[corner][0] + shift;
            position[1] = y + corners[corner][1] + shift;
            position[2] =
                gap * (layer % 3 ? random_between(random, -3, 3) : (float)(layer % 5) + position[0] / 8);
        }
    }
}

/* The last turn has more candidates than a tile keeps. */
TEST_EACH(hidden_triangles_are_passed_over_only_where_they_cannot_show, 5)
{
    enum {
        MOST = 192 * 24
    };
    static float positions[3 * MOST][3];
    test_random random = {(uint64_t)turn};
    const int count = turn == 4 ? MOST : 192 * 7;
    make_layers(&random, turn == 4 ? 1e-6f : turn / 2 ? 0.5f : 0.02f, count, positions);
    et_draw draw = et_draw_defaults();
    draw.mesh = (et_mesh){.positions = {positions[0], 0},
                          .vertex_count = 3 * (uint32_t)count,
                          .triangle_count = (uint32_t)count};
    et_settings settings = settings_from("size=38x26 camera.eye=0,0,10 camera.target=0,0,0 "
                                         "camera.ortho_height=26 camera.far=20 verify.diagnose=false");
    settings_apply(&settings, turn % 2 ? "depth.reversed=true hull.normals=mesh" : "");
    et_inputs inputs = {.settings = &settings, .scene = &(et_scene){&draw, 1}};
    const et_buffer_set wanted = POSITION | DEPTH | (turn == 4 ? 0 : HULL);
    et_images images = render_with(ET_ISA_BEST, 1, &inputs, wanted);
    for (int i = 0; i < 64; i++) /* blocks whose depth is too near, and so a wrong guess */
        image_set(&images.of[ET_BUFFER_DEPTH], 8 + i % 8, 8 + i / 8, turn % 2 ? 0.9 : 0.1, 0, 0, 0);
    expect_same_check(&inputs, &images, wanted);
    images_free(&images);
    et_settings_release(&settings);
}
