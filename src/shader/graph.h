/* The program while it is being built: operations on scalars in static single assignment form, in the order
 * in which they will run. Building an operation folds constants, and reuses an equal one. */
#ifndef ET_SHADER_GRAPH_H
#define ET_SHADER_GRAPH_H

#include "shader/program.h"

#include <spirv/unified1/spirv.h>

/* The number of a node. 0 is no value at all. */
typedef uint32_t et_value;

typedef struct et_node {
    et_operation operation;
    bool is_float;
    bool is_variable; /* a phi of the shader's own, and not of the lanes that turn or have left */
    uint32_t immediate, count;
    et_value *operands;
    uint32_t region; /* a run of nodes that is skipped or executed whole */
    et_source_line line;
} et_node;

typedef enum et_precision {
    ET_PRECISION_FULL,
    ET_PRECISION_RELAXED, /* mediump: anything from 16 to 32 bits */
    ET_PRECISION_HALF
} et_precision;

typedef struct et_graph {
    et_workspace *work;
    bool for_ranges;
    et_precision precision; /* of the float operations that are built */
    uint32_t region;
    et_node *nodes;
    uint32_t count;
    et_value *recent; /* by a hash of the node */
} et_graph;

void et_graph_start(et_graph *graph, et_workspace *work, bool for_ranges);

/* A node as it is given, with a copy of its operands: nothing is folded or reused. */
et_value et_graph_append(et_graph *graph, et_node node);
/* The same for one without effects, which may be folded or reused. */
et_value et_graph_compute(et_graph *graph, et_node node);

et_value et_bits(et_graph *graph, uint32_t bits, bool is_float);
et_value et_int(et_graph *graph, int32_t value);
et_value et_float(et_graph *graph, float value);

static inline bool et_is_constant(const et_graph *graph, et_value value)
{
    return graph->nodes[value].operation == ET_OP_CONSTANT;
}

/* The operations of operations.def, at the graph's precision. */
et_value et_op1(et_graph *graph, et_operation operation, et_value a);
et_value et_op2(et_graph *graph, et_operation operation, et_value a, et_value b);
et_value et_op3(et_graph *graph, et_operation operation, et_value a, et_value b, et_value c);

et_value et_add(et_graph *graph, et_value a, et_value b);
et_value et_subtract(et_graph *graph, et_value a, et_value b);
et_value et_multiply(et_graph *graph, et_value a, et_value b);
et_value et_divide(et_graph *graph, et_value a, et_value b);
/* The last component comes first, as in Mesa (nir_lower_alu_width.c, 22.3). */
et_value et_dot(et_graph *graph, const et_value *a, const et_value *b, uint32_t count);

/* A float as the graph's precision holds it. Other values stay as they are. */
et_value et_narrow(et_graph *graph, et_value value);

et_value et_and(et_graph *graph, et_value a, et_value b);
et_value et_or(et_graph *graph, et_value a, et_value b);
et_value et_not(et_graph *graph, et_value a);
et_value et_select(et_graph *graph, et_value condition, et_value yes, et_value no);
/* The value of each lane where two paths meet. On ranges, a lane that may have taken both gets the hull. */
et_value et_join(et_graph *graph, et_value first_mask, et_value first, et_value second_mask, et_value second);

/* For a SPIR-V instruction on integer scalars, as et_operation_fold. arithmetic.c defines it. */
bool et_fold_integer_instruction(SpvOp opcode, const uint32_t operands[3], uint32_t *result);

static inline bool et_is_lane_by_lane(et_operation operation)
{
    return operation < ET_OP_CONSTANT || operation == ET_OP_SUM || operation == ET_OP_JOIN;
}

/* Moves nodes to where they cost less, and returns each one's new number; NULL if none has moved. `is_run`
 * marks those that run for each batch. No more nodes can be added afterwards. */
const et_value *et_move_code(et_graph *graph, const bool *is_run);

/* What a program keeps of a graph. Values that are 0 are left out. */
typedef struct et_graph_ends {
    const et_value *inputs, *outputs;
    et_value alive, kept, discarded;
} et_graph_ends;

/* Drops what is dead, moves what is the same for every batch to the prologue, and assigns registers. */
void et_schedule(et_graph *graph, const et_program_request *request, const et_graph_ends *ends,
                 et_program *program);

#endif
