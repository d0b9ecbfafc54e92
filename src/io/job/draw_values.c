/* The numbers that a job gives a draw: uniforms, blocks, specialisation constants and attributes. */
#include "io/job/draws.h"

#include "base/text.h"
#include "io/image/codec.h"
#include "io/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BLOCK_BYTES = 1 << 24,
    MAX_NAME_BYTES = 256,
    MAX_DEPTH = 3 /* of arrays: matrices, their rows, and numbers */
};

typedef struct value_reader {
    et_model *model;
    const char *beside; /* the file that paths are relative to */
    const et_linked_draw *shaders;
    et_array items; /* of et_uniform_value */
} value_reader;

typedef struct numbers {
    const double *values;
    int count;
    int columns; /* of each row; 0 for a flat list */
} numbers;

/* JSON has no infinity and no NaN, so those are text. */
static bool read_number(const json_t *value, double *number)
{
    const char *text = json_string_value(value);
    *number = json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
    if (text && (strcmp(text, "inf") == 0 || strcmp(text, "-inf") == 0 || strcmp(text, "nan") == 0))
        *number = strtod(text, NULL);
    return json_is_number(value) || json_is_boolean(value) || !isfinite(*number);
}

static et_status collect(const json_t *value, int depth, et_array *found, int *columns, et_error *error)
{
    double number;
    if (read_number(value, &number))
        return et_array_append(found, &number, sizeof number, error);
    const size_t length = json_array_size(value);
    if (length == 0 || depth == MAX_DEPTH || length > ET_MAX_SHADER_SCALARS ||
        found->count > ET_MAX_SHADER_SCALARS)
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "expected a number, true, false, a list of up to %d of those, or rows of them",
                       ET_MAX_SHADER_SCALARS);
    const bool is_nested = json_is_array(json_array_get(value, 0));
    if (depth > 0 && !is_nested && !*columns)
        *columns = (int)length;
    for (size_t i = 0; i < length; i++) {
        if (json_is_array(json_array_get(value, i)) != is_nested ||
            (depth > 0 && !is_nested && (size_t)*columns != length))
            return ET_FAIL(error, ET_ERROR_CONTENT, "the rows differ in length");
        ET_TRY(collect(json_array_get(value, i), depth + 1, found, columns, error));
    }
    return ET_OK;
}

static et_status read_numbers(et_model *model, const json_t *value, numbers *read, et_error *error)
{
    et_array found = {0};
    *read = (numbers){0};
    const et_status status = collect(value, 0, &found, &read->columns, error);
    read->values = ET_ITEMS(double, found);
    read->count = (int)found.count;
    const et_status kept = et_model_keep_array(model, &found, status == ET_OK ? error : NULL);
    return status == ET_OK ? kept : status;
}

static et_status read_table(const value_reader *reader, const char *file, const et_setting_info *shape,
                            numbers *read, et_error *error)
{
    const char *path;
    ET_TRY(et_model_path(reader->model, reader->beside, file, &path, error));
    ET_TRY(et_array_append(&reader->model->paths, (const void *)&path, sizeof path, error));
    et_bytes floats;
    ET_TRY(et_table_read(path, shape, &floats, error));
    const size_t count = floats.size / sizeof(float);
    double *values = et_model_allocate(reader->model, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = (double)((const float *)(const void *)floats.data)[i];
    et_bytes_release(&floats);
    *read = (numbers){values, (int)count, shape->columns};
    return values ? ET_OK : ET_OUT_OF_MEMORY(error);
}

/* The shape of the table that the uniform of this name takes; it has no columns if there is no such uniform.
 */
static et_setting_info table_shape(const et_linked_draw *shaders, const char *name, const char *key)
{
    for (const et_linked_stage *stage = shaders->stages; stage < shaders->stages + ET_STAGE_COUNT; stage++) {
        const et_shader_variable *uniform = stage->shader ? et_next_uniform(stage->shader, name, NULL) : NULL;
        if (!uniform)
            continue;
        const int columns =
            uniform->columns > 1 && !stage->code->has_transposed_matrices ? uniform->columns : uniform->rows;
        const int rows = et_variable_scalars(uniform) / columns;
        return (et_setting_info){
            .key = key, .columns = columns, .min = uniform->columns > 1 ? rows : 1, .max = rows};
    }
    return (et_setting_info){.key = key};
}

/* A text such as "camera.projection" is no file's name, unless it has a table's extension. */
static et_status find_source(const char *text, et_uniform_source *source, et_error *error)
{
    static const char *const extensions[] = {".txt", ".csv", ".json", ".npy", ".bin", ".raw", NULL};
    const char *nearest = NULL;
    for (*source = ET_UNIFORM_VIEW; *source < ET_UNIFORM_SOURCE_COUNT; ++*source) {
        const char *name = et_uniform_source_name(*source);
        if (strcmp(text, name) == 0)
            return ET_OK;
        if (strncmp(text, name, strcspn(name, ".") + 1) == 0)
            nearest = et_nearer_name(text, nearest, name);
    }
    *source = ET_UNIFORM_GIVEN;
    if (!nearest || et_path_has_extension_among(text, extensions))
        return ET_OK;
    return ET_FAIL(error, ET_ERROR_ARGUMENT, "unknown value '%.200s'; the nearest is '%s'", text, nearest);
}

static et_status read_leaf(const value_reader *reader, const json_t *value, et_uniform_value *uniform,
                           et_error *error)
{
    static const double unread = 0;
    char key[MAX_NAME_BYTES + sizeof "uniform."];
    (void)snprintf(key, sizeof key, "uniform.%s", uniform->name);
    const et_setting_info shape = table_shape(reader->shaders, uniform->name, key);
    double number;
    const char *text = read_number(value, &number) ? NULL : json_string_value(value);
    if (text)
        ET_TRY(find_source(text, &uniform->source, error));
    numbers read = {&unread, 1, 0};
    if (!text)
        ET_TRY(read_numbers(reader->model, value, &read, error));
    else if (uniform->source == ET_UNIFORM_GIVEN && shape.columns)
        ET_TRY(read_table(reader, text, &shape, &read, error));
    if (read.columns && shape.columns && read.columns != shape.columns)
        return ET_FAIL(error, ET_ERROR_CONTENT, "the rows have %d numbers, and the shader's have %d",
                       read.columns, shape.columns);
    /* A dump holds columns, and the reader of tables turns only a lone mat4 into rows. */
    const et_codec *codec = text ? et_codec_of_path(text) : NULL;
    const bool holds_columns = codec && codec->kind == ET_FILE_RAW && !et_table_is_matrix(&shape);
    uniform->values = read.values;
    uniform->count = read.count;
    uniform->is_row_by_row = read.columns && !holds_columns;
    return ET_OK;
}

static et_status read_uniform(value_reader *reader, const char *name, const json_t *value, et_error *error);

/* A struct is an object, so `name` is empty for the uniforms themselves. */
static et_status read_members(value_reader *reader, const char *name, const json_t *value, et_error *error)
{
    char inner[MAX_NAME_BYTES + 1];
    ET_EACH_MEMBER (at, value) {
        (void)snprintf(inner, sizeof inner, "%s%s%s", name, *name ? "." : "", json_object_iter_key(at));
        ET_TRY(read_uniform(reader, inner, json_object_iter_value(at), error));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        (void)snprintf(inner, sizeof inner, "%s[%zu]", name, i);
        ET_TRY(read_uniform(reader, inner, json_array_get(value, i), error));
    }
    return ET_OK;
}

static et_status read_uniform(value_reader *reader, const char *name, const json_t *value, et_error *error)
{
    if (!*name || strlen(name) >= MAX_NAME_BYTES || reader->items.count == ET_MAX_BINDINGS)
        return ET_FAIL(error, ET_ERROR_LIMIT, "a draw has up to %d uniforms, with names of 1 to %d bytes",
                       ET_MAX_BINDINGS, MAX_NAME_BYTES - 1);
    if (json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0))
        return ET_OK;
    if (json_is_object(value) || json_is_object(json_array_get(value, 0)))
        return read_members(reader, name, value, error);
    et_uniform_value uniform = {0};
    ET_TRY(et_model_copy_text(reader->model, name, strlen(name), &uniform.name, error));
    const et_status status = read_leaf(reader, value, &uniform, error);
    if (status != ET_OK)
        et_error_prefix(error, "uniform %s", name);
    return status == ET_OK ? et_array_append(&reader->items, &uniform, sizeof uniform, error) : status;
}

static et_status read_uniforms(value_reader *reader, const json_t *object, const json_t *flags,
                               et_shader_draw *draw, et_error *error)
{
    const json_t *uniforms;
    ET_TRY(et_value_object(object, "uniforms", &uniforms, error));
    value_reader of_all = *reader;
    et_status status = read_members(&of_all, "", uniforms, error);
    of_all.beside = "";
    if (status == ET_OK)
        status = read_members(&of_all, "", flags, error);
    draw->uniforms = ET_ITEMS(et_uniform_value, of_all.items);
    draw->uniform_count = (int)of_all.items.count;
    const et_status kept = et_model_keep_array(reader->model, &of_all.items, status == ET_OK ? error : NULL);
    return status == ET_OK ? kept : status;
}

static et_status read_hex(et_model *model, const char *text, et_uniform_block *block, et_error *error)
{
    const size_t digits = strlen(text);
    if (digits % 2 != 0 || strspn(text, "0123456789abcdefABCDEF") != digits)
        return ET_FAIL(error, ET_ERROR_CONTENT, "'hex' must hold two hexadecimal digits for each byte");
    uint8_t *bytes = et_model_allocate(model, digits / 2 + 1, 1);
    if (!bytes)
        return ET_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < digits / 2; i++)
        bytes[i] = (uint8_t)strtoul((const char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    block->bytes = bytes;
    block->size = digits / 2;
    return ET_OK;
}

static et_status read_block(const value_reader *reader, const json_t *value, et_uniform_block *block,
                            et_error *error)
{
    const char *hex = json_string_value(json_object_get(value, "hex")), *path;
    if (hex && json_object_size(value) == 1)
        return read_hex(reader->model, hex, block, error);
    if (!json_string_length(value))
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "a block is the name of a file of its bytes, or {\"hex\": \"...\"}");
    et_span bytes;
    ET_TRY(et_model_path(reader->model, reader->beside, json_string_value(value), &path, error));
    ET_TRY(et_model_read_file(reader->model, path, MAX_BLOCK_BYTES, &bytes, error));
    et_model_note_reach(reader->model, path);
    block->bytes = bytes.data;
    block->size = bytes.size;
    return et_model_keep(reader->model, (void *)bytes.data, error);
}

static et_status read_blocks(const value_reader *reader, const json_t *object, et_shader_draw *draw,
                             et_error *error)
{
    const int most_blocks = 64;
    const json_t *members;
    ET_TRY(et_value_object(object, "blocks", &members, error));
    if (json_object_size(members) > (size_t)most_blocks)
        return ET_FAIL(error, ET_ERROR_LIMIT, "a draw has up to %d blocks", most_blocks);
    et_uniform_block *blocks =
        et_model_allocate(reader->model, json_object_size(members) + 1, sizeof *blocks);
    if (!blocks)
        return ET_OUT_OF_MEMORY(error);
    draw->blocks = blocks;
    ET_EACH_MEMBER (at, members) {
        et_uniform_block *block = &blocks[draw->block_count++];
        block->name = json_object_iter_key(at);
        ET_TRY(
            et_under_key(block->name, read_block(reader, json_object_iter_value(at), block, error), error));
    }
    return ET_OK;
}

static et_status read_attribute(et_model *model, const json_t *value, et_attribute *attribute,
                                et_shader_draw *draw, et_error *error)
{
    numbers read;
    ET_TRY(read_numbers(model, value, &read, error));
    if (!read.columns)
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "an attribute has a row for each vertex, as in [[0, 0], [2, 0], [0, 2]]");
    const int rows = read.count / read.columns;
    if (draw->vertex_count && draw->vertex_count != rows)
        return ET_FAIL(error, ET_ERROR_CONTENT, "there are %d rows for %d vertices", rows,
                       draw->vertex_count);
    draw->vertex_count = rows;
    attribute->values = read.values;
    attribute->components = read.columns;
    return ET_OK;
}

static et_status read_attributes(et_model *model, const json_t *object, et_shader_draw *draw, et_error *error)
{
    const json_t *members;
    ET_TRY(et_value_object(object, "attributes", &members, error));
    et_attribute *attributes = et_model_allocate(model, json_object_size(members) + 1, sizeof *attributes);
    if (!attributes)
        return ET_OUT_OF_MEMORY(error);
    draw->attributes = attributes;
    ET_EACH_MEMBER (at, members) {
        et_attribute *attribute = &attributes[draw->attribute_count++];
        attribute->name = json_object_iter_key(at);
        ET_TRY(et_under_key(attribute->name,
                            read_attribute(model, json_object_iter_value(at), attribute, draw, error),
                            error));
    }
    return ET_OK;
}

et_status et_draw_read_values(et_job *job, const json_t *object, const json_t *flags,
                              const et_linked_draw *shaders, et_shader_draw *draw, et_error *error)
{
    value_reader reader = {.model = job->model, .beside = job->path, .shaders = shaders};
    ET_TRY(read_blocks(&reader, object, draw, error));
    ET_TRY(read_uniforms(&reader, object, flags, draw, error));
    return read_attributes(job->model, object, draw, error);
}

et_status et_draw_read_constants(et_model *model, const json_t *object, et_shader_draw *draw, et_error *error)
{
    const json_t *members;
    ET_TRY(et_value_object(object, "constants", &members, error));
    et_specialisation *constants = et_model_allocate(model, json_object_size(members) + 1, sizeof *constants);
    if (!constants)
        return ET_OUT_OF_MEMORY(error);
    draw->specialisations = constants;
    ET_EACH_MEMBER (at, members) {
        et_specialisation *constant = &constants[draw->specialisation_count++];
        constant->name = json_object_iter_key(at);
        if (!read_number(json_object_iter_value(at), &constant->value))
            return ET_FAIL(error, ET_ERROR_CONTENT, "the constant %.200s must be a number, true or false",
                           constant->name);
    }
    return ET_OK;
}
