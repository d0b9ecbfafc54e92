/* Random formulas, on the range lane and in sloppy arithmetic: the range must hold every sloppy result. */
#define ET_LANES 4
#define ET_RANGE 1

#include "lane/lane.h"
#include "sample/sampler.h"
#include "support/images.h"
#include "support/test.h"
#include "verify/sloppy.h"

enum {
    POOL = 6,
    OPERATIONS = 16
};

typedef struct paired {
    lane range;
    double sloppy;
} paired;

static paired pair_from(float value)
{
    return (paired){lane_const(value), (double)value};
}

static float random_operand(test_random *random)
{
    if (random_below(random, 16) == 0)
        return random_hostile(random);
    const float mantissa = random_between(random, -2, 2);
    return ldexpf(mantissa, random_below(random, 9) - 4);
}

static paired operate(test_random *random, int operation, paired a, paired b, paired c)
{
    const float constant = random_between(random, 0.1f, 20);
    switch (operation) {
    case 0:
        return (paired){lane_add(a.range, b.range), sloppy_round(random, a.sloppy + b.sloppy)};
    case 1:
        return (paired){lane_sub(a.range, b.range), sloppy_round(random, a.sloppy - b.sloppy)};
    case 2:
        return (paired){lane_mul(a.range, b.range), sloppy_multiply(random, a.sloppy, b.sloppy)};
    case 3:
        return (paired){lane_div(a.range, b.range), sloppy_divide(random, a.sloppy, b.sloppy)};
    case 4:
        return (paired){lane_scale(a.range, -constant), sloppy_multiply(random, a.sloppy, (double)-constant)};
    case 5:
        return (paired){lane_square(a.range), sloppy_multiply(random, a.sloppy, a.sloppy)};
    case 6:
        return (paired){lane_sqrt(lane_abs(a.range)), sloppy_sqrt(random, fabs(a.sloppy))};
    case 7:
        return (paired){lane_rsqrt(lane_abs(a.range)), sloppy_rsqrt(random, fabs(a.sloppy))};
    case 8:
        return (paired){lane_raise(lane_abs(a.range), constant),
                        sloppy_pow(random, fabs(a.sloppy), (double)constant)};
    case 9:
        return (paired){lane_ease(lane_saturate(a.range)), sloppy_ease(random, a.sloppy)};
    case 10:
        return (paired){lane_add3(a.range, b.range, c.range),
                        sloppy_sum(random, (double[]){a.sloppy, b.sloppy, c.sloppy}, 3)};
    case 11:
        return (paired){lane_add(lane_mul(a.range, b.range), c.range),
                        sloppy_round(random, sloppy_multiply(random, a.sloppy, b.sloppy) + c.sloppy)};
    case 12:
        return (paired){lane_max(a.range, b.range), fmax(a.sloppy, b.sloppy)};
    case 13:
        return (paired){lane_at_least(a.range, constant), fmax(a.sloppy, (double)constant)};
    case 14:
        return (paired){lane_select(lane_less(a.range, b.range), c.range, a.range),
                        a.sloppy < b.sloppy ? c.sloppy : a.sloppy};
    default:
        return (paired){lane_select(lane_equal(a.range, b.range), c.range, b.range),
                        a.sloppy == b.sloppy ? c.sloppy : b.sloppy};
    }
}

TEST(a_range_holds_every_legal_result_of_a_random_formula)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    test_random random = {1};
    int tight = 0;
    const int formulas = 40000, length = 8;
    for (int formula = 0; formula < formulas; formula++) {
        paired pool[POOL];
        for (int i = 0; i < POOL; i++)
            pool[i] = pair_from(random_operand(&random));
        for (int step = 0; step < length; step++) {
            int picks[4];
            for (int i = 0; i < 4; i++)
                picks[i] = random_below(&random, POOL);
            const int operation = random_below(&random, OPERATIONS);
            const paired result = pool[picks[3]] =
                operate(&random, operation, pool[picks[0]], pool[picks[1]], pool[picks[2]]);
            const double lower = (double)result.range.lower[0], upper = (double)result.range.upper[0];
            EXPECT(!(lower <= upper) || (lower <= result.sloppy && result.sloppy <= upper),
                   "formula %d, operation %d: %a is not within %a to %a", formula, operation, result.sloppy,
                   lower, upper);
            tight += upper - lower <= 1e-4 * fabs(result.sloppy) + 1e-30;
        }
    }
    EXPECT(tight > formulas * length * 8 / 10, "only %d ranges are tight enough to test anything", tight);
}

TEST(a_run_of_texels_is_filtered_at_centres_as_gathered_ones_are)
{
    test_random random = {3};
    for (int round = 0; round < 20; round++) {
        et_slot slot = {image_new(23, 9, ET_FORMAT_RG32F), image_new(23, 9, ET_FORMAT_RG32F),
                        .allowance.centre = 0.01f};
        const double usual = (double)random_hostile(&random);
        for (int i = 0; i < 2; i++) {
            const et_image *bound = i ? &slot.upper : &slot.image;
            image_fill(bound, usual, i, 0, 1);
            for (int speck = 0; speck < 3; speck++)
                image_set(bound, random_below(&random, 23), random_below(&random, 9),
                          (double)random_hostile(&random), 3 * i - 1, 0, 1);
        }
        for (int i = 0; i < 9 * (24 - ET_LANES); i++) {
            const lane_place at = {i / 9, i % 9, ET_LANES};
            const lane4 quick = lane_load(&slot, ET_FORMAT_RG32F, at),
                        plain = texels_filtered_at_centres(&slot, place_columns(at), at.y);
            EXPECT(memcmp((const char *)&quick, (const char *)&plain, sizeof plain) == 0, "at %d,%d", at.x,
                   at.y);
        }
        et_image_free(&slot.image);
        et_image_free(&slot.upper);
    }
}
