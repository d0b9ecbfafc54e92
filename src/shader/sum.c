/* ET_OP_SUM, where a shader spends most of its time. A run of vectors stays in registers through all the
 * terms. */
#include "shader/machine.h"

#if ET_RANGE
#include "shader/range_float.h"
#endif

enum {
    SHORT_RUN = ET_RANGE ? 2 : ET_LANES == 16 ? 4 : 8, /* it divides any count of vectors but 1 */
    RUN = ET_LANES < 16 ? SHORT_RUN : ET_RANGE ? 4 : 16
};

#if ET_RANGE

typedef range_sum running_sum;

ET_INLINE lane term_product(lane a, lane b)
{
    return range_corner_products(a, b);
}

ET_INLINE lane term_square(lane a)
{
    const lane size = lane_abs(a);
    return (lane){size.lower * size.lower, size.upper * size.upper};
}

ET_INLINE running_sum sum_with(running_sum sum, lane term, bool is_first)
{
    return is_first ? (range_sum){term, {vec_abs(term.lower), vec_abs(term.upper)}}
                    : range_sum_add(sum, term);
}

/* Where the bounds have met, the sum is exact if each product is, and no partial sum needs rounding. */
ET_NOINLINE vmask is_exact_sum(const et_machine *machine, const et_instruction *instruction, int v,
                               vmask is_exact, vfloat magnitude)
{
    uint32_t at = 0;
    for (uint32_t terms = instruction->immediate; terms && mask_any(is_exact); terms >>= ET_TERM_BITS) {
        const uint32_t kind = terms & ET_TERM_MASK;
        const lane a = *machine_at(operand(machine, instruction, at++), v);
        if (kind < ET_TERM_SQUARE) {
            is_exact = mask_and(is_exact, mask_and(is_one_float(a), fits_sum(a.lower, magnitude)));
            continue;
        }
        const lane b = kind == ET_TERM_SQUARE ? a : *machine_at(operand(machine, instruction, at++), v);
        const lane term = lane_exact(a.lower * b.lower);
        is_exact =
            mask_and(is_exact, mask_and(is_exact_product(a, b, term), fits_sum(term.lower, magnitude)));
    }
    return is_exact;
}

ET_INLINE lane sum_total(const et_machine *machine, const et_instruction *instruction, int v, running_sum sum,
                         int terms)
{
    const lane bounds = range_sum_total(sum, terms);
    const vmask has_met = mask_and(is_one_float(sum.total), range_is_defined(bounds));
    return __builtin_expect(mask_any(has_met), 0)
               ? choose(is_exact_sum(machine, instruction, v, has_met, sum.magnitude.lower), sum.total,
                        bounds)
               : bounds;
}

#else

typedef lane running_sum;

#define term_product lane_mul
#define term_square lane_square
#define sum_total(machine, instruction, v, sum, terms) (sum)

ET_INLINE running_sum sum_with(running_sum sum, lane term, bool is_first)
{
    return is_first ? term : lane_add(sum, term);
}

#endif

typedef enum term_form {
    SHARED, /* by all lanes */
    PLAIN,
    NEGATED,
    SQUARED,
    SCALED,         /* by a factor that all lanes share */
    SCALED_RISING,  /* on ranges, by one positive number, which takes each bound to one bound */
    SCALED_FALLING, /* or by one that is not positive */
    PRODUCT,
    NEGATED_PRODUCT
} term_form;

typedef struct term {
    lane shared;
    const lane *a, *b;
    term_form form;
} term;

ET_INLINE void decode_term(const et_machine *machine, const et_register *factors, uint32_t kind,
                           term *decoded)
{
    const bool is_product = kind >= ET_TERM_PRODUCT,
               is_negated = kind == ET_TERM_MINUS || kind == ET_TERM_MINUS_PRODUCT;
    const lane *a = decoded->a = machine_register(machine, factors[0]).first,
               *b = decoded->b = machine_register(machine, factors[is_product]).first;
    if (!factors[0].is_varying) {
        const lane size = is_product ? term_product(*a, *b) : kind == ET_TERM_SQUARE ? term_square(*a) : *a;
        decoded->shared = is_negated ? lane_neg(size) : size;
        decoded->form = SHARED;
    } else if (is_product && !factors[1].is_varying) {
        decoded->shared = is_negated ? lane_neg(*b) : *b;
        const float least = lane_lower(decoded->shared)[0];
        decoded->form = !ET_RANGE || least != lane_upper(decoded->shared)[0] ? SCALED
                        : least > 0                                          ? SCALED_RISING
                                                                             : SCALED_FALLING;
    } else {
        decoded->form = is_product               ? is_negated ? NEGATED_PRODUCT : PRODUCT
                        : kind == ET_TERM_SQUARE ? SQUARED
                        : is_negated             ? NEGATED
                                                 : PLAIN;
    }
}

/* Adds one term to `run` vectors from `first`. */
ET_INLINE void add_term(const term *next, int first, int run, running_sum sums[RUN], bool is_first)
{
    const lane *a = next->a + (next->form == SHARED ? 0 : first);
#define EACH_VECTOR(value)                                                                                   \
    ET_UNROLL                                                                                                \
    for (int i = 0; i < run; i++)                                                                            \
    sums[i] = sum_with(sums[i], (value), is_first)
    if (next->form == SCALED) {
        EACH_VECTOR(term_product(a[i], next->shared));
    } else if (ET_RANGE && next->form == SCALED_RISING) {
        EACH_VECTOR(lane_between(lane_lower(a[i]) * lane_lower(next->shared),
                                 lane_upper(a[i]) * lane_lower(next->shared)));
    } else if (ET_RANGE && next->form == SCALED_FALLING) {
        EACH_VECTOR(lane_between(lane_upper(a[i]) * lane_lower(next->shared),
                                 lane_lower(a[i]) * lane_lower(next->shared)));
    } else if (next->form == PLAIN) {
        EACH_VECTOR(a[i]);
    } else if (next->form == SHARED) {
        EACH_VECTOR(next->shared);
    } else if (next->form == PRODUCT) {
        EACH_VECTOR(term_product(a[i], next->b[first + i]));
    } else if (next->form == NEGATED) {
        EACH_VECTOR(lane_neg(a[i]));
    } else if (next->form == SQUARED) {
        EACH_VECTOR(term_square(a[i]));
    } else {
        EACH_VECTOR(lane_neg(term_product(a[i], next->b[first + i])));
    }
#undef EACH_VECTOR
}

ET_INLINE void sum_runs(const et_machine *machine, const et_instruction *instruction, const term *terms,
                        int count, int vectors, int run)
{
    lane *out = result_of(machine, instruction);
    for (int first = 0; first < vectors; first += run) {
        running_sum sums[RUN];
        ET_UNROLL
        for (int i = 0; i < run; i++)
            sums[i] = (running_sum){0};
        add_term(terms, first, run, sums, true);
        for (const term *next = terms + 1; next < terms + count; next++)
            add_term(next, first, run, sums, false);
        ET_UNROLL
        for (int i = 0; i < run; i++)
            out[first + i] = sum_total(machine, instruction, first + i, sums[i], count);
    }
}

void ET_VARIANT(et_step_sum)(et_machine *machine, const et_instruction *instruction)
{
#if ET_RANGE
    const uint32_t second = instruction->immediate >> ET_TERM_BITS;
    if ((instruction->immediate & ET_TERM_MASK) == ET_TERM_PLUS &&
        (second == ET_TERM_PLUS || second == ET_TERM_MINUS)) {
        const machine_view a = operand(machine, instruction, 0), b = operand(machine, instruction, 1);
        lane *out = result_of(machine, instruction);
        for (int v = 0, count = vectors_of(machine, instruction->result); v < count; v++)
            out[v] = range_add(*machine_at(a, v),
                               second == ET_TERM_PLUS ? *machine_at(b, v) : lane_neg(*machine_at(b, v)));
        return;
    }
#endif
    term terms[ET_MAX_TERMS];
    int count = 0;
    const et_register *factors = instruction->operands;
    uint32_t kinds = instruction->immediate;
    do {
        decode_term(machine, factors, kinds & ET_TERM_MASK, &terms[count++]);
        factors += (kinds & ET_TERM_MASK) >= ET_TERM_PRODUCT ? 2 : 1;
    } while (kinds >>= ET_TERM_BITS);
    const bool is_wide = vectors_of(machine, instruction->result) > 1;
    if (is_wide && (RUN == SHORT_RUN || machine->vectors % RUN == 0))
        sum_runs(machine, instruction, terms, count, machine->vectors, RUN);
    else if (is_wide)
        sum_runs(machine, instruction, terms, count, machine->vectors, SHORT_RUN);
    else
        sum_runs(machine, instruction, terms, count, 1, 1);
}
