/* Observes a machine on ranges for the audit. An instruction's result inherits the doubts of its operands,
 * and loses them once it is narrow again. A doubt arises only where the operands have none, so the lines that
 * it flows through are not blamed. */
#include "shader/range_float.h"
#include "shader/worker.h"

/* A range is narrow below this share of its magnitude. */
#define NARROW 0x1p-17f
/* A periodic function of a value that is uncertain by this share of its period is a hash. */
#define SCRAMBLED (1.0f / 32)
/* Of a normalised target's range, or of a float's magnitude. */
#define VISIBLE (1.0f / 128)

/* One vector of one instruction. */
typedef struct step {
    stage_worker *worker;
    const et_instruction *instruction;
    int v;
    vmask is_active; /* surely: a path that is only possible may be one that no GPU takes */
    vint doubts;
    et_doubt_tally *tally; /* may be NULL */
} step;

ET_INLINE uint32_t *sets_of(const stage_worker *worker)
{
    const et_program *program = worker->machine.program;
    return worker->team->stage->doubts->sets +
           (size_t)worker->number * (program->register_scalars + program->shared_scalars);
}

ET_INLINE uint32_t *set_at(const stage_worker *worker, et_register place, int v)
{
    return sets_of(worker) + place.offset + (place.is_varying ? v * ET_LANES : 0);
}

ET_INLINE vint doubts_of(const step *at, uint32_t operand)
{
    return vint_load(set_at(at->worker, at->instruction->operands[operand], at->v));
}

ET_INLINE lane value_of(const step *at, uint32_t operand)
{
    return output_of(&at->worker->machine, at->instruction->operands[operand], at->v, true);
}

ET_INLINE vmask is_undefined(lane value, bool is_float)
{
    return is_float ? mask_not(range_is_defined(value))
                    : vint_equal((least(value) ^ INT32_MIN) | (greatest(value) ^ INT32_MAX), vint_splat(0));
}

ET_INLINE vmask is_wide(lane value, bool is_float)
{
    return mask_not(is_float
                        ? mask_or(is_one_float(value), vec_less(value.upper - value.lower,
                                                                range_magnitude(value) * NARROW + 0x1p-100f))
                        : is_one_integer(value));
}

ET_INLINE uint64_t count_active(const step *at, vmask lanes)
{
    return (uint64_t)__builtin_popcount(mask_bits(mask_and(lanes, at->is_active)));
}

ET_INLINE vmask has_no_doubt(vint set)
{
    return vint_equal(set & ~ET_LEEWAY, vint_splat(0));
}

static void arise(step *at, et_hazard_kind kind, vmask lanes)
{
    /* Leeway reaches any threshold now and then, wherever that is put. */
    if (kind == ET_HAZARD_TIE)
        at->doubts |= vint_select(mask_and(lanes, vint_equal(at->doubts, vint_splat(ET_LEEWAY))),
                                  vint_splat(ET_SOME_DOUBT), vint_splat(0));
    lanes = mask_and(lanes, has_no_doubt(at->doubts));
    const et_doubt_record *record = at->worker->team->stage->doubts;
    const uint32_t bit =
        record->bits ? record->bits[at->instruction - at->worker->machine.program->code][kind] : 0;
    at->doubts |= vint_select(
        lanes, vint_select(at->is_active, vint_splat((int32_t)bit), vint_splat(0)) | ET_SOME_DOUBT,
        vint_splat(0));
    if (at->tally)
        at->tally->origins[kind] += count_active(at, lanes);
}

ET_INLINE vint doubts_where(const step *at, vfloat boolean, uint32_t operand)
{
    return vint_select(is_true(boolean), doubts_of(at, operand), vint_splat(0));
}

/* Where the choice is itself in doubt, a side may be one that no GPU takes, so its doubts do not count. */
ET_INLINE vint of_choice(vint of_condition, vint of_sides)
{
    return vint_select(has_no_doubt(of_condition), of_sides, of_condition);
}

static vint inherited(const step *at, uint32_t first)
{
    const et_instruction *instruction = at->instruction;
    if (instruction->operation == ET_OP_SELECT || instruction->operation == ET_OP_SELECT_INTEGER)
        return of_choice(doubts_of(at, 0), doubts_where(at, value_of(at, 0).upper, 1) |
                                               doubts_where(at, exact_not(value_of(at, 0).lower), 2));
    if (instruction->operation == ET_OP_JOIN)
        return of_choice(doubts_of(at, 0) | doubts_of(at, 2), doubts_where(at, value_of(at, 0).upper, 1) |
                                                                  doubts_where(at, value_of(at, 2).upper, 3));
    vint doubts = {0};
    for (uint32_t i = first; i < instruction->count; i++)
        doubts |= doubts_of(at, i);
    for (int i = 0; instruction->operation == ET_OP_DERIVATIVE && i < ET_LANES; i++)
        for (int corner = 0; corner < 4; corner++)
            for (uint32_t operand = 0; operand < 2; operand++) {
                const int other = (at->v * ET_LANES + i) ^ (corner % 2 | corner / 2 * ET_BATCH_ROW);
                doubts[i] |= (int32_t)set_at(at->worker, instruction->operands[operand],
                                             other / ET_LANES)[other % ET_LANES];
            }
    const uint32_t *shared = sets_of(at->worker) + at->worker->machine.program->register_scalars;
    const int32_t last = (int32_t)at->worker->machine.program->shared_scalars - 1;
    for (int i = 0; instruction->operation == ET_OP_LOAD_SHARED && i < ET_LANES; i++)
        doubts[i] |= (int32_t)shared[et_clamp(least(value_of(at, 0))[i], 0, last)];
    return doubts;
}

/* Why an operation on defined operands gives an undefined result. */
static et_hazard_kind hazard_of(et_operation operation)
{
    switch (operation) {
    case ET_OP_NORMALIZE:
    case ET_OP_INVERSE_SQRT:
        return ET_HAZARD_ZERO_VECTOR;
    case ET_OP_POW:
        return ET_HAZARD_NEGATIVE_BASE;
    case ET_OP_SQRT:
        return ET_HAZARD_NEGATIVE_ROOT;
    case ET_OP_LOG2:
        return ET_HAZARD_LOGARITHM;
    case ET_OP_ASIN:
    case ET_OP_ACOS:
    case ET_OP_ATAN2:
        return ET_HAZARD_ARC;
    case ET_OP_MOD:
    case ET_OP_DIVIDE:
    case ET_OP_DIVIDE_BY_MAGNITUDE:
    case ET_OP_SIGNED_DIVIDE:
    case ET_OP_UNSIGNED_DIVIDE:
    case ET_OP_SIGNED_REMAINDER:
    case ET_OP_UNSIGNED_MODULO:
        return ET_HAZARD_DIVISION;
    case ET_OP_SMOOTHSTEP:
    case ET_OP_CLAMP:
        return ET_HAZARD_REVERSED_EDGES;
    case ET_OP_RELAX:
        return ET_HAZARD_HALF_OVERFLOW;
    case ET_OP_FLOAT_TO_SIGNED:
    case ET_OP_FLOAT_TO_UNSIGNED:
        return ET_HAZARD_CONVERSION;
    case ET_OP_SIGNED_MODULO:
    case ET_OP_SHIFT_LEFT:
    case ET_OP_SIGNED_SHIFT_RIGHT:
    case ET_OP_UNSIGNED_SHIFT_RIGHT:
        return ET_HAZARD_INTEGER;
    case ET_OP_INDEX:
        return ET_HAZARD_INDEX;
    case ET_OP_UNDEFINED:
        return ET_HAZARD_UNINITIALISED;
    case ET_OP_LOAD_SHARED:
        return ET_HAZARD_SHARED;
    case ET_OP_DERIVATIVE:
        return ET_HAZARD_DERIVATIVE;
    default:
        return ET_HAZARD_OVERFLOW;
    }
}

static bool has_threshold(et_operation operation)
{
    return (operation >= ET_OP_SIGN && operation <= ET_OP_MOD) ||
           (operation >= ET_OP_LESS && operation <= ET_OP_EQUAL) || operation == ET_OP_FLOAT_TO_SIGNED ||
           operation == ET_OP_FLOAT_TO_UNSIGNED;
}

/* fract and mod are wide where the operand is, or where it lies at the end of a period. */
static void look_for_wraps(step *at, lane result)
{
    const et_operation operation = at->instruction->operation;
    const vfloat period = operation == ET_OP_MOD     ? range_magnitude(value_of(at, 1))
                          : operation == ET_OP_FRACT ? vec_splat(1)
                                                     : vec_splat(2 * (float)M_PI);
    arise(at, ET_HAZARD_HASH, vec_less(period * SCRAMBLED, value_of(at, 0).upper - value_of(at, 0).lower));
    if (has_threshold(operation))
        arise(at, ET_HAZARD_TIE, vec_less(period * 0.5f, result.upper - result.lower));
}

static void follow_result(step *at)
{
    const et_instruction *instruction = at->instruction;
    const et_operation operation = instruction->operation;
    const bool is_float = instruction->result.is_float;
    const lane result = output_of(&at->worker->machine, instruction->result, at->v, is_float);
    const vmask is_doubtful = is_wide(result, is_float);
    at->doubts = mask_any(is_doubtful) ? inherited(at, 0) : vint_splat(0);
    at->doubts |= vint_splat(operation == ET_OP_DERIVATIVE ? ET_LEEWAY : 0);
    if (mask_any(mask_and(is_doubtful, has_no_doubt(at->doubts)))) {
        const vmask is_lost = operation == ET_OP_DIVIDE_BY_MAGNITUDE ? mask_not(is_finite_range(result))
                                                                     : is_undefined(result, is_float);
        for (uint32_t i = 0; mask_any(is_lost) && i < instruction->count; i++)
            arise(at, ET_HAZARD_NO_NUMBER,
                  mask_and(is_lost, is_undefined(value_of(at, i), instruction->operands[i].is_float)));
        if (operation == ET_OP_INVERSE_SQRT)
            arise(at, ET_HAZARD_NEGATIVE_ROOT, vec_less(value_of(at, 0).lower, vec_splat(0)));
        arise(at, hazard_of(operation), is_lost);
        if (operation == ET_OP_FRACT || operation == ET_OP_MOD || operation == ET_OP_SIN ||
            operation == ET_OP_COS)
            look_for_wraps(at, result);
        else if (has_threshold(operation) || operation == ET_OP_FLOAT_TO_BITS)
            arise(at, operation == ET_OP_FLOAT_TO_BITS ? ET_HAZARD_HASH : ET_HAZARD_TIE, is_doubtful);
    }
    vint_store(set_at(at->worker, instruction->result, at->v),
               vint_select(is_doubtful, at->doubts, vint_splat(0)));
}

/* Returns the lanes whose sampler may take either of two texels. Any coordinate comes that near now and then,
 * so it also counts those that are on the boundary itself. */
static vmask look_for_boundaries(step *at, const et_slot *level, const et_sampler *sampler, bool gathers)
{
    const float tolerance = 0x1p-12f;
    vmask is_near = mask_first(0), is_on = is_near;
    vfloat chance = vec_splat(0);
    for (int axis = 0; axis < 2; axis++) {
        const float side = (float)(axis ? level->image.height : level->image.width);
        const lane texels = lane_scale(value_of(at, 4 + ET_LOOKUP_U + (uint32_t)axis), side);
        const vfloat middle = (texels.lower + texels.upper) * 0.5f - (gathers ? 0.5f : 0),
                     reach = (texels.upper - texels.lower) * 0.5f + tolerance,
                     distance = vec_abs(middle - exact_round_even(middle));
        const bool is_clamped = (axis ? sampler->wrap_v : sampler->wrap_u) == ET_WRAP_CLAMP;
        const vmask is_inner = is_clamped ? vec_less(vec_abs(middle - side / 2), vec_splat(side / 2 - 0.5f))
                                          : mask_first(ET_LANES);
        is_near = mask_or(is_near, vec_less(distance, reach + level->allowance.texel));
        is_on = mask_or(is_on, mask_and(is_inner, vec_less(distance, reach)));
        chance += vec_min(2.0f * reach, vec_splat(1));
    }
    if (at->tally) {
        at->tally->ties += count_active(at, is_on);
        /* In whole steps, so that the sum does not depend on the order. */
        for (unsigned left = mask_bits(at->is_active); left; left &= left - 1)
            at->tally->by_chance += (double)floorf(chance[__builtin_ctz(left)] * 0x1p16f) * 0x1p-16;
    }
    return is_near;
}

static void follow_lookup(step *at)
{
    const et_machine *machine = &at->worker->machine;
    const et_lookup *lookup = &machine->program->lookups[at->instruction->immediate];
    const et_bound_resource *resources = at->worker->team->stage->bound->resources;
    const et_slot *level = resources[lookup->image].levels;
    at->doubts = inherited(at, 4);
    vmask is_lost = mask_first(0), is_doubtful = is_lost;
    for (uint32_t c = 0; c < 4; c++)
        if (at->instruction->operands[c].exists) {
            is_lost = mask_or(is_lost, is_undefined(value_of(at, c), !lookup->is_integer));
            is_doubtful = mask_or(is_doubtful, is_wide(value_of(at, c), !lookup->is_integer));
        }
    if (lookup->kind == ET_LOOKUP_FETCH) {
        const vmask is_inside =
            mask_and(lies_within(value_of(at, 4 + ET_LOOKUP_U), 0, level->image.width - 1),
                     lies_within(value_of(at, 4 + ET_LOOKUP_V), 0, level->image.height - 1));
        const bool may_be_elsewhere =
            lookup->has_level || machine->program->is_resource_written[lookup->image];
        arise(at, ET_HAZARD_FETCH, may_be_elsewhere ? is_lost : mask_not(is_inside));
    } else if (lookup->kind == ET_LOOKUP_GATHER ||
               resources[lookup->sampler].sampler.mag_filter == ET_FILTER_NEAREST) {
        const vmask is_near = look_for_boundaries(at, level, &resources[lookup->sampler].sampler,
                                                  lookup->kind == ET_LOOKUP_GATHER);
        arise(at, ET_HAZARD_BOUNDARY, mask_and(is_near, is_doubtful));
    } else {
        at->doubts |= vint_splat(ET_LEEWAY);
    }
    arise(at, ET_HAZARD_NO_NUMBER, is_lost);
    /* A texel that is carried as a range has its doubts from another pass. */
    if (slot_has_bounds(level))
        at->doubts |= vint_splat(ET_SOME_DOUBT);
    for (uint32_t c = 0; c < 4; c++)
        if (at->instruction->operands[c].exists)
            vint_store(set_at(at->worker, at->instruction->operands[c], at->v),
                       vint_select(is_wide(value_of(at, c), !lookup->is_integer), at->doubts, vint_splat(0)));
}

static void follow_shared_store(const step *at)
{
    const et_program *program = at->worker->machine.program;
    uint32_t *shared = sets_of(at->worker) + program->register_scalars;
    const vint doubts = inherited(at, 0),
               address = vint_clamp(least(value_of(at, 1)), 0, (int32_t)program->shared_scalars - 1);
    for (unsigned left = mask_bits(is_true(value_of(at, 0).upper)); left; left &= left - 1)
        shared[address[__builtin_ctz(left)]] = (uint32_t)doubts[__builtin_ctz(left)];
}

/* Most results are narrow in every lane, and so have no doubts. */
static bool clear_if_narrow(const stage_worker *worker, et_register result)
{
    const lane *values = machine_register(&worker->machine, result).first;
    const int count = vectors_of(&worker->machine, result);
    for (int v = 0; v < count; v++)
        if (mask_any(is_wide(values[v], result.is_float)))
            return false;
    uint32_t *sets = set_at(worker, result, 0);
    for (int v = 0; v < count; v++)
        vint_store(sets + (ptrdiff_t)v * ET_LANES, vint_splat(0));
    return true;
}

void ET_VARIANT(et_follow_doubts)(et_machine *machine, const et_instruction *instruction)
{
    stage_worker *worker = worker_of(machine);
    const et_program *program = machine->program;
    if (worker->audited_epoch != machine->first_epoch)
        memset(sets_of(worker), 0, (program->register_scalars + program->shared_scalars) * sizeof(uint32_t));
    worker->audited_epoch = machine->first_epoch;
    ET_VARIANT(et_machine_execute)(machine, instruction);
    if (instruction->operation == ET_OP_NOTE)
        return;

    et_doubt_tally *tallies = worker->team->stage->doubts->tallies;
    step at = {.worker = worker, .instruction = instruction};
    at.tally = tallies
                   ? &tallies[(size_t)worker->number * program->count + (size_t)(instruction - program->code)]
                   : NULL;
    /* Only a tie and a boundary are weighed against how often their line runs. */
    const bool is_counted =
        at.tally && (instruction->operation == ET_OP_LOOKUP || has_threshold(instruction->operation));
    if (instruction->result.exists && !is_counted && clear_if_narrow(worker, instruction->result))
        return;
    for (at.v = 0; at.v < machine->vectors; at.v++) {
        at.is_active = machine_active(machine, at.v).surely;
        if (is_counted)
            at.tally->executions += count_active(&at, at.is_active);
        if (instruction->operation == ET_OP_LOOKUP)
            follow_lookup(&at);
        else if (instruction->operation == ET_OP_STORE_SHARED)
            follow_shared_store(&at);
        else if (instruction->result.exists)
            follow_result(&at);
    }
}

void ET_VARIANT(et_charge_doubts)(stage_worker *worker, et_register place, int v, et_format format, vint x,
                                  vint y, vmask is_stored)
{
    const et_doubt_record *record = worker->team->stage->doubts;
    lane value = output_of(&worker->machine, place, v, true);
    vmask is_visible = is_wide(value, place.is_float);
    if (place.is_float) {
        const et_number_kind kind = et_formats[format].kind;
        const float lowest = kind == ET_KIND_SNORM ? -1 : 0;
        const vmask is_defined = range_is_defined(value);
        if (kind != ET_KIND_FLOAT)
            value = (lane){vec_clamp(value.lower, lowest, 1), vec_clamp(value.upper, lowest, 1)};
        const vfloat scale =
            kind == ET_KIND_FLOAT ? vec_max(range_magnitude(value), vec_splat(1.0f / 16)) : vec_splat(1);
        is_visible = mask_and(
            is_visible, mask_not(mask_and(is_defined, vec_less(value.upper - value.lower, scale * VISIBLE))));
    }
    const uint32_t *doubts = set_at(worker, place, v);
    for (unsigned left = mask_bits(mask_and(is_visible, is_stored)); left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        if (x[i] < record->size.width && y[i] < record->size.height)
            record->charged[(ptrdiff_t)y[i] * record->size.width + x[i]] |= doubts[i];
    }
}
