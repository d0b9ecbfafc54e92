/* Four doubles at a time: the coordinates of a point, the components of an attribute, or a value for each
 * corner of a triangle. They take C's operators, and give the same bits on every instruction set. */
#ifndef ET_CHECK_GEOMETRY_DOUBLE4_H
#define ET_CHECK_GEOMETRY_DOUBLE4_H

#include "lane/vec.h"

/* Without AVX these would be passed otherwise than with it, but none is passed from one file to another. */
#pragma GCC diagnostic ignored "-Wpsabi"

typedef double double4 __attribute__((vector_size(32), aligned(8)));
typedef float float4 __attribute__((vector_size(16), aligned(4)));
typedef int32_t int4 __attribute__((vector_size(16), aligned(4)));

ET_INLINE double et_greater(double a, double b)
{
    return a > b ? a : b;
}

ET_INLINE double et_lesser(double a, double b)
{
    return a < b ? a : b;
}

ET_INLINE double4 double4_splat(double value)
{
    return (double4){value, value, value, value};
}

ET_INLINE float4 double4_narrow(double4 a)
{
    return __builtin_convertvector(a, float4);
}

#if ET_LANES >= 8

ET_INLINE double4 double4_widen(float4 a)
{
    return _mm256_cvtps_pd(a);
}

ET_INLINE double4 double4_abs(double4 a)
{
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), a);
}

ET_INLINE double4 double4_greater(double4 a, double4 b)
{
    return _mm256_max_pd(a, b);
}

ET_INLINE double4 double4_lesser(double4 a, double4 b)
{
    return _mm256_min_pd(a, b);
}

ET_INLINE int4 double4_ceiling(double4 a)
{
    return __builtin_convertvector(_mm256_ceil_pd(a), int4);
}

ET_INLINE unsigned double4_negatives(double4 a)
{
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, _mm256_setzero_pd(), _CMP_LT_OQ));
}

ET_INLINE void double4_by_corner(double4 a, double4 b, double4 c, double4 corners[4])
{
    const double4 even[2] = {_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, a)},
                  odd[2] = {_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, a)};
    corners[0] = _mm256_permute2f128_pd(even[0], even[1], 0x20);
    corners[1] = _mm256_permute2f128_pd(odd[0], odd[1], 0x20);
    corners[2] = _mm256_permute2f128_pd(even[0], even[1], 0x31);
    corners[3] = _mm256_permute2f128_pd(odd[0], odd[1], 0x31);
}

#else

ET_INLINE double4 double4_widen(float4 a)
{
    return __builtin_convertvector(a, double4);
}

ET_INLINE double4 double4_abs(double4 a)
{
    return (double4){fabs(a[0]), fabs(a[1]), fabs(a[2]), fabs(a[3])};
}

ET_INLINE double4 double4_greater(double4 a, double4 b)
{
    return (double4){et_greater(a[0], b[0]), et_greater(a[1], b[1]), et_greater(a[2], b[2]),
                     et_greater(a[3], b[3])};
}

ET_INLINE double4 double4_lesser(double4 a, double4 b)
{
    return (double4){et_lesser(a[0], b[0]), et_lesser(a[1], b[1]), et_lesser(a[2], b[2]),
                     et_lesser(a[3], b[3])};
}

/* The results must fit. */
ET_INLINE int4 double4_ceiling(double4 a)
{
    int4 whole = __builtin_convertvector(a, int4);
    for (int i = 0; i < 4; i++)
        whole[i] += whole[i] < a[i];
    return whole;
}

/* Bit i is set if lane i is less than zero. */
ET_INLINE unsigned double4_negatives(double4 a)
{
    return (unsigned)((a[0] < 0) | (a[1] < 0) << 1 | (a[2] < 0) << 2 | (a[3] < 0) << 3);
}

/* From a vector for each corner to one for each coordinate. The fourth lane repeats the first corner. */
ET_INLINE void double4_by_corner(double4 a, double4 b, double4 c, double4 corners[4])
{
    for (int i = 0; i < 4; i++)
        corners[i] = (double4){a[i], b[i], c[i], a[i]};
}

#endif

ET_INLINE double4 double4_load(const float values[4])
{
    float4 narrow;
    memcpy(&narrow, values, sizeof narrow);
    return double4_widen(narrow);
}

/* These four take the first three lanes as a cycle. */

ET_INLINE double4 double4_next(double4 a)
{
    return (double4){a[1], a[2], a[0], a[1]};
}

ET_INLINE double4 double4_last(double4 a)
{
    return (double4){a[2], a[0], a[1], a[2]};
}

ET_INLINE double4 double4_cross(double4 a, double4 b)
{
    return double4_next(a) * double4_last(b) - double4_last(a) * double4_next(b);
}

ET_INLINE double double4_sum(double4 a)
{
    return a[0] + a[1] + a[2];
}

#endif
