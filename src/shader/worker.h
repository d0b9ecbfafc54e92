/* What the vertex, fragment and compute stages share: a machine for each thread. Only the files that are
 * compiled for each variant include this. */
#ifndef ET_SHADER_WORKER_H
#define ET_SHADER_WORKER_H

#include "sample/sampler.h"
#include "shader/linked.h"
#include "shader/machine.h"

#include <stdatomic.h>

enum {
    MAX_BATCH_SHARED = 4096 /* words of shared memory for which workgroups share a batch */
};

/* The bounds of all the texels of one level. */
typedef struct texture_extent {
    bool is_known;
    et_interval channels[4];
} texture_extent;

typedef struct stage_worker {
    _Alignas(64) et_machine machine; /* first, so that an instruction's step can find the rest */
    struct stage_team *team;
    int number;
    texture_extent *extents; /* of each level of each resource; filled when they are first needed */
    uint32_t audited_epoch;  /* the batch whose doubts are being followed */
    int traced_lane;         /* of the present batch, or -1 */
} stage_worker;

typedef struct stage_team {
    const et_stage_call *stage;
    void *state; /* the stage's own */
    stage_worker *workers;
    const et_instruction *_Atomic endless_loop;
} stage_team;

ET_INLINE stage_worker *worker_of(et_machine *machine)
{
    return (stage_worker *)machine;
}

/* Its memory is the context's scratch. */
et_status ET_VARIANT(et_team_form)(stage_team *team, const et_stage_call *stage, void *state,
                                   et_error *error);
/* Runs a batch whose inputs are in place. False if a loop did not end, here or on another thread. */
bool ET_VARIANT(et_worker_run)(stage_worker *worker);
/* After the last batch. Counts the steps in the context, and returns ET_OK, or the refusal of an endless
 * loop. */
et_status ET_VARIANT(et_team_status)(const stage_team *team, et_error *error);

/* ET_OP_LOOKUP, in lookup.c. */
et_machine_step ET_VARIANT(et_look_up);
/* Observes a machine on ranges for the audit, in doubts.c. */
et_machine_step ET_VARIANT(et_follow_doubts);
/* Charges the doubts that a value carries to the pixels at which it is stored, if it is visibly wide there.
 */
void ET_VARIANT(et_charge_doubts)(stage_worker *worker, et_register value, int v, et_format format, vint x,
                                  vint y, vmask is_stored);

ET_INLINE lane lane_integers(vint values)
{
    return lane_exact((vfloat)values);
}

/* Writes vector v of an input, unless the program never reads it. */
ET_INLINE void set_input(const et_machine *machine, et_register place, int v, lane value)
{
    if (place.exists)
        *machine_at(machine_register(machine, place), v) = value;
}

/* Vector v of an output. One that the program never writes is undefined. */
ET_INLINE lane output_of(const et_machine *machine, et_register place, int v, bool is_float)
{
    return place.exists ? *machine_at(machine_register(machine, place), v) : undefined_value(is_float);
}

#endif
