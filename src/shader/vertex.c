/* Runs a vertex shader on a draw's few vertices. */
#include "base/fail.h"
#include "base/float_mode.h"
#include "shader/worker.h"

#include <spirv/unified1/spirv.h>

static et_status fetch_attribute(const et_stage_call *stage, const et_shader_variable *input, int scalar,
                                 vint vertices, vint *values, et_error *error)
{
    const et_shader *shader = stage->bound->shader;
    switch (input->builtin) {
    case -1:
        if (!stage->pipeline->attributes)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s reads the attribute %.200s, which has no values",
                           shader->name, input->name);
        for (int i = 0; i < ET_LANES; i++)
            (*values)[i] =
                (int32_t)stage->pipeline->attributes[vertices[i] * shader->inputs.scalars + scalar];
        return ET_OK;
    case SpvBuiltInVertexId:
    case SpvBuiltInVertexIndex:
        *values = vertices;
        /* Its place among the attributes holds how far a vertex's number is from its place in the list. */
        for (int i = 0; stage->pipeline->attributes && i < ET_LANES; i++)
            (*values)[i] =
                (int32_t)((uint32_t)vertices[i] +
                          stage->pipeline->attributes[vertices[i] * shader->inputs.scalars + scalar]);
        return ET_OK;
    case SpvBuiltInInstanceId:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInViewIndex:
        *values = vint_splat(0);
        return ET_OK;
    default:
        return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "%s: the built-in input %s is not supported",
                       shader->name, et_builtin_name(input));
    }
}

/* Lanes past the last vertex repeat it. */
static et_status fetch_vertices(const et_stage_call *stage, const et_machine *machine, int first,
                                et_error *error)
{
    const et_shader_variables *inputs = &stage->bound->shader->inputs;
    for (int v = 0; v < machine->vectors; v++) {
        const vint vertices =
            vint_min(vint_ramp() + (first + v * ET_LANES), vint_splat(stage->pipeline->vertex_count - 1));
        set_input(machine, stage->program->alive, v, lane_integers(vint_splat(1)));
        for (const et_shader_variable *input = inputs->items; input < inputs->items + inputs->count; input++)
            for (int scalar = input->first; scalar < input->first + et_variable_scalars(input); scalar++) {
                vint values = {0};
                if (stage->program->inputs[scalar].exists)
                    ET_TRY(fetch_attribute(stage, input, scalar, vertices, &values, error));
                set_input(machine, stage->program->inputs[scalar], v,
                          given_value(values, stage->program->inputs[scalar].is_float));
            }
    }
    return ET_OK;
}

et_status ET_VARIANT(et_shade_vertices)(const et_stage_call *stage, et_interval *outputs, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    const et_program *program = stage->program;
    const int count = stage->pipeline->vertex_count, scalars = stage->bound->shader->outputs.scalars;
    stage_team team;
    ET_TRY(ET_VARIANT(et_team_form)(&team, stage, NULL, error));
    et_machine *machine = &team.workers->machine;
    ET_VARIANT(et_machine_start)(machine);
    for (int first = 0; first < count; first += program->batch) {
        ET_TRY(fetch_vertices(stage, machine, first, error));
        if (!ET_VARIANT(et_worker_run)(team.workers))
            break;
        for (int i = 0; i < et_min(program->batch, count - first); i++)
            for (int scalar = 0; scalar < scalars; scalar++) {
                const lane value = output_of(machine, program->outputs[scalar], i / ET_LANES, true);
                *outputs++ = (et_interval){lane_lower(value)[i % ET_LANES], lane_upper(value)[i % ET_LANES]};
            }
    }
    return ET_VARIANT(et_team_status)(&team, error);
}
