/* The bits of a shader's uniforms: from blocks of bytes, from numbers, and from the frame's camera. */
#include "draw/names.h"

#include "base/cglm_scalar.h"
#include "base/fail.h"
#include "base/float_mode.h"
#include "base/scalar.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

const char *et_uniform_source_name(et_uniform_source source)
{
    static const char *const names[ET_UNIFORM_SOURCE_COUNT] = {
        [ET_UNIFORM_VIEW] = "camera.view",
        [ET_UNIFORM_INVERSE_VIEW] = "camera.inverse_view",
        [ET_UNIFORM_PROJECTION] = "camera.projection",
        [ET_UNIFORM_INVERSE_PROJECTION] = "camera.inverse_projection",
        [ET_UNIFORM_VIEW_PROJECTION] = "camera.view_projection",
        [ET_UNIFORM_INVERSE_VIEW_PROJECTION] = "camera.inverse_view_projection",
        [ET_UNIFORM_EYE] = "camera.eye",
        [ET_UNIFORM_NEAR] = "camera.near",
        [ET_UNIFORM_FAR] = "camera.far",
        [ET_UNIFORM_FRAME_SIZE] = "frame.size",
        [ET_UNIFORM_FRAME_TEXEL] = "frame.texel",
        [ET_UNIFORM_TARGET_SIZE] = "target.size",
        [ET_UNIFORM_TARGET_TEXEL] = "target.texel"};
    return (unsigned)source < ET_UNIFORM_SOURCE_COUNT ? names[source] : NULL;
}

static uint32_t widened(const et_shader_variable *uniform, const uint8_t *bytes)
{
    uint32_t bits = 0;
    memcpy(&bits, bytes, uniform->is_half ? 2 : 4);
    if (!uniform->is_half || uniform->type != ET_SCALAR_FLOAT)
        return uniform->is_half && uniform->type == ET_SCALAR_INT ? (uint32_t)(int16_t)bits : bits;
    double rgba[4];
    et_image_load(&(et_image){&bits, 1, 1, 2, ET_FORMAT_R16F}, 0, 0, 1, rgba);
    return et_float_bits((float)rgba[0]);
}

size_t et_uniform_offset(const et_shader_variable *uniform, int scalar)
{
    const size_t bytes = uniform->is_half ? 2 : 4, matrix_stride = (size_t)et_max(uniform->matrix_stride, 0);
    const size_t row = (size_t)(scalar % uniform->rows),
                 column = (size_t)(scalar / uniform->rows % uniform->columns),
                 element = (size_t)(scalar / uniform->rows / uniform->columns);
    const bool by_rows = uniform->is_row_major && uniform->columns > 1;
    return (size_t)uniform->offset + element * (size_t)et_max(uniform->array_stride, 0) +
           (by_rows ? row * matrix_stride + column * bytes : column * matrix_stride + row * bytes);
}

int et_uniform_scalar(const et_shader_variable *uniform, bool transposes, int number)
{
    const int within = number % (uniform->rows * uniform->columns);
    return transposes
               ? number - within + within % uniform->columns * uniform->rows + within / uniform->columns
               : number;
}

/* What lies past the end of the bytes stays unset. */
static void read_block(const et_uniform_block *block, const et_shader_variable *uniform,
                       et_linked_stage *stage)
{
    for (int i = 0; i < et_variable_scalars(uniform); i++) {
        const size_t at = et_uniform_offset(uniform, i);
        if (at + (uniform->is_half ? 2 : 4) > block->size)
            continue;
        stage->uniforms[uniform->first + i] = widened(uniform, (const uint8_t *)block->bytes + at);
        stage->is_uniform_set[uniform->first + i] = true;
    }
}

et_status et_scalar_bits(et_scalar_type type, double value, uint32_t *bits, et_error *error)
{
    if (type == ET_SCALAR_FLOAT || type == ET_SCALAR_BOOL) {
        *bits = type == ET_SCALAR_BOOL ? value != 0 : et_float_bits((float)value);
        return ET_OK;
    }
    const bool is_signed = type == ET_SCALAR_INT;
    if (value != floor(value) || value < (is_signed ? INT32_MIN : 0) ||
        value > (is_signed ? INT32_MAX : (double)UINT32_MAX)) {
        ET_C_LOCALE_SCOPE();
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%.10g is not %s", value, is_signed ? "an int" : "a uint");
    }
    *bits = (uint32_t)(int64_t)value;
    return ET_OK;
}

double et_scalar_value(et_scalar_type type, uint32_t bits)
{
    return type == ET_SCALAR_FLOAT ? (double)et_bits_float(bits)
           : type == ET_SCALAR_INT ? (double)(int32_t)bits
                                   : (double)bits;
}

static et_status write_values(const et_uniform_value *given, const et_shader_variable *uniform, int element,
                              et_linked_stage *stage, et_error *error)
{
    const int each = uniform->rows * uniform->columns, room = each * (uniform->length - element);
    if (given->count < 1 || given->count % each != 0 || given->count > room)
        return room == each ? ET_FAIL(error, ET_ERROR_ARGUMENT, "it takes %d number%s, not %d", each,
                                      each == 1 ? "" : "s", given->count)
                            : ET_FAIL(error, ET_ERROR_ARGUMENT,
                                      "it takes up to %d elements of %d number%s, not %d numbers",
                                      room / each, each, each == 1 ? "" : "s", given->count);
    const bool transposes = given->is_row_by_row != stage->code->has_transposed_matrices;
    for (int i = 0; i < given->count; i++) {
        const int scalar = uniform->first + element * each + et_uniform_scalar(uniform, transposes, i);
        ET_TRY(et_scalar_bits(uniform->type, given->values[i], &stage->uniforms[scalar], error));
        stage->is_uniform_set[scalar] = true;
    }
    return ET_OK;
}

static et_matrix camera_matrix(const et_camera *camera, et_uniform_source source)
{
    et_matrix view = camera->view, projection = camera->projection, product,
              inverse; /* cglm takes no const */
    glm_mat4_mul(projection.column, view.column, product.column);
    et_matrix chosen = source == ET_UNIFORM_PROJECTION || source == ET_UNIFORM_INVERSE_PROJECTION ? projection
                       : source == ET_UNIFORM_VIEW_PROJECTION || source == ET_UNIFORM_INVERSE_VIEW_PROJECTION
                           ? product
                           : view;
    if (source == ET_UNIFORM_VIEW || source == ET_UNIFORM_PROJECTION || source == ET_UNIFORM_VIEW_PROJECTION)
        return chosen;
    glm_mat4_inv(chosen.column, inverse.column);
    return inverse;
}

/* Returns how many numbers there are. A mat3 takes the upper left of a matrix. A vec4 takes a size followed
 * by its texel, or the reverse, and the eye followed by 1. */
static int frame_values(const et_draw_frame *frame, et_size target, et_uniform_source source,
                        const et_shader_variable *uniform, double values[16])
{
    if (source == ET_UNIFORM_NEAR || source == ET_UNIFORM_FAR) {
        values[0] = (double)et_camera_plane(frame->settings, frame->camera, source == ET_UNIFORM_FAR);
        return 1;
    }
    if (source >= ET_UNIFORM_FRAME_SIZE) {
        const et_size size = source >= ET_UNIFORM_TARGET_SIZE ? target : frame->size;
        const int first = source == ET_UNIFORM_FRAME_SIZE || source == ET_UNIFORM_TARGET_SIZE ? 0 : 2;
        const double both[4] = {size.width, size.height, 1.0 / size.width, 1.0 / size.height};
        for (int i = 0; i < 4; i++)
            values[i] = both[(first + i) % 4];
        return uniform->rows == 4 ? 4 : 2;
    }
    const et_matrix matrix = camera_matrix(frame->camera, source);
    if (source == ET_UNIFORM_EYE) {
        for (int i = 0; i < 4; i++)
            values[i] = i < 3 ? (double)matrix.column[3][i] : 1;
        return uniform->rows == 4 ? 4 : 3;
    }
    const int side = uniform->rows == 3 && uniform->columns == 3 ? 3 : 4;
    for (int i = 0; i < side * side; i++)
        values[i] = (double)matrix.column[i / side][i % side];
    return side * side;
}

static et_status set_uniform(const et_draw_frame *frame, et_size target, et_uniform_value given,
                             const et_shader_variable *uniform, et_linked_stage *stage, et_error *error)
{
    const int element = et_uniform_element(uniform, given.name);
    double values[16];
    if (given.source != ET_UNIFORM_GIVEN)
        given = (et_uniform_value){.name = given.name,
                                   .values = values,
                                   .count = frame_values(frame, target, given.source, uniform, values)};
    const et_status status = write_values(&given, uniform, element, stage, error);
    if (status != ET_OK)
        et_error_prefix(error, "uniform %s", given.name);
    return status;
}

et_status et_stage_link_uniforms(const et_draw_frame *frame, const et_shader_draw *draw, et_size target,
                                 et_linked_stage *stage, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const et_shader_variables *uniforms = &stage->shader->uniforms;
    stage->uniforms = calloc((size_t)uniforms->scalars + 1, sizeof *stage->uniforms);
    stage->is_uniform_set = calloc((size_t)uniforms->scalars + 1, sizeof *stage->is_uniform_set);
    if (!stage->uniforms || !stage->is_uniform_set)
        return ET_OUT_OF_MEMORY(error);
    for (int index = 0; index < uniforms->count; index++) {
        const et_shader_variable *uniform = &uniforms->items[index];
        for (int i = 0; i < draw->block_count; i++)
            if (et_names_block(draw->blocks[i].name, uniform))
                read_block(&draw->blocks[i], uniform, stage);
    }
    for (int i = 0; i < draw->uniform_count; i++)
        for (const et_shader_variable *uniform = NULL;
             (uniform = et_next_uniform(stage->shader, draw->uniforms[i].name, uniform));)
            ET_TRY(set_uniform(frame, target, draw->uniforms[i], uniform, stage, error));
    return ET_OK;
}
