/* A draw whose names have been looked up in its shaders. It refers to buffers, but holds no pixels. */
#ifndef ET_DRAW_LINK_H
#define ET_DRAW_LINK_H

#include "settings/buffers.h"
#include "shader/shader.h"

/* What one of a shader's resources is given. With neither a texture nor a target it is a sampler, or unbound.
 */
typedef struct et_linked_resource {
    const et_texture_binding *texture;
    const et_draw_target *target;
    et_sampler sampler;
} et_linked_resource;

typedef struct et_linked_stage {
    const et_shader_code *code;
    et_shader *shader;  /* NULL: the stage is absent */
    uint32_t *uniforms; /* the bits of each scalar of the shader's uniforms */
    bool *is_uniform_set;
    et_linked_resource *resources; /* for each of the shader's */
} et_linked_stage;

typedef struct et_linked_draw {
    const et_shader_draw *draw;
    et_linked_stage stages[ET_STAGE_COUNT];        /* by et_shader_stage */
    const et_draw_target *outputs[ET_MAX_TARGETS]; /* by location; NULL where nothing is attached */
    uint32_t *attributes; /* for each vertex, the bits of the vertex shader's inputs */
    int vertex_count;
    int workgroups[3];
    float row_sign; /* as in et_camera */
} et_linked_draw;

/* The frame that a draw is part of. */
typedef struct et_draw_frame {
    const et_settings *settings;
    const et_camera *camera;
    et_size size;
    const et_images *shapes; /* the size and format of what the draw reads and writes */
} et_draw_frame;

/* Only reads the shaders. After this or et_draw_link(), release `linked` whether or not it succeeded. */
et_status et_draw_reflect(const et_shader_draw *draw, et_linked_draw *linked, et_error *error);
et_status et_draw_link(const et_draw_frame *frame, const et_shader_draw *draw, et_linked_draw *linked,
                       et_error *error);
void et_linked_draw_release(et_linked_draw *linked);

/* Gives each target of a reflected draw an output or a storage image, and each resource its texture. */
et_status et_draw_link_images(et_linked_draw *linked, et_error *error);

/* What the shader writes to a target, once the images are linked. */
typedef struct et_target_type {
    et_scalar_type scalar;
    int channels;
    et_format declared; /* by a storage image; else ET_FORMAT_NONE */
} et_target_type;

et_target_type et_target_type_of(const et_linked_draw *linked, const et_draw_target *target);

/* Else it is one of OpenGL's loose uniforms, which have names. A block may have none. */
static inline bool et_is_in_block(const et_shader_variable *uniform)
{
    return *uniform->block || uniform->is_push_constant ||
           (uniform->binding >= 0 && uniform->name[0] >= '0' && uniform->name[0] <= '9');
}

/* Where its block holds one of a uniform's scalars, in bytes. */
size_t et_uniform_offset(const et_shader_variable *uniform, int scalar);

/* Fails if an integer type cannot hold the number. */
et_status et_scalar_bits(et_scalar_type type, double value, uint32_t *bits, et_error *error);
double et_scalar_value(et_scalar_type type, uint32_t bits);
/* Which of a uniform's scalars takes that number of a host's list. */
int et_uniform_scalar(const et_shader_variable *uniform, bool transposes, int number);
/* Fills the uniforms of one stage. */
et_status et_stage_link_uniforms(const et_draw_frame *frame, const et_shader_draw *draw, et_size target,
                                 et_linked_stage *stage, et_error *error);

/* Such as "camera.inverse_projection", as a job names it. NULL for ET_UNIFORM_GIVEN, and past the last. */
const char *et_uniform_source_name(et_uniform_source source);

#endif
