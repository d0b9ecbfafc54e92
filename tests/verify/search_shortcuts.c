/* What makes the search quick gives the answers of the plain way. */
#include "check/diagnose/search.h"
#include "frame/call.h"
#include "support/random.h"
#include "verify/fixtures.h"

#include <stdlib.h>

enum {
    WIDTH = 200,
    HEIGHT = 120,
    RUNS = 12
};

static void expect_same_in(const et_image *part, const et_image *whole, et_rect rect)
{
    for (int y = rect.y0; y < rect.y1; y++)
        for (int i = 4 * rect.x0; i < 4 * rect.x1; i++) {
            const double own = image_get(part, i / 4, y, i % 4), right = image_get(whole, i / 4, y, i % 4);
            EXPECT(own == right || (isnan(own) && isnan(right)), "%d,%d is %g, not %g", i / 4, y, own, right);
        }
}

static void spoil_vertices(test_random *random, const test_scene *scene)
{
    for (size_t i = 1; i < scene->scene.draw_count; i++) {
        const et_mesh *mesh = &scene->draws[i].mesh;
        const size_t step = mesh->positions.stride ? mesh->positions.stride / sizeof(float) : 3;
        for (int spoiled = 0; spoiled < 3; spoiled++)
            ((float *)mesh->positions
                 .data)[step * (size_t)random_below(random, (int)mesh->vertex_count) + (size_t)spoiled] =
                random_hostile(random);
    }
}

static const struct {
    et_buffer buffer;
    const char *settings;
} drawn[] = {{ET_BUFFER_DEPTH, ""},
             {ET_BUFFER_NORMAL, "preset=vulkan camera.ortho_height=4"},
             {ET_BUFFER_ID, "verify.allow=exact"},
             {ET_BUFFER_HULL, "hull.width=12"},
             {ET_BUFFER_HULL, "hull.space=world hull.width=0.3 hull.mask=stencil"},
             {ET_BUFFER_HULL, "hull.normals=baked"},
             {ET_BUFFER_SILHOUETTE, "silhouette.visibility=visible"}};

TEST_EACH(a_thinned_scene_has_the_bounds_of_the_whole_in_its_regions, 3 * ET_COUNT_OF(drawn))
{
    test_random random = {(uint64_t)turn};
    const int kind = turn % 3;
    test_scene scene =
        kind == 0 ? scene_room((uint64_t)turn, 6) : scene_triangles((uint64_t)turn, 150, kind == 1 ? 2 : 20);
    if (kind == 1)
        spoil_vertices(&random, &scene);
    et_settings settings = settings_from("size=200x120");
    settings_apply(&settings, drawn[turn / 3].settings);
    const et_buffer buffer = drawn[turn / 3].buffer;
    et_rect runs[RUNS];
    for (int i = 0; i < RUNS; i++) {
        const int x = random_below(&random, WIDTH - ET_RUN_PIXELS + 1), y = i * (HEIGHT - 1) / (RUNS - 1);
        runs[i] = (et_rect){x, y, x + ET_RUN_PIXELS, y + 1};
    }
    const et_regions regions = {runs, RUNS, {WIDTH, HEIGHT}};

    et_context *context = context_new(ET_ISA_BEST, 2);
    et_context_always_share_work(context);
    et_search *search = calloc(1, sizeof *search);
    ck_assert_ptr_nonnull(search);
    search->original.scene = &scene.scene;
    search->pass = et_buffer_writer(&settings, buffer);
    et_pass_call call;
    EXPECT_OK(et_pass_call_make(context, &settings, &scene.scene, regions.size, NULL, 0, &call, &error));
    ck_assert_int_eq(et_scene_thin(search, &search->sampled, &call, &regions), ET_OK);
    if (kind == 0 && buffer != ET_BUFFER_HULL)
        ck_assert_uint_lt(2 * et_triangle_count(&search->sampled.thinned), et_triangle_count(&scene.scene));

    et_ranges whole = {0};
    EXPECT_OK(et_ranges_plan(&whole, context, &(et_inputs){.settings = &settings, .scene = &scene.scene},
                             ET_BIT(buffer), &error));
    et_ranges thinned = et_ranges_fork(&whole);
    thinned.inputs.scene = &search->sampled.thinned;
    EXPECT_OK(et_ranges_compute_passes(&whole, whole.plan.passes, &regions, &error));
    EXPECT_OK(et_ranges_compute_passes(&thinned, whole.plan.passes, &regions, &error));
    for (int i = 0; i < RUNS; i++) {
        expect_same_in(&thinned.bounds.lower.of[buffer], &whole.bounds.lower.of[buffer], runs[i]);
        expect_same_in(&thinned.bounds.upper.of[buffer], &whole.bounds.upper.of[buffer], runs[i]);
    }
    et_ranges_release(&thinned);
    et_ranges_release(&whole);
    et_trial_release(&search->sampled);
    et_pool_release(&search->kept);
    free(search);
    et_context_destroy(context);
    et_settings_release(&settings);
    scene_free(&scene);
}

static double signed_cube_plus_one(double value)
{
    return value * value * value + (signbit(value) ? -1 : 1);
}

/* Many values share a place among those that are remembered. */
TEST(a_remembered_curve_is_the_curve)
{
    test_random random = {1};
    et_image from = image_new(WIDTH, 20, ET_FORMAT_RGB32F), to = image_copy(&from), right = image_copy(&from);
    for (int i = 0; i < from.width * from.height; i++) {
        const float values[3] = {random_hostile(&random), random_between(&random, 0, 1),
                                 (float)random_below(&random, 9) / 8};
        image_set(&from, i % WIDTH, i / WIDTH, (double)values[0], (double)values[1], (double)values[2], 1);
        image_set(&right, i % WIDTH, i / WIDTH, signed_cube_plus_one((double)values[0]),
                  signed_cube_plus_one((double)values[1]), signed_cube_plus_one((double)values[2]), 1);
    }
    et_context *context = context_new(ET_ISA_BEST, 2);
    et_transform_input(context, &(et_transform){.curve = signed_cube_plus_one}, &(et_range_image){from, from},
                       &(et_range_image){to, to}, NULL);
    expect_same_values(&to, &right, "the curve");
    et_context_destroy(context);
    et_image_free(&from);
    et_image_free(&to);
    et_image_free(&right);
}

/* The least frame that has a survey, with noise for ao. */
static capture large_blur(const char *mistakes)
{
    capture taken = {.settings = settings_from("size=1024x768")};
    const et_image *ao = &taken.images.of[ET_BUFFER_AO];
    taken.images.of[ET_BUFFER_AO] = image_new(1024, 768, ET_FORMAT_R8);
    test_random random = {2};
    for (int i = 0; i < ao->width * ao->height; i++)
        ((uint8_t *)et_image_row(ao, i / ao->width))[i % ao->width] = (uint8_t)random_bits(&random);
    capture_compute(&taken, mistakes, BUFFER(AO_BLURRED));
    return taken;
}

TEST_EACH(a_mistake_is_named_in_a_frame_with_a_survey, 2)
{
    static const char *const mistakes[][2] = {
        {"ao_blur.wrap=repeat", "ao_blur.wrap"},
        {"ao_blur.size=5 ao_blur.wrap=repeat", "ao_blur.size+ao_blur.wrap"}};
    capture taken = large_blur(mistakes[turn][0]);
    expect_diagnosis(&taken, ET_BUFFER_AO_BLURRED, mistakes[turn][1], mistakes[turn][0]);
    capture_free(&taken);
}

TEST(the_survey_proves_nothing_and_gives_no_share)
{
    capture taken = large_blur("ao_blur.size=5");
    for (int i = 0; i < 3; i++)
        image_set(&taken.images.of[ET_BUFFER_AO_BLURRED], 100 + 333 * i, 50 + 250 * i, 0, 0, 0, 0);
    et_verification *verification = capture_verify(&taken);
    const et_buffer_result *result = &verification->buffers[ET_BUFFER_AO_BLURRED];
    ck_assert_int_eq(result->diagnosis.kind, ET_DIAGNOSIS_GUESS);
    ck_assert_str_eq(result->diagnosis.closest.settings, "ao_blur.size=5");
    ck_assert_double_eq_tol(result->diagnosis.closest.explained, 1 - 3 / (double)result->outside, 1e-9);
    et_verification_destroy(verification);
    capture_free(&taken);
}
