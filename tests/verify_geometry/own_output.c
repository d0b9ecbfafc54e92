/* Soundness: whatever Etalon's own rasterizer can be set to do is legal. */
#include "support/random.h"
#include "verify_geometry/checks.h"

static void expect_own_output_legal(const et_scene *scene, const char *assignments, et_buffer_set wanted)
{
    et_settings settings = settings_from(assignments);
    const et_inputs inputs = {.settings = &settings, .scene = scene};
    et_images images = render_with(ET_ISA_BEST, 1, &inputs, wanted);
    expect_legal_geometry(&inputs, &images, assignments);
    images_free(&images);
    et_settings_release(&settings);
}

/* Binary32 targets, so that storage hides no error; and the tightest check that the grid allows. */
static void rasterizer_settings(int turn, const char *size, char *text, size_t capacity)
{
    const int bits = 4 + turn / 2;
    (void)snprintf(
        text, capacity,
        "size=%s profile=%s raster.subpixel_bits=%d verify.subpixel_bits=%d format.position=rgba32f "
        "format.normal=rgba32f format.albedo=rgba32f raster.cull=%s",
        size, turn % 2 ? "d3d11" : "mesa", bits, bits, (const char *[]){"none", "back", "front"}[turn % 3]);
}

TEST_EACH(both_profiles_are_legal_on_grids_of_4_to_12_bits, 18)
{
    char assignments[512];
    rasterizer_settings(turn, "97x61", assignments, sizeof assignments);
    test_scene room = scene_room((uint64_t)turn, 6);
    expect_own_output_legal(&room.scene, assignments, GBUFFER);
    scene_free(&room);
    for (int spread = 1; spread <= 64; spread *= 8) {
        test_scene triangles = scene_triangles((uint64_t)turn, 300, (float)spread);
        expect_own_output_legal(&triangles.scene, assignments, GBUFFER);
        scene_free(&triangles);
    }
}

/* In an orthographic view of these settings, world x and y are pixels from the centre. */
static const char *const IN_PIXELS = "camera.eye=0,0,10 camera.ortho_height=24 ";

/* Needles far from pixel (0, 0), where planes that are anchored there lose the most. Half of them end at a
 * side of the frame, so that the clipper leaves edges of almost no length. */
static void make_slivers(test_random *random, float half_width, int count, float (*positions)[3])
{
    for (int i = 0; i < 3 * count; i += 3) {
        const float height = ldexpf(1, -random_below(random, 16)), along = random_between(random, 0, 1);
        for (int corner = 0; corner < 3; corner++) {
            positions[i + corner][0] = half_width - random_between(random, 0, 100);
            positions[i + corner][1] = random_between(random, -12, 12);
            positions[i + corner][2] = random_between(random, -5, 5);
        }
        if (i % 2) {
            positions[i][0] = half_width + height;
            continue;
        }
        for (int axis = 0; axis < 2; axis++)
            positions[i + 2][axis] = positions[i][axis] +
                                     along * (positions[i + 1][axis] - positions[i][axis]) +
                                     (float)axis * height;
    }
}

TEST_EACH(slivers_and_short_cuts_are_legal, 18)
{
    enum {
        COUNT = 12
    };
    test_random random = {(uint64_t)turn};
    char assignments[512];
    const int used = snprintf(assignments, sizeof assignments, "%s", IN_PIXELS);
    rasterizer_settings(turn, "1000x24", assignments + used, sizeof assignments - (size_t)used);
    for (int scene = 0; scene < 3; scene++) {
        float positions[3 * COUNT][3];
        make_slivers(&random, 500, COUNT, positions);
        et_draw draw = et_draw_defaults();
        draw.mesh =
            (et_mesh){.positions = {positions[0], 0}, .vertex_count = 3 * COUNT, .triangle_count = COUNT};
        expect_own_output_legal(&(et_scene){&draw, 1}, assignments, POSITION | DEPTH);
    }
}

static const char *const conventions[] = {
    "preset=vulkan raster.cull=back gbuffer.section=vertex-color",
    "preset=direct3d raster.cull=back format.depth=d24 storage.half=nearest",
    "preset=learnopengl size=80x60",
    "origin=top-left raster.cull=front format.depth=d16",
    "ndc.y=down camera.handedness=left raster.cull=back",
    "depth.range=0..1 depth.reversed=true camera.far=inf",
    "depth.reversed=true camera.near=3 camera.far=5",
    "depth.encoding=linear format.depth=r16f camera.far=6",
    "camera.ortho_height=4 camera.near=-2 depth.encoding=linear",
    ("position.space=world normal.space=world normal.encoding=unsigned format.normal=rgb10a2 "
     "format.albedo=rgba8_srgb"),
    "normal.encoding=octahedral format.normal=rg16_snorm gbuffer.section=vertex-color",
    "normal.encoding=octahedral-unsigned format.normal=rg8 format.albedo=r11g11b10f",
    "size=1x1",
    "size=3x67 format.position=rgb32f format.normal=rgba8_snorm",
};

TEST_EACH(every_convention_is_legal, ET_COUNT_OF(conventions))
{
    test_scene room = scene_room((uint64_t)turn, 4);
    test_dressing dressing;
    scene_dress(&room, &dressing);
    char assignments[512];
    (void)snprintf(assignments, sizeof assignments,
                   "size=83x62 verify.subpixel_bits=8 silhouette.visibility=visible %s", conventions[turn]);
    const et_scene without_walls = {room.draws + 1, room.scene.draw_count - 1};
    expect_own_output_legal(turn % 2 ? &without_walls : &room.scene, assignments,
                            GBUFFER | HULL | SILHOUETTE);
    scene_free(&room);
    dressing_free(&dressing);
}

TEST_EACH(every_kind_of_line_is_legal, 2)
{
    test_scene room = scene_room((uint64_t)turn, 4), triangles = scene_triangles((uint64_t)turn, 100, 8);
    test_dressing dressing;
    scene_dress(&room, &dressing);
    for (int i = 0; i < line_variant_count; i++) {
        char assignments[512];
        (void)snprintf(assignments, sizeof assignments, "size=83x62 verify.subpixel_bits=8 profile=%s %s",
                       turn ? "d3d11" : "mesa", line_variants[i]);
        expect_own_output_legal(&room.scene, assignments, DEPTH | ID | HULL | SILHOUETTE);
        expect_own_output_legal(&room.scene, assignments, HULL | SILHOUETTE);
        expect_own_output_legal(&triangles.scene, assignments, DEPTH | ID | HULL | SILHOUETTE);
    }
    scene_free(&room);
    scene_free(&triangles);
    dressing_free(&dressing);
}

TEST_EACH(hostile_vertices_are_legal, 8)
{
    enum {
        COUNT = 6
    };
    test_random random = {(uint64_t)turn};
    for (int scene = 0; scene < 10; scene++) {
        float values[2][9 * COUNT];
        for (int i = 0; i < 18 * COUNT; i++)
            values[i % 2][i / 2] =
                random_below(&random, 12) ? random_between(&random, -2, 2) : random_hostile(&random);
        et_draw draw = et_draw_defaults();
        draw.mesh = (et_mesh){.positions = {values[0], 0},
                              .normals = {values[1], 0},
                              .vertex_count = 3 * COUNT,
                              .triangle_count = COUNT};
        expect_own_output_legal(&(et_scene){&draw, 1}, turn % 2 ? "size=40x30 profile=d3d11" : "size=40x30",
                                GBUFFER | SILHOUETTE);
    }
}

/* More triangles than a tile keeps. */
TEST(a_crowded_tile_is_legal)
{
    test_scene room = scene_room(3, 48);
    const et_scene objects = {room.draws + 1, room.scene.draw_count - 1};
    expect_own_output_legal(&objects, "size=64x32 camera.fov=20 raster.subpixel_bits=4", GBUFFER);
    scene_free(&room);
}
