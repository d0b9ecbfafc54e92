/* The interpreter. Each instruction is decoded once for a whole batch, and loops over its vectors. */
#include "shader/machine.h"
#include "shader/window.h"

#if ET_RANGE
#include "shader/range_float.h"
#define UNROLL_EXACT
#define APPLY_1(function, a, b, c) range_##function(a)
#define APPLY_2(function, a, b, c) range_##function(a, b)
#define APPLY_3(function, a, b, c) range_##function(a, b, c)
#else
#include "shader/exact.h"
#define UNROLL_EXACT _Pragma("GCC unroll 2")
#define APPLY_1(function, a, b, c) lane_exact(exact_##function((a).value))
#define APPLY_2(function, a, b, c) lane_exact(exact_##function((a).value, (b).value))
#define APPLY_3(function, a, b, c) lane_exact(exact_##function((a).value, (b).value, (c).value))
#endif

enum {
    /* A loop that no lane is sure to stay in turns this often. Then its variables become undefined, and it
     * turns once more, which bounds whatever any number of further turns could give. */
    MAX_DOUBTFUL_TURNS = 1024
};

#define OPERATION(NAME, function, arity, ...)                                                                \
    static void step_##function(et_machine *machine, const et_instruction *instruction)                      \
    {                                                                                                        \
        const machine_view first = operand(machine, instruction, 0),                                         \
                           second = operand(machine, instruction, (arity) / 2),                              \
                           third = operand(machine, instruction, (arity)-1);                                 \
        __attribute__((unused)) const lane *a = first.first, *b = second.first, *c = third.first;            \
        lane *out = result_of(machine, instruction);                                                         \
        const int count = vectors_of(machine, instruction->result);                                          \
        UNROLL_EXACT                                                                                         \
        for (int v = 0; v < count;                                                                           \
             v++, a += first.index_mask & 1, b += second.index_mask & 1, c += third.index_mask & 1)          \
            out[v] = APPLY_##arity(function, *a, *b, *c);                                                    \
    }
#include "shader/operations.def"
#undef OPERATION

static void fill(et_machine *machine, et_register place, lane value)
{
    for (int v = 0; v < vectors_of(machine, place); v++)
        machine_register(machine, place).first[v] = value;
}

static void step_constant(et_machine *machine, const et_instruction *instruction)
{
    fill(machine, instruction->result,
         given_value(vint_splat((int32_t)instruction->immediate), instruction->result.is_float));
}

static void step_undefined(et_machine *machine, const et_instruction *instruction)
{
    fill(machine, instruction->result, undefined_value(instruction->result.is_float));
}

static void step_copy(et_machine *machine, const et_instruction *instruction)
{
    const machine_view source = operand(machine, instruction, 0);
    lane *out = result_of(machine, instruction);
    for (int v = 0, count = vectors_of(machine, instruction->result); v < count; v++)
        out[v] = *machine_at(source, v);
}

/* A loop's exit makes one in every turn, which mostly leaves the register as it is. */
static void step_choice(et_machine *machine, const et_instruction *instruction)
{
    const lane_mask condition = machine_mask(machine, instruction->operands[0], 0);
    if (lane_any(condition) != lane_all(condition)) {
        (instruction->result.is_float ? step_select : step_select_integer)(machine, instruction);
        return;
    }
    const et_register *chosen = &instruction->operands[lane_any(condition) ? 1 : 2];
    if (chosen->offset != instruction->result.offset)
        step_copy(machine, &(et_instruction){.result = instruction->result, .operands = chosen});
}

static void step_join(et_machine *machine, const et_instruction *instruction)
{
    const machine_view first = operand(machine, instruction, 1), second = operand(machine, instruction, 3);
    lane *out = result_of(machine, instruction);
    for (int v = 0, count = vectors_of(machine, instruction->result); v < count; v++) {
        const lane a = *machine_at(first, v), b = *machine_at(second, v);
        const lane some = choose(lane_possibly(machine_mask(machine, instruction->operands[2], v)), b, a);
        out[v] =
            hull(some, choose(lane_possibly(machine_mask(machine, instruction->operands[0], v)), a, some),
                 instruction->result.is_float);
    }
}

/* An array that an index is looked up in. */
typedef lane element_function(const et_machine *machine, const et_instruction *instruction, int v,
                              vint index);

/* The hull of the elements that the index may name. One that may lie outside the array gives anything. */
ET_INLINE void pick_each(et_machine *machine, const et_instruction *instruction, int length,
                         element_function *element)
{
    const machine_view indices = operand(machine, instruction, 0);
    lane *out = result_of(machine, instruction);
    for (int v = 0, count = vectors_of(machine, instruction->result); v < count; v++) {
        const vint from = (vint)lane_lower(*machine_at(indices, v)),
                   to = (vint)lane_upper(*machine_at(indices, v));
        vint index = vint_clamp(from, 0, length - 1);
        const vmask is_inside = mask_and(vint_equal(index, from), vint_less(to, vint_splat(length)));
        lane value = element(machine, instruction, v, index);
        for (vmask has_more; ET_RANGE && mask_any(has_more = mask_and(is_inside, vint_less(index, to)));) {
            index = vint_select(has_more, index + 1, index);
            value = hull(value, element(machine, instruction, v, index), instruction->result.is_float);
        }
        out[v] = ET_RANGE ? choose(is_inside, value, undefined_value(instruction->result.is_float)) : value;
    }
}

ET_INLINE lane register_element(const et_machine *machine, const et_instruction *instruction, int v,
                                vint index)
{
    lane value = *machine_at(operand(machine, instruction, 1 + (uint32_t)index[0]), v);
    for (unsigned left = ET_ALL_LANES & ~mask_bits(vint_equal(index, vint_splat(index[0]))); left;) {
        const int32_t next = index[__builtin_ctz(left)];
        const vmask takes_it = vint_equal(index, vint_splat(next));
        value = choose(takes_it, *machine_at(operand(machine, instruction, 1 + (uint32_t)next), v), value);
        left &= ~mask_bits(takes_it);
    }
    return value;
}

ET_INLINE lane table_element(const et_machine *machine, const et_instruction *instruction,
                             __attribute__((unused)) int v, vint index)
{
    const uint32_t *table = machine->program->tables + instruction->immediate;
    return given_value(instruction->result.is_varying ? (vint)gather_near(table, index, 0)
                                                      : vint_splat((int32_t)table[index[0]]),
                       instruction->result.is_float);
}

static void step_pick(et_machine *machine, const et_instruction *instruction)
{
    pick_each(machine, instruction, (int)instruction->count - 1, register_element);
}

static void step_table(et_machine *machine, const et_instruction *instruction)
{
    pick_each(machine, instruction, ((vint)lane_lower(*operand(machine, instruction, 1).first))[0],
              table_element);
}

/* For each lane of vector v, the value in one column and one row of its quad. -1 is the lane's own. */
ET_INLINE lane in_quad(machine_view view, int v, int column, int row)
{
    v = row < 0 ? v : (v & ~ROW_VECTORS) | row * ROW_VECTORS;
    if (ET_LANES == 1 || column < 0)
        return *machine_at(view, column < 0 ? v : (v & ~1) | column);
    const vint index = (vint_ramp() & ~1) | column;
    return lane_between(vec_permute(lane_lower(*machine_at(view, v)), index),
                        vec_permute(lane_upper(*machine_at(view, v)), index));
}

/* `along` is the row of a difference in x, or the column of one in y. */
ET_INLINE lane quad_difference(machine_view view, int v, bool is_in_y, int along)
{
    const lane first = is_in_y ? in_quad(view, v, along, 0) : in_quad(view, v, 0, along),
               second = is_in_y ? in_quad(view, v, along, 1) : in_quad(view, v, 1, along);
#if ET_RANGE
    return range_subtract(second, first);
#else
    return lane_sub(second, first);
#endif
}

/* It is undefined unless the whole quad is sure to execute it (GLSL 4.60 §8.14). */
static void step_derivative(et_machine *machine, const et_instruction *instruction)
{
    const machine_view values = operand(machine, instruction, 0),
                       executing = operand(machine, instruction, 1);
    const bool is_in_y = instruction->immediate & ET_DERIVATIVE_IN_Y;
    lane *out = result_of(machine, instruction);
    for (int v = 0; v < machine->vectors; v++) {
        out[v] =
            quad_difference(values, v, is_in_y, instruction->immediate & ET_DERIVATIVE_MAY_BE_FINE ? -1 : 0);
        for (int along = 0; ET_RANGE && instruction->immediate & ET_DERIVATIVE_MAY_BE_COARSE && along < 2;
             along++)
            out[v] = hull(out[v], quad_difference(values, v, is_in_y, along), true);
        for (int corner = 0; ET_RANGE && corner < 4; corner++)
            out[v] = choose(is_true(lane_lower(in_quad(executing, v, corner % 2, corner / 2))), out[v],
                            undefined_value(true));
    }
}

#if ET_RANGE

/* A word that this workgroup has not written is undefined. So is one that another invocation wrote since the
 * last barrier: lanes run in lockstep here, but need not on a GPU. */
ET_INLINE lane shared_element(const et_machine *machine, const et_instruction *instruction, int v,
                              vint address)
{
    const lane unwritten = undefined_value(instruction->result.is_float);
    vfloat lower = lane_lower(unwritten), upper = lane_upper(unwritten);
    for (int i = 0; i < ET_LANES; i++) {
        const et_shared_word *word = &machine->shared[address[i]];
        const bool is_raced = word->epoch == machine->epoch && word->writer != v * ET_LANES + i;
        if (word->epoch >= machine->first_epoch && !is_raced) {
            lower[i] = word->lower;
            upper[i] = word->upper;
        }
    }
    return lane_between(lower, upper);
}

/* A store that may not happen, or may race with another, leaves either value. */
static void store_word(et_machine *machine, et_shared_word *word, int writer, lane value, bool is_float,
                       bool is_certain)
{
    const bool is_raced = word->epoch == machine->epoch && word->writer != writer;
    if (is_raced || !is_certain)
        value = hull(value,
                     word->epoch >= machine->first_epoch
                         ? lane_between(vec_splat(word->lower), vec_splat(word->upper))
                         : undefined_value(is_float),
                     is_float);
    *word =
        (et_shared_word){lane_lower(value)[0], lane_upper(value)[0], machine->epoch, is_raced ? -1 : writer};
}

static void step_store_shared(et_machine *machine, const et_instruction *instruction)
{
    const int32_t last = (int32_t)machine->program->shared_scalars - 1;
    for (int v = 0; v < machine->vectors; v++) {
        const lane_mask executing = machine_mask(machine, instruction->operands[0], v);
        const lane address = *machine_at(operand(machine, instruction, 1), v),
                   value = *machine_at(operand(machine, instruction, 2), v);
        const vint from = vint_clamp((vint)lane_lower(address), 0, last),
                   to = vint_clamp((vint)lane_upper(address), 0, last);
        for (unsigned left = mask_bits(lane_possibly(executing)); left; left &= left - 1) {
            const int i = __builtin_ctz(left);
            const bool is_certain = from[i] == to[i] && mask_bits(lane_surely(executing)) >> i & 1;
            for (int32_t at = from[i]; at <= to[i]; at++)
                store_word(machine, &machine->shared[at], v * ET_LANES + i,
                           lane_between(vec_splat(lane_lower(value)[i]), vec_splat(lane_upper(value)[i])),
                           instruction->operands[2].is_float, is_certain);
        }
    }
}

#else

ET_INLINE vint shared_start(const et_machine *machine, int v)
{
    return vint_load(machine->shared_starts + (ptrdiff_t)v * ET_LANES);
}

ET_INLINE lane shared_element(const et_machine *machine,
                              __attribute__((unused)) const et_instruction *instruction, int v, vint address)
{
    address += shared_start(machine, v);
    return lane_exact(gather_near(machine->shared, address, address[0]));
}

/* Of the lanes that store to one word, the last wins. */
static void step_store_shared(et_machine *machine, const et_instruction *instruction)
{
    const int32_t last = (int32_t)machine->program->shared_scalars - 1;
    const machine_view addresses = operand(machine, instruction, 1),
                       values = operand(machine, instruction, 2);
    for (int v = 0; v < machine->vectors; v++) {
        unsigned left = mask_bits(lane_possibly(machine_mask(machine, instruction->operands[0], v)));
        const vint address =
            vint_clamp((vint)machine_at(addresses, v)->value, 0, last) + shared_start(machine, v);
        const vfloat value = machine_at(values, v)->value;
        if (left == ET_ALL_LANES && mask_all(vint_equal(address, vint_ramp() + address[0])))
            vec_store(machine->shared + address[0], value);
        else
            for (; left; left &= left - 1)
                machine->shared[address[__builtin_ctz(left)]] = value[__builtin_ctz(left)];
    }
}

#endif

static void step_load_shared(et_machine *machine, const et_instruction *instruction)
{
    pick_each(machine, instruction, (int)machine->program->shared_scalars, shared_element);
}

static void step_look_up(et_machine *machine, const et_instruction *instruction)
{
    machine->look_up(machine, instruction);
}

static void step_store_image(et_machine *machine, const et_instruction *instruction)
{
    machine->store_image(machine, instruction);
}

static void step_barrier(et_machine *machine, __attribute__((unused)) const et_instruction *instruction)
{
    machine->epoch++;
}

/* Only an observer has a use for it. */
static void step_note(__attribute__((unused)) et_machine *machine,
                      __attribute__((unused)) const et_instruction *instruction)
{
}

static et_machine_step *const steps[ET_OP_GUARD] = {
#define OPERATION(NAME, function, ...) [ET_OP_##NAME] = step_##function,
#include "shader/operations.def"
#undef OPERATION
    [ET_OP_CONSTANT] = step_constant,
    [ET_OP_UNDEFINED] = step_undefined,
    [ET_OP_COPY] = step_copy,
    [ET_OP_SUM] = ET_VARIANT(et_step_sum),
    [ET_OP_CHOICE] = step_choice,
    [ET_OP_JOIN] = step_join,
    [ET_OP_PICK] = step_pick,
    [ET_OP_TABLE] = step_table,
    [ET_OP_DERIVATIVE] = step_derivative,
    [ET_OP_LOOKUP] = step_look_up,
    [ET_OP_LOAD_SHARED] = step_load_shared,
    [ET_OP_STORE_SHARED] = step_store_shared,
    [ET_OP_STORE_IMAGE] = step_store_image,
    [ET_OP_BARRIER] = step_barrier,
    [ET_OP_NOTE] = step_note,
};

void ET_VARIANT(et_machine_execute)(et_machine *machine, const et_instruction *instruction)
{
    steps[instruction->operation](machine, instruction);
}

void ET_VARIANT(et_machine_start)(et_machine *machine)
{
    const et_program *program = machine->program;
    machine->vectors = program->batch / ET_LANES;
    memset(machine->registers, 0, program->register_scalars / ET_LANES * sizeof(lane));
    for (uint32_t i = 0; i < program->prologue_count; i++)
        steps[program->code[i].operation](machine, &program->code[i]);
}

/* Whether some lane may be in both of an instruction's masks, or is sure to be. */
ET_INLINE bool has_lane(const et_machine *machine, const et_instruction *instruction, bool must_be_sure)
{
    const et_register *masks = instruction->operands;
    for (int v = 0; v < machine->vectors; v++) {
        const lane_mask own = machine_mask(machine, masks[1], v),
                        both = lane_and(machine_mask(machine, masks[0], v), own);
        if (mask_any(must_be_sure ? lane_surely(both) : lane_possibly(both)))
            return true;
        if (!masks[1].is_varying && !lane_any(own))
            break;
    }
    return false;
}

static bool turns_again(et_machine *machine, const et_instruction *repeat)
{
    if (!has_lane(machine, repeat, false))
        return false;
    if (!ET_RANGE || has_lane(machine, repeat, true))
        return true;
    const uint32_t turns = ++machine->doubtful_turns[repeat->depth];
    for (uint32_t i = 2; turns == MAX_DOUBTFUL_TURNS && i < repeat->count; i++)
        fill(machine, repeat->operands[i], undefined_value(repeat->operands[i].is_float));
    return turns <= MAX_DOUBTFUL_TURNS;
}

const et_instruction *ET_VARIANT(et_machine_run)(et_machine *machine)
{
    const et_program *program = machine->program;
    machine->first_epoch = ++machine->epoch;
    machine->active[0] = machine->active[1] = program->alive;
    uint32_t repeated = 0;
    for (const et_instruction *at = program->code + program->prologue_count,
                              *end = program->code + program->count;
         at < end; at++) {
        if (at->operation < ET_OP_GUARD) {
            (machine->observer ? machine->observer : steps[at->operation])(machine, at);
        } else if (at->operation == ET_OP_GUARD) {
            memcpy(machine->active, at->operands, sizeof machine->active);
            at += has_lane(machine, at, false) ? 0 : at->immediate;
        } else if (at->operation == ET_OP_LOOP) {
            machine->doubtful_turns[at->depth] = 0;
        } else if (turns_again(machine, at)) {
            const et_instruction *loop = at - at->immediate;
            if ((repeated += loop->immediate) > ET_MAX_SHADER_STEPS)
                return at;
            at = loop;
        }
    }
    machine->steps += (uint64_t)(program->steps + repeated) * (uint64_t)machine->vectors * ET_LANES;
    return NULL;
}

#if ET_RANGE

bool ET_VARIANT(et_fold)(et_operation operation, uint32_t immediate, const uint32_t *operands, uint32_t count,
                         uint32_t *result)
{
    lane registers[4];
    et_register places[4];
    for (uint32_t i = 0; i < 4; i++) {
        registers[i] = lane_exact((vfloat)vint_splat(i < count ? (int32_t)operands[i] : 0));
        places[i] = (et_register){.offset = (i & 3) * ET_LANES, .exists = true};
    }
    et_machine machine = {.registers = registers};
    steps[operation](
        &machine,
        &(et_instruction){.result = places[3], .immediate = immediate, .count = count, .operands = places});
    *result = (uint32_t)least(registers[3])[0];
    return least(registers[3])[0] == greatest(registers[3])[0] &&
           (!et_operation_gives_float(operation) || !isnan(registers[3].lower[0]));
}

#endif
