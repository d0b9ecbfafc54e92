/* The operations of operations.def on ranges of floats, with the errors of lane/errors.def. They go beyond
 * the lane's own in two ways. A result that every GPU gives exactly stays one value, so that counters and
 * pixel coordinates never widen. And a function of one argument is bounded as a whole, not term by term. */
#ifndef ET_SHADER_RANGE_FLOAT_H
#define ET_SHADER_RANGE_FLOAT_H

#include "shader/range_integer.h"

ET_INLINE vmask is_one_float(lane a)
{
    return vec_equal(a.lower, a.upper);
}

ET_INLINE vmask is_exactly(lane a, float value)
{
    return mask_and(is_one_float(a), vec_equal(a.lower, vec_splat(value)));
}

ET_INLINE vmask is_finite_range(lane a)
{
    return vec_less(vec_abs(a.lower) + vec_abs(a.upper), vec_splat(INFINITY));
}

ET_INLINE vmask is_denormal(vfloat x)
{
    return vint_less((vint)(((vuint)x & INT32_MAX) + INT32_MAX), vint_splat(INT32_MIN + 0x7fffff));
}

/* For a value that no arithmetic made. A GPU may flush a denormal or keep it, and the arithmetic here would
 * take such a bound for 0, so it moves outward: to 0, or to the least normal number. */
ET_INLINE lane range_flushed_or_kept(lane a)
{
    const vmask lower_moves = is_denormal(a.lower), upper_moves = is_denormal(a.upper);
    if (__builtin_expect(!mask_any(mask_or(lower_moves, upper_moves)), 1))
        return a;
    const vint normal = (vint)vec_splat(FLT_MIN);
    return (lane){vec_select(lower_moves, (vfloat)((vint)a.lower >> 31 & (normal | INT32_MIN)), a.lower),
                  vec_select(upper_moves, (vfloat)(~(vint)a.upper >> 31 & normal), a.upper)};
}

/* For a function that never falls. */
#define RISING(function, a) ((lane){function((a).lower), function((a).upper)})

/* `product` is range_corner_products(a, b). One that underflows to 0 is not exact. */
ET_INLINE vmask is_exact_product(lane a, lane b, lane product)
{
    const vmask has_zero = mask_or(is_exactly(a, 0), is_exactly(b, 0));
    const vmask has_no_rest = mask_and(vec_equal(vec_fma(a.lower, b.lower, -product.lower), vec_splat(0)),
                                       vec_less(vec_splat(0x1p-100f), vec_abs(product.lower)));
    return mask_and(is_one_float(product),
                    mask_or(has_zero, mask_and(mask_and(is_one_float(a), is_one_float(b)), has_no_rest)));
}

/* A sum of products on its way. Each bound has its own magnitude, so a sum of positive terms stays positive.
 */
typedef struct range_sum {
    lane total, magnitude;
} range_sum;

ET_INLINE range_sum range_sum_add(range_sum sum, lane term)
{
    return (range_sum){
        {sum.total.lower + term.lower, sum.total.upper + term.upper},
        {sum.magnitude.lower + vec_abs(term.lower), sum.magnitude.upper + vec_abs(term.upper)}};
}

/* The bounds for any order of the additions, fused with the products or not. */
ET_INLINE lane range_sum_total(range_sum sum, int terms)
{
    const float relative = (ET_ALLOWED(SUM) * (float)(terms - 1) + ET_ALLOWED(PRODUCT)) * RANGE_ULP,
                absolute = ET_ALLOWED(DENORMAL) * (float)terms;
    const vfloat lower = sum.total.lower - (sum.magnitude.lower * relative + absolute);
    const vmask is_positive = vec_equal(sum.total.lower, sum.magnitude.lower);
    return range_where(is_finite_range(sum.magnitude),
                       (lane){vec_select(is_positive, vec_max(lower, vec_splat(0)), lower),
                              sum.total.upper + (sum.magnitude.upper * relative + absolute)});
}

/* Whether a term is a whole number of the steps that a sum of this magnitude has, so that no partial sum, in
 * any order, needs rounding. */
ET_INLINE vmask fits_sum(vfloat term, vfloat magnitude)
{
    const vfloat binade = (vfloat)((vint)magnitude & 0x7f800000), size = vec_abs(term);
    return vec_equal(vec_select(vec_less(size, binade), size + binade - binade, size), size);
}

/* Two terms have only one order, so the error is relative to the result, however much cancels. */
ET_INLINE lane range_add(lane a, lane b)
{
    const vfloat sum = a.lower + b.lower;
    const vmask is_exact =
        mask_and(mask_and(is_one_float(a), is_one_float(b)),
                 mask_and(vec_equal(sum - a.lower, b.lower), vec_equal(sum - b.lower, a.lower)));
    const lane bounds = lane_add(a, b);
    const vmask is_positive = vec_less_equal(vec_splat(0), sum);
    return choose(is_exact, lane_exact(sum), choose(is_positive, range_not_negative(bounds), bounds));
}

ET_INLINE lane range_subtract(lane a, lane b)
{
    return range_add(a, lane_neg(b));
}

ET_INLINE lane range_multiply(lane a, lane b)
{
    const lane product = range_corner_products(a, b);
    return choose(is_exact_product(a, b, product), product,
                  range_sum_total(range_sum_add((range_sum){0}, product), 1));
}

ET_INLINE lane range_negate(lane a)
{
    return lane_neg(a);
}

ET_INLINE lane range_abs(lane a)
{
    return lane_abs(a);
}

ET_INLINE lane range_sign(lane a)
{
    return range_where(range_is_defined(a), RISING(exact_sign, a));
}

ET_INLINE lane range_floor(lane a)
{
    return RISING(exact_floor, a);
}

ET_INLINE lane range_trunc(lane a)
{
    return RISING(exact_trunc, a);
}

ET_INLINE lane range_round_even(lane a)
{
    return RISING(exact_round_even, a);
}

/* A half may go either way. */
ET_INLINE lane range_round(lane a)
{
    const lane even = range_round_even(a);
    return (lane){
        vec_select(vec_equal(even.lower - a.lower, vec_splat(0.5f)), even.lower - 1.0f, even.lower),
        vec_select(vec_equal(a.upper - even.upper, vec_splat(0.5f)), even.upper + 1.0f, even.upper)};
}

ET_INLINE lane range_fract(lane a)
{
    const lane whole = range_floor(a), unit = {vec_splat(0), vec_splat(1)};
    return range_where(is_finite_range(a),
                       choose(is_one_float(whole), lane_saturate(range_subtract(a, whole)), unit));
}

/* The reciprocal of a power of two is exact on every GPU, and then so is the quotient. */
ET_INLINE lane range_divide(lane a, lane b)
{
    const lane bounds = lane_div(a, b), reciprocal = lane_exact(1.0f / b.lower),
               scaled = range_corner_products(a, reciprocal);
    const vmask by_power_of_two =
        mask_and(is_one_float(b), vint_equal((vint)b.lower & 0x7fffff, vint_splat(0)));
    const vmask is_exact =
        mask_and(mask_and(range_is_defined(bounds), is_exact_product(a, reciprocal, scaled)),
                 mask_or(by_power_of_two, is_exactly(a, 0)));
    const vmask is_positive =
        mask_and(vec_less_equal(vec_splat(0), a.lower), vec_less(vec_splat(0), b.lower));
    return choose(is_exact, scaled, choose(is_positive, range_not_negative(bounds), bounds));
}

/* GLSL 4.60 §4.7.1 and D3D11 §3.1.3 give the infinity of the dividend's sign. Where there is no infinity, the
 * largest number stands for it. Only a comparison, min, max or a clamp makes a number of it again. */
ET_INLINE lane range_divide_by_magnitude(lane a, lane b)
{
    const lane size = lane_abs(a);
    const vfloat quotient = vec_min(size.lower / vec_abs(b.upper), vec_splat(0x1p126f)) *
                            (1 - 2 * RANGE_DIVISION_ULPS * RANGE_ULP);
    const lane beyond = {quotient, vec_splat(INFINITY)};
    const vmask may_overflow =
        mask_and(mask_and(vec_less(b.lower, vec_splat(FLT_MIN)), range_is_defined(b)),
                 mask_and(vec_less(vec_splat(0x1p-100f), size.lower), is_finite_range(a)));
    return choose(may_overflow, choose(vec_less(a.upper, vec_splat(0)), lane_neg(beyond), beyond),
                  range_divide(a, b));
}

/* Where the quotient may round either way, the result is anywhere in one period. */
ET_INLINE lane range_mod(lane x, lane y)
{
    const lane whole = range_floor(range_divide(x, y));
    const vfloat error = (range_magnitude(x) + range_magnitude(y)) * (2 * RANGE_DIVISION_ULPS * RANGE_ULP);
    const lane period = range_where(range_is_defined(whole), widen_by(range_hull(y, lane_const(0)), error));
    return choose(is_one_float(whole), range_subtract(x, range_multiply(y, whole)), period);
}

ET_INLINE lane range_max(lane a, lane b)
{
    return lane_max(a, b);
}

ET_INLINE lane range_min(lane a, lane b)
{
    return lane_min(a, b);
}

ET_INLINE lane range_clamp(lane x, lane low, lane high)
{
    const lane bounds =
        range_where(vec_less_equal(low.lower, high.upper), range_min(range_max(x, low), high));
    return choose(mask_and(is_exactly(low, 0), is_exactly(high, 1)), lane_saturate(x), bounds);
}

ET_INLINE lane mix_at(lane a, lane b, vfloat t)
{
    const lane first = range_corner_products(a, lane_exact(1.0f - t)),
               second = range_corner_products(b, lane_exact(t));
    return (lane){first.lower + second.lower, first.upper + second.upper};
}

/* It is linear in t. The error covers both a + t (b - a) and a (1 - t) + b t. */
ET_INLINE lane range_mix(lane a, lane b, lane t)
{
    const vfloat reach = range_magnitude(t),
                 magnitude = range_magnitude(a) * (1.0f + reach) + range_magnitude(b) * reach;
    const lane bounds = widen_by(range_hull(mix_at(a, b, t.lower), mix_at(a, b, t.upper)),
                                 magnitude * (ET_ALLOWED(MIX) * RANGE_ULP) + ET_ALLOWED(DENORMAL));
    const vmask ends_at_b = mask_and(is_exactly(t, 1), is_one_float(range_subtract(b, a)));
    /* Between two values that are not negative, neither form can be. */
    const vmask is_positive =
        mask_and(vec_less_equal(vec_splat(0), vec_min(vec_min(a.lower, b.lower), t.lower)),
                 vec_less_equal(t.upper, vec_splat(1)));
    const lane settled = choose(
        is_exactly(t, 0), a, choose(ends_at_b, b, choose(is_positive, range_not_negative(bounds), bounds)));
    return range_where(is_finite_range(bounds), settled);
}

/* The edges 0 and 1 may be uniforms, so a GPU may still divide by their difference. */
ET_INLINE lane range_ease(lane x)
{
    const vmask is_beyond = mask_and(vec_less(vec_splat(1.001f), x.lower), range_is_defined(x));
    const lane t =
        choose(is_beyond, lane_const(1), lane_saturate(range_widen(x.lower, x.upper, RANGE_DIVISION_ULPS)));
    return choose(mask_or(is_beyond, is_exactly(t, 0)), t, lane_ease(t));
}

/* GLSL leaves it undefined unless the first edge is the less. */
ET_INLINE lane range_smoothstep(lane from, lane to, lane x)
{
    const lane finite = {vec_clamp(x.lower, -0x1p64f, 0x1p64f), vec_clamp(x.upper, -0x1p64f, 0x1p64f)};
    const lane t =
        lane_div(range_subtract(range_where(range_is_defined(x), finite), from), range_subtract(to, from));
    return range_where(vec_less(from.upper, to.lower), range_ease(t));
}

ET_INLINE lane range_sqrt(lane a)
{
    const vmask is_defined = mask_and(vec_less_equal(vec_splat(0), a.lower), is_finite_range(a));
    return range_where(is_defined, choose(is_exactly(a, 0), a, lane_sqrt(a)));
}

ET_INLINE lane range_inverse_sqrt(lane a)
{
    return lane_rsqrt(a);
}

/* x / sqrt(x^2 + others) rises with x, and moves toward 0 as the others grow. */
ET_INLINE lane range_normalize(lane x, lane others)
{
    const vfloat zero = vec_splat(0), least_size = lane_abs(x).lower, size = range_magnitude(x);
    const lane bounds =
        range_widen(exact_normalize(x.lower, vec_select(vec_less(x.lower, zero), others.lower, others.upper)),
                    exact_normalize(x.upper, vec_select(vec_less(x.upper, zero), others.upper, others.lower)),
                    ET_ALLOWED(NORMALIZE));
    const vmask is_defined = mask_and(vec_less(vec_splat(0x1p-120f), least_size * least_size + others.lower),
                                      vec_less(size * size + others.upper, vec_splat(0x1p126f)));
    return range_where(is_defined, choose(is_exactly(x, 0), x, bounds));
}

/* All five software drivers give 1 for 0, so the tone map 1 - exp(-x) keeps black from going negative. */
ET_INLINE lane range_exp2(lane a)
{
    const lane power = {range_exp2_bound(vec_max(vec_splat(-150), a.lower), -1),
                        range_exp2_bound(vec_max(vec_splat(-150), a.upper), 1)};
    return range_where(mask_and(range_is_defined(a), vec_less(a.upper, vec_splat(127.99f))),
                       choose(is_exactly(a, 0), lane_const(1), range_not_negative(power)));
}

ET_INLINE lane range_log2(lane a)
{
    return range_where(mask_and(vec_less(vec_splat(0), a.lower), is_finite_range(a)),
                       (lane){range_log2_bound(a.lower, -1), range_log2_bound(a.upper, 1)});
}

/* GLSL leaves it undefined for a negative base, and for a base of 0 unless the exponent is positive.
 * SwiftShader takes 0 for 2^-127, so only a power at which that underflows is exactly 0. */
ET_INLINE lane range_pow(lane base, lane exponent)
{
    const vfloat zero = vec_splat(0);
    const vmask may_be_zero = vec_less(base.lower, vec_splat(FLT_MIN));
    const lane power = range_exp2(range_multiply(range_log2(lane_at_least(base, FLT_MIN)), exponent));
    const vmask is_defined = mask_and(mask_and(vec_less_equal(zero, base.lower), range_is_defined(power)),
                                      mask_or(mask_not(may_be_zero), vec_less(zero, exponent.lower)));
    const vmask is_zero = mask_and(is_exactly(base, 0), vec_less(vec_splat(1.25f), exponent.lower));
    return range_where(
        is_defined, choose(is_zero, base, (lane){vec_select(may_be_zero, zero, power.lower), power.upper}));
}

/* Taylor's theorem about the middle of the range. */
ET_INLINE lane range_sine_or_cosine(lane angle, bool is_cosine)
{
    const vfloat middle = angle.lower * 0.5f + angle.upper * 0.5f, reach = (angle.upper - angle.lower) * 0.5f;
    const vfloat value = sine_or_cosine(middle, is_cosine),
                 slope = vec_sqrt(vec_max(1.0f - value * value, vec_splat(0)) + 0x1p-22f);
    const vfloat error = reach * (slope + 0.5f * reach) + ET_ALLOWED(SINE) +
                         range_magnitude(angle) * (ET_ALLOWED(SINE_GROWTH) * RANGE_ULP);
    const float limit = 1 + ET_ALLOWED(SINE);
    return range_where(is_finite_range(angle), (lane){vec_max(value - error, vec_splat(-limit)),
                                                      vec_min(value + error, vec_splat(limit))});
}

ET_INLINE lane range_sin(lane a)
{
    return range_sine_or_cosine(a, false);
}

ET_INLINE lane range_cos(lane a)
{
    return range_sine_or_cosine(a, true);
}

ET_INLINE lane widen_angle(lane angle)
{
    return widen_by(range_widen(angle.lower, angle.upper, ET_ALLOWED(ARC)),
                    vec_splat(ET_ALLOWED(ARC_ABSOLUTE)));
}

/* Beyond -1 and 1 the exact functions give NaN, which is undefined. */
ET_INLINE lane range_asin(lane a)
{
    return widen_angle(RISING(exact_asin, a));
}

ET_INLINE lane range_acos(lane a)
{
    return widen_angle((lane){exact_acos(a.upper), exact_acos(a.lower)});
}

/* A box that is clear of the origin, and of the cut along the negative x axis, has its extremes at corners.
 */
ET_INLINE lane range_atan2(lane y, lane x)
{
    const vfloat zero = vec_splat(0);
    const lane corners = range_hull(
        range_hull(lane_exact(exact_atan2(y.lower, x.lower)), lane_exact(exact_atan2(y.lower, x.upper))),
        range_hull(lane_exact(exact_atan2(y.upper, x.lower)), lane_exact(exact_atan2(y.upper, x.upper))));
    const vmask meets_axis = mask_and(vec_less_equal(y.lower, zero), vec_less_equal(zero, y.upper));
    const vmask meets_cut = mask_and(meets_axis, vec_less_equal(x.lower, zero));
    const lane any_angle = {vec_splat(-(float)M_PI), vec_splat((float)M_PI)};
    const vmask is_defined =
        mask_and(range_is_defined(corners), mask_not(mask_and(meets_cut, vec_less_equal(zero, x.upper))));
    return range_where(is_defined, widen_angle(choose(meets_cut, any_angle, corners)));
}

/* The half at or above a value. A denormal may also be flushed. */
ET_INLINE vfloat half_at_or_above(vfloat x)
{
    const vint bits = (vint)x;
    const vfloat rounded = (vfloat)(((vuint)bits + (vuint)(~bits >> 31 & 0x1fff)) & ~0x1fffU);
    const vfloat denormal = vec_select(vec_less(vec_splat(0), x), x + 0x1p-24f, vec_splat(0));
    return vec_select(vec_less(vec_abs(x), vec_splat(0x1p-14f)), denormal, rounded);
}

/* Anything from the value itself to either half beside it. What overflows a half is undefined, but for the
 * infinity of a division by 0. */
ET_INLINE lane range_relax(lane a, lane relative, lane absolute)
{
    const vfloat largest = vec_splat(65504);
    const vmask is_beyond =
        mask_and(vec_less(vec_splat(0), a.lower), vec_equal(a.upper, vec_splat(INFINITY)));
    const lane finite = {vec_select(is_beyond, vec_min(a.lower, largest), a.lower),
                         vec_select(is_beyond, vec_splat(0), a.upper)};
    const lane halves = {
        -half_at_or_above(vec_abs(finite.lower) * relative.upper + absolute.upper - finite.lower),
        half_at_or_above(finite.upper + (vec_abs(finite.upper) * relative.upper + absolute.upper))};
    const vmask fits =
        mask_and(range_is_defined(a), vec_less_equal(vec_max(-halves.lower, halves.upper), largest));
    return range_where(fits, (lane){halves.lower, vec_select(is_beyond, a.upper, halves.upper)});
}

ET_INLINE lane range_less(lane a, lane b)
{
    return boolean(lane_less(a, b));
}

ET_INLINE lane range_less_equal(lane a, lane b)
{
    return boolean(lane_less_equal(a, b));
}

ET_INLINE lane range_equal(lane a, lane b)
{
    return boolean(lane_equal(a, b));
}

ET_INLINE lane range_is_nan(lane a)
{
    return (lane){vec_splat(0), truth(mask_not(range_is_defined(a)))};
}

ET_INLINE lane range_select(lane condition, lane yes, lane no)
{
    return lane_select(boolean_mask(condition), yes, no);
}

ET_INLINE lane range_float_to_signed(lane a)
{
    const vmask fits =
        mask_and(vec_less_equal(vec_splat(-0x1p31f), a.lower), vec_less(a.upper, vec_splat(0x1p31f)));
    return defined_integers(fits, RISING(exact_float_to_signed, a));
}

ET_INLINE lane range_float_to_unsigned(lane a)
{
    const lane whole = RISING(exact_float_to_unsigned, a);
    const vmask fits = mask_and(vec_less(vec_splat(-1), a.lower), vec_less(a.upper, vec_splat(0x1p32f)));
    return defined_integers(mask_and(fits, has_one_sign(whole)), whole);
}

ET_INLINE lane rounded_integers(lane a)
{
    const vmask is_exact = vec_less(range_magnitude(a), vec_splat(0x1p24f));
    return choose(is_exact, a, range_widen(a.lower, a.upper, RANGE_ARITHMETIC_ULPS));
}

ET_INLINE lane range_signed_to_float(lane a)
{
    return rounded_integers(RISING(exact_signed_to_float, a));
}

ET_INLINE lane range_unsigned_to_float(lane a)
{
    const lane any_unsigned = {vec_splat(0), vec_splat(0x1p32f)};
    return range_not_negative(
        rounded_integers(choose(has_one_sign(a), RISING(exact_unsigned_to_float, a), any_unsigned)));
}

/* Positive floats are in the order of their bits, and negative ones in the reverse. */
ET_INLINE lane reordered_bits(lane a)
{
    return choose(is_natural(a), a, (lane){a.upper, a.lower});
}

ET_INLINE lane range_float_to_bits(lane a)
{
    return defined_integers(mask_and(range_is_defined(a), has_one_sign(a)), reordered_bits(a));
}

ET_INLINE lane range_bits_to_float(lane a)
{
    return range_where(mask_and(has_one_sign(a), range_is_defined(reordered_bits(a))),
                       range_flushed_or_kept(reordered_bits(a)));
}

ET_INLINE lane range_float_to_half(lane a)
{
    const lane halves = range_relax(a, lane_const(0), lane_const(0)),
               codes = RISING(exact_float_to_half, halves);
    const vmask is_ordered = mask_or(is_exactly(a, 0), has_one_sign(halves));
    return choose(mask_and(range_is_defined(halves), is_ordered),
                  choose(is_exactly(a, 0), lane_exact(exact_float_to_half(a.lower)),
                         integer_hull(lane_exact(codes.lower), lane_exact(codes.upper))),
                  integers(vint_splat(0), vint_splat(0xffff)));
}

ET_INLINE lane range_half_to_float(lane a)
{
    const lane ends = RISING(exact_half_to_float, a);
    const vmask is_ordered = mask_or(lies_within(a, 0, 0x7bff), lies_within(a, 0x8000, 0xfbff));
    return range_where(is_ordered, range_relax(range_hull(lane_exact(ends.lower), lane_exact(ends.upper)),
                                               lane_const(0), lane_const(0)));
}

#undef RISING

#endif
