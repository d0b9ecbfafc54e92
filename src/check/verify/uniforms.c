#include "check/verify/uniforms.h"

#include "base/fail.h"
#include "draw/names.h"

#include <stdlib.h>

/* Both stages may declare one uniform. The first `count` are those of the earlier stage. */
static bool is_listed(const et_given_uniforms *uniforms, int count, const char *label)
{
    for (int i = 0; i < count; i++)
        if (strcmp(uniforms->items[i].label, label) == 0)
            return true;
    return false;
}

/* Returns the end of the values that it wrote. */
static double *list_stage(const et_linked_stage *stage, et_given_uniforms *uniforms, double *values)
{
    const et_shader_variables *variables = &stage->shader->uniforms;
    const int earlier = uniforms->count;
    for (const et_shader_variable *at = variables->items; at < variables->items + variables->count; at++) {
        et_given_uniform given = {
            .variable = at, .stage = stage, .values = values, .is_first = !uniforms->count};
        et_uniform_label(stage->shader, at, given.label);
        for (; given.count < et_variable_scalars(at); given.count++) {
            const int scalar =
                at->first + et_uniform_scalar(at, stage->code->has_transposed_matrices, given.count);
            if (!stage->is_uniform_set[scalar])
                break;
            values[given.count] = et_scalar_value(at->type, stage->uniforms[scalar]);
        }
        given.count -= given.count % (at->rows * at->columns);
        if (!is_listed(uniforms, earlier, given.label))
            uniforms->items[uniforms->count++] = given;
        values += given.count;
    }
    return values;
}

et_status et_given_uniforms_list(const et_ranges *ranges, const et_settings *settings, et_pass pass,
                                 et_given_uniforms *uniforms, et_error *error)
{
    *uniforms = (et_given_uniforms){0};
    et_camera camera;
    ET_TRY(et_camera_resolve(settings, ranges->plan.size, &camera, error));
    const et_draw_frame frame = {settings, &camera, ranges->plan.size, &ranges->plan.shapes};
    ET_TRY(et_draw_link(&frame, et_pass_draw(settings, pass), &uniforms->linked, error));
    const et_linked_stage *stages = uniforms->linked.stages;
    size_t variables = 1, scalars = 1;
    for (int i = 0; i < ET_STAGE_COUNT; i++) {
        variables += stages[i].shader ? (size_t)stages[i].shader->uniforms.count : 0;
        scalars += stages[i].shader ? (size_t)stages[i].shader->uniforms.scalars : 0;
    }
    uniforms->items = calloc(variables, sizeof *uniforms->items);
    double *next = uniforms->values = calloc(scalars, sizeof *uniforms->values);
    if (!uniforms->items || !next)
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < ET_STAGE_COUNT; i++)
        next = stages[i].shader ? list_stage(&stages[i], uniforms, next) : next;
    return ET_OK;
}

void et_given_uniforms_release(et_given_uniforms *uniforms)
{
    et_linked_draw_release(&uniforms->linked);
    free(uniforms->items);
    free(uniforms->values);
}

size_t et_varied_draw_bytes(const et_settings *settings, et_pass pass, int added_uniforms)
{
    const et_shader_draw *draw = et_pass_draw(settings, pass);
    return (size_t)settings->graph.draw_count * sizeof *draw +
           (size_t)draw->texture_count * sizeof *draw->textures +
           (size_t)(draw->uniform_count + added_uniforms) * sizeof *draw->uniforms;
}

et_varied_draw et_vary_draw(et_settings *settings, et_pass pass, int added_uniforms, void *room)
{
    et_shader_draw *draws =
        memcpy(room, settings->graph.draws, (size_t)settings->graph.draw_count * sizeof *draws);
    et_shader_draw *draw = &draws[pass - ET_PASS_FIRST_DRAW];
    et_texture_binding *textures = (void *)(draws + settings->graph.draw_count);
    et_uniform_value *uniforms = (void *)(textures + draw->texture_count);
    for (int i = 0; i < draw->texture_count; i++)
        textures[i] = draw->textures[i];
    for (int i = 0; i < draw->uniform_count; i++)
        uniforms[i] = draw->uniforms[i];
    const et_varied_draw varied = {draw, textures, uniforms + draw->uniform_count};
    draw->textures = textures;
    draw->uniforms = uniforms;
    draw->uniform_count += added_uniforms;
    settings->graph.draws = draws;
    return varied;
}
