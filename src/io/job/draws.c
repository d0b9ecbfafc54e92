/* From the draws of a job to those of its settings. */
#include "io/job/draws.h"

#include "base/scalar.h"
#include "io/shader/compile.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

et_status et_under_key(const char *key, et_status status, et_error *error)
{
    if (status != ET_OK)
        et_error_prefix(error, "%.200s", key);
    return status;
}

static et_status read_outline(et_job *job, const json_t *object, et_shader_draw *draw, et_error *error)
{
    static const char *const keys[] = {"name",         "vertex",     "fragment", "compute", "defines",
                                       "include",      "constants",  "uniforms", "blocks",  "attributes",
                                       "vertex_count", "textures",   "samplers", "target",  "targets",
                                       ET_TARGET_KEYS, "workgroups", "flip_y",   "half",    NULL};
    *draw = (et_shader_draw){0};
    ET_TRY(et_value_check_keys(object, keys, error));
    return et_draw_read_images(job->model, object, draw, error);
}

static et_status name_buffers(et_job *job, const json_t *object, et_error *error)
{
    et_shader_draw draw;
    et_buffer buffer;
    ET_TRY(read_outline(job, object, &draw, error));
    for (int i = 0; i < draw.texture_count; i++)
        for (int level = 0; level < ET_MAX_LEVELS && draw.textures[i].buffers[level]; level++)
            ET_TRY(et_buffer_declare(&job->settings, draw.textures[i].buffers[level], &buffer, error));
    for (const et_draw_target *target = draw.targets; target < draw.targets + ET_MAX_TARGETS; target++) {
        if (target->buffer && target->over)
            ET_TRY(et_buffer_declare(&job->settings, target->over, &buffer, error));
        if (target->buffer)
            ET_TRY(et_buffer_declare(&job->settings, target->buffer, &buffer, error));
    }
    return ET_OK;
}

static et_status under_draw(size_t index, et_status status, et_error *error)
{
    if (status != ET_OK)
        et_error_prefix(error, "draws[%zu]", index);
    return status;
}

et_status et_job_name_buffers(et_job *job, et_error *error)
{
    const json_t *draws = et_job_section(job, "draws");
    if (draws && !json_is_array(draws))
        return ET_FAIL(error, ET_ERROR_CONTENT, "'draws' must be an array, even of one draw");
    if (json_array_size(draws) > ET_MAX_DRAWS)
        return ET_FAIL(error, ET_ERROR_LIMIT, "%zu draws are past the limit of %d", json_array_size(draws),
                       ET_MAX_DRAWS);
    for (size_t i = 0; i < json_array_size(draws); i++)
        ET_TRY(under_draw(i, name_buffers(job, json_array_get(draws, i), error), error));
    return ET_OK;
}

/* A number is written as short as it can be, so a float that must have its point is given as text. */
static et_status read_defines(et_model *model, const json_t *object, et_compile_request *request,
                              et_error *error)
{
    const json_t *members;
    ET_TRY(et_value_object(object, "defines", &members, error));
    et_macro *macros = et_model_allocate(model, json_object_size(members) + 1, sizeof *macros);
    if (!macros)
        return ET_OUT_OF_MEMORY(error);
    request->defines = macros;
    ET_EACH_MEMBER (at, members) {
        const json_t *value = json_object_iter_value(at);
        if (json_is_null(value) || json_is_false(value))
            continue;
        et_macro *macro = &macros[request->define_count++];
        *macro = (et_macro){json_object_iter_key(at), json_is_true(value) ? "1" : json_string_value(value)};
        char text[ET_MAX_TEXT_BYTES];
        if (macro->value)
            continue;
        ET_TRY(et_under_key(macro->name, et_value_text(value, text, sizeof text, error), error));
        ET_TRY(et_model_copy_text(model, text, strlen(text), &macro->value, error));
    }
    return ET_OK;
}

static et_status read_folders(et_job *job, const json_t *object, et_compile_request *request, et_error *error)
{
    const json_t *list = json_object_get(object, "include");
    const size_t count = json_is_array(list) ? json_array_size(list) : list != NULL;
    const char **folders = et_model_allocate(job->model, count + 1, sizeof *folders);
    if (!folders)
        return ET_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const json_t *folder = json_is_array(list) ? json_array_get(list, i) : list;
        if (!json_string_length(folder))
            return ET_FAIL(error, ET_ERROR_CONTENT, "'include' must be a folder, or a list of them");
        ET_TRY(et_model_path(job->model, job->path, json_string_value(folder), &folders[i], error));
    }
    request->include_folders = folders;
    request->include_folder_count = (int)count;
    return ET_OK;
}

/* A file's name, or an object with more to say. */
static et_status read_source(et_job *job, const json_t *value, et_compile_request *request, et_error *error)
{
    static const char *const keys[] = {"file", "source", "entry", "language", NULL};
    static const char *const languages[] = {"auto", "glsl", "hlsl", "spirv", NULL};
    const char *file = json_string_value(value);
    int language = ET_LANGUAGE_BY_FILE;
    if (!file) {
        ET_TRY(et_value_check_keys(value, keys, error));
        ET_TRY(et_json_string(value, "file", &file, error));
        ET_TRY(et_json_string(value, "source", &request->text, error));
        ET_TRY(et_json_string(value, "entry", &request->entry_point, error));
        ET_TRY(et_json_choice(value, "language", languages, &language, error));
    }
    request->language = (et_shader_language)language;
    if (file ? !*file : !request->text)
        return ET_FAIL(error, ET_ERROR_CONTENT, "a shader needs the name of its 'file', or its 'source'");
    return et_model_path(job->model, job->path, file ? file : et_stage_name(request->stage), &request->path,
                         error);
}

static et_status keep_shader(et_model *model, const et_compile_request *request, et_compiled_shader *compiled,
                             et_shader_code *code, et_error *error)
{
    *code = (et_shader_code){.words = compiled->words,
                             .word_count = compiled->word_count,
                             .entry_point = request->entry_point,
                             .path = request->path,
                             .has_transposed_matrices = compiled->language == ET_LANGUAGE_HLSL};
    compiled->words = NULL;
    ET_TRY(et_model_keep(model, (void *)code->words, error));
    for (int i = request->text ? 1 : 0; i < compiled->file_count; i++) {
        const char *path;
        ET_TRY(et_model_copy_text(model, compiled->files[i], strlen(compiled->files[i]), &path, error));
        ET_TRY(et_array_append(&model->paths, (const void *)&path, sizeof path, error));
    }
    const char *glsl = compiled->driver_text;
    return et_model_copy_text(model, glsl, glsl ? strlen(glsl) : 0, &code->glsl, error);
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    return json_object_get(a, key) == json_object_get(b, key) ||
           json_equal(json_object_get(a, key), json_object_get(b, key));
}

static et_shader_code *code_of(et_shader_draw *draw, et_shader_stage stage)
{
    return stage == ET_SHADER_VERTEX     ? &draw->vertex
           : stage == ET_SHADER_FRAGMENT ? &draw->fragment
                                         : &draw->compute;
}

/* One stage of one draw. */
typedef struct stage_source {
    et_compile_request request;   /* it has no path if there is nothing to compile */
    const et_shader_code *shared; /* an earlier draw's, which is the same; else NULL */
    et_compiled_shader compiled;
    et_status status;
    et_error error;
} stage_source;

/* Compiling takes longer than a small draw, and a chain often has one vertex shader, or one blur twice. */
static et_status request_shader(et_job *job, et_shader_draw *draws, size_t index, et_shader_stage stage,
                                stage_source *source, et_error *error)
{
    const char *key = et_stage_name(stage);
    const json_t *object = json_array_get(job->draws, index), *value = json_object_get(object, key);
    if (!value)
        return ET_OK;
    for (size_t i = 0; i < index; i++) {
        const json_t *earlier = json_array_get(job->draws, i);
        if (same_member(object, earlier, key) && same_member(object, earlier, "defines") &&
            same_member(object, earlier, "include")) {
            source->shared = code_of(&draws[i], stage);
            return ET_OK;
        }
    }
    source->request.stage = stage;
    ET_TRY(et_under_key(key, read_source(job, value, &source->request, error), error));
    ET_TRY(read_defines(job->model, object, &source->request, error));
    return read_folders(job, object, &source->request, error);
}

/* Most of a compiler's run is its start, so they run side by side. None starts after an earlier one has
 * failed. */
static void compile_all(stage_source *sources, int count, int threads)
{
    _Atomic int failed = count;
#pragma omp parallel for schedule(dynamic) num_threads(et_max(threads, 1))
    for (int i = 0; i < count; i++) {
        stage_source *source = &sources[i];
        if (source->request.path && i < failed)
            source->status = et_shader_compile(&source->request, &source->compiled, &source->error);
        if (source->status != ET_OK)
            failed = i;
    }
}

static et_status take_shader(et_model *model, stage_source *source, et_shader_code *code, et_error *error)
{
    if (source->status != ET_OK)
        return ET_FAIL(error, source->status, "%s", source->error.message);
    if (source->shared)
        *code = *source->shared;
    return source->request.path ? keep_shader(model, &source->request, &source->compiled, code, error)
                                : ET_OK;
}

static et_status read_options(const json_t *object, et_shader_draw *draw, et_error *error)
{
    size_t vertex_count = 0;
    ET_TRY(et_json_bool(object, "flip_y", &draw->flips_y, error));
    ET_TRY(et_json_bool(object, "half", &draw->is_all_half, error));
    ET_TRY(et_json_size(object, "vertex_count", &vertex_count, error));
    draw->vertex_count = vertex_count < INT_MAX ? (int)vertex_count : INT_MAX;
    const json_t *list = json_object_get(object, "workgroups");
    const size_t axes = json_array_size(list);
    for (size_t axis = 0; list && axis < 3; axis++) {
        const json_t *count = json_array_get(list, axis);
        if (axes < 1 || axes > 3 || (count && (!et_json_is_size(count) || json_real_value(count) < 1)))
            return ET_FAIL(error, ET_ERROR_CONTENT, "'workgroups' must list 1 to 3 whole numbers, from 1");
        draw->workgroups[axis] = !count                             ? 1
                                 : json_real_value(count) < INT_MAX ? (int)json_real_value(count)
                                                                    : INT_MAX;
    }
    return ET_OK;
}

/* A storage image may declare its format. A named target whose format nothing gives holds what the shader
 * writes, unrounded. */
static void choose_formats(const et_linked_draw *linked, et_shader_draw *draw)
{
    for (et_draw_target *target = draw->targets; target < draw->targets + ET_MAX_TARGETS; target++) {
        et_buffer buffer;
        if (!target->buffer)
            continue;
        const et_target_type type = et_target_type_of(linked, target);
        target->format = type.declared;
        if (type.declared || target->over || et_buffer_from_name(target->buffer, &buffer, NULL) == ET_OK)
            continue;
        const et_number_kind kind = type.scalar == ET_SCALAR_FLOAT ? ET_KIND_FLOAT
                                    : type.scalar == ET_SCALAR_INT ? ET_KIND_SINT
                                                                   : ET_KIND_UINT;
        target->format = et_format_find(kind, 32, type.channels);
    }
}

static void warn(void *model, __attribute__((unused)) const char *name, const char *message)
{
    et_model_warn(model, "%s", message);
}

static et_status read_with_shaders(et_job *job, const json_t *object, et_shader_draw *draw,
                                   et_linked_draw *linked, json_t *flagged, et_error *error)
{
    ET_TRY(et_draw_reflect(draw, linked, error));
    ET_TRY(et_draw_flagged_uniforms(job, linked, flagged, error));
    ET_TRY(et_draw_read_values(job, object, flagged, linked, draw, error));
    ET_TRY(et_shader_draw_validate(draw, error));
    ET_TRY(et_draw_link_images(linked, error));
    choose_formats(linked, draw);
    et_draw_report_strays(linked, warn, job->model);
    return ET_OK;
}

static et_status begin_draw(et_job *job, et_shader_draw *draws, size_t index,
                            stage_source sources[ET_STAGE_COUNT], et_error *error)
{
    json_t *object = json_array_get(job->draws, index);
    et_shader_draw *draw = &draws[index];
    ET_TRY(read_outline(job, json_array_get(et_job_section(job, "draws"), index), draw, error));
    ET_TRY(et_draw_apply_flags(job, et_draw_name(draw), object, error));
    ET_TRY(read_outline(job, object, draw, error));
    ET_TRY(read_options(object, draw, error));
    ET_TRY(et_draw_read_constants(job->model, object, draw, error));
    for (et_shader_stage stage = 0; stage <= ET_SHADER_COMPUTE; stage++)
        ET_TRY(request_shader(job, draws, index, stage, &sources[stage], error));
    return ET_OK;
}

static et_status finish_draw(et_job *job, const json_t *object, et_shader_draw *draw,
                             stage_source sources[ET_STAGE_COUNT], et_error *error)
{
    for (et_shader_stage stage = 0; stage <= ET_SHADER_COMPUTE; stage++)
        ET_TRY(take_shader(job->model, &sources[stage], code_of(draw, stage), error));
    et_linked_draw linked = {0};
    json_t *flagged = json_object();
    const et_status status = flagged ? read_with_shaders(job, object, draw, &linked, flagged, error)
                                     : (et_status)ET_OUT_OF_MEMORY(error);
    json_decref(flagged);
    et_linked_draw_release(&linked);
    return status;
}

static et_status read_draws(et_job *job, et_shader_draw *draws, size_t count, stage_source *sources,
                            et_error *error)
{
    for (size_t i = 0; i < count; i++)
        ET_TRY(under_draw(i, begin_draw(job, draws, i, sources + i * ET_STAGE_COUNT, error), error));
    compile_all(sources, (int)count * ET_STAGE_COUNT, job->load_threads);
    for (size_t i = 0; i < count; i++)
        ET_TRY(under_draw(
            i,
            finish_draw(job, json_array_get(job->draws, i), &draws[i], sources + i * ET_STAGE_COUNT, error),
            error));
    return et_settings_set_draws(&job->settings, draws, (int)count, error);
}

static et_status load_draws(et_job *job, et_error *error)
{
    const size_t count = json_array_size(et_job_section(job, "draws"));
    job->draws = json_deep_copy(et_job_section(job, "draws"));
    et_shader_draw *draws = et_model_allocate(job->model, count, sizeof *draws);
    stage_source *sources = calloc(count * ET_STAGE_COUNT, sizeof *sources);
    const et_status status = job->draws && draws && sources ? read_draws(job, draws, count, sources, error)
                                                            : (et_status)ET_OUT_OF_MEMORY(error);
    for (size_t i = 0; sources && i < count * ET_STAGE_COUNT; i++)
        et_compiled_shader_release(&sources[i].compiled);
    free(sources);
    return status;
}

et_status et_job_load_draws(et_job *job, et_error *error)
{
    if (json_array_size(et_job_section(job, "draws")))
        ET_TRY(et_under_key(job->path, load_draws(job, error), error));
    return et_job_check_draw_flags(job, error);
}
