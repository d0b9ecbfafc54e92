/* Renders whole frames and the conformance suite with the twins, and verifies every pass from the device's
 * own inputs. */
#include "gl/selftest/selftest.h"

#include "cli/store/folder.h"
#include "frame/plan.h"
#include "io/job/job.h"
#include "io/report/verdict.h"
#include "io/text/markup.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The conformance cases are tiny. These are large enough for rare errors to show. */
static const et_embedded_file FRAMES[] = {
    {"frame/all-passes",
     "{\"scene\": \"demo\", \"size\": \"320x180\", \"outline\": \"rim,hull,blur,flood,edges\","
     " \"silhouette.samples\": 1, \"golden\": [\"ao\", \"final\"]}"},
    {"frame/from-depth",
     "{\"scene\": \"knot\", \"size\": \"301x199\", \"position.source\": \"depth\", \"format.depth\": \"d24\","
     " \"ssao.samples\": 16, \"format.lit\": \"rgba16f\", \"golden\": [\"ao\", \"lit\"]}"},
    {NULL, NULL}};

typedef struct trial {
    et_gl *gl;
    et_context *context;
    const char *settings;
    et_job *job;
    et_verification *verification;
    et_buffer_set subjects; /* the buffers that the job is about */
} trial;

/* A file of the suite is embedded as PASS/NAME. */
static bool is_beside(const et_embedded_file *file, const et_embedded_file *job)
{
    return strncmp(file->name, job->name, strcspn(job->name, "/") + 1) == 0 &&
           !et_path_has_extension(file->name, ".json");
}

/* Writes or removes the textures and shaders that a case may read. */
static et_status place_files(const et_embedded_file *job, const char *folder, et_outputs *outputs,
                             et_error *error)
{
    for (const et_embedded_file *file = et_embedded_files; file->name; file++) {
        et_path path;
        if (!is_beside(file, job))
            continue;
        ET_TRY(et_path_in(&path, folder, error, "%s", strchr(file->name, '/') + 1));
        if (outputs)
            ET_TRY(et_outputs_add_bytes(outputs, path.text, file->text,
                                        et_embedded_sizes[file - et_embedded_files], error));
        else
            (void)unlink(path.text);
    }
    return outputs ? et_outputs_commit(outputs, error) : ET_OK;
}

static et_status load_in(const trial *self, const et_embedded_file *file, const char *folder,
                         et_outputs *outputs, const et_inputs **inputs, et_error *error)
{
    et_path path;
    ET_TRY(place_files(file, folder, outputs, error));
    ET_TRY(et_path_in(&path, folder, error, "job.json"));
    ET_TRY(et_job_open_text(self->job, file->text, path.text, error));
    ET_TRY(et_job_set_json(self->job, self->settings, error));
    return et_job_load(self->job, inputs, error);
}

static et_status load(const trial *self, const et_embedded_file *file, const et_inputs **inputs,
                      et_error *error)
{
    const char *temporary = getenv("TMPDIR");
    et_path folder;
    ET_TRY(et_path_in(&folder, temporary && *temporary ? temporary : "/tmp", error, "etalon-XXXXXX"));
    if (!mkdtemp(folder.text))
        return ET_FAIL(error, ET_ERROR_FILE, "cannot make the folder %.500s: %s", folder.text,
                       strerror(errno));
    et_outputs *outputs;
    et_status status = et_outputs_create(&outputs, error);
    if (status == ET_OK)
        status = load_in(self, file, folder.text, outputs, inputs, error);
    et_outputs_destroy(outputs);
    (void)place_files(file, folder.text, NULL, NULL);
    (void)rmdir(folder.text);
    return status;
}

static et_status render_and_verify(trial *self, const et_embedded_file *file, et_error *error)
{
    const et_inputs *inputs;
    ET_TRY(et_job_create(&self->job, error));
    ET_TRY(load(self, file, &inputs, error));
    ET_TRY(et_job_subject(self->job, &self->subjects, error));
    et_plan plan;
    ET_TRY(et_plan_make(inputs, self->subjects, 0, &plan, error));
    ET_TRY(et_gl_render(self->gl, inputs, plan.computed, error));
    et_inputs drawn = *inputs;
    ET_EACH_BUFFER (buffer, plan.computed) {
        const et_image *image;
        ET_TRY(et_gl_read(self->gl, buffer, &image, error));
        drawn.supplied.of[buffer] = *image;
    }
    return et_verify(self->context, &drawn, &self->verification, error);
}

/* As in a suite, doubt about a buffer that only feeds the case does not count. */
static json_t *verdict_json(const trial *self)
{
    const et_settings *settings = et_job_settings(self->job);
    const et_buffer_set failed = et_buffers_with_verdict(self->verification, ET_VERDICT_FAIL),
                        doubted = et_buffers_with_verdict(self->verification, ET_VERDICT_INCONCLUSIVE) &
                                  self->subjects;
    json_t *buffers = json_object(), *detail = NULL;
    ET_EACH_BUFFER (buffer, failed ? failed : doubted) {
        const et_buffer_result *result = &self->verification->buffers[buffer];
        char text[ET_MAX_SENTENCE_BYTES];
        if (failed)
            et_failure_text(result, text);
        if (!detail)
            detail = json_sprintf("%s: %s", et_buffer_name(settings, buffer),
                                  failed ? text : result->doubt.reason);
        buffers =
            et_json_with(buffers, et_buffer_name(settings, buffer), et_buffer_result_json(settings, result));
    }
    return json_pack("{s:s, s:o, s:o}", "outcome",
                     failed    ? "fail"
                     : doubted ? "inconclusive"
                               : "pass",
                     "detail", detail ? detail : json_string(""), "buffers", buffers);
}

static json_t *case_json(trial self, const et_embedded_file *file)
{
    et_error cause;
    const et_status status = render_and_verify(&self, file, &cause);
    json_t *result = status == ET_OK ? verdict_json(&self)
                                     : json_pack("{s:s, s:o}", "outcome",
                                                 status == ET_ERROR_UNSUPPORTED ? "skipped" : "error",
                                                 "detail", et_json_text(cause.message));
    et_verification_destroy(self.verification);
    et_job_destroy(self.job);
    return et_json_merge(json_pack("{s:s#}", "name", file->name, (int)strcspn(file->name, ".")), result);
}

et_status et_selftest_frames(et_gl *gl, et_context *context, const char *settings, json_t *results,
                             et_error *error)
{
    const trial start = {.gl = gl, .context = context, .settings = settings};
    const et_embedded_file *const lists[] = {FRAMES, et_embedded_files};
    for (size_t list = 0; list < ET_COUNT_OF(lists); list++)
        for (const et_embedded_file *file = lists[list]; file->name; file++) {
            const bool is_case =
                list == 0 || (strchr(file->name, '/') && et_path_has_extension(file->name, ".json"));
            if (is_case && json_array_append_new(results, case_json(start, file)) != 0)
                return ET_OUT_OF_MEMORY(error);
        }
    return ET_OK;
}
