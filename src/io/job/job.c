/* The public interface of jobs. */
#include "io/job/draws.h"

#include "base/float_mode.h"
#include "base/text.h"
#include "check/geometry/geometry.h"
#include "frame/plan.h"
#include "io/image/in_memory.h"
#include "io/reach.h"
#include "settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

et_status et_job_create(et_job **job, et_error *error)
{
    ET_REQUIRE(error, job);
    et_job *created = *job = calloc(1, sizeof **job);
    if (!created)
        return ET_OUT_OF_MEMORY(error);
    et_settings_init(&created->settings);
    (void)et_settings_resolve(&created->settings, NULL); /* they stay so, and the defaults are valid */
    created->flags = json_object();
    created->draw_flags = json_object();
    if (created->flags && created->draw_flags && et_model_create(&created->model, error) == ET_OK)
        return ET_OK;
    et_job_destroy(created);
    *job = NULL;
    return ET_OUT_OF_MEMORY(error);
}

void et_job_destroy(et_job *job)
{
    if (!job)
        return;
    ET_EACH_BUFFER (buffer, et_images_present(&job->result.supplied) & ~job->borrowed)
        et_image_free(&job->result.supplied.of[buffer]);
    et_image_free(&job->mask);
    et_settings_release(&job->settings);
    et_model_destroy(job->model);
    json_decref(job->flags);
    json_decref(job->draw_flags);
    json_decref(job->draws);
    json_decref(job->root);
    free(job);
}

static et_status keep_path(et_job *job, const char *path, const char **kept, et_error *error)
{
    if (!*path)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "a file's name is empty");
    const char *copy;
    ET_TRY(et_model_copy_text(job->model, path, strlen(path), &copy, error));
    *kept = copy;
    return ET_OK;
}

et_status et_job_open(et_job *job, const char *path, et_error *error)
{
    ET_REQUIRE(error, job, path);
    const bool is_job = et_path_has_extension(path, ".json");
    if (is_job ? job->path != NULL : job->mesh_was_opened)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s: there is already a %s", path,
                       is_job ? "job" : "mesh; list several as the objects of a job");
    if (!is_job) {
        job->mesh_was_opened = true;
        return keep_path(job, path, &job->mesh, error);
    }
    et_span text;
    ET_TRY(keep_path(job, path, &path, error));
    ET_TRY(et_model_read_file(job->model, path, ET_MAX_JOB_BYTES, &text, error));
    const et_status status = et_job_parse(job, path, text, error);
    free((void *)text.data);
    return status;
}

et_status et_job_open_text(et_job *job, const char *text, const char *path, et_error *error)
{
    ET_REQUIRE(error, job, text, path);
    if (job->path)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s: there is already a job", path);
    if (strlen(text) > ET_MAX_JOB_BYTES)
        return ET_FAIL(error, ET_ERROR_LIMIT, "the job is past the limit of %d MiB", ET_MAX_JOB_BYTES >> 20);
    ET_TRY(keep_path(job, path, &path, error));
    return et_job_parse(job, path, (et_span){(const uint8_t *)text, strlen(text)}, error);
}

/* A table is a file unless it is none, or starts as a list of numbers. */
static bool names_file(const char *value)
{
    ET_C_LOCALE_SCOPE();
    char *end;
    (void)strtod(value, &end);
    const char after = end[strspn(end, " \t\r\n")];
    return after != '\0' && !(after == ',' && end != value) && strcasecmp(value, "none") != 0;
}

et_status et_job_set_text(et_job *job, et_settings *settings, const char *beside, const char *key,
                          const char *value, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    et_setting setting;
    ET_TRY(et_setting_locate(settings, key, &setting, error));
    if (setting.info->type != ET_SETTING_TABLE || !names_file(value))
        return et_settings_set(settings, key, value, error);
    const char *path;
    ET_TRY(et_model_path(job->model, beside, value, &path, error));
    ET_TRY(et_array_append(&job->model->paths, &path, sizeof path, error));
    return et_settings_read_table(settings, key, path, error);
}

et_status et_job_set(et_job *job, const char *key, const char *value, et_error *error)
{
    ET_REQUIRE(error, job, key, value);
    if (et_is_draw_key(key))
        return et_job_set_draw_key(job, key, value, error);
    ET_TRY(et_job_set_text(job, &job->settings, "", key, value, error));
    return json_object_set_new(job->flags, key, json_true()) == 0 ? ET_OK : ET_OUT_OF_MEMORY(error);
}

static et_status set_parsed(et_job *job, const char *key, const json_t *value, et_error *error)
{
    if (!et_is_draw_key(key)) {
        ET_TRY(et_job_set_value(job, &job->settings, "", key, value, error));
        return json_object_set_new(job->flags, key, json_true()) == 0 ? ET_OK : ET_OUT_OF_MEMORY(error);
    }
    const size_t capacity = (json_array_size(value) + 1) * ET_MAX_TEXT_BYTES + json_string_length(value);
    char *text = malloc(capacity);
    et_status status = text ? et_under_key(key, et_value_text(value, text, capacity, error), error)
                            : (et_status)ET_OUT_OF_MEMORY(error);
    if (status == ET_OK)
        status = et_job_set_draw_key(job, key, text, error);
    free(text);
    return status;
}

et_status et_job_set_json(et_job *job, const char *text, et_error *error)
{
    ET_REQUIRE(error, job, text);
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    ET_C_LOCALE_SCOPE();
    json_t *members;
    ET_TRY(et_json_parse((et_span){(const uint8_t *)text, strlen(text)}, ET_JSON_OBJECT, &members, error));
    et_status status = ET_OK;
    ET_EACH_MEMBER (at, members)
        if (status == ET_OK)
            status = set_parsed(job, json_object_iter_key(at), json_object_iter_value(at), error);
    json_decref(members);
    return status;
}

static et_status set_path(et_job *job, const char **paths, et_buffer buffer, const char *path,
                          et_error *error)
{
    if (!et_buffer_name(&job->settings, buffer))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "there is no buffer number %d", (int)buffer);
    return keep_path(job, path, &paths[buffer], error);
}

et_status et_job_set_input(et_job *job, et_buffer buffer, const char *path, et_error *error)
{
    ET_REQUIRE(error, job, path);
    ET_TRY(set_path(job, job->inputs, buffer, path, error));
    job->inputs_of_flags |= ET_BIT(buffer);
    return ET_OK;
}

et_status et_job_set_image(et_job *job, et_buffer buffer, const et_image *image, et_error *error)
{
    ET_REQUIRE(error, job, image);
    if (!et_buffer_name(&job->settings, buffer))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "there is no buffer number %d", (int)buffer);
    ET_TRY(et_buffer_validate(&job->settings, buffer, image, error));
    if (!(job->borrowed & ET_BIT(buffer)))
        et_image_free(&job->result.supplied.of[buffer]);
    job->result.supplied.of[buffer] = *image;
    job->borrowed |= ET_BIT(buffer);
    return ET_OK;
}

et_status et_job_set_output(et_job *job, et_buffer buffer, const char *path, et_error *error)
{
    ET_REQUIRE(error, job, path);
    return set_path(job, job->outputs, buffer, path, error);
}

et_status et_job_set_mask(et_job *job, const char *path, et_error *error)
{
    ET_REQUIRE(error, job, path);
    return keep_path(job, path, &job->mask_path, error);
}

/* The mask shares only its row order with the dumps. A raw one has a byte for each pixel. */
static et_status load_mask(et_job *job, et_error *error)
{
    et_file_request request = et_request_for_file(&job->settings, &(et_file_layout){0}, "");
    (void)snprintf(request.prefix, sizeof request.prefix, "file.");
    request.layout = (et_file_layout){.rows = request.layout.rows, .size = request.layout.size};
    request.storage = ET_FORMAT_R8;
    bool is_picture;
    ET_TRY(
        job->mask_array.data
            ? et_under_key("mask", et_image_from_array(&job->mask_array, &request, &job->mask, error), error)
            : et_image_read_as(job->mask_path, &request, &job->mask, &is_picture, error));
    job->mask = et_image_top_first(&job->settings, &job->mask);
    return ET_OK;
}

/* Which keys a search for idle settings reports. */
typedef struct idle_filter {
    et_job *job;
    bool of_flags, of_file;
} idle_filter;

/* A fixture's file lists every key, and a mesh file's camera sets some: neither is the user's choice. */
static void warn_of_idle_key(void *user, const char *key, const char *message)
{
    const idle_filter *filter = user;
    const et_job *job = filter->job;
    if (json_object_get(job->flags, key)
            ? filter->of_flags
            : filter->of_file && et_settings_chosen(&job->as_given, key) && !et_job_section(job, "fixture"))
        et_model_warn(job->model, "%s", message);
}

/* Inputs that cannot be planned are refused, with the reason, when they are used. */
static void warn_of_idle_keys(idle_filter filter, const et_inputs *inputs, et_buffer_set wanted,
                              et_buffer_set checked)
{
    (void)et_find_idle_settings(inputs, wanted, checked, warn_of_idle_key, &filter, NULL);
}

static void warn_of_idle_scene_keys(et_job *job)
{
    const et_scene_settings *scene = &job->settings.scene;
    if (scene->index >= 0 && !job->model->has_scenes)
        et_model_warn(job->model, "scene.index has no effect, as no glTF file is drawn");
    if (!job->result.scene && (scene->stage > ET_STAGE_NONE || scene->up != ET_UP_Y))
        et_model_warn(job->model, "scene.%s has no effect, as the job has no scene",
                      scene->up != ET_UP_Y ? "up" : "stage");
}

/* Whether the job does without the demo scene. Tables such as noise do not, if its draws also read the frame.
 */
static bool has_own_frame(const et_job *job)
{
    const et_draw_graph *graph = &job->settings.graph;
    const et_buffer_set supplied = et_images_present(&job->result.supplied);
    return (supplied & (ET_BUILT_IN_BUFFERS | graph->written)) ||
           (supplied && !(graph->read & ~graph->written & ET_BUILT_IN_BUFFERS));
}

static et_status load(et_job *job, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    ET_C_LOCALE_SCOPE();
    ET_TRY(et_job_load_draws(job, error));
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        et_image image;
        const et_numpy_array *array = &job->arrays[buffer];
        if (!(array->data || job->inputs[buffer]) || (job->borrowed & ET_BIT(buffer)))
            continue;
        ET_TRY(array->data ? et_buffer_from_array(array, &job->settings, buffer, &image, error)
                           : et_buffer_read(job->inputs[buffer], &job->settings, buffer, &image, error));
        job->result.supplied.of[buffer] = image;
        if (!array->data && !(job->inputs_of_flags & ET_BIT(buffer)))
            et_model_note_reach(job->model, job->inputs[buffer]);
    }
    if (job->mask_path || job->mask_array.data)
        ET_TRY(load_mask(job, error));
    job->as_given = et_settings_borrow(&job->settings);
    ET_TRY(et_job_load_scene(job, has_own_frame(job), error));
    job->result.settings = &job->settings;
    if (json_is_string(et_job_section(job, "out")) && !job->outputs[et_main_buffer(&job->result)]) {
        job->outputs[et_main_buffer(&job->result)] = job->outputs[ET_BUFFER_FINAL];
        job->outputs[ET_BUFFER_FINAL] = NULL;
    }
    warn_of_idle_scene_keys(job);
    warn_of_idle_keys((idle_filter){job, true, true}, &job->result, 0, 0);
    return et_model_check_warnings(job->model, error);
}

et_status et_job_load(et_job *job, const et_inputs **inputs, et_error *error)
{
    ET_REQUIRE(error, job, inputs);
    if (job->load_began && !job->loaded)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the job has already failed to load");
    job->load_began = true;
    if (!job->loaded)
        ET_TRY(load(job, error));
    job->loaded = true;
    *inputs = &job->result;
    return ET_OK;
}

static et_buffer_set buffers_named(const et_job *job)
{
    et_buffer_set named = 0;
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
        named |= job->inputs[buffer] || job->arrays[buffer].data || job->outputs[buffer] ? ET_BIT(buffer) : 0;
    const json_t *golden = et_job_section(job, "golden");
    for (size_t i = 0; i < json_array_size(golden); i++) {
        et_buffer buffer;
        if (et_buffer_find(&job->settings, json_string_value(json_array_get(golden, i)), &buffer, NULL) ==
            ET_OK)
            named |= ET_BIT(buffer);
    }
    return named;
}

et_status et_job_warn_of_unused(et_job *job, et_buffer_set wanted, et_buffer_set checked, et_error *error)
{
    ET_REQUIRE(error, job);
    if (!job->loaded)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the job is not loaded");
    warn_of_idle_keys((idle_filter){job, .of_flags = true}, &job->result, wanted, checked);
    /* The file's widest use draws everything from a scene. */
    et_inputs widest = {.settings = &job->settings, .scene = &job->scene};
    const et_draw_graph *graph = &job->settings.graph;
    ET_EACH_BUFFER (buffer, graph->read & ~graph->written & ~ET_BUILT_IN_BUFFERS)
        widest.supplied.of[buffer] = job->result.supplied.of[buffer];
    warn_of_idle_keys((idle_filter){job, .of_file = true}, &widest,
                      wanted | checked | buffers_named(job) | graph->written | ET_BIT(ET_BUFFER_FINAL), 0);
    return et_model_check_warnings(job->model, error);
}

et_status et_job_warn_of_render(et_job *job, et_context *context, et_buffer_set wanted, et_error *error)
{
    ET_C_LOCALE_SCOPE();
    et_plan plan;
    ET_TRY(et_plan_make(&job->result, wanted, 0, &plan, error));
    ET_EACH_BUFFER (buffer,
                    et_images_present(&job->result.supplied) & ~plan.used & ~job->settings.graph.written)
        et_model_warn(job->model, "%s is supplied, but nothing that is asked for reads it",
                      et_buffer_name(&job->settings, buffer));
    const uint32_t most_triangles = 1 << 16; /* about a millisecond's worth */
    char tear[ET_MAX_SENTENCE_BYTES] = "";
    if (plan.passes & ET_BIT(ET_PASS_HULL))
        ET_TRY(et_hull_find_tear(context, &job->result, plan.size, most_triangles, tear, error));
    if (tear[0])
        et_model_warn(job->model, "%s", tear);
    return et_job_warn_of_unused(job, wanted, 0, error);
}

const et_settings *et_job_settings(const et_job *job)
{
    return job ? &job->settings : NULL;
}

const char *et_job_input(const et_job *job, et_buffer buffer)
{
    return job && (unsigned)buffer < ET_BUFFER_CAPACITY ? job->inputs[buffer] : NULL;
}

const char *et_job_output(const et_job *job, et_buffer buffer)
{
    return job && (unsigned)buffer < ET_BUFFER_CAPACITY ? job->outputs[buffer] : NULL;
}

const et_image *et_job_mask(const et_job *job)
{
    return job && job->mask.data ? &job->mask : NULL;
}

const char *et_job_warning(const et_job *job, size_t index)
{
    return job ? et_model_warning(job->model, index) : NULL;
}

const json_t *et_job_section(const et_job *job, const char *name)
{
    return json_object_get(job->root, name);
}

et_status et_job_subject(const et_job *job, et_buffer_set *buffers, et_error *error)
{
    static const char expected[] = "\"golden\" must be a list of buffers, such as [\"ao\", \"final\"]";
    const json_t *list = et_job_section(job, "golden");
    *buffers = 0;
    if (!list) {
        for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
            *buffers |= et_job_output(job, buffer) ? ET_BIT(buffer) : 0;
        return ET_OK;
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        et_buffer buffer;
        if (!name)
            return ET_FAIL(error, ET_ERROR_CONTENT, "%s", expected);
        ET_TRY(et_buffer_find(et_job_settings(job), name, &buffer, error));
        *buffers |= ET_BIT(buffer);
    }
    return *buffers ? ET_OK : ET_FAIL(error, ET_ERROR_CONTENT, "%s", expected);
}

et_status et_job_protect_inputs(const et_job *job, et_outputs *outputs, et_error *error)
{
    ET_REQUIRE(error, job, outputs);
    for (size_t i = 0; i < job->model->paths.count; i++)
        ET_TRY(et_outputs_protect(outputs, ET_ITEMS(const char *, job->model->paths)[i], error));
    for (int buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
        if (job->inputs[buffer])
            ET_TRY(et_outputs_protect(outputs, job->inputs[buffer], error));
    return job->mask_path ? et_outputs_protect(outputs, job->mask_path, error) : ET_OK;
}

et_status et_job_check_copies(const et_job *job, et_error *error)
{
    if (!job->model->stray)
        return ET_OK;
    return ET_FAIL(
        error, ET_ERROR_FILE,
        "%.500s would be copied into the fixture, and by its name or its place it may not belong with the "
        "model or job that names it: move it beside that, or add --trust-paths",
        job->model->stray);
}

et_status et_job_check_output(const et_job *job, et_buffer buffer, et_error *error)
{
    if (!job->path || et_path_is_safe_output(job->path, job->outputs[buffer]))
        return ET_OK;
    return ET_FAIL(
        error, ET_ERROR_FILE,
        "%.500s lies outside the job's folder, where a job may only add new images: name it with --out, or "
        "add --trust-paths",
        job->outputs[buffer]);
}
