/* A user's shader, as SPIR-V: its stage, and the variables and textures that a host must give it. */
#ifndef ET_SHADER_SHADER_H
#define ET_SHADER_SHADER_H

#include <etalon/draw.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A shader is an untrusted file. Past these limits it is refused. */
enum {
    ET_MAX_SHADER_WORDS = 1 << 22,
    ET_MAX_SHADER_NESTING = 64,      /* of types, of loops, and of calls */
    ET_MAX_SHADER_SCALARS = 1 << 16, /* in one type; in all uniforms; in all the variables that are alive */
    ET_MAX_SHADER_OPERATIONS = 1 << 19, /* on scalars, once every call is inlined */
    ET_MAX_SHADER_STEPS = 1 << 22,      /* operations that one invocation runs */
    ET_MAX_INVOCATIONS = 1 << 29,       /* of a dispatch */
    ET_MAX_WORKGROUP = 1024             /* invocations */
};

typedef enum et_shader_stage {
    ET_SHADER_VERTEX,
    ET_SHADER_FRAGMENT,
    ET_SHADER_COMPUTE
} et_shader_stage;

enum {
    ET_STAGE_COUNT = ET_SHADER_COMPUTE + 1
};

/* As a job's key and a message have it. */
static inline const char *et_stage_name(et_shader_stage stage)
{
    static const char *const names[ET_STAGE_COUNT] = {"vertex", "fragment", "compute"};
    return names[stage];
}

/* Of a GLSL file, without the dot. It is also glslang's name for the stage. */
static inline const char *et_stage_extension(et_shader_stage stage)
{
    static const char *const extensions[ET_STAGE_COUNT] = {"vert", "frag", "comp"};
    return extensions[stage];
}

typedef enum et_scalar_type {
    ET_SCALAR_FLOAT,
    ET_SCALAR_INT,
    ET_SCALAR_UINT,
    ET_SCALAR_BOOL
} et_scalar_type;

/* What glUniform sets in one call: a scalar, a vector or a matrix, or an array of one of those.
 * Its scalars are numbered from `first`, column by column and with no padding. A number that is absent is -1.
 */
typedef struct et_shader_variable {
    const char *name;  /* such as "lights[2].color", without its block's name; may be empty */
    const char *block; /* the name of its block's type, and of the block's instance; else empty */
    const char *instance;
    et_scalar_type type;
    bool is_half; /* it is declared with 16 bits */
    int rows, columns, length;
    int first;

    /* Where a uniform block holds it, in bytes. */
    int set, binding;
    bool is_push_constant, is_row_major;
    int offset, array_stride, matrix_stride;

    /* Of an input or an output. */
    int location, component;
    int builtin; /* a SpvBuiltIn */
    bool is_flat, is_screen_linear;
} et_shader_variable;

static inline int et_variable_scalars(const et_shader_variable *variable)
{
    return variable->rows * variable->columns * variable->length;
}

typedef struct et_shader_variables {
    et_shader_variable *items;
    int count;
    int scalars; /* in all of them */
} et_shader_variables;

/* The number of the scalar at a location and a component, or -1. */
int et_scalar_at_location(const et_shader_variables *variables, int location, int component);
/* Takes a SpvBuiltIn. NULL if there is no such variable. */
const et_shader_variable *et_find_builtin(const et_shader_variables *variables, int builtin);
/* SPIR-V's name for a built-in variable. */
const char *et_builtin_name(const et_shader_variable *variable);

typedef enum et_resource_kind {
    ET_RESOURCE_TEXTURE, /* an image with its sampler, as in OpenGL */
    ET_RESOURCE_IMAGE,
    ET_RESOURCE_SAMPLER,
    ET_RESOURCE_STORAGE_IMAGE
} et_resource_kind;

typedef struct et_shader_resource {
    const char *name; /* such as "shadows[1]" */
    et_resource_kind kind;
    et_scalar_type type; /* of its texels */
    int set, binding;    /* -1 if absent */
    int element;         /* of an array */
    uint32_t format;     /* that a storage image declares: a SpvImageFormat */
} et_shader_resource;

typedef struct et_shader {
    const char *name; /* for messages, where the module has no line numbers */
    et_shader_stage stage;
    int workgroup[3];
    bool has_integer_centres; /* gl_FragCoord holds no half */
    et_shader_variables uniforms, inputs, outputs;
    const et_shader_variable **sorted_uniforms; /* by name, and then as in `uniforms` */
    et_shader_resource *resources;
    int resource_count;
    bool *has_specialisation; /* for each of the request's, since another stage may be the one that has it */
    struct et_module *module;
} et_shader;

typedef struct et_shader_request {
    const uint32_t *words; /* copied */
    size_t word_count;
    const char *name;
    et_shader_stage stage;
    const char *entry_point; /* NULL: the only one of the stage */
    const et_specialisation *specialisations;
    int specialisation_count;
} et_shader_request;

/* The module need not have been validated: one that makes no sense is refused, here or by et_program_create.
 */
et_status et_shader_create(const et_shader_request *request, et_shader **shader, et_error *error);
void et_shader_destroy(et_shader *shader);

#endif
