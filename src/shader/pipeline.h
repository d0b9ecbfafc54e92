/* One draw or dispatch of a user's shaders, with everything bound: no names are left to look up. */
#ifndef ET_SHADER_PIPELINE_H
#define ET_SHADER_PIPELINE_H

#include "base/context.h"
#include "sample/slot.h"
#include "shader/program.h"

#include <etalon/draw.h>

/* What is bound to one of a shader's resources: the levels to an image, the sampler to a sampler, and both to
 * a texture. A storage image is level 0. If the shader writes it, that receives every pixel. */
typedef struct et_bound_resource {
    et_slot levels[ET_MAX_LEVELS];
    int level_count; /* 0: nothing is bound, which is an error if the program uses it */
    et_sampler sampler;
    et_slot over;  /* of a storage image that is written, as for a target */
    bool is_input; /* its levels belong to the caller or to another pass, so a store is an error */
} et_bound_resource;

typedef struct et_bound_shader {
    const et_shader *shader; /* NULL: the stage is absent */
    const uint32_t *uniforms;
    const bool *is_uniform_set; /* both as in et_program_request */
    const et_bound_resource *resources;
} et_bound_shader;

typedef struct et_bound_target {
    et_slot image; /* no data: nothing is attached. Every pixel is written, whether or not it is drawn */
    et_slot over;  /* what it held before. No data: zero on exact lanes, and undefined on ranges */
    et_blend blend;
} et_bound_target;

/* Receives each assignment to a named variable that one pixel makes, in order, from the scalar variant. A
 * compute shader's pixel is its global invocation. */
typedef struct et_pipeline_trace {
    int x, y;
    void (*note)(void *user, et_source_line line, const char *name, et_scalar_type type, const double *values,
                 int count);
    void *user;
} et_pipeline_trace;

typedef struct et_pipeline {
    et_bound_shader vertex, fragment, compute;
    const uint32_t
        *attributes; /* for each vertex of a list of triangles, the bits of the shader's input scalars */
    int vertex_count;
    et_bound_target targets[ET_MAX_TARGETS]; /* by the location of the shader's output; all of one size */
    int workgroups[3];
    float row_sign;       /* as in et_camera */
    bool depth_from_zero; /* clip space keeps 0 <= z <= w, not -w <= z <= w */
    int subpixel_bits;    /* the fewest that the GPU's rasterizer may have */
    bool is_all_half;     /* as in et_program_request */

    /* If not NULL, only these parts of the targets are needed. More may be written. */
    const et_rect *regions;
    int region_count;
    /* The regions only sift the search's guesses, so a run of pixels may have a batch to itself, though that
     * can change the bounds of a doubtful loop. */
    bool is_guess;
    const et_pipeline_trace *trace; /* may be NULL */
} et_pipeline;

/* What a run found out. */
typedef struct et_pipeline_outcome {
    /* A bit for each channel of a target that means something: the shader writes it, or the colour mask keeps
     * it. */
    unsigned written_channels[ET_MAX_TARGETS];
} et_pipeline_outcome;

/* Computes the reference image, or with `on_ranges` the bounds, for which slots have allowances and the
 * targets an upper image. `outcome` may be NULL. */
et_status et_pipeline_run(et_context *context, const et_pipeline *pipeline, bool on_ranges,
                          et_pipeline_outcome *outcome, et_error *error);

#endif
