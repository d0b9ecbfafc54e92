#include "shader/graph.h"

#include "base/scalar.h"
#include "lane/errors.h"
#include "lane/variant.h"

#include <float.h>

enum {
    RECENT_NODES = 1 << 14,
    MAX_FOLDED_OPERANDS = 3
};

static const float HALF_STEP = 0x1p-10f;

bool et_operation_gives_float(et_operation operation)
{
    enum {
        INTEGER,
        FLOAT
    };
    static const bool is_float[] = {
#define OPERATION(NAME, function, operands, result, words) result,
#include "shader/operations.def"
#undef OPERATION
    };
    return operation == ET_OP_SUM || (operation < ET_OP_CONSTANT && is_float[operation]);
}

ET_DECLARE_VARIANTS(et_fold_function, et_fold);

bool et_operation_fold(et_operation operation, uint32_t immediate, const uint32_t *operands, uint32_t count,
                       uint32_t *result)
{
    static et_fold_function *const variants[ET_ISA_COUNT] = ET_RANGE_VARIANTS(et_fold);
    return variants[ET_ISA_BASELINE](operation, immediate, operands, count, result);
}

void et_graph_start(et_graph *graph, et_workspace *work, bool for_ranges)
{
    *graph =
        (et_graph){.work = work, .for_ranges = for_ranges, .recent = ET_TAKE(work, et_value, RECENT_NODES)};
    et_graph_append(graph, (et_node){.operation = ET_OP_UNDEFINED});
}

et_value et_graph_append(et_graph *graph, et_node node)
{
    if (graph->count == ET_MAX_SHADER_OPERATIONS)
        et_refuse(graph->work, ET_ERROR_LIMIT,
                  "the shader has more than %d operations once its calls are inlined",
                  ET_MAX_SHADER_OPERATIONS);
    et_spend(graph->work, node.count);
    if (node.count)
        node.operands =
            memcpy(ET_TAKE(graph->work, et_value, node.count), node.operands, node.count * sizeof(et_value));
    node.region = graph->region;
    node.line = graph->work->line;
    *ET_APPEND(graph->work, graph->nodes, graph->count) = node;
    return graph->count - 1;
}

/* Another region's node may have been skipped, or may belong to another turn of a loop. */
static et_value reuse(et_graph *graph, et_node node)
{
    uint32_t hash = ((uint32_t)node.operation * 2 + node.is_float) * 0x9e3779b1U + node.immediate;
    for (uint32_t i = 0; i < node.count; i++)
        hash = hash * 0x9e3779b1U + node.operands[i];
    et_value *slot = &graph->recent[(hash * 0x9e3779b1U) / (UINT32_MAX / RECENT_NODES + 1)];
    const et_node *old = &graph->nodes[*slot];
    if (old->operation == node.operation && old->is_float == node.is_float &&
        old->immediate == node.immediate && old->count == node.count &&
        (node.count == 0 || old->region == graph->region) &&
        (node.count == 0 || memcmp(old->operands, node.operands, node.count * sizeof(et_value)) == 0))
        return *slot;
    return *slot = et_graph_append(graph, node);
}

et_value et_bits(et_graph *graph, uint32_t bits, bool is_float)
{
    return reuse(graph, (et_node){.operation = ET_OP_CONSTANT, .is_float = is_float, .immediate = bits});
}

et_value et_int(et_graph *graph, int32_t value)
{
    return et_bits(graph, (uint32_t)value, false);
}

et_value et_float(et_graph *graph, float value)
{
    return et_bits(graph, et_float_bits(value), true);
}

/* On ranges a denormal is not one value, since a GPU may flush it. */
static bool can_fold(const et_graph *graph, et_value value)
{
    const et_node *node = &graph->nodes[value];
    const uint32_t magnitude = node->immediate & INT32_MAX;
    const bool is_denormal = node->is_float && magnitude && magnitude < et_float_bits(FLT_MIN);
    return et_is_constant(graph, value) && !(graph->for_ranges && is_denormal);
}

et_value et_graph_compute(et_graph *graph, et_node node)
{
    uint32_t constants[MAX_FOLDED_OPERANDS], result;
    bool is_foldable =
        node.count <= MAX_FOLDED_OPERANDS && (node.operation < ET_OP_CONSTANT || node.operation == ET_OP_SUM);
    for (uint32_t i = 0; i < node.count; i++) {
        spirv_require(graph->work, node.operands[i] != 0, "a value is used where it is not defined");
        is_foldable &= can_fold(graph, node.operands[i]);
        if (is_foldable)
            constants[i] = graph->nodes[node.operands[i]].immediate;
    }
    if (is_foldable && et_operation_fold(node.operation, node.immediate, constants, node.count, &result))
        return et_bits(graph, result, node.is_float);
    return reuse(graph, node);
}

static et_value apply(et_graph *graph, et_operation operation, uint32_t count, et_value *operands)
{
    return et_graph_compute(graph, (et_node){.operation = operation,
                                             .is_float = et_operation_gives_float(operation),
                                             .count = count,
                                             .operands = operands});
}

static bool holds(const et_graph *graph, et_value value, uint32_t bits)
{
    return et_is_constant(graph, value) && graph->nodes[value].immediate == bits;
}

/* `relative` and `absolute` are the errors of the operation that gave the value. */
static et_value relax(et_graph *graph, et_value value, et_value relative, et_value absolute)
{
    const et_precision least = graph->for_ranges ? ET_PRECISION_RELAXED : ET_PRECISION_HALF;
    if (graph->precision < least || !graph->nodes[value].is_float ||
        graph->nodes[value].operation == ET_OP_RELAX)
        return value;
    return apply(graph, ET_OP_RELAX, 3, (et_value[]){value, relative, absolute});
}

et_value et_narrow(et_graph *graph, et_value value)
{
    return graph->precision == ET_PRECISION_FULL
               ? value
               : relax(graph, value, et_float(graph, 0), et_float(graph, 0));
}

static et_value sum(et_graph *graph, uint32_t terms, uint32_t count, et_value *factors)
{
    return et_graph_compute(graph, (et_node){.operation = ET_OP_SUM,
                                             .is_float = true,
                                             .immediate = terms,
                                             .count = count,
                                             .operands = factors});
}

/* (first + growth * abs(argument)) half steps. */
static et_value half_steps(et_graph *graph, float first, float growth, et_value argument)
{
    et_value factors[] = {et_float(graph, first * HALF_STEP), et_float(graph, growth * HALF_STEP),
                          apply(graph, ET_OP_ABS, 1, &argument)};
    return growth == 0 ? factors[0] : sum(graph, ET_TERM_PLUS | ET_TERM_PRODUCT << ET_TERM_BITS, 3, factors);
}

/* The result of an operation on halves, with the error that the table allows that function. */
static et_value relax_result(et_graph *graph, et_operation operation, const et_value *operands,
                             et_value result)
{
    const float steps = ET_ALLOWED(HALF_FUNCTION);
    const et_value none = et_float(graph, 0), absolute = et_float(graph, ET_ALLOWED(HALF_ABSOLUTE));
    switch (operation) {
    case ET_OP_DIVIDE:
    case ET_OP_DIVIDE_BY_MAGNITUDE:
    case ET_OP_SQRT:
    case ET_OP_INVERSE_SQRT:
        return relax(graph, result, half_steps(graph, steps, 0, result), none);
    case ET_OP_EXP2:
        return relax(graph, result, half_steps(graph, steps, ET_ALLOWED(EXP2_GROWTH), operands[0]), none);
    case ET_OP_POW:
        return relax(graph, result,
                     half_steps(graph, steps, ET_ALLOWED(HALF_ABSOLUTE) / HALF_STEP, operands[1]),
                     half_steps(graph, steps, 0, result));
    case ET_OP_SMOOTHSTEP:
    case ET_OP_EASE:
        return relax(graph, result, half_steps(graph, 4 * steps, 0, result), none);
    case ET_OP_LOG2:
    case ET_OP_SIN:
    case ET_OP_COS:
    case ET_OP_ASIN:
    case ET_OP_ACOS:
    case ET_OP_ATAN2:
        return relax(graph, result, half_steps(graph, steps, 0, result), absolute);
    default:
        return et_narrow(graph, result);
    }
}

static et_value apply_narrowed(et_graph *graph, et_operation operation, uint32_t count, et_value *operands)
{
    if (graph->precision == ET_PRECISION_FULL)
        return apply(graph, operation, count, operands);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = et_narrow(graph, operands[i]);
    return relax_result(graph, operation, operands, apply(graph, operation, count, operands));
}

/* The node of a value, but for its rounding to half precision. */
static const et_node *unrounded(const et_graph *graph, et_value value)
{
    const et_node *node = &graph->nodes[value];
    return node->operation == ET_OP_RELAX ? &graph->nodes[node->operands[0]] : node;
}

static bool is_constant_within_one(const et_node *node)
{
    return node->operation == ET_OP_CONSTANT && (node->immediate & INT32_MAX) <= et_float_bits(1);
}

/* 1 - x * x for an x that is clamped to [-1, 1]. No rounding makes it negative, though a sum's bounds would.
 */
static bool is_sine_squared(const et_graph *graph, et_value value)
{
    const et_node *difference = unrounded(graph, value);
    if (difference->operation != ET_OP_SUM ||
        difference->immediate != (ET_TERM_PLUS | ET_TERM_MINUS << ET_TERM_BITS))
        return false;
    const et_node *one = unrounded(graph, difference->operands[0]),
                  *square = unrounded(graph, difference->operands[1]);
    if (one->operation != ET_OP_CONSTANT || one->immediate != et_float_bits(1) ||
        square->operation != ET_OP_SUM || square->immediate != ET_TERM_SQUARE)
        return false;
    const et_node *x = unrounded(graph, square->operands[0]);
    return x->operation == ET_OP_CLAMP && is_constant_within_one(unrounded(graph, x->operands[1])) &&
           is_constant_within_one(unrounded(graph, x->operands[2]));
}

et_value et_op1(et_graph *graph, et_operation operation, et_value a)
{
    if (operation == ET_OP_SQRT && graph->for_ranges && is_sine_squared(graph, a))
        a = apply(graph, ET_OP_ABS, 1, &a);
    return apply_narrowed(graph, operation, 1, &a);
}

et_value et_op2(et_graph *graph, et_operation operation, et_value a, et_value b)
{
    const bool keeps_first = (operation == ET_OP_INTEGER_ADD && holds(graph, b, 0)) ||
                             (operation == ET_OP_INTEGER_MULTIPLY && holds(graph, b, 1));
    return keeps_first ? a : apply_narrowed(graph, operation, 2, (et_value[]){a, b});
}

et_value et_op3(et_graph *graph, et_operation operation, et_value a, et_value b, et_value c)
{
    if (operation == ET_OP_SMOOTHSTEP && holds(graph, a, 0) && holds(graph, b, et_float_bits(1)))
        return et_op1(graph, ET_OP_EASE, c);
    return apply_narrowed(graph, operation, 3, (et_value[]){a, b, c});
}

static et_value narrowed_sum(et_graph *graph, uint32_t terms, et_value a, et_value b)
{
    et_value factors[] = {et_narrow(graph, a), et_narrow(graph, b)};
    return et_narrow(graph, sum(graph, terms, terms == ET_TERM_SQUARE ? 1 : 2, factors));
}

et_value et_add(et_graph *graph, et_value a, et_value b)
{
    if (holds(graph, a, 0) || holds(graph, b, 0))
        return et_narrow(graph, holds(graph, a, 0) ? b : a);
    return narrowed_sum(graph, ET_TERM_PLUS | ET_TERM_PLUS << ET_TERM_BITS, a, b);
}

et_value et_subtract(et_graph *graph, et_value a, et_value b)
{
    return holds(graph, b, 0) ? et_narrow(graph, a)
                              : narrowed_sum(graph, ET_TERM_PLUS | ET_TERM_MINUS << ET_TERM_BITS, a, b);
}

et_value et_multiply(et_graph *graph, et_value a, et_value b)
{
    const uint32_t one = et_float_bits(1);
    if (holds(graph, a, one) || holds(graph, b, one))
        return et_narrow(graph, holds(graph, a, one) ? b : a);
    return narrowed_sum(graph, a == b ? ET_TERM_SQUARE : ET_TERM_PRODUCT, a, b);
}

/* Whether the way in which a value is computed rules out anything below +0. */
static bool is_magnitude(const et_graph *graph, et_value value, int depth)
{
    const et_node *node = &graph->nodes[value];
    if (depth == 0)
        return false;
    switch (node->operation) {
    case ET_OP_ABS:
    case ET_OP_SQRT:
    case ET_OP_EXP2:
        return true;
    case ET_OP_CONSTANT:
        return node->immediate >> 31 == 0;
    case ET_OP_RELAX:
        return is_magnitude(graph, node->operands[0], depth);
    case ET_OP_SUM: {
        const bool only_adds_or_multiplies = node->immediate == ET_TERM_PRODUCT ||
                                             node->immediate == (ET_TERM_PLUS | ET_TERM_PLUS << ET_TERM_BITS);
        return node->immediate == ET_TERM_SQUARE ||
               (only_adds_or_multiplies && is_magnitude(graph, node->operands[0], depth - 1) &&
                is_magnitude(graph, node->operands[1], depth - 1));
    }
    default:
        return false;
    }
}

et_value et_divide(et_graph *graph, et_value a, et_value b)
{
    return et_op2(graph, is_magnitude(graph, b, 6) ? ET_OP_DIVIDE_BY_MAGNITUDE : ET_OP_DIVIDE, a, b);
}

et_value et_dot(et_graph *graph, const et_value *a, const et_value *b, uint32_t count)
{
    et_value total = et_float(graph, 0);
    while (count-- > 0)
        total = et_add(graph, total, et_multiply(graph, a[count], b[count]));
    return total;
}

et_value et_and(et_graph *graph, et_value a, et_value b)
{
    if (holds(graph, a, 0) || holds(graph, b, 1) || a == b)
        return a;
    return holds(graph, a, 1) || holds(graph, b, 0) ? b : apply(graph, ET_OP_AND, 2, (et_value[]){a, b});
}

et_value et_or(et_graph *graph, et_value a, et_value b)
{
    if (holds(graph, a, 1) || holds(graph, b, 0) || a == b)
        return a;
    return holds(graph, a, 0) || holds(graph, b, 1) ? b : apply(graph, ET_OP_OR, 2, (et_value[]){a, b});
}

et_value et_not(et_graph *graph, et_value a)
{
    return graph->nodes[a].operation == ET_OP_NOT ? graph->nodes[a].operands[0]
                                                  : apply(graph, ET_OP_NOT, 1, &a);
}

et_value et_select(et_graph *graph, et_value condition, et_value yes, et_value no)
{
    if (yes == no || et_is_constant(graph, condition))
        return holds(graph, condition, 0) ? no : yes;
    return apply(graph, graph->nodes[yes].is_float ? ET_OP_SELECT : ET_OP_SELECT_INTEGER, 3,
                 (et_value[]){condition, yes, no});
}

static bool is_negation(const et_graph *graph, et_value value, et_value of)
{
    return graph->nodes[value].operation == ET_OP_NOT && graph->nodes[value].operands[0] == of;
}

et_value et_join(et_graph *graph, et_value first_mask, et_value first, et_value second_mask, et_value second)
{
    if (!first || !second || first == second)
        return first ? first : second;
    /* The two sides of one branch. Its condition may be the same in every lane, though the masks are not. */
    const et_node *a = &graph->nodes[first_mask], *b = &graph->nodes[second_mask];
    if (a->operation == ET_OP_AND && b->operation == ET_OP_AND && a->operands[0] == b->operands[0]) {
        first_mask = a->operands[1];
        second_mask = b->operands[1];
    }
    if (is_negation(graph, second_mask, first_mask))
        return et_select(graph, first_mask, first, second);
    if (is_negation(graph, first_mask, second_mask) || !graph->for_ranges)
        return et_select(graph, second_mask, second, first);
    return et_graph_compute(graph,
                            (et_node){.operation = ET_OP_JOIN,
                                      .is_float = graph->nodes[first].is_float,
                                      .count = 4,
                                      .operands = (et_value[]){first_mask, first, second_mask, second}});
}
