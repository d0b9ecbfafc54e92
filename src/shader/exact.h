/* The operations of operations.def on plain vectors. An integer travels as the bits of a float. Where a
 * result is undefined, each still gives one that is the same on every CPU. They follow llvmpipe
 * (lp_bld_arit.c of Mesa 22.3), but for the inverse trigonometric functions. */
#ifndef ET_SHADER_EXACT_H
#define ET_SHADER_EXACT_H

#include "lane/lane.h"
#include "lane/vec_math.h"

/* Each lane takes one side whole. */
ET_INLINE lane choose(vmask mask, lane yes, lane no)
{
    return lane_between(vec_select(mask, lane_lower(yes), lane_lower(no)),
                        vec_select(mask, lane_upper(yes), lane_upper(no)));
}

ET_INLINE vfloat truth(vmask mask)
{
    return (vfloat)vint_select(mask, vint_splat(1), vint_splat(0));
}

ET_INLINE vmask is_true(vfloat boolean)
{
    return vint_less(vint_splat(0), (vint)boolean);
}

ET_INLINE vfloat with_sign_of(vfloat magnitude, vfloat sign)
{
    return (vfloat)((vint)magnitude ^ ((vint)sign & INT32_MIN));
}

ET_INLINE vfloat exact_negate(vfloat x)
{
    return -x;
}

ET_INLINE vfloat exact_abs(vfloat x)
{
    return vec_abs(x);
}

ET_INLINE vfloat exact_sign(vfloat x)
{
    return vec_select(vec_less(vec_splat(0), vec_abs(x)), with_sign_of(vec_splat(1), x), vec_splat(0));
}

ET_INLINE vfloat exact_floor(vfloat x)
{
    return vec_floor(x);
}

ET_INLINE vfloat exact_trunc(vfloat x)
{
    return with_sign_of(vec_floor(vec_abs(x)), x);
}

ET_INLINE vfloat exact_round_even(vfloat x)
{
    const vfloat size = vec_abs(x);
    return vec_select(vec_less(size, vec_splat(0x1p23f)), with_sign_of(size + 0x1p23f - 0x1p23f, x), x);
}

ET_INLINE vfloat exact_round(vfloat x)
{
    return exact_round_even(x);
}

ET_INLINE vfloat exact_fract(vfloat x)
{
    return x - vec_floor(x);
}

ET_INLINE vfloat exact_mod(vfloat x, vfloat y)
{
    return x - y * vec_floor(x / y);
}

ET_INLINE vfloat exact_divide(vfloat a, vfloat b)
{
    return a / b;
}

ET_INLINE vfloat exact_divide_by_magnitude(vfloat a, vfloat b)
{
    return a / b;
}

ET_INLINE vfloat exact_min(vfloat a, vfloat b)
{
    return vec_select(vec_is_number(b), vec_min(a, b), a);
}

ET_INLINE vfloat exact_max(vfloat a, vfloat b)
{
    return vec_select(vec_is_number(b), vec_max(a, b), a);
}

ET_INLINE vfloat exact_clamp(vfloat x, vfloat low, vfloat high)
{
    return exact_min(exact_max(x, low), high);
}

ET_INLINE vfloat exact_mix(vfloat a, vfloat b, vfloat t)
{
    return a + t * (b - a);
}

ET_INLINE vfloat exact_ease(vfloat x)
{
    return vec_ease(vec_clamp(x, 0, 1));
}

ET_INLINE vfloat exact_smoothstep(vfloat from, vfloat to, vfloat x)
{
    return exact_ease((x - from) / (to - from));
}

ET_INLINE vfloat exact_sqrt(vfloat x)
{
    return vec_sqrt(x);
}

ET_INLINE vfloat exact_inverse_sqrt(vfloat x)
{
    return 1.0f / vec_sqrt(x);
}

ET_INLINE vfloat exact_normalize(vfloat x, vfloat others)
{
    return x * exact_inverse_sqrt(x * x + others);
}

ET_INLINE vfloat exact_exp2(vfloat x)
{
    return vec_exp2(x);
}

ET_INLINE vfloat exact_log2(vfloat x)
{
    const vfloat zero = vec_splat(0), infinity = vec_splat(INFINITY);
    const vfloat special =
        vec_select(vec_equal(x, zero), -infinity, vec_select(vec_equal(x, infinity), x, vec_splat(NAN)));
    return vec_select(mask_and(vec_less(zero, x), vec_less(x, infinity)), vec_log2(x), special);
}

ET_INLINE vfloat exact_pow(vfloat base, vfloat exponent)
{
    return vec_select(vec_equal(base, vec_splat(0)), vec_splat(0), vec_exp2(exact_log2(base) * exponent));
}

/* lp_build_sin_or_cos, which is Cephes's sinf: the angle less a multiple of pi / 2, and one of two
 * polynomials. */
ET_INLINE vfloat sine_or_cosine(vfloat angle, bool is_cosine)
{
    const vfloat size = vec_abs(angle);
    const vint octant = (vec_truncate(vec_min(size * 1.27323954473516f, vec_splat(0x1p30f))) + 1) & ~1;
    const vint phase = is_cosine ? octant + 2 : octant;
    const vfloat turns = vec_from_int(octant);
    vfloat x = vec_fma(turns, vec_splat(-0.78515625f), size);
    x = vec_fma(turns, vec_splat(-2.4187564849853515625e-4f), x);
    x = vec_fma(turns, vec_splat(-3.77489497744594108e-8f), x);
    const vfloat z = x * x;
    const vfloat even =
        vec_fma(vec_fma(z, vec_splat(2.443315711809948e-5f), vec_splat(-1.388731625493765e-3f)), z,
                vec_splat(4.166664568298827e-2f));
    const vfloat odd = vec_fma(vec_fma(z, vec_splat(-1.9515295891e-4f), vec_splat(8.3321608736e-3f)), z,
                               vec_splat(-1.6666654611e-1f));
    const vfloat value = vec_select(vint_equal(phase & 2, vint_splat(0)), vec_fma(odd * z, x, x),
                                    even * z * z - z * 0.5f + 1.0f);
    const vfloat sign = (vfloat)((vuint)phase << 29 ^ (is_cosine ? (vuint){0} : (vuint)angle));
    return vec_select(vec_less(size, vec_splat(INFINITY)), vec_clamp(with_sign_of(value, sign), -1, 1),
                      vec_splat(NAN));
}

ET_INLINE vfloat exact_sin(vfloat x)
{
    return sine_or_cosine(x, false);
}

ET_INLINE vfloat exact_cos(vfloat x)
{
    return sine_or_cosine(x, true);
}

/* Abramowitz and Stegun 4.4.49, on the lesser of the two slopes. */
ET_INLINE vfloat exact_atan2(vfloat y, vfloat x)
{
    static const float fit[] = {1,
                                -0.3333314528f,
                                0.1999355085f,
                                -0.1420889944f,
                                0.1065626393f,
                                -0.0752896400f,
                                0.0429096138f,
                                -0.0161657367f,
                                0.0028662257f};
    const vfloat across = vec_abs(x), up = vec_abs(y);
    const vmask is_steep = vec_less(across, up);
    const vfloat slope =
        vec_select(is_steep, across / up, vec_select(vec_equal(up, vec_splat(0)), up, up / across));
    const vfloat least = slope * vec_polynomial(slope * slope, fit, 9);
    const vfloat acute = vec_select(is_steep, (float)M_PI_2 - least, least);
    const vfloat angle = vec_select(vec_less(x, vec_splat(0)), (float)M_PI - acute, acute);
    return vec_select(vec_less(y, vec_splat(0)), -angle, angle);
}

ET_INLINE vfloat exact_asin(vfloat x)
{
    return exact_atan2(x, vec_sqrt((1.0f - x) * (1.0f + x)));
}

ET_INLINE vfloat exact_acos(vfloat x)
{
    return exact_atan2(vec_sqrt((1.0f - x) * (1.0f + x)), x);
}

ET_INLINE vfloat exact_float_to_half(vfloat x)
{
    return (vfloat)vec_to_halves(vec_select(vec_is_number(x), x, vec_splat(NAN)), vec_splat(0), true);
}

ET_INLINE vfloat exact_half_to_float(vfloat bits)
{
    vfloat halves[2];
    vec_from_halves((vint)bits, halves);
    return halves[0];
}

ET_INLINE vfloat exact_relax(vfloat x, __attribute__((unused)) vfloat relative,
                             __attribute__((unused)) vfloat absolute)
{
    return exact_half_to_float(exact_float_to_half(x));
}

ET_INLINE vfloat exact_less(vfloat a, vfloat b)
{
    return truth(vec_less(a, b));
}

ET_INLINE vfloat exact_less_equal(vfloat a, vfloat b)
{
    return truth(vec_less_equal(a, b));
}

ET_INLINE vfloat exact_equal(vfloat a, vfloat b)
{
    return truth(vec_equal(a, b));
}

ET_INLINE vfloat exact_is_nan(vfloat x)
{
    return truth(mask_not(vec_is_number(x)));
}

ET_INLINE vfloat exact_select(vfloat condition, vfloat yes, vfloat no)
{
    return vec_select(is_true(condition), yes, no);
}

ET_INLINE vfloat exact_select_integer(vfloat condition, vfloat yes, vfloat no)
{
    return exact_select(condition, yes, no);
}

ET_INLINE vfloat exact_not(vfloat a)
{
    return (vfloat)((vint)a ^ 1);
}

/* The operands are a and b, as signed numbers; and ua and ub, as unsigned ones, which wrap. */
#define EXACT_INTEGER(name, expression)                                                                      \
    ET_INLINE vfloat exact_##name(vfloat first, vfloat second)                                               \
    {                                                                                                        \
        __attribute__((unused)) const vint a = (vint)first, b = (vint)second;                                \
        __attribute__((unused)) const vuint ua = (vuint)first, ub = (vuint)second;                           \
        return (vfloat)(expression);                                                                         \
    }

/* A division by 0, or one that overflows, would trap. It divides by 1 instead. */
ET_INLINE vint safe_divisor(vint dividend, vint divisor, bool is_signed)
{
    const vmask overflows = mask_and(vint_equal(dividend, vint_splat(INT32_MIN)),
                                     vint_equal(divisor, vint_splat(is_signed ? -1 : 0)));
    return vint_select(mask_or(overflows, vint_equal(divisor, vint_splat(0))), vint_splat(1), divisor);
}

/* No CPU divides vectors of integers. A quotient that is not whole is at least 2^-32 of itself from one that
 * is, so the quotient of doubles truncates to the same. */
ET_INLINE vint quotient(vint a, vint b)
{
    typedef double vdouble __attribute__((vector_size(8 * ET_LANES)));
    if (ET_LANES == 1)
        return a / b;
    return __builtin_convertvector(__builtin_convertvector(a, vdouble) / __builtin_convertvector(b, vdouble),
                                   vint);
}

ET_INLINE vuint unsigned_quotient(vuint a, vuint b)
{
    if (ET_LANES > 1 && !mask_any(vint_less((vint)(a | b), vint_splat(0))))
        return (vuint)quotient((vint)a, (vint)b);
    return a / b;
}

ET_INLINE vint signed_remainder_of(vint a, vint b)
{
    return a - quotient(a, b) * b;
}

ET_INLINE vuint unsigned_remainder_of(vuint a, vuint b)
{
    return a - unsigned_quotient(a, b) * b;
}

ET_INLINE vint modulo_from_remainder(vint remainder, vint divisor)
{
    const vmask is_on_other_side = mask_and(mask_not(vint_equal(remainder, vint_splat(0))),
                                            vint_less(remainder ^ divisor, vint_splat(0)));
    return (vint)((vuint)remainder + (vuint)vint_select(is_on_other_side, divisor, vint_splat(0)));
}

ET_INLINE vuint upper_product(vuint a, vuint b)
{
    for (int i = 0; i < ET_LANES; i++)
        a[i] = (uint32_t)((uint64_t)a[i] * b[i] >> 32);
    return a;
}

EXACT_INTEGER(and, a &b)
EXACT_INTEGER(or, a | b)
EXACT_INTEGER(bit_and, a &b)
EXACT_INTEGER(bit_or, a | b)
EXACT_INTEGER(bit_xor, a ^ b)
EXACT_INTEGER(integer_add, ua + ub)
EXACT_INTEGER(integer_subtract, ua - ub)
EXACT_INTEGER(integer_multiply, ua *ub)
EXACT_INTEGER(unsigned_multiply_high, upper_product(ua, ub))
EXACT_INTEGER(signed_divide, quotient(a, safe_divisor(a, b, true)))
EXACT_INTEGER(unsigned_divide, unsigned_quotient(ua, (vuint)safe_divisor(a, b, false)))
EXACT_INTEGER(signed_remainder, signed_remainder_of(a, safe_divisor(a, b, true)))
EXACT_INTEGER(signed_modulo, modulo_from_remainder(signed_remainder_of(a, safe_divisor(a, b, true)), b))
EXACT_INTEGER(unsigned_modulo, unsigned_remainder_of(ua, (vuint)safe_divisor(a, b, false)))
EXACT_INTEGER(signed_min, vint_min(a, b))
EXACT_INTEGER(signed_max, vint_max(a, b))
EXACT_INTEGER(shift_left, ua << (ub & 31))
EXACT_INTEGER(signed_shift_right, a >> (b & 31))
EXACT_INTEGER(unsigned_shift_right, ua >> (ub & 31))
EXACT_INTEGER(integer_equal, truth(vint_equal(a, b)))
EXACT_INTEGER(signed_less, truth(vint_less(a, b)))
EXACT_INTEGER(unsigned_less, truth(vint_less(a ^ INT32_MIN, b ^ INT32_MIN)))
EXACT_INTEGER(index, vint_max(vint_min(a, (vint)(ub - 1)), vint_splat(0)))
#undef EXACT_INTEGER

ET_INLINE vfloat exact_bit_count(vfloat bits)
{
    vuint x = (vuint)bits;
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return (vfloat)(((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

ET_INLINE vfloat exact_bit_reverse(vfloat bits)
{
    vuint x = (vuint)bits;
    for (uint32_t shift = 16, low = 0xffff; shift > 0; shift /= 2, low ^= low << shift)
        x = (x >> shift & low) | (x & low) << shift;
    return (vfloat)x;
}

/* -1 for 0. */
ET_INLINE vfloat exact_highest_bit(vfloat bits)
{
    vuint x = (vuint)bits;
    for (uint32_t shift = 1; shift < 32; shift *= 2)
        x |= x >> shift;
    return (vfloat)((vint)exact_bit_count((vfloat)x) - 1);
}

/* These two saturate, and make NaN 0. */
ET_INLINE vfloat exact_float_to_signed(vfloat x)
{
    return (vfloat)vec_truncate(
        vec_clamp(vec_select(vec_is_number(x), x, vec_splat(0)), -0x1p31f, 0x1.fffffep30f));
}

ET_INLINE vfloat exact_float_to_unsigned(vfloat x)
{
    return (vfloat) __builtin_convertvector(vec_clamp(x, 0, 0x1.fffffep31f), vuint);
}

ET_INLINE vfloat exact_signed_to_float(vfloat bits)
{
    return vec_from_int((vint)bits);
}

ET_INLINE vfloat exact_unsigned_to_float(vfloat bits)
{
    return __builtin_convertvector((vuint)bits, vfloat);
}

ET_INLINE vfloat exact_float_to_bits(vfloat x)
{
    return x;
}

ET_INLINE vfloat exact_bits_to_float(vfloat bits)
{
    return bits;
}

#endif
