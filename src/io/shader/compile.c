#include "io/shader/compile.h"

#include "io/shader/dialect.h"
#include "io/shader/restore.h"
#include "io/shader/text.h"
#include "io/shader/tools.h"

#include <stdlib.h>

#define INPUT_PATH (ET_TOOL_FOLDER "0")
/* With line numbers, no optimiser, and a binding and a location for whatever lacks one. */
#define SPIRV_OPTIONS "-g", "-Od", "--amb", "--aml", "-o", (ET_PRODUCT_PATH)

/* All that a compilation holds, so that it is released in one place. */
typedef struct compilation {
    const et_compile_request *request;
    et_bytes file, module;
    et_sources sources;
    et_tool_run preprocessed, run;
    et_dialect dialect;
    et_error *error;
} compilation;

static et_status run_tool(compilation *all, const et_tool_call *call, et_tool_run *run)
{
    const et_status status = et_tool_run_on(call, run, all->error);
    if (status != ET_OK)
        et_error_prefix(all->error, "%s", all->request->path);
    return status;
}

/* NULL follows the last option. */
static et_status run_glslang(compilation *all, const char *const *options, const et_bytes *input,
                             et_tool_run *run)
{
    const char *arguments[24] = {"glslangValidator", "-S", et_stage_extension(all->request->stage),
                                 INPUT_PATH};
    for (int i = 0; options[i]; i++)
        arguments[4 + i] = options[i];
    const et_tool_call call = {arguments,           "glslang-tools",    et_bytes_span(input),
                               all->sources.copies, all->sources.count, false};
    ET_TRY(run_tool(all, &call, run));
    if (run->succeeded)
        return ET_OK;
    const et_bytes *log = run->errors.size > 0 ? &run->errors : &run->output;
    return et_sources_fail(&all->sources, (const char *)log->data, all->error);
}

static et_status compile_glsl(compilation *all)
{
    const et_shader_stage stage = all->request->stage;
    /* -r: as drivers do, it allows a backslash to continue a line in any version. */
    ET_TRY(run_glslang(all, (const char *[]){"-E", "-r", NULL}, &all->sources.root, &all->preprocessed));
    const et_status status = et_dialect_translate((const char *)all->preprocessed.output.data,
                                                  all->sources.version, stage, &all->dialect, all->error);
    if (status != ET_OK) {
        et_error_prefix(all->error, "%s", all->request->path);
        return status;
    }
    const char *const opengl[] = {SPIRV_OPTIONS, "-G", NULL};
    const char *const vulkan[] = {SPIRV_OPTIONS, "--target-env", "vulkan1.1", NULL};
    ET_TRY(run_glslang(all, all->dialect.is_for_vulkan ? vulkan : opengl, &all->dialect.text, &all->run));
    return et_module_restore(et_bytes_span(&all->run.product), &all->sources, stage, &all->dialect.located,
                             &all->module, all->error);
}

static et_status compile_hlsl(compilation *all)
{
    const char *entry = all->request->entry_point ? all->request->entry_point : "main";
    const char *const options[] = {SPIRV_OPTIONS, "-V", "-D", "--hlsl-dx-position-w", "-e", entry, NULL};
    const et_status status = run_glslang(all, options, &all->sources.root, &all->run);
    /* glslang only warns of this. */
    if (all->run.output.data && strstr((const char *)all->run.output.data, "Entry point not found"))
        return ET_FAIL(all->error, ET_ERROR_CONTENT, "%s: it has no function %.100s: name its entry point",
                       all->request->path, entry);
    ET_TRY(status);
    return et_module_restore(et_bytes_span(&all->run.product), &all->sources, all->request->stage, NULL,
                             &all->module, all->error);
}

/* Etalon reads a block by its offsets whatever they are, and takes HLSL as its compiler leaves it. */
static et_status validate(compilation *all, et_span module)
{
    const char *const arguments[] = {"spirv-val", "--skip-block-layout", "--before-hlsl-legalization",
                                     INPUT_PATH, NULL};
    if (all->request->define_count > 0)
        return ET_FAIL(all->error, ET_ERROR_ARGUMENT, "%s: it is SPIR-V, which has no macros to define",
                       all->request->path);
    ET_TRY(run_tool(all, &(et_tool_call){arguments, "spirv-tools", module, NULL, 0, false}, &all->run));
    const char *log = (const char *)all->run.errors.data;
    log += strncmp(log, "error: ", strlen("error: ")) == 0 ? strlen("error: ") : 0;
    if (!all->run.succeeded)
        return ET_FAIL(all->error, ET_ERROR_CONTENT, "%s: it is not valid SPIR-V: %.*s", all->request->path,
                       (int)strcspn(log, "\n"), log);
    return et_bytes_append(&all->module, module.data, module.size, all->error);
}

static et_status find_language(const compilation *all, et_span file, et_shader_language *language)
{
    const char *path = all->request->path;
    *language = all->request->language;
    if (*language != ET_LANGUAGE_BY_FILE)
        return ET_OK;
    if (et_span_starts_with(file, "\x03\x02\x23\x07") || et_path_has_extension(path, ".spv"))
        *language = ET_LANGUAGE_SPIRV;
    else if (et_path_has_extension_among(path,
                                         (const char *[]){".hlsl", ".hlsli", ".fx", ".fxh", ".usf", NULL}))
        *language = ET_LANGUAGE_HLSL;
    else if (et_path_has_extension_among(path, (const char *[]){".wgsl", ".slang", ".metal", NULL}) ||
             et_span_starts_with(file, "DXBC"))
        return ET_FAIL(
            all->error, ET_ERROR_UNSUPPORTED,
            "%s: Etalon takes GLSL, HLSL and SPIR-V. Make SPIR-V with the language's own compiler, "
            "such as naga, slangc or dxc",
            path);
    else
        *language = ET_LANGUAGE_GLSL;
    return ET_OK;
}

static et_status hand_over(compilation *all, et_compiled_shader *shader)
{
    const int count = all->sources.count > 0 ? all->sources.count : 1;
    shader->files = (char **)calloc((size_t)count, sizeof *shader->files);
    if (!shader->files)
        return ET_OUT_OF_MEMORY(all->error);
    for (; shader->file_count < count; shader->file_count++) {
        const int i = shader->file_count;
        shader->files[i] = strdup(i == 0 ? all->request->path : all->sources.paths[i]);
        if (!shader->files[i])
            return ET_OUT_OF_MEMORY(all->error);
    }
    shader->words = (uint32_t *)(void *)all->module.data;
    shader->word_count = all->module.size / sizeof(uint32_t);
    shader->driver_text = (char *)all->dialect.driver_text.data;
    all->module = all->dialect.driver_text = (et_bytes){0};
    return ET_OK;
}

static et_status compile(compilation *all, et_compiled_shader *shader)
{
    const et_compile_request *request = all->request;
    if (request->text)
        ET_TRY(et_bytes_append(&all->file, request->text, strlen(request->text), all->error));
    else
        ET_TRY(et_file_read_regular(request->path, ET_MAX_SHADER_WORDS * sizeof(uint32_t), &all->file,
                                    all->error));
    const et_span file = et_bytes_span(&all->file);
    ET_TRY(find_language(all, file, &shader->language));
    if (shader->language == ET_LANGUAGE_SPIRV) {
        ET_TRY(validate(all, file));
    } else {
        const bool is_hlsl = shader->language == ET_LANGUAGE_HLSL;
        ET_TRY(et_sources_gather(request, is_hlsl, file, &all->sources, all->error));
        ET_TRY(is_hlsl ? compile_hlsl(all) : compile_glsl(all));
    }
    return hand_over(all, shader);
}

et_status et_shader_compile(const et_compile_request *request, et_compiled_shader *shader, et_error *error)
{
    *shader = (et_compiled_shader){0};
    compilation all = {.request = request, .error = error};
    const et_status status = compile(&all, shader);
    et_bytes_release(&all.file);
    et_bytes_release(&all.module);
    et_sources_release(&all.sources);
    et_tool_run_release(&all.preprocessed);
    et_tool_run_release(&all.run);
    et_dialect_release(&all.dialect);
    if (status != ET_OK)
        et_compiled_shader_release(shader);
    return status;
}

void et_compiled_shader_release(et_compiled_shader *shader)
{
    for (int i = 0; i < shader->file_count; i++)
        free(shader->files[i]);
    free((void *)shader->files);
    free(shader->words);
    free(shader->driver_text);
    *shader = (et_compiled_shader){0};
}
