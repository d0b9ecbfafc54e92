#include "shader/worker.h"

#include "base/fail.h"
#include "base/meter.h"

/* Reports the assignments that the traced invocation executes. */
static void follow_trace(et_machine *machine, const et_instruction *instruction)
{
    ET_VARIANT(et_machine_execute)(machine, instruction);
    const stage_worker *worker = worker_of(machine);
    const int v = worker->traced_lane / ET_LANES, i = worker->traced_lane % ET_LANES;
    if (instruction->operation != ET_OP_NOTE || worker->traced_lane < 0 ||
        !(mask_bits(lane_possibly(machine_mask(machine, instruction->operands[0], v))) >> i & 1))
        return;
    const et_program *program = machine->program;
    const et_note *note = &program->notes[instruction->immediate];
    double values[16];
    const int count = et_min((int)instruction->count - 1, (int)ET_COUNT_OF(values));
    for (int c = 0; c < count; c++) {
        const float value = lane_lower(output_of(machine, instruction->operands[1 + c], v, true))[i];
        values[c] = note->type == ET_SCALAR_FLOAT  ? (double)value
                    : note->type == ET_SCALAR_UINT ? (double)et_float_bits(value)
                                                   : (double)(int32_t)et_float_bits(value);
    }
    const et_pipeline_trace *trace = worker->team->stage->trace;
    trace->note(trace->user, program->lines[instruction - program->code], note->name, note->type, values,
                count);
}

static et_machine_step *observer_for(const et_stage_call *stage)
{
#if ET_RANGE
    if (stage->doubts)
        return ET_VARIANT(et_follow_doubts);
#endif
    return stage->trace ? follow_trace : NULL;
}

static size_t whole_cache_lines(size_t bytes)
{
    return (bytes + 63) / 64 * 64;
}

static size_t shared_words(const et_program *program)
{
    return ET_RANGE || !program->shared_scalars
               ? program->shared_scalars
               : (size_t)et_max((int)program->shared_scalars, MAX_BATCH_SHARED) + ET_WINDOW_PADDING;
}

et_status ET_VARIANT(et_team_form)(stage_team *team, const et_stage_call *stage, void *state, et_error *error)
{
    const et_program *program = stage->program;
    const size_t threads = (size_t)et_context_threads(stage->context),
                 registers = whole_cache_lines(program->register_scalars / ET_LANES * sizeof(lane)),
                 shared = whole_cache_lines(shared_words(program) * sizeof(et_shared_word)),
                 extents = whole_cache_lines((size_t)(ET_RANGE * stage->bound->shader->resource_count) *
                                             ET_MAX_LEVELS * sizeof(texture_extent));
    *team = (stage_team){stage, state, et_scratch(stage->context, threads * sizeof(stage_worker)), NULL};
    char *memory = et_scratch(stage->context, threads * (registers + shared + extents));
    if (!team->workers || !memory)
        return ET_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < threads; i++, memory += registers + shared + extents) {
        memset(memory + registers, 0, shared + extents);
        team->workers[i] = (stage_worker){.machine = {.program = program,
                                                      .registers = (lane *)memory,
                                                      .shared = (et_shared_word *)(memory + registers),
                                                      .look_up = ET_VARIANT(et_look_up),
                                                      .observer = observer_for(stage)},
                                          .team = team,
                                          .number = (int)i,
                                          .extents = (texture_extent *)(memory + registers + shared),
                                          .traced_lane = -1};
    }
    return ET_OK;
}

bool ET_VARIANT(et_worker_run)(stage_worker *worker)
{
    if (worker->team->endless_loop)
        return false;
    const et_instruction *loop = ET_VARIANT(et_machine_run)(&worker->machine);
    if (loop)
        worker->team->endless_loop = loop;
    return !loop;
}

et_status ET_VARIANT(et_team_status)(const stage_team *team, et_error *error)
{
    const et_instruction *loop = team->endless_loop;
    et_context *context = team->stage->context;
    /* What ran beside an endless loop depends on the threads. */
    uint64_t steps = loop ? (uint64_t)ET_MAX_SHADER_STEPS * (uint64_t)team->stage->program->batch : 0;
    for (int i = 0; !loop && i < et_context_threads(context); i++)
        steps += team->workers[i].machine.steps;
    et_context_add_steps(context, (double)steps);
    if (!loop)
        return ET_OK;
    et_error_set(error, ET_ERROR_LIMIT, "a loop does not end within %d operations", ET_MAX_SHADER_STEPS);
    et_error_at(error, team->stage->program->lines[loop - team->stage->program->code]);
    return ET_ERROR_LIMIT;
}
