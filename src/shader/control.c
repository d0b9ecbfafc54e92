/* Turns branches, loops and calls into masks. Blocks are translated in structured order. An edge carries the
 * mask of the lanes that may take it and the slots as they then are, and where edges meet, each slot becomes
 * a choice between theirs. On ranges, a lane whose branch is undecided is in the masks of both edges.
 *
 * Inside a loop, masks are relative to the lanes that entered it. So a loop that turns the same number of
 * times for every lane has masks, and a counter, that are computed once for the whole batch. */
#include "shader/translator.h"

#include <string.h>

enum {
    DISCARDED = -1, /* the target of OpKill, which carries no slots */
    SLOT_RUN = 64   /* so many slots are copied or compared in about one step of work */
};

/* An edge's copy of the slots. A long function has many slots and many edges, but few edges at a time. */
typedef struct slot_copy {
    struct slot_copy *next_spare;
    uint32_t capacity;
    et_value values[];
} slot_copy;

typedef struct edge {
    int target;
    int depth; /* of loops, where it was taken */
    et_value mask;
    slot_copy *slots;
    uint32_t slot_count;
} edge;

typedef struct open_loop {
    int header, end; /* targets */
    et_value start;  /* its ET_OP_LOOP node */
    et_value outer, entry, live;
    et_value *phis; /* of each slot; 0 for one that the loop never writes */
    uint32_t slot_count;
} open_loop;

typedef struct control_flow {
    edge *edges; /* taken, but not yet arrived */
    uint32_t edge_count;
    slot_copy *spare;
    open_loop loops[ET_MAX_SHADER_NESTING];
    int depth, call_depth, target_count;
    et_value outer; /* the lanes that entered the innermost loop, or that exist */
    et_value mask;  /* of those, the lanes in the present block; 0 if it is never reached */
    et_value guard; /* the open ET_OP_GUARD node; else 0 */
    uint32_t demoted_slot;
} control_flow;

/* A construct whose lanes all come out at its end, if no edge leaves it for anywhere else. */
typedef struct construct {
    et_value mask;
    uint32_t edge_count;
} construct;

static void translate_call(translator *to, const spirv_instruction *call, spirv_id function);

static et_value append_masks(translator *to, et_operation operation, et_value first, et_value second)
{
    return et_graph_append(
        &to->graph, (et_node){.operation = operation, .count = 2, .operands = (et_value[]){first, second}});
}

/* A block may be skipped, which leaves garbage in its registers. Masks are therefore computed outside. */
static void close_guard(translator *to)
{
    control_flow *flow = to->flow;
    if (!flow->guard)
        return;
    const et_value *masks = to->graph.nodes[flow->guard].operands;
    append_masks(to, ET_OP_END_GUARD, masks[0], masks[1]);
    flow->guard = 0;
    to->graph.region++;
}

static void open_guard(translator *to)
{
    control_flow *flow = to->flow;
    if (flow->guard && to->graph.nodes[flow->guard].operands[1] == flow->mask)
        return;
    close_guard(to);
    to->graph.region++;
    flow->guard = append_masks(to, ET_OP_GUARD, flow->outer, flow->mask);
}

et_value et_executing_lanes(translator *to)
{
    spirv_require(to->work, to->flow && to->flow->mask, "a constant's operation needs an invocation");
    return et_and(&to->graph, to->flow->outer, to->flow->mask);
}

static bool is_never(const translator *to, et_value mask)
{
    return et_is_constant(&to->graph, mask) && to->graph.nodes[mask].immediate == 0;
}

static slot_copy *copy_slots(translator *to, uint32_t count)
{
    slot_copy *copy = to->flow->spare;
    if (copy)
        to->flow->spare = copy->next_spare;
    if (!copy || copy->capacity < count) {
        const uint32_t capacity = count + count / 2;
        copy = et_take(to->work, 1, sizeof *copy + capacity * sizeof(et_value));
        copy->capacity = capacity;
    }
    et_spend(to->work, 1 + 4 * count / SLOT_RUN);
    memcpy(copy->values, to->slots, count * sizeof *to->slots);
    return copy;
}

static void release_slots(translator *to, slot_copy *copy)
{
    copy->next_spare = to->flow->spare;
    to->flow->spare = copy;
}

static edge *add_edge(translator *to, int target, et_value mask, uint32_t slot_count)
{
    control_flow *flow = to->flow;
    edge *added = ET_APPEND(to->work, flow->edges, flow->edge_count);
    *added = (edge){target, flow->depth, mask, copy_slots(to, slot_count), slot_count};
    return added;
}

static void join_slots(translator *to, const edge *joined, const edge *next)
{
    et_value *own = joined->slots->values;
    const et_value *other = next->slots->values;
    for (uint32_t first = 0; first < joined->slot_count; first += SLOT_RUN) {
        const uint32_t count = joined->slot_count - first < SLOT_RUN ? joined->slot_count - first : SLOT_RUN;
        if (memcmp(own + first, other + first, count * sizeof *own) == 0)
            continue;
        et_spend(to->work, count);
        for (uint32_t slot = first; slot < first + count; slot++)
            own[slot] = et_join(&to->graph, joined->mask, own[slot], next->mask, other[slot]);
    }
}

/* Takes the edges to a target off the list, as one. Its mask is 0 if there are none. */
static edge join_edges(translator *to, int target)
{
    control_flow *flow = to->flow;
    edge joined = {0};
    uint32_t kept = 0;
    et_spend(to->work, flow->edge_count);
    for (uint32_t i = 0; i < flow->edge_count; i++) {
        const edge next = flow->edges[i];
        if (next.target != target || next.depth != flow->depth) {
            flow->edges[kept++] = next;
        } else if (!joined.mask) {
            joined = next;
        } else {
            close_guard(to);
            join_slots(to, &joined, &next);
            release_slots(to, next.slots);
            joined.mask = et_or(&to->graph, joined.mask, next.mask);
        }
    }
    flow->edge_count = kept;
    return joined;
}

/* `whole` may be NULL. Using its mask keeps a lane certain that was undecided only in between. */
static void arrive(translator *to, int target, const construct *whole)
{
    const edge joined = join_edges(to, target);
    const bool is_whole = joined.mask && whole && whole->mask && whole->edge_count == to->flow->edge_count;
    to->flow->mask = is_whole ? whole->mask : joined.mask;
    if (!joined.mask)
        return;
    memcpy(to->slots, joined.slots->values, joined.slot_count * sizeof *to->slots);
    release_slots(to, joined.slots);
}

/* Marks the slots of the variable that a pointer leads into, if it was declared before the loop. */
static void mark_pointee(translator *to, spirv_id pointer, bool *is_written)
{
    const spirv_definition *definition = et_spirv_find(to->work, to->module, pointer);
    for (SpvOp opcode; (opcode = definition->instruction->opcode) == SpvOpAccessChain ||
                       opcode == SpvOpInBoundsAccessChain || opcode == SpvOpCopyObject;) {
        et_spend(to->work, 1);
        definition =
            et_spirv_find(to->work, to->module, et_spirv_operand(to->work, definition->instruction, 0));
    }
    const composite *value = !definition->function ? &to->globals[definition->instruction->result]
                             : definition->function == to->frame->function
                                 ? &to->frame->values[definition->local]
                                 : NULL;
    if (!value || !value->type || value->type->kind != SpvOpTypePointer)
        return;
    const variable *target = et_pointee(to, *value);
    et_spend(to->work, target->type->scalars);
    if (target->kind == VARIABLE_SLOTS)
        memset(is_written + target->first, true, target->type->scalars);
}

/* A slot that is marked in vain costs a phi, which is dropped when the loop closes. */
static bool *find_written_slots(translator *to, int header)
{
    const spirv_function *function = to->frame->function;
    bool *is_written = ET_TAKE(to->work, bool, to->slot_count);
    is_written[to->flow->demoted_slot] = true;
    for (int index = header; index < function->blocks[header].loop_end; index++)
        for (uint32_t at = function->blocks[index].first; at < function->blocks[index].end; at++) {
            const spirv_instruction *instruction = &to->module->instructions[at];
            const SpvOp opcode = instruction->opcode;
            et_spend(to->work, 1);
            if (opcode == SpvOpStore || opcode == SpvOpCopyMemory)
                mark_pointee(to, et_spirv_operand(to->work, instruction, 0), is_written);
            for (uint32_t i = opcode == SpvOpExtInst ? 2 : 1;
                 (opcode == SpvOpFunctionCall || opcode == SpvOpExtInst) && i < instruction->count; i++)
                if (instruction->operands[i] < to->module->id_bound &&
                    to->module->ids[instruction->operands[i]].instruction)
                    mark_pointee(to, instruction->operands[i], is_written);
            if (opcode == SpvOpFunctionCall) {
                et_spend(to->work, to->global_slot_count);
                memset(is_written, true, to->global_slot_count);
            }
            if (opcode == SpvOpPhi && index == header)
                memset(is_written + to->frame->phi_slots[to->module->ids[instruction->result].local], true,
                       et_spirv_find_type(to->work, to->module, instruction->type)->scalars);
        }
    return is_written;
}

static et_value add_phi(translator *to, const open_loop *loop, et_value first)
{
    return et_graph_append(&to->graph, (et_node){.operation = ET_OP_PHI,
                                                 .is_float = to->graph.nodes[first].is_float,
                                                 .immediate = loop->start,
                                                 .count = 2,
                                                 .operands = (et_value[]){first, first}});
}

static void begin_loop(translator *to, int header)
{
    control_flow *flow = to->flow;
    if (flow->depth == ET_MAX_SHADER_NESTING)
        et_refuse(to->work, ET_ERROR_LIMIT, "loops are nested more than %d deep", ET_MAX_SHADER_NESTING);
    close_guard(to);
    et_spend(to->work, to->slot_count);
    const bool *is_written = find_written_slots(to, header);
    open_loop *loop = &flow->loops[flow->depth];
    *loop = (open_loop){.header = to->frame->first_target + header,
                        .end = to->frame->first_target + to->frame->function->blocks[header].loop_end,
                        .outer = flow->outer,
                        .entry = flow->mask,
                        .phis = ET_TAKE(to->work, et_value, to->slot_count),
                        .slot_count = to->slot_count};
    flow->outer = et_and(&to->graph, flow->outer, flow->mask);
    to->graph.region++;
    loop->start =
        et_graph_append(&to->graph, (et_node){.operation = ET_OP_LOOP, .immediate = (uint32_t)flow->depth++});
    flow->mask = loop->live = add_phi(to, loop, et_int(&to->graph, 1));
    for (uint32_t slot = 0; slot < to->slot_count; slot++)
        if (is_written[slot] && to->slots[slot]) {
            to->slots[slot] = loop->phis[slot] = add_phi(to, loop, to->slots[slot]);
            to->graph.nodes[to->slots[slot]].is_variable = true;
        }
}

/* Gathers, over all the turns, the lanes that leave by this edge and the values that they leave with. */
static void gather_exit(translator *to, const open_loop *loop, edge *exit)
{
    et_graph *graph = &to->graph;
    et_value *slots = exit->slots->values;
    et_spend(to->work, exit->slot_count);
    const et_value gone = add_phi(to, loop, et_int(graph, 0));
    for (uint32_t slot = 0; slot < exit->slot_count; slot++) {
        const et_value value = slots[slot];
        const et_node *node = &graph->nodes[value];
        if (node->operation == ET_OP_PHI && node->immediate == loop->start && node->operands[1] == value)
            slots[slot] = node->operands[0];
        else if (value > loop->start && !et_is_constant(graph, value)) {
            const et_value kept = add_phi(to, loop, et_bits(graph, 0, node->is_float));
            slots[slot] = et_join(graph, gone, kept, exit->mask, value);
            graph->nodes[kept].operands[1] = slots[slot];
        }
    }
    exit->mask = et_or(graph, gone, exit->mask);
    graph->nodes[gone].operands[1] = exit->mask;
}

static void end_loop(translator *to)
{
    control_flow *flow = to->flow;
    et_graph *graph = &to->graph;
    const open_loop *loop = &flow->loops[flow->depth - 1];
    close_guard(to);
    const edge back = join_edges(to, loop->header);
    const et_value again = back.mask ? back.mask : et_int(graph, 0);
    graph->nodes[loop->live].operands[1] = again;
    for (uint32_t slot = 0; slot < loop->slot_count; slot++)
        if (loop->phis[slot])
            graph->nodes[loop->phis[slot]].operands[1] =
                back.mask && back.slots->values[slot] ? back.slots->values[slot] : loop->phis[slot];
    if (back.mask)
        release_slots(to, back.slots);

    edge *exits = NULL;
    uint32_t exit_count = 0;
    while (flow->edge_count && flow->edges[flow->edge_count - 1].depth == flow->depth) {
        const edge exit = join_edges(to, flow->edges[flow->edge_count - 1].target);
        *ET_APPEND(to->work, exits, exit_count) = exit;
        gather_exit(to, loop, &exits[exit_count - 1]);
    }
    to->work->line = graph->nodes[loop->start].line;
    const et_value repeat = append_masks(to, ET_OP_REPEAT, flow->outer, again);
    graph->nodes[repeat].immediate = loop->start;
    graph->region++;
    flow->outer = loop->outer;
    flow->depth--;
    for (uint32_t i = 0; i < exit_count; i++) {
        exits[i].mask = exit_count == 1 ? loop->entry : et_and(graph, loop->entry, exits[i].mask);
        exits[i].depth = flow->depth;
        *ET_APPEND(to->work, flow->edges, flow->edge_count) = exits[i];
    }
}

/* Each OpPhi of the target has slots, which the edge sets. */
static void branch(translator *to, int from, spirv_id label, et_value mask)
{
    const call_frame *frame = to->frame;
    const int index = et_spirv_find(to->work, to->module, label)->block, target = frame->first_target + index;
    if (is_never(to, mask))
        return;
    const open_loop *loop = to->flow->depth ? &to->flow->loops[to->flow->depth - 1] : NULL;
    spirv_require(to->work, index > from || (loop && target == loop->header),
                  "a branch leads back to no loop's header");
    const spirv_block *block = &frame->function->blocks[index];
    et_value *slots = add_edge(to, target, mask, to->slot_count)->slots->values;
    for (uint32_t at = block->first; at < block->end; at++) {
        const spirv_instruction *phi = &to->module->instructions[at];
        if (phi->opcode != SpvOpPhi && phi->opcode != SpvOpLine && phi->opcode != SpvOpNoLine)
            break;
        et_spend(to->work, phi->count);
        for (uint32_t i = 0; phi->opcode == SpvOpPhi && i + 1 < phi->count; i += 2)
            if (et_spirv_find(to->work, to->module, phi->operands[i + 1])->block == from) {
                const composite value = et_value_of(to, phi->operands[i]);
                spirv_require(to->work,
                              value.type->scalars ==
                                  et_spirv_find_type(to->work, to->module, phi->type)->scalars,
                              "a phi's operand has the wrong type");
                memcpy(slots + frame->phi_slots[to->module->ids[phi->result].local], value.scalars,
                       value.type->scalars * sizeof(et_value));
            }
    }
}

static void translate_switch(translator *to, int index)
{
    et_graph *graph = &to->graph;
    const spirv_instruction *instruction = to->instruction;
    const et_value selector = et_operand(to, 0, 1).scalars[0], mask = to->flow->mask;
    et_value is_other = et_int(graph, 1);
    close_guard(to);
    for (uint32_t i = 2; i + 1 < instruction->count; i += 2) {
        const et_value is_case =
            et_op2(graph, ET_OP_INTEGER_EQUAL, selector, et_bits(graph, instruction->operands[i], false));
        is_other = et_and(graph, is_other, et_not(graph, is_case));
        branch(to, index, instruction->operands[i + 1], et_and(graph, mask, is_case));
    }
    branch(to, index, et_spirv_operand(to->work, instruction, 1), et_and(graph, mask, is_other));
}

static void translate_terminator(translator *to, int index)
{
    et_graph *graph = &to->graph;
    const call_frame *frame = to->frame;
    const spirv_instruction *instruction = to->instruction;
    const et_value mask = to->flow->mask;
    switch (instruction->opcode) {
    case SpvOpBranch:
        branch(to, index, et_literal(to, 0), mask);
        break;
    case SpvOpBranchConditional: {
        const et_value condition = et_operand(to, 0, 1).scalars[0];
        if (!et_is_constant(graph, condition))
            close_guard(to);
        branch(to, index, et_spirv_operand(to->work, instruction, 1), et_and(graph, mask, condition));
        branch(to, index, et_spirv_operand(to->work, instruction, 2),
               et_and(graph, mask, et_not(graph, condition)));
        break;
    }
    case SpvOpSwitch:
        translate_switch(to, index);
        break;
    case SpvOpReturnValue:
        spirv_require(to->work, frame->result_type->scalars > 0, "a function without a result returns one");
        memcpy(to->slots + frame->result_slot, et_operand(to, 0, frame->result_type->scalars).scalars,
               frame->result_type->scalars * sizeof(et_value));
        __attribute__((fallthrough));
    case SpvOpReturn:
        add_edge(to, frame->first_target + frame->function->block_count, mask,
                 frame->result_slot + frame->result_type->scalars);
        break;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        add_edge(to, DISCARDED, mask, 0);
        break;
    case SpvOpUnreachable:
        break;
    default:
        et_refuse_unsupported(to, et_spirv_opcode_name(instruction->opcode));
    }
}

static void define_from_slots(translator *to, const spirv_instruction *instruction, uint32_t first)
{
    to->instruction = instruction;
    const composite value = et_result(to);
    memcpy(value.scalars, to->slots + first, value.type->scalars * sizeof(et_value));
    et_define(to, instruction, value);
}

static void translate_block(translator *to, int index)
{
    const spirv_block *block = &to->frame->function->blocks[index];
    for (uint32_t at = block->first; at < block->end && to->flow->mask; at++) {
        const spirv_instruction *instruction = to->instruction = &to->module->instructions[at];
        et_spirv_follow_line(to->work, to->module, instruction);
        open_guard(to);
        if (at + 1 == block->end) {
            translate_terminator(to, index);
            break;
        }
        switch (instruction->opcode) {
        case SpvOpLine:
        case SpvOpNoLine:
        case SpvOpNop:
        case SpvOpSelectionMerge:
            break;
        case SpvOpLoopMerge:
            if (block->loop_end)
                to->graph.nodes[to->flow->loops[to->flow->depth - 1].start].line = to->work->line;
            break;
        case SpvOpVariable:
            spirv_require(to->work, index == 0, "a variable is declared after its function's first block");
            et_define(to, instruction, et_declare_variable(to, instruction));
            break;
        case SpvOpPhi:
            define_from_slots(to, instruction,
                              to->frame->phi_slots[to->module->ids[instruction->result].local]);
            break;
        case SpvOpFunctionCall:
            translate_call(to, instruction, et_literal(to, 0));
            break;
        case SpvOpDemoteToHelperInvocation:
            to->slots[to->flow->demoted_slot] = et_int(&to->graph, 1);
            break;
        default:
            et_translate_instruction(to, instruction);
        }
    }
}

static void translate_blocks(translator *to)
{
    control_flow *flow = to->flow;
    const call_frame *frame = to->frame;
    const int count = frame->function->block_count, depth = flow->depth;
    construct *constructs = ET_TAKE(to->work, construct, count); /* by their merge blocks */
    for (int index = 0; index < count; index++) {
        const spirv_block *block = &frame->function->blocks[index];
        while (flow->depth > depth && flow->loops[flow->depth - 1].end <= frame->first_target + index)
            end_loop(to);
        if (index > 0)
            arrive(to, frame->first_target + index, &constructs[index]);
        if (!flow->mask)
            continue;
        if (block->loop_end) {
            spirv_require(to->work, index > 0, "a function begins with a loop's header");
            begin_loop(to, index);
        }
        const construct before = {flow->mask, flow->edge_count};
        translate_block(to, index);
        if (block->merge && !block->loop_end)
            constructs[block->merge] = before;
    }
    spirv_require(to->work, flow->depth == depth, "a loop does not end");
}

/* Gives slots to the ids whose values cross edges. */
static void add_id_slots(translator *to, call_frame *frame)
{
    const spirv_function *function = frame->function;
    et_spend(to->work, function->end - function->first);
    for (uint32_t at = function->first + 1; at < function->end; at++) {
        const spirv_instruction *instruction = &to->module->instructions[at];
        const spirv_definition *definition = &to->module->ids[instruction->result];
        if (!instruction->type || (instruction->opcode != SpvOpPhi && !definition->outlives_loop))
            continue;
        const uint32_t scalars = et_spirv_find_type(to->work, to->module, instruction->type)->scalars;
        if (instruction->opcode == SpvOpPhi)
            frame->phi_slots[definition->local] = et_add_slots(to, scalars);
        if (definition->outlives_loop)
            frame->kept_slots[definition->local] = et_add_slots(to, scalars);
    }
}

static void pass_arguments(translator *to, call_frame *frame, const spirv_instruction *call)
{
    uint32_t argument = 1;
    for (uint32_t at = frame->function->first + 1; at < frame->function->blocks[0].first; at++) {
        const spirv_instruction *parameter = &to->module->instructions[at];
        if (parameter->opcode != SpvOpFunctionParameter)
            continue;
        spirv_require(to->work, call != NULL, "the entry point has a parameter");
        const composite value = et_value_of(to, et_spirv_operand(to->work, call, argument++));
        spirv_require(to->work,
                      value.type->scalars ==
                          et_spirv_find_type(to->work, to->module, parameter->type)->scalars,
                      "an argument has the wrong type");
        frame->values[to->module->ids[parameter->result].local] = value;
    }
}

/* `call` is NULL for the entry point. */
static void translate_call(translator *to, const spirv_instruction *call, spirv_id function)
{
    control_flow *flow = to->flow;
    const spirv_definition *callee = et_spirv_find(to->work, to->module, function);
    spirv_require(to->work, callee->instruction->opcode == SpvOpFunction && callee->function->block_count > 0,
                  "a function that is called has no body");
    if (++flow->call_depth > ET_MAX_SHADER_NESTING)
        et_refuse(to->work, ET_ERROR_LIMIT, "calls are recursive, or nested more than %d deep",
                  ET_MAX_SHADER_NESTING);
    const uint32_t ids = callee->function->id_count;
    call_frame frame = {.function = callee->function,
                        .values = ET_TAKE(to->work, composite, ids),
                        .phi_slots = ET_TAKE(to->work, uint32_t, ids),
                        .kept_slots = ET_TAKE(to->work, uint32_t, ids),
                        .first_target = flow->target_count,
                        .result_type = et_spirv_find_type(to->work, to->module, callee->instruction->type)};
    flow->target_count += frame.function->block_count + 1;
    pass_arguments(to, &frame, call);
    frame.result_slot = et_add_slots(to, frame.result_type->scalars);
    add_id_slots(to, &frame);

    const construct before = {flow->mask, flow->edge_count};
    const et_source_line line = to->work->line;
    call_frame *caller = to->frame;
    to->frame = &frame;
    translate_blocks(to);
    arrive(to, frame.first_target + frame.function->block_count, &before);
    to->frame = caller;
    to->work->line = line;
    if (call && flow->mask) {
        spirv_require(to->work, et_spirv_find_type(to->work, to->module, call->type) == frame.result_type,
                      "a call has the wrong type");
        open_guard(to);
        define_from_slots(to, call, frame.result_slot);
    }
    to->slot_count = frame.result_slot;
    flow->call_depth--;
}

void et_translate_entry_point(translator *to, et_graph_ends *ends)
{
    et_graph *graph = &to->graph;
    control_flow *flow = to->flow = ET_TAKE(to->work, control_flow, 1);
    flow->outer = ends->alive;
    flow->mask = et_int(graph, 1);
    flow->demoted_slot = et_add_slots(to, 1);
    to->slots[flow->demoted_slot] = et_int(graph, 0);
    translate_call(to, NULL, to->module->entry_point);
    close_guard(to);

    const et_value ended = flow->mask ? flow->mask : et_int(graph, 0),
                   killed = join_edges(to, DISCARDED).mask;
    const et_value demoted = flow->mask ? to->slots[flow->demoted_slot] : et_int(graph, 0);
    spirv_require(to->work, flow->edge_count == 0, "a branch leads into the middle of a loop");
    ends->kept = et_and(graph, ended, et_not(graph, demoted));
    ends->discarded = et_or(graph, killed ? killed : et_int(graph, 0), et_and(graph, ended, demoted));
    to->program->may_discard = !is_never(to, ends->discarded);
    if (!flow->mask)
        memset(to->slots, 0, to->global_slot_count * sizeof *to->slots);
}
