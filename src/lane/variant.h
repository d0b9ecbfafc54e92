/* A kernel's file is compiled once for each variant: an instruction set, on exact values or on ranges.
 * The build defines ET_LANES and ET_RANGE; this names the variant's functions, and tables them. */
#ifndef ET_LANE_VARIANT_H
#define ET_LANE_VARIANT_H

#include <etalon/image.h>

#ifndef ET_LANES
#define ET_LANES 1
#endif
#ifndef ET_RANGE
#define ET_RANGE 0
#endif

/* True in one variant, which also holds whatever a kernel's file must define once. */
#define ET_FIRST_VARIANT (ET_LANES == 1)

#if ET_LANES == 1
#define ET_VARIANT(name) name##_scalar
#elif ET_LANES == 4 && ET_RANGE
#define ET_VARIANT(name) name##_baseline_range
#elif ET_LANES == 4
#define ET_VARIANT(name) name##_baseline
#elif ET_LANES == 8 && ET_RANGE
#define ET_VARIANT(name) name##_avx2_range
#elif ET_LANES == 8
#define ET_VARIANT(name) name##_avx2
#elif ET_RANGE
#define ET_VARIANT(name) name##_avx512_range
#else
#define ET_VARIANT(name) name##_avx512
#endif

/* For a function on plain vectors. Its file is compiled on exact values, and serves the ranges too. */
#if ET_LANES == 1
#define ET_WIDTH_VARIANT(name) name##_scalar
#elif ET_LANES == 4
#define ET_WIDTH_VARIANT(name) name##_baseline
#elif ET_LANES == 8
#define ET_WIDTH_VARIANT(name) name##_avx2
#else
#define ET_WIDTH_VARIANT(name) name##_avx512
#endif

/* Declares every variant of a function, given the function's type. */
#define ET_DECLARE_VARIANTS(type, name)                                                                      \
    type name##_scalar, name##_baseline, name##_avx2, name##_avx512, name##_baseline_range,                  \
        name##_avx2_range, name##_avx512_range

/* Initialisers for an array of function pointers indexed by et_isa. */
#if defined(__x86_64__) && !defined(ET_WITHOUT_AVX512)
#define ET_EXACT_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_scalar, name##_baseline, name##_avx2, name##_avx512                                     \
    }
#define ET_RANGE_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_baseline_range, name##_baseline_range, name##_avx2_range, name##_avx512_range           \
    }
#elif defined(__x86_64__) && !defined(ET_WITHOUT_AVX2)
#define ET_EXACT_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_scalar, name##_baseline, name##_avx2                                                    \
    }
#define ET_RANGE_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_baseline_range, name##_baseline_range, name##_avx2_range                                \
    }
#else
#define ET_EXACT_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_scalar, name##_baseline                                                                 \
    }
#define ET_RANGE_VARIANTS(name)                                                                              \
    {                                                                                                        \
        NULL, name##_baseline_range, name##_baseline_range                                                   \
    }
#endif

/* Vectors must stay in registers across the small functions that kernels are written in. With one lane, or
 * under a sanitizer, that would only make the build several times as slow. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !ET_FIRST_VARIANT
#define ET_INLINE static inline __attribute__((always_inline, unused))
#else
#define ET_INLINE static inline __attribute__((unused))
#endif

/* For a header's rare paths, which would bloat every caller. */
#define ET_NOINLINE static __attribute__((noinline, unused))

/* Before a short loop of constant length, so that arrays of vectors become registers. */
#define ET_UNROLL _Pragma("GCC unroll 16")
#define ET_UNROLL_4 _Pragma("GCC unroll 4")

#endif
