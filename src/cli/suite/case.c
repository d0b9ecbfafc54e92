#include "cli/suite/case.h"

#include "base/context.h"
#include "base/fail.h"
#include "base/float_mode.h"
#include "base/text.h"
#include "cli/store/folder.h"
#include "cli/store/stored.h"
#include "cli/suite/golden.h"
#include "frame/plan.h"
#include "io/former_defaults.h"
#include "io/job/job.h"
#include "io/text/markup.h"

#include <stdarg.h>
#include <string.h>

et_status et_case_worker_init(et_case_worker *worker, const et_suite_options *options, et_context *context,
                              et_error *error)
{
    *worker = (et_case_worker){.options = options, .context = context};
    et_settings_init(&worker->defaults);
    ET_TRY(et_settings_resolve(&worker->defaults, error));
    return et_frame_create(context, &worker->frame, error);
}

void et_case_worker_release(et_case_worker *worker)
{
    et_frame_destroy(worker->frame);
}

void et_trial_note(const et_trial *trial, const char *format, ...)
{
    char *detail = trial->current->detail, clause[sizeof(et_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    et_error line; /* its message is kept to one line */
    et_error_set(&line, ET_OK, "%s", clause);
    const size_t length = strlen(detail);
    (void)snprintf(detail + length, ET_DETAIL_BYTES - length, "%s%s", length ? "; " : "", line.message);
}

et_status et_trial_warn(const et_trial *trial, json_t *warning, et_error *error)
{
    et_case *current = trial->current;
    current->warnings = et_json_append(current->warnings ? current->warnings : json_array(), warning);
    return current->warnings ? ET_OK : ET_OUT_OF_MEMORY(error);
}

et_status et_trial_record(const et_trial *trial, et_buffer buffer, json_t *measured, et_error *error)
{
    et_case *current = trial->current;
    current->buffers = et_json_with(current->buffers ? current->buffers : json_object(),
                                    et_buffer_name(trial->inputs->settings, buffer), measured);
    return current->buffers ? ET_OK : ET_OUT_OF_MEMORY(error);
}

/* A scene is read before its golden is checked, so its former defaults apply here. A record that cannot be
 * read is reported then. */
static et_status keep_scene_as_stored(const et_trial *trial, et_job *job, et_error *error)
{
    et_golden golden;
    et_status status = et_golden_open(trial->current->path, &golden, error);
    if (status == ET_OK && golden.record) {
        et_settings stored = et_settings_borrow(&job->settings);
        status = et_settings_as_stored(&stored, golden.record, error);
        job->settings.scene = stored.scene;
    }
    json_decref(golden.record);
    return status == ET_ERROR_MEMORY ? status : ET_OK;
}

static et_status load_job(et_trial *trial, et_job *job, et_error *error)
{
    const et_suite_options *options = trial->worker->options;
    ET_TRY(et_job_open(job, trial->current->path, error));
    for (int i = 0; i < options->override_count; i++)
        ET_TRY(et_job_set(job, options->overrides[i].key, options->overrides[i].value, error));
    if (!options->update)
        ET_TRY(keep_scene_as_stored(trial, job, error));
    job->load_threads = et_context_threads(trial->worker->context);
    return et_job_load(job, &trial->inputs, error);
}

static et_status warn_of_job(const et_trial *trial, et_job *job, et_buffer_set rendered,
                             et_buffer_set checked, et_error *error)
{
    ET_TRY(et_job_warn_of_unused(job, rendered, checked, error));
    const char *warning;
    for (size_t i = 0; (warning = et_job_warning(job, i)); i++)
        ET_TRY(et_trial_warn(
            trial, json_pack("{s:s, s:n, s:o}", "kind", "job", "buffer", "text", et_json_text(warning)),
            error));
    return ET_OK;
}

static et_status judge(const et_trial *trial, et_job *job, et_error *error)
{
    const et_buffer_set supplied = et_images_present(&trial->inputs->supplied);
    const et_draw_graph *graph = &trial->inputs->settings->graph;
    /* Draws need their inputs, so only a supplied target shows that the case is one to verify. */
    if ((supplied & (graph->draw_count ? graph->written : UINT64_MAX)) && !et_job_section(job, "golden")) {
        ET_TRY(warn_of_job(trial, job, 0, supplied, error));
        return et_trial_supplied(trial, error);
    }
    et_buffer_set buffers;
    ET_TRY(et_job_subject(job, &buffers, error));
    if (!buffers)
        buffers = ET_BIT(et_main_buffer(trial->inputs));
    if (buffers & supplied)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s is supplied, so its golden would check nothing",
                       et_buffer_name(trial->inputs->settings, et_first_buffer(buffers & supplied)));
    const bool verifies = trial->worker->options->dumps;
    ET_TRY(warn_of_job(trial, job, verifies ? 0 : buffers, verifies ? buffers : 0, error));
    return verifies ? et_trial_dumps(trial, buffers, error) : et_trial_goldens(trial, buffers, error);
}

static et_status run_trial(et_trial *trial, et_job **job, et_error *error)
{
    ET_TRY(et_outputs_create(&trial->outputs, error));
    ET_TRY(et_outputs_protect(trial->outputs, trial->current->path, error));
    ET_TRY(et_job_create(job, error));
    const et_status loaded = load_job(trial, *job, error);
    ET_TRY(et_job_protect_inputs(*job, trial->outputs, error));
    ET_TRY(loaded);
    trial->mask = et_job_mask(*job);
    return judge(trial, *job, error);
}

static void check_reports(const et_trial *trial)
{
    const et_suite_options *options = trial->worker->options;
    for (int i = 0; i < options->report_count && trial->outputs; i++)
        if (et_path_exists(options->reports[i]))
            (void)et_outputs_reserve(trial->outputs, options->reports[i], &trial->worker->report_clash);
}

void et_case_run(et_case_worker *worker, et_case *current)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    ET_C_LOCALE_SCOPE();
    const double start = et_now_milliseconds();
    et_trial trial = {.worker = worker, .current = current};
    et_job *job = NULL;
    et_error error;
    if (run_trial(&trial, &job, &error) != ET_OK) {
        current->outcome = ET_OUTCOME_ERROR;
        current->error = error.status;
        current->detail[0] = '\0';
        et_trial_note(&trial, "%s", error.message);
    }
    check_reports(&trial);
    et_outputs_destroy(trial.outputs);
    et_job_destroy(job);
    current->seconds = (et_now_milliseconds() - start) / 1000;
}
