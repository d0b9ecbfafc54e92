/* Runs a program on a batch of invocations, in one variant's lanes. A stage fills the input registers, runs
 * it, and reads the outputs. Only the files that are compiled for each variant include this. */
#ifndef ET_SHADER_MACHINE_H
#define ET_SHADER_MACHINE_H

#include "lane/lane.h"
#include "shader/exact.h"
#include "shader/program.h"

#if ET_RANGE
#include "shader/range_float.h"
#endif

enum {
    ROW_VECTORS = ET_BATCH_ROW / ET_LANES
};

/* A word of a workgroup's shared memory. */
#if ET_RANGE
typedef struct et_shared_word {
    float lower, upper;
    uint32_t epoch; /* that it was last written in */
    int writer;     /* the lane that did, or -1 for several */
} et_shared_word;
#else
typedef float et_shared_word;
#endif

typedef struct et_machine et_machine;

typedef void et_machine_step(et_machine *machine, const et_instruction *instruction);

struct et_machine {
    const et_program *program;
    lane *registers; /* program->register_scalars / ET_LANES of them, aligned */
    /* On ranges a batch has one workgroup's shared memory, at first all zero. On exact lanes it may have that
     * of several: the stage clears it for each batch, and says where each lane's begins. */
    et_shared_word *shared;
    const int32_t *shared_starts;
    /* The stage knows the images and their samplers, and executes ET_OP_LOOKUP and ET_OP_STORE_IMAGE. */
    et_machine_step *look_up, *store_image;
    /* If not NULL, it gets each instruction that is no jump, and calls et_machine_execute itself. */
    et_machine_step *observer;

    /* The rest is the machine's own. */
    int vectors;                 /* in a varying register */
    et_register active[2];       /* a lane may be executing only if it may be in both */
    uint32_t epoch, first_epoch; /* barriers and batches so far; the first of this batch */
    uint64_t steps;              /* so far, as base/meter.h counts them, with those that were skipped */
    uint32_t doubtful_turns[ET_MAX_SHADER_NESTING];
};

/* A register's vectors. One that is the same in all lanes has only one. */
typedef struct machine_view {
    lane *first;
    size_t index_mask;
} machine_view;

ET_INLINE machine_view machine_register(const et_machine *machine, et_register place)
{
    return (machine_view){machine->registers + place.offset / ET_LANES, place.is_varying ? SIZE_MAX : 0};
}

/* Vector `index` holds the lanes from index * ET_LANES on. */
ET_INLINE lane *machine_at(machine_view view, int index)
{
    return view.first + ((size_t)index & view.index_mask);
}

ET_INLINE machine_view operand(const et_machine *machine, const et_instruction *instruction, uint32_t index)
{
    return machine_register(machine, instruction->operands[index]);
}

ET_INLINE lane *result_of(const et_machine *machine, const et_instruction *instruction)
{
    return machine_register(machine, instruction->result).first;
}

ET_INLINE int vectors_of(const et_machine *machine, et_register place)
{
    return place.is_varying ? machine->vectors : 1;
}

ET_INLINE lane_mask machine_mask(const et_machine *machine, et_register place, int index)
{
    const lane value = *machine_at(machine_register(machine, place), index);
    const vmask possibly = vint_less(vint_splat(0), (vint)lane_upper(value));
#if ET_RANGE
    return (lane_mask){vint_less(vint_splat(0), (vint)value.lower), possibly};
#else
    return (lane_mask){possibly};
#endif
}

/* The other lanes hold garbage, on which an instruction must be harmless, and need not be right. */
ET_INLINE lane_mask machine_active(const et_machine *machine, int index)
{
    return lane_and(machine_mask(machine, machine->active[0], index),
                    machine_mask(machine, machine->active[1], index));
}

/* On exact lanes it is 0. */
ET_INLINE lane undefined_value(bool is_float)
{
    return ET_RANGE ? is_float ? lane_const(NAN)
                               : lane_between((vfloat)vint_splat(INT32_MIN), (vfloat)vint_splat(INT32_MAX))
                    : lane_const(0);
}

/* A value that the host or the shader's text gives. */
ET_INLINE lane given_value(vint bits, __attribute__((unused)) bool is_float)
{
#if ET_RANGE
    if (is_float)
        return range_flushed_or_kept(lane_exact((vfloat)bits));
#endif
    return lane_exact((vfloat)bits);
}

/* On exact lanes it is the first. */
ET_INLINE lane hull(lane a, __attribute__((unused)) lane b, __attribute__((unused)) bool is_float)
{
#if ET_RANGE
    return is_float ? range_hull(a, b) : integer_hull(a, b);
#else
    return a;
#endif
}

/* All of these need denormals flushed. */

/* Once, after the fields above are set: runs the prologue. */
void ET_VARIANT(et_machine_start)(et_machine *machine);
/* Runs one batch. Returns NULL, or the ET_OP_REPEAT of a loop that went past ET_MAX_SHADER_STEPS. */
const et_instruction *ET_VARIANT(et_machine_run)(et_machine *machine);
et_machine_step ET_VARIANT(et_step_sum); /* in sum.c */
et_fold_function ET_VARIANT(et_fold);    /* on ranges only */
void ET_VARIANT(et_machine_execute)(et_machine *machine, const et_instruction *instruction);

#endif
