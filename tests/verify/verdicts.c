/* What is checked from what, how pixels are counted, and what is found in the inputs. */
#include "check/verify/judge.h"
#include "support/failing_alloc.h"
#include "support/random.h"
#include "verify/fixtures.h"

#include <math.h>

#define SHADING (SURFACE | BUFFER(ALBEDO) | BUFFER(AO) | BUFFER(AO_BLURRED) | BUFFER(LIT))

static et_status try_verify(const capture *taken, et_error *error)
{
    et_context *context = context_new(ET_ISA_BEST, 1);
    const et_inputs inputs = capture_inputs(taken);
    et_verification *verification;
    const et_status status = et_verify(context, &inputs, &verification, error);
    et_verification_destroy(verification);
    et_context_destroy(context);
    return status;
}

TEST(a_run_that_checks_nothing_is_an_error)
{
    capture taken = capture_room("size=32x24", 1, true, SURFACE | BUFFER(AO));
    capture_drop(&taken, BUFFER(NORMAL));
    EXPECT_ERROR(try_verify(&taken, &error), ET_ERROR_ARGUMENT, "to check ao, also supply normal");
    capture_drop(&taken, BUFFER(AO));
    EXPECT_ERROR(try_verify(&taken, &error), ET_ERROR_ARGUMENT, "nothing was checked");
    capture_free(&taken);
}

TEST(a_pass_is_judged_from_the_inputs_that_it_had)
{
    capture taken = capture_room("size=64x48", 2, true, SHADING);
    capture_compute(&taken, "ssao.radius=0.6", BUFFER(AO) | BUFFER(AO_BLURRED) | BUFFER(LIT));
    et_verification *verification = capture_verify(&taken);
    const et_buffer_result *results = verification->buffers;
    ck_assert_int_eq(verification->first_failure, ET_PASS_SSAO);
    ck_assert_int_eq(results[ET_BUFFER_POSITION].verdict, ET_VERDICT_TRUSTED);
    ck_assert_int_eq(results[ET_BUFFER_DEPTH].verdict, ET_VERDICT_ABSENT);
    ck_assert_str_eq(results[ET_BUFFER_AO].diagnosis.settings, "ssao.radius=0.6");
    ck_assert_int_eq(results[ET_BUFFER_AO_BLURRED].verdict, ET_VERDICT_PASS);
    ck_assert_int_eq(results[ET_BUFFER_LIT].verdict, ET_VERDICT_PASS);
    ck_assert_uint_eq(results[ET_BUFFER_LIT].sources, SURFACE | BUFFER(ALBEDO) | BUFFER(AO_BLURRED));
    et_verification_destroy(verification);
    capture_free(&taken);
}

TEST(ranges_carry_through_what_is_not_supplied)
{
    capture taken = capture_room("size=64x48", 3, true, SHADING);
    et_verification *all = capture_verify(&taken);
    capture_drop(&taken, BUFFER(AO) | BUFFER(AO_BLURRED));
    et_verification *ends = capture_verify(&taken);
    const et_buffer_result *lit = &ends->buffers[ET_BUFFER_LIT];
    ck_assert(ends->ok);
    ck_assert_uint_eq(lit->carried, BUFFER(AO) | BUFFER(AO_BLURRED));
    ck_assert_uint_eq(lit->tighten, BUFFER(AO_BLURRED));
    ck_assert_uint_lt(lit->decided, all->buffers[ET_BUFFER_LIT].decided);
    capture_compute(&taken, "ssao.bitangent=txn", BUFFER(LIT));
    expect_diagnosis(&taken, ET_BUFFER_LIT, "ssao.bitangent", "a bug two passes upstream");
    et_verification_destroy(all);
    et_verification_destroy(ends);
    capture_free(&taken);
}

TEST(final_is_checked_from_the_scene_alone)
{
    et_settings settings =
        settings_from("size=64x48 ssao.samples=8 outline=rim,hull,blur,flood,edges verify.diagnose=false");
    test_scene room = scene_room(4, 2);
    et_inputs inputs = {.settings = &settings, .scene = &room.scene};
    inputs.supplied = render_with(ET_ISA_BEST, 1, &inputs, BUFFER(FINAL));
    et_context *context = context_new(ET_ISA_BEST, 1);
    for (int brighter = 0; brighter < 2; brighter++) {
        et_verification *verification;
        settings.lighting.ambient = brighter ? 0.5f : 0.3f;
        EXPECT_OK(et_verify(context, &inputs, &verification, &error));
        ck_assert_int_eq(verification->verdict == ET_VERDICT_FAIL, brighter);
        ck_assert(verification->buffers[ET_BUFFER_FINAL].from_scene);
        et_verification_destroy(verification);
    }
    et_context_destroy(context);
    images_free(&inputs.supplied);
    scene_free(&room);
}

/* The expected counts come from the bounds, read pixel by pixel. */
static void expect_counts_follow_bounds(const et_buffer_result *result)
{
    size_t outside = 0, decided = 0;
    for (int y = 0; y < result->actual.height; y++)
        for (int x = 0; x < result->actual.width; x++) {
            bool is_outside = false, is_decided = true;
            for (int c = 0; c < result->channels; c++) {
                const double value = image_get(&result->actual, x, y, c),
                             lower = image_get(&result->lower, x, y, c),
                             upper = image_get(&result->upper, x, y, c);
                is_outside |= lower <= upper && !(lower <= value && value <= upper);
                is_decided &= lower == upper;
            }
            ck_assert_int_eq((lrint(255 * image_get(&result->states, x, y, 0)) & ET_PIXEL_OUTSIDE) != 0,
                             is_outside);
            outside += is_outside;
            decided += is_decided;
        }
    ck_assert_uint_eq(result->outside, outside);
    ck_assert_uint_eq(result->decided, decided);
}

TEST_EACH(every_format_is_judged_alike_on_every_instruction_set, ET_FORMAT_COUNT)
{
    const et_format_info *format = et_format_describe((et_format)turn);
    if (!format || format->kind == ET_KIND_UINT || format->kind == ET_KIND_SINT)
        return;
    const et_buffer buffer = format->channels >= 3 ? ET_BUFFER_LIT : ET_BUFFER_AO;
    capture taken =
        capture_room("size=21x7 ssao.samples=8 verify.diagnose=false", 5, true, SURFACE | BUFFER(ALBEDO));
    taken.settings.formats[buffer] = (et_format)turn;
    capture_compute(&taken, "", ET_BIT(buffer));
    capture_drop(&taken, buffer == ET_BUFFER_AO ? BUFFER(ALBEDO) : 0);
    expect_legal(&taken, format->name);
    test_random random = {(uint64_t)turn};
    for (int i = 0; i < 40; i++) {
        const int byte = random_below(&random, 21 * 7 * format->bytes);
        ((uint8_t *)taken.images.of[buffer].data)[byte] = (uint8_t)random_bits(&random);
    }
    const et_inputs inputs = capture_inputs(&taken);
    for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT; isa++) {
        if (!et_isa_available(isa))
            continue;
        et_context *context = context_new(isa, 3);
        et_verification *verification;
        EXPECT_OK(et_verify(context, &inputs, &verification, &error));
        ck_assert(!verification->ok);
        expect_counts_follow_bounds(&verification->buffers[buffer]);
        et_verification_destroy(verification);
        et_context_destroy(context);
    }
    capture_free(&taken);
}

/* Runs of equal values and bounds are passed over, which the scalar variant does not do. */
TEST_EACH(long_runs_of_decided_pixels_are_judged_like_any_other, ET_FORMAT_COUNT)
{
    const et_format_info *format = et_format_describe((et_format)turn);
    if (!format)
        return;
    test_random random = {(uint64_t)turn};
    et_image images[3], states[2];
    for (int i = 0; i < 3; i++) {
        images[i] = image_new(301, 5, (et_format)turn);
        memset(et_image_row(&images[i], 3), 0xff, (size_t)150 * (size_t)format->bytes); /* NaN, in a float */
        for (int k = 0; k < 4; k++)
            image_set(&images[i], random_below(&random, 301), random_below(&random, 5),
                      (double)random_hostile(&random), 1, 0, 1);
    }
    et_tally tallies[2], evidence[2];
    for (int i = 0; i < 2; i++) {
        et_context *context = context_new(i ? ET_ISA_SCALAR : ET_ISA_BEST, 1);
        states[i] = image_new(301, 5, ET_FORMAT_R8);
        memset(states[i].data, 0xff, 301);
        const et_judging judging = {images[0], images[1], images[2], states[i], format->channels};
        EXPECT_OK(et_judge(context, &judging, NULL, &tallies[i], &error));
        memset(et_image_row(&states[i], 1), ET_PIXEL_LOOSE, 100); /* as a line's may be */
        EXPECT_OK(et_judge_wrong_answer(context, &judging, &images[0], NULL, &evidence[i], &error));
        et_context_destroy(context);
    }
    expect_same_values(&states[0], &states[1], "states");
    ck_assert(tallies[0].undecided == tallies[1].undecided && tallies[0].undefined == tallies[1].undefined &&
              tallies[0].outside == tallies[1].outside);
    ck_assert(evidence[0].outside == evidence[1].outside && evidence[0].loose == evidence[1].loose);
    for (int i = 0; i < 3; i++)
        et_image_free(&images[i]);
    for (int i = 0; i < 2; i++)
        et_image_free(&states[i]);
}

TEST_EACH(bounds_are_the_same_on_every_instruction_set, 2)
{
    const et_buffer_set drawn = G_BUFFER | BUFFER(SILHOUETTE),
                        all = (ET_BIT(ET_BUFFER_COUNT) - 1) & ~drawn & ~BUFFER(HULL);
    capture taken =
        capture_room("size=75x41 outline=rim,blur,flood,edges silhouette.samples=4", 6, false, drawn);
    if (turn)
        settings_apply(&taken.settings, "verify.allow=vulkan-minimum");
    const et_inputs inputs = capture_inputs(&taken);
    et_bounds best = capture_bounds(&taken, all);
    for (et_isa isa = ET_ISA_BASELINE; isa < ET_ISA_COUNT && et_isa_available(isa); isa++) {
        et_context *context = context_new(isa, 3);
        et_bounds bounds;
        EXPECT_OK(et_bounds_compute(context, &inputs, all, &bounds, &error));
        ET_EACH_BUFFER (buffer, all) {
            expect_same_values(&bounds.lower.of[buffer], &best.lower.of[buffer],
                               et_buffer_describe(buffer)->name);
            expect_same_values(&bounds.upper.of[buffer], &best.upper.of[buffer],
                               et_buffer_describe(buffer)->name);
        }
        et_bounds_release(&bounds);
        et_context_destroy(context);
    }
    et_bounds_release(&best);
    capture_free(&taken);
}

TEST(the_worst_pixel_counts_from_the_top_and_nan_is_never_legal)
{
    capture taken = capture_room("size=32x24 format.ao=r16f", 7, true, SURFACE | BUFFER(AO));
    image_set(&taken.images.of[ET_BUFFER_AO], 3, 4, 7, 0, 0, 0);
    image_set(&taken.images.of[ET_BUFFER_AO], 20, 2, NAN, 0, 0, 0);
    et_verification *verification = capture_verify(&taken);
    const et_buffer_result *ao = &verification->buffers[ET_BUFFER_AO];
    ck_assert_uint_eq(ao->outside, 2);
    ck_assert(ao->worst.x == 20 && ao->worst.y == 21 && isnan(ao->worst.value));
    ck_assert_str_eq(finding_text(&verification->findings, ET_FINDING_NAN),
                     "ao holds NaN at 1 pixel, such as 20,21");
    et_verification_destroy(verification);
    capture_free(&taken);
}

TEST(exact_demands_the_profiles_bits)
{
    capture taken =
        capture_room("size=48x32 format.ao=r16f verify.allow=exact", 8, true, SURFACE | BUFFER(AO));
    expect_legal(&taken, "the profile's own");
    capture_compute(&taken, "storage.half=nearest", BUFFER(AO));
    expect_diagnosis(&taken, ET_BUFFER_AO, "storage.half", "another rounding");
    taken.settings.verify.allow = ET_ALLOW_TYPICAL;
    expect_legal(&taken, "another rounding");
    capture_free(&taken);
}

TEST(alpha_of_an_opaque_buffer_may_be_anything_or_absent)
{
    capture taken = capture_room("size=32x24", 9, true, SHADING);
    ET_EACH_BUFFER (buffer, SURFACE | BUFFER(LIT)) {
        const et_image *image = &taken.images.of[buffer];
        for (int x = 0; x < image->width; x++)
            image_set(image, x, 5, image_get(image, x, 5, 0), image_get(image, x, 5, 1),
                      image_get(image, x, 5, 2), NAN);
    }
    et_verification *verification = capture_verify(&taken);
    ck_assert(verification->ok);
    ck_assert_int_eq(verification->findings.count, 0);
    et_verification_destroy(verification);
    const et_image three = image_new(32, 24, ET_FORMAT_RGB8);
    EXPECT_OK(et_image_convert(&taken.images.of[ET_BUFFER_LIT], &three, &error));
    capture_drop(&taken, BUFFER(LIT));
    taken.images.of[ET_BUFFER_LIT] = three;
    expect_legal(&taken, "three channels");
    capture_free(&taken);
}

TEST_EACH(inputs_that_disagree_with_the_settings_are_reported, 7)
{
    static const struct {
        const char *drawn, *declared;
        et_finding_kind kind;
        const char *advice;
    } cases[] = {
        {"camera.fov=60", "camera.fov=45", ET_FINDING_PROJECTION, "camera.fov=60"},
        {"", "origin=top-left", ET_FINDING_PROJECTION, "upside down"},
        {"camera.handedness=left", "camera.handedness=right", ET_FINDING_PROJECTION, "behind the eye"},
        {"depth.reversed=true", "depth.reversed=false", ET_FINDING_PROJECTION, "depth disagrees"},
        {"normal.encoding=unsigned", "normal.encoding=signed", ET_FINDING_NORMALS,
         "normal.encoding=unsigned"},
        {"normal.space=world", "normal.space=view", ET_FINDING_NORMALS, "normal.space=world"},
        {"format.depth=d16 camera.near=0.01", "position.source=depth", ET_FINDING_STORAGE_STEP,
         "depth (r16)"},
    };
    char settings[ET_MAX_SENTENCE_BYTES];
    (void)snprintf(settings, sizeof settings, "size=96x64 %s", cases[turn].drawn);
    capture taken = capture_room(settings, 10, true, SURFACE | BUFFER(DEPTH));
    et_context *context = context_new(ET_ISA_BEST, 1);
    const et_inputs inputs = capture_inputs(&taken);
    et_findings findings;
    EXPECT_OK(et_inspect(context, &inputs, &findings, &error));
    EXPECT(findings.count == 0, "sound inputs gave: %s", findings.items[0].text);
    settings_apply(&taken.settings, cases[turn].declared);
    EXPECT_OK(et_inspect(context, &inputs, &findings, &error));
    const char *text = finding_text(&findings, cases[turn].kind);
    EXPECT(text && strstr(text, cases[turn].advice), "the finding is: %s", text ? text : "absent");
    et_context_destroy(context);
    capture_free(&taken);
}

static void expect_finding(const capture *taken, et_finding_kind kind, const char *words)
{
    et_context *context = context_new(ET_ISA_BEST, 1);
    const et_inputs inputs = capture_inputs(taken);
    et_findings findings;
    EXPECT_OK(et_inspect(context, &inputs, &findings, &error));
    const char *text = finding_text(&findings, kind);
    EXPECT(words ? text && strstr(text, words) : !text, "the finding is: %s", text ? text : "absent");
    et_context_destroy(context);
}

TEST_EACH(depth_that_runs_the_other_way_is_reported, 2)
{
    capture taken =
        capture_room(turn ? "size=96x64 depth.reversed=true" : "size=96x64", 10, turn, BUFFER(DEPTH));
    expect_finding(&taken, ET_FINDING_PROJECTION, NULL);
    taken.settings.depth.reversed = !turn;
    expect_finding(&taken, ET_FINDING_PROJECTION, turn ? "depth.reversed=true" : "depth.reversed=false");
    capture_free(&taken);
}

TEST(a_projection_given_column_by_column_is_reported)
{
    capture taken = capture_room("size=96x64 camera.projection=1,0,0,0,0,1.5,0,0,0,0,-1.01,-0.2,0,0,-1,0", 10,
                                 true, BUFFER(DEPTH));
    expect_finding(&taken, ET_FINDING_PROJECTION, NULL);
    settings_apply(&taken.settings, "camera.projection=1,0,0,0,0,1.5,0,0,0,0,-1.01,-1,0,0,-0.2,0");
    expect_finding(&taken, ET_FINDING_PROJECTION, "transposed");
    capture_free(&taken);
}

TEST(an_empty_input_and_short_normals_are_reported)
{
    capture taken = capture_plane("size=96x64", ET_FORMAT_RGBA32F, 4, 0);
    const et_image *normal = &taken.images.of[ET_BUFFER_NORMAL];
    image_fill(normal, 0, 0, 0.8, 1);
    expect_finding(&taken, ET_FINDING_NORMALS, "not unit");
    image_fill(normal, 0, 0, 0, 1);
    expect_finding(&taken, ET_FINDING_EMPTY, "normal is zero at every pixel");
    image_set(normal, 95, 63, 0, 0, 1, 1);
    expect_finding(&taken, ET_FINDING_EMPTY, NULL);
    capture_free(&taken);
}

TEST_EACH(a_target_that_was_read_back_in_a_wider_format_is_reported, 4)
{
    static const struct {
        const char *target;
        et_format read_as;
        const char *advice;
    } cases[] = {{"format.ao=r16f", ET_FORMAT_R32F, "format.ao=r16f"},
                 {"format.ao=r8", ET_FORMAT_R16F, "format.ao=r8"},
                 {"format.ao=r32f", ET_FORMAT_R32F, NULL},
                 {"format.ao=r32f ssao.range_check=none", ET_FORMAT_R32F, NULL}};
    capture taken = capture_room("size=96x64 ssao.radius=1 ssao.samples=16", 10, true, SURFACE);
    capture_compute(&taken, cases[turn].target, BUFFER(AO));
    const et_image wide = image_new(96, 64, cases[turn].read_as);
    EXPECT_OK(et_image_convert(&taken.images.of[ET_BUFFER_AO], &wide, &error));
    capture_drop(&taken, BUFFER(AO));
    taken.images.of[ET_BUFFER_AO] = wide;
    expect_finding(&taken, ET_FINDING_FORMAT, cases[turn].advice);
    capture_free(&taken);
}

/* P = (-1, -1, -4); one tap reads column 2, which stands in front at z = -2, and the other column 0. */
TEST(explain_gives_each_taps_steps)
{
    capture taken =
        capture_plane("size=4x4 camera.fov=90 ssao.radius=2 ssao.noise=1,0,0 ssao.kernel=1,0,0,-1,0,0",
                      ET_FORMAT_RGBA32F, 4, 0);
    image_set(&taken.images.of[ET_BUFFER_POSITION], 2, 1, 0.5, -0.5, -2, 1);
    taken.images.of[ET_BUFFER_AO] = image_new(4, 4, ET_FORMAT_R8);
    et_context *context = context_new(ET_ISA_BEST, 1);
    const et_inputs inputs = capture_inputs(&taken);
    et_explanation pixel;
    EXPECT_ERROR(et_explain(context, &inputs, ET_BUFFER_AO, 4, 0, &pixel, &error), ET_ERROR_ARGUMENT,
                 "outside the frame");
    EXPECT_OK(et_explain(context, &inputs, ET_BUFFER_AO, 1, 2, &pixel, &error));
    static const struct expected_step {
        const char *name;
        int turn, count;
        float values[4];
    } expected[] = {{"position", -1, 3, {-1, -1, -4}},
                    {"position", 0, 3, {1, -1, -4}},
                    {"texel", 0, 2, {2, 1}},
                    {"depth", 0, 1, {-2}},
                    {"margin", 0, 1, {1.975f}},
                    {"weight", 0, 1, {1}},
                    {"texel", 1, 2, {0, 1}},
                    {"weight", 1, 1, {0}},
                    {"ao", -1, 1, {0.5f}}};
    const et_step *step = pixel.steps, *end = step + pixel.step_count;
    for (const struct expected_step *wanted = expected; wanted < expected + ET_COUNT_OF(expected); wanted++) {
        while (step < end && (strcmp(step->name, wanted->name) != 0 || step->turn != wanted->turn))
            step++;
        EXPECT(step < end && step->count == wanted->count, "no step %s of turn %d", wanted->name,
               wanted->turn);
        for (int i = 0; i < wanted->count; i++)
            ck_assert_float_eq_tol(step->values[i], wanted->values[i], 1e-5f);
    }
    ck_assert(pixel.shader_y == 1 && pixel.is_supplied && !pixel.is_legal);
    ck_assert_int_eq(lrint(255 * pixel.value[0]), 128);
    et_explanation_release(&pixel);
    et_context_destroy(context);
    capture_free(&taken);
}

static et_status verify_bound_and_explain(void *user, et_error *error)
{
    const et_inputs inputs = capture_inputs(user);
    et_context *context;
    ET_TRY(et_context_create(&(et_context_options){.threads = 1}, &context, error));
    et_verification *verification;
    et_bounds bounds = {0};
    et_explanation pixel = {0};
    et_status status = et_verify(context, &inputs, &verification, error);
    if (status == ET_OK)
        status = et_bounds_compute(context, &inputs, BUFFER(DISTANCE), &bounds, error);
    if (status == ET_OK)
        status = et_explain(context, &inputs, ET_BUFFER_AO_BLURRED, 3, 3, &pixel, error);
    et_explanation_release(&pixel);
    et_bounds_release(&bounds);
    et_verification_destroy(verification);
    et_context_destroy(context);
    return status;
}

TEST(any_allocation_may_fail)
{
    capture taken = capture_room("size=16x12 ssao.samples=4 silhouette.samples=4", 11, true,
                                 SURFACE | BUFFER(SILHOUETTE));
    capture_compute(&taken, "ao_blur.size=3 flood.steps=1", BUFFER(AO_BLURRED) | BUFFER(DISTANCE));
    expect_allocation_failures_handled(verify_bound_and_explain, &taken);
    capture_free(&taken);
}

/* At half size each pixel's centre is the corner of four texels. */
TEST(half_size_occlusion_still_catches_a_bug)
{
    capture taken = capture_room("size=128x96 ssao.size=64x48", 12, true, SURFACE | BUFFER(AO));
    expect_legal(&taken, "the profile's choice");
    capture_compute(&taken, "ssao.radius=0.51", BUFFER(AO));
    expect_diagnosis(&taken, ET_BUFFER_AO, "ssao.radius", "2% at half size");
    capture_free(&taken);
}
