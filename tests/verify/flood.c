/* The flood's own checker. */
#include "check/verify/ranges.h"
#include "support/random.h"
#include "verify/fixtures.h"

enum {
    WIDTH = 45,
    HEIGHT = 37,
    NONE = -1
};

static capture capture_seeds(const char *settings, test_random *random, int count)
{
    capture taken = {.settings = settings_from(settings)};
    const et_image silhouette = taken.images.of[ET_BUFFER_SILHOUETTE] =
        image_new(WIDTH, HEIGHT, ET_FORMAT_R8);
    for (int i = 0; i < count; i++) {
        const int pixel = random_below(random, WIDTH * HEIGHT);
        image_set(&silhouette, pixel % WIDTH, pixel / WIDTH, 1, 0, 0, 0);
    }
    return taken;
}

static int squared_distance(int a, int b)
{
    const int dx = a % WIDTH - b % WIDTH, dy = a / WIDTH - b / WIDTH;
    return a == NONE || b == NONE ? INT32_MAX : dx * dx + dy * dy;
}

/* A 9-tap step in which a coin settles each tie. */
static void step_with_coins(test_random *random, int step, int seeds[WIDTH * HEIGHT])
{
    int before[WIDTH * HEIGHT];
    memcpy(before, seeds, sizeof before);
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        for (int tap = 0; tap < 9; tap++) {
            const int x = et_clamp(pixel % WIDTH + (tap % 3 - 1) * step, 0, WIDTH - 1);
            const int rival =
                before[et_clamp(pixel / WIDTH + (tap / 3 - 1) * step, 0, HEIGHT - 1) * WIDTH + x];
            const int held = squared_distance(seeds[pixel], pixel), offered = squared_distance(rival, pixel);
            if (offered < held || (offered == held && random_below(random, 2)))
                seeds[pixel] = rival;
        }
}

TEST_EACH(any_breaking_of_ties_is_legal, 12)
{
    test_random random = {(uint64_t)turn};
    capture taken = capture_seeds("flood.width=15", &random, 3 << turn % 6);
    int seeds[WIDTH * HEIGHT];
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        seeds[pixel] = image_get(&taken.images.of[ET_BUFFER_SILHOUETTE], pixel % WIDTH, pixel / WIDTH, 0) > 0
                           ? pixel
                           : NONE;
    for (int step = 8; step > 0; step /= 2)
        step_with_coins(&random, step, seeds);
    const et_image stored = taken.images.of[ET_BUFFER_SEEDS] = image_new(WIDTH, HEIGHT, ET_FORMAT_RG32F);
    const et_image distance = taken.images.of[ET_BUFFER_DISTANCE] = image_new(WIDTH, HEIGHT, ET_FORMAT_R32F);
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int seed = seeds[pixel], x = pixel % WIDTH, y = pixel / WIDTH, row = seed / WIDTH;
        image_set(&stored, x, y, seed == NONE ? -1 : seed % WIDTH + 0.5, seed == NONE ? -1 : row + 0.5, 0, 0);
        image_set(&distance, x, y, seed == NONE ? HUGE_VAL : sqrt(squared_distance(seed, pixel)), 0, 0, 0);
    }
    expect_legal(&taken, "coins");
    capture_free(&taken);
}

TEST_EACH(either_tied_seed_is_legal_but_no_point_between_them, 2)
{
    capture taken = capture_seeds(turn ? "flood.method=exact" : "", NULL, 0);
    image_set(&taken.images.of[ET_BUFFER_SILHOUETTE], 10, 10, 1, 0, 0, 0);
    image_set(&taken.images.of[ET_BUFFER_SILHOUETTE], 14, 10, 1, 0, 0, 0);
    capture_compute(&taken, "", BUFFER(SEEDS));
    for (int x = 10; x <= 14; x++) {
        image_set(&taken.images.of[ET_BUFFER_SEEDS], 12, 11, x + 0.5, 10.5, 0, 0);
        taken.settings.verify.diagnose = false;
        et_verification *verification = capture_verify(&taken);
        ck_assert_uint_eq(verification->buffers[ET_BUFFER_SEEDS].outside, x == 10 || x == 14 ? 0 : 1);
        et_verification_destroy(verification);
    }
    capture_free(&taken);
}

/* The plain flood leaves pixel (0, 7) of this layout at the root of 49, though a seed lies at that of 45. */
TEST(the_distance_is_the_schedules_own_and_not_the_true_one)
{
    capture taken = {.settings = settings_from("flood.width=7")};
    const et_image silhouette = taken.images.of[ET_BUFFER_SILHOUETTE] = image_new(8, 8, ET_FORMAT_R8);
    image_set(&silhouette, 0, 0, 1, 0, 0, 0);
    image_set(&silhouette, 1, 0, 1, 0, 0, 0);
    image_set(&silhouette, 6, 4, 1, 0, 0, 0);
    et_bounds bounds = capture_bounds(&taken, BUFFER(DISTANCE));
    ck_assert_double_eq_tol(image_get(&bounds.lower.of[ET_BUFFER_DISTANCE], 0, 7, 0), 7, 1e-4);
    ck_assert_double_eq_tol(image_get(&bounds.upper.of[ET_BUFFER_DISTANCE], 0, 7, 0), 7, 1e-4);
    et_bounds_release(&bounds);
    capture_free(&taken);
}

TEST_EACH(every_kind_of_flood_is_legal_in_every_order, 24)
{
    static const char *const kinds[] = {"flood.schedule=plain", "flood.schedule=1+jfa flood.method=separable",
                                        "flood.schedule=half-size", "flood.schedule=twice flood.border=skip"};
    static const char *const storages[] = {
        "format.seeds=rg32f",    "format.seeds=rg16_snorm",
        "format.seeds=rg16f",    "format.seeds=rg16f flood.encoding=uv",
        "flood.encoding=signed", "format.seeds=rg16_snorm flood.encoding=uv"};
    char settings[ET_MAX_SENTENCE_BYTES];
    (void)snprintf(settings, sizeof settings, "size=67x50 silhouette.samples=4 flood.width=11 %s %s",
                   kinds[turn % 4], storages[turn / 4]);
    capture taken = capture_room(settings, (uint64_t)turn, false, BUFFER(SILHOUETTE));
    for (int order = 0; order < 2; order++) {
        capture_compute(&taken, order ? "flood.order=own-first" : "flood.order=rows",
                        BUFFER(SEEDS) | BUFFER(DISTANCE));
        expect_legal(&taken, settings);
    }
    capture_free(&taken);
}

static void expect_region_as_whole(const et_inputs *inputs, et_rect region, const et_bounds *whole)
{
    et_context *context = context_new(ET_ISA_BEST, 2);
    et_ranges ranges = {0};
    const et_regions regions = {&region, 1, et_image_size(&whole->upper.of[ET_BUFFER_DISTANCE])};
    EXPECT_OK(et_ranges_plan(&ranges, context, inputs, BUFFER(SEEDS) | BUFFER(DISTANCE), &error));
    EXPECT_OK(et_ranges_compute(&ranges, ET_PASS_FLOOD, BUFFER(SEEDS) | BUFFER(DISTANCE), &regions, &error));
    for (int y = region.y0; y < region.y1; y++)
        for (int x = region.x0; x < region.x1; x++)
            ck_assert(image_get(&ranges.bounds.upper.of[ET_BUFFER_DISTANCE], x, y, 0) ==
                      image_get(&whole->upper.of[ET_BUFFER_DISTANCE], x, y, 0));
    et_ranges_release(&ranges);
    et_context_destroy(context);
}

/* The scalar instruction set takes no shortcut. Seeds on a lattice tie by twos and by fours; a coarse format
 * makes sets too large to keep apart; and a coverage of 0.01 or NaN may give a seed or not. */
TEST_EACH(steps_on_pairs_of_seeds_give_the_bounds_of_the_plain_steps, 8)
{
    static const char *const kinds[] = {
        "flood.width=40", "flood.width=5 flood.method=separable flood.border=skip",
        "flood.width=20 flood.schedule=half-size format.seeds=rg16f flood.encoding=uv",
        "flood.steps=200,19,3,7,1 flood.border=skip format.seeds=rg16_snorm"};
    test_random random = {(uint64_t)turn};
    capture taken = {.settings = settings_from(kinds[turn / 2])};
    const et_image silhouette = taken.images.of[ET_BUFFER_SILHOUETTE] =
        image_new(149, HEIGHT, turn % 2 ? ET_FORMAT_R32F : ET_FORMAT_RGBA8);
    for (int i = 0; i < 60; i++) {
        const double coverages[] = {1, 1, 0.5, 0.01, (double)random_hostile(&random)};
        const int spacing = turn % 2 ? 1 : 4;
        const double coverage = coverages[random_below(&random, turn % 2 ? 5 : 3)];
        const int x = random_below(&random, 90 / spacing) * spacing;
        image_set(&silhouette, x, random_below(&random, HEIGHT / spacing) * spacing, coverage, 0, 0,
                  coverage);
    }
    for (int i = 0; i < 40 * 5; i++) /* whole vectors that hold their own seeds */
        image_set(&silhouette, 10 + i % 40, 20 + i / 40, 1, 0, 0, 1);
    const et_inputs inputs = capture_inputs(&taken);
    const et_buffer_set wanted = BUFFER(SEEDS) | BUFFER(DISTANCE);
    et_bounds fast = capture_bounds(&taken, wanted), plain;
    et_context *context = context_new(ET_ISA_SCALAR, 1);
    EXPECT_OK(et_bounds_compute(context, &inputs, wanted, &plain, &error));
    ET_EACH_BUFFER (buffer, wanted) {
        expect_same_values(&fast.lower.of[buffer], &plain.lower.of[buffer], "lower bounds");
        expect_same_values(&fast.upper.of[buffer], &plain.upper.of[buffer], "upper bounds");
    }
    expect_region_as_whole(&inputs, (et_rect){37, 17, 70, 23}, &plain);
    et_context_destroy(context);
    et_bounds_release(&fast);
    et_bounds_release(&plain);
    capture_free(&taken);
}

static const struct {
    const char *settings;
    double distance, seed;
    bool is_legal;
} marks[] = {
    {"", 1e30, 1e30, true},
    {"", 9999, -10000, true},
    {"", FLT_MAX, INFINITY, true},
    {"flood.encoding=uv", 1000, 2, true},
    {"flood.encoding=signed", 1e10, -1e30, true},
    {"flood.encoding=offset format.seeds=rg16f format.distance=r16f", 65504, -10000, true},
    {"format.seeds=rg16f format.distance=r16f flood.schedule=half-size", 65504, 65504, true},
    {"", 0, 0, false},
    {"", 8, 20, false}, /* a wider flood's */
    {"", -1, NAN, false},
    {"format.distance=r16f", NAN, 0, false}, /* as SwiftShader stores infinity in a half */
};

TEST_EACH(any_mark_that_no_seed_could_give_stands_for_no_seed, ET_COUNT_OF(marks))
{
    test_random random = {(uint64_t)turn};
    capture taken = capture_seeds(marks[turn].settings, &random, 3);
    taken.settings.verify.diagnose = false;
    capture_compute(&taken, "", BUFFER(SEEDS) | BUFFER(DISTANCE));
    const et_image *seeds = &taken.images.of[ET_BUFFER_SEEDS],
                   *distance = &taken.images.of[ET_BUFFER_DISTANCE];
    size_t empty = 0;
    bool has_lost_one = false;
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int x = pixel % WIDTH, y = pixel / WIDTH;
        const bool is_empty = isinf(image_get(distance, x, y, 0));
        if (!is_empty && has_lost_one)
            continue;
        empty += is_empty;
        has_lost_one |= !is_empty;
        image_set(seeds, x, y, marks[turn].seed, marks[turn].seed, 0, 1);
        image_set(distance, x, y, marks[turn].distance, 0, 0, 1);
    }
    ck_assert_uint_gt(empty, 100);
    /* The one mark that replaced a seed always fails. */
    et_verification *verification = capture_verify(&taken);
    ET_EACH_BUFFER (buffer, BUFFER(SEEDS) | BUFFER(DISTANCE)) {
        const et_buffer_result *result = &verification->buffers[buffer];
        ck_assert_uint_eq(result->outside, marks[turn].is_legal ? 1 : empty + 1);
        ck_assert(!isnan(result->worst.lower));
    }
    et_verification_destroy(verification);
    capture_free(&taken);
}
