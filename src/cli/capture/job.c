/* A recorded draw as a job. Only the members named here are taken from the capture, and every path and
 * buffer's name is made here, so that a capture cannot make a job read or write another file. */
#include "cli/capture/capture.h"

#include "base/fail.h"
#include "io/json.h"
#include "io/text/documents.h"
#include "shader/shader.h"

#include <etalon/draw.h>

#include <string.h>

/* Members that a job has as the capture does. NULL ends each list. */
static const char *const draw_keys[] = {"vertex_count", "workgroups", "flip_y", "constants", NULL};
static const char *const sampler_keys[] = {"filter",   "min_filter", "mag_filter", "mip_filter",
                                           "wrap_u",   "wrap_v",     "border",     "compare",
                                           "lod_bias", "min_lod",    "max_lod",    NULL};
static const char *const target_keys[] = {"blend", "blend_equation", "blend_color", "color_mask", NULL};

enum {
    FILE_NAME_BYTES = 256
};

typedef struct job_writer {
    const et_capture *capture;
    const json_t *record;
    const char *stem;
    et_bundle *bundle;
    json_t *job, *draw;
    et_error *error;
} job_writer;

/* Takes over `value`; NULL is out of memory. */
static et_status set(const job_writer *writer, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 ? ET_OK : ET_OUT_OF_MEMORY(writer->error);
}

/* The member that is an object, which is made if need be. NULL if memory ran out. */
static json_t *section(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        (void)json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static et_status copy_members(const job_writer *writer, const json_t *from, const char *const *keys,
                              json_t *to)
{
    for (; *keys; keys++)
        if (json_object_get(from, *keys))
            ET_TRY(set(writer, to, *keys, json_incref(json_object_get(from, *keys))));
    return ET_OK;
}

/* Writes STEM.SUFFIX, and gives its name to the member. */
static et_status add_file(const job_writer *writer, et_span bytes, const char *suffix, json_t *object,
                          const char *key)
{
    char name[FILE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s.%s", writer->stem, suffix);
    ET_TRY(et_bundle_add_bytes(writer->bundle, name, bytes.data, bytes.size, writer->error));
    return set(writer, object, key, json_string(name));
}

static et_status find_file(const job_writer *writer, const json_t *number, const char *kind,
                           et_captured_file *file)
{
    ET_TRY(et_capture_file(writer->capture, number, file, writer->error));
    if (strcmp(file->kind, kind) != 0)
        return ET_FAIL(writer->error, ET_ERROR_CONTENT, "a file of the kind '%.100s' stands for its %s",
                       file->kind, kind);
    return ET_OK;
}

/* Supplies the image as a buffer, whose name starts with `wanted`, and adds that name to `names`. */
static et_status add_image(const job_writer *writer, const json_t *number, const char *wanted, json_t *names)
{
    et_captured_file file;
    ET_TRY(find_file(writer, number, "image", &file));
    json_t *in = section(writer->job, "in");
    if (json_object_size(in) == ET_MAX_NAMED_BUFFERS)
        return ET_FAIL(writer->error, ET_ERROR_LIMIT, "it has more than %d images", ET_MAX_NAMED_BUFFERS);
    char buffer[ET_MAX_NAME_BYTES], suffix[ET_MAX_NAME_BYTES + sizeof ".raw"];
    et_buffer built_in;
    (void)snprintf(buffer, sizeof buffer, "%s", wanted);
    for (int i = 1; json_object_get(in, buffer) || et_buffer_from_name(buffer, &built_in, NULL) == ET_OK; i++)
        (void)snprintf(buffer, sizeof buffer, "%s_%d", wanted, i);
    (void)snprintf(suffix, sizeof suffix, "%s.raw", buffer);
    ET_TRY(add_file(writer, file.bytes, suffix, in, buffer));
    ET_TRY(set(writer, section(writer->job, "format"), buffer,
               json_string(et_format_describe(file.image.format)->name)));
    ET_TRY(set(writer, section(section(writer->job, "file"), buffer), "size",
               json_sprintf("%dx%d", file.image.width, file.image.height)));
    return json_array_append_new(names, json_string(buffer)) == 0 ? ET_OK : ET_OUT_OF_MEMORY(writer->error);
}

/* Sets the member to the buffer of an image, or to those of a list of mip levels. */
static et_status add_images(const job_writer *writer, const json_t *numbers, const char *wanted,
                            json_t *object, const char *key)
{
    json_t *names = json_array();
    ET_TRY(set(writer, object, key, names));
    if (!json_is_array(numbers))
        ET_TRY(add_image(writer, numbers, wanted, names));
    for (size_t level = 0; level < json_array_size(numbers); level++)
        ET_TRY(add_image(writer, json_array_get(numbers, level), wanted, names));
    return json_array_size(names) == 1 ? set(writer, object, key, json_incref(json_array_get(names, 0)))
                                       : ET_OK;
}

static et_status add_shaders(const job_writer *writer)
{
    for (et_shader_stage stage = 0; stage <= ET_SHADER_COMPUTE; stage++) {
        const char *key = et_stage_name(stage);
        const json_t *number = json_object_get(writer->record, key);
        if (!number)
            continue;
        et_captured_file file;
        ET_TRY(et_capture_file(writer->capture, number, &file, writer->error));
        const bool is_spirv = strcmp(file.kind, "spirv") == 0;
        ET_TRY(find_file(writer, number, is_spirv ? "spirv" : "glsl", &file));
        char suffix[sizeof "frag.spv"];
        (void)snprintf(suffix, sizeof suffix, "%s%s", et_stage_extension(stage), is_spirv ? ".spv" : "");
        json_t *holder = file.entry ? section(writer->draw, key) : writer->draw;
        ET_TRY(add_file(writer, file.bytes, suffix, holder, file.entry ? "file" : key));
        if (file.entry)
            ET_TRY(set(writer, holder, "entry", json_string(file.entry)));
    }
    return ET_OK;
}

/* In a job, any other text would be a path. */
static bool holds_only_numbers(const json_t *value)
{
    const char *text = json_string_value(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!holds_only_numbers(json_array_get(value, i)))
            return false;
    return text ? strcmp(text, "inf") == 0 || strcmp(text, "-inf") == 0 || strcmp(text, "nan") == 0
                : !json_is_object(value);
}

static et_status add_lists(const job_writer *writer, const char *key)
{
    const char *name;
    json_t *list;
    json_object_foreach (json_object_get(writer->record, key), name, list) {
        if (!json_is_array(list) || !holds_only_numbers(list))
            return ET_FAIL(writer->error, ET_ERROR_CONTENT, "%.100s in its %s is not a list of numbers", name,
                           key);
        ET_TRY(set(writer, section(writer->draw, key), name, json_incref(list)));
    }
    return ET_OK;
}

static et_status add_blocks(const job_writer *writer)
{
    const char *name;
    json_t *number;
    json_object_foreach (json_object_get(writer->record, "blocks"), name, number) {
        et_captured_file file;
        ET_TRY(find_file(writer, number, "block", &file));
        json_t *blocks = section(writer->draw, "blocks");
        char suffix[FILE_NAME_BYTES / 2];
        (void)snprintf(suffix, sizeof suffix, "block%zu.bin", json_object_size(blocks));
        ET_TRY(add_file(writer, file.bytes, suffix, blocks, name));
    }
    return ET_OK;
}

static et_status add_textures(const job_writer *writer)
{
    const char *name;
    json_t *recorded;
    json_object_foreach (json_object_get(writer->record, "textures"), name, recorded) {
        json_t *texture = section(section(writer->draw, "textures"), name);
        char plain[ET_PLAIN_NAME_BYTES], wanted[ET_PLAIN_NAME_BYTES + sizeof "in_"];
        et_plain_name(name, plain);
        (void)snprintf(wanted, sizeof wanted, "in_%s", plain);
        const json_t *levels = json_object_get(recorded, "levels");
        if (levels)
            ET_TRY(add_images(writer, levels, wanted, texture,
                              json_array_size(levels) > 1 ? "levels" : "buffer"));
        ET_TRY(copy_members(writer, recorded, sampler_keys, texture));
    }
    return ET_OK;
}

static et_status add_samplers(const job_writer *writer)
{
    const char *name;
    json_t *recorded;
    json_object_foreach (json_object_get(writer->record, "samplers"), name, recorded)
        ET_TRY(
            copy_members(writer, recorded, sampler_keys, section(section(writer->draw, "samplers"), name)));
    return ET_OK;
}

static et_status add_target(const job_writer *writer, const json_t *recorded, json_t *target)
{
    ET_TRY(add_images(writer, json_object_get(recorded, "image"), "result", target,
                      target == writer->draw ? "target" : "buffer"));
    if (json_object_get(recorded, "over"))
        ET_TRY(add_images(writer, json_object_get(recorded, "over"), "before", target, "over"));
    return copy_members(writer, recorded, target_keys, target);
}

static et_status add_targets(const job_writer *writer)
{
    const json_t *recorded = json_object_get(writer->record, "targets");
    const size_t count = json_array_size(recorded);
    if (count < 1 || count > ET_MAX_TARGETS)
        return ET_FAIL(writer->error, ET_ERROR_CONTENT, "it must have 1 to %d targets", ET_MAX_TARGETS);
    const bool is_by_name = json_object_get(json_array_get(recorded, count - 1), "output") != NULL;
    if (count == 1 && !is_by_name)
        return add_target(writer, json_array_get(recorded, 0), writer->draw);
    json_t *targets = is_by_name ? json_object() : json_array();
    ET_TRY(set(writer, writer->draw, "targets", targets));
    for (size_t i = 0; i < count; i++) {
        const json_t *each = json_array_get(recorded, i);
        const char *output = json_string_value(json_object_get(each, "output"));
        if (is_by_name && !output)
            return ET_FAIL(writer->error, ET_ERROR_CONTENT, "only some of its targets name their output");
        json_t *target = json_is_null(each) ? json_null() : json_object();
        if (is_by_name ? json_object_set_new(targets, output, target)
                       : json_array_append_new(targets, target))
            return ET_OUT_OF_MEMORY(writer->error);
        if (!json_is_null(each))
            ET_TRY(add_target(writer, each, target));
    }
    return ET_OK;
}

static et_status write_job(const job_writer *writer)
{
    ET_TRY(add_shaders(writer));
    ET_TRY(copy_members(writer, writer->record, draw_keys, writer->draw));
    ET_TRY(add_lists(writer, "attributes"));
    ET_TRY(add_lists(writer, "uniforms"));
    ET_TRY(add_blocks(writer));
    ET_TRY(add_textures(writer));
    ET_TRY(add_samplers(writer));
    ET_TRY(add_targets(writer));
    const char *depth_range = NULL;
    ET_TRY(et_json_string(writer->record, "depth_range", &depth_range, writer->error));
    if (depth_range)
        ET_TRY(set(writer, section(writer->job, "depth"), "range", json_string(depth_range)));
    char name[FILE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s.json", writer->stem);
    et_path path;
    ET_TRY(et_bundle_claim(writer->bundle, name, &path, writer->error));
    return et_outputs_add_job(writer->bundle->outputs, path.text, writer->job, writer->error);
}

et_status et_capture_write_job(const et_capture *capture, const et_captured_draw *draw, const char *stem,
                               et_bundle *bundle, et_error *error)
{
    job_writer writer = {capture, draw->record, stem, bundle, .error = error};
    writer.job = json_pack("{s:s, s:[{}]}", "preset", capture->preset, "draws");
    if (!writer.job)
        return ET_OUT_OF_MEMORY(error);
    writer.draw = json_array_get(json_object_get(writer.job, "draws"), 0);
    const et_status status = write_job(&writer);
    json_decref(writer.job);
    return status;
}
