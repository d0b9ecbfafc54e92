#include "cli/job_arguments.h"

#include "base/fail.h"
#include "io/job/draws.h"
#include "io/report/report.h"

#include <string.h>
#include <unistd.h>

et_status cli_split_buffer(const cli_call *call, const char *option, const char *pair, et_buffer *buffer,
                           const char **path, et_error *error)
{
    char name[ET_MAX_TEXT_BYTES];
    ET_TRY(cli_split_pair(option, "BUFFER=FILE", pair, name, path, error));
    ET_TRY(et_buffer_find(et_job_settings(call->job), name, buffer, error));
    return **path ? ET_OK : ET_FAIL(error, ET_ERROR_ARGUMENT, "%s %s names no file", option, pair);
}

static et_status set_inputs(const cli_call *call, et_error *error)
{
    et_buffer_set named = 0;
    const char *pair, *path;
    for (int cursor = 0; (pair = cli_next_value(call, "--in", &cursor));) {
        et_buffer buffer;
        ET_TRY(cli_split_buffer(call, "--in", pair, &buffer, &path, error));
        if (named & ET_BIT(buffer))
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "--in supplies %s twice",
                           et_buffer_name(et_job_settings(call->job), buffer));
        named |= ET_BIT(buffer);
        ET_TRY(et_job_set_input(call->job, buffer, path, error));
    }
    return ET_OK;
}

/* A key that changes a draw may name a new buffer, so those come first. */
static et_status set_keys(const cli_call *call, bool of_draws, et_error *error)
{
    const char *pair, *value;
    for (int cursor = 0; (pair = cli_next_value(call, "--set", &cursor));) {
        char key[ET_MAX_TEXT_BYTES];
        ET_TRY(cli_split_pair("--set", "KEY=VALUE", pair, key, &value, error));
        if (et_is_draw_key(key) == of_draws)
            ET_TRY(et_job_set(call->job, key, value, error));
    }
    return ET_OK;
}

et_status cli_open_job(cli_call *call, et_error *error)
{
    const char *path = call->operands[0];
    if (path && strchr(path, '=') && access(path, F_OK) != 0)
        return ET_FAIL(error, ET_ERROR_FILE,
                       "%.500s: no such file; each NAME=VALUE needs its own --set, --in or --out", path);
    ET_TRY(et_job_create(&call->job, error));
    if (path)
        ET_TRY(et_job_open(call->job, path, error));
    ET_TRY(set_keys(call, true, error));
    ET_TRY(set_keys(call, false, error));
    return set_inputs(call, error);
}

void cli_show_warnings(cli_call *call)
{
    for (const char *warning; (warning = et_job_warning(call->job, call->warnings_shown));
         call->warnings_shown++)
        cli_message(call, "warning: %s", warning);
}

et_status cli_finish_job(cli_call *call, et_error *error)
{
    call->job->load_threads = et_context_threads(call->context);
    ET_TRY(et_job_load(call->job, &call->inputs, error));
    cli_show_warnings(call);
    return et_job_protect_inputs(call->job, call->outputs, error);
}

et_status cli_warn_of_unused(cli_call *call, et_buffer_set wanted, et_buffer_set checked, et_error *error)
{
    ET_TRY(et_job_warn_of_unused(call->job, wanted, checked, error));
    cli_show_warnings(call);
    return ET_OK;
}

et_status cli_print_job_json(const cli_call *call, json_t *result, et_error *error)
{
    return cli_print_json(et_json_with_warnings(result, call->job), error);
}

et_status cli_print_report(cli_call *call, et_report *report, et_error *error)
{
    cli_show_warnings(call);
    call->mismatch = report->verdict == ET_VERDICT_FAIL;
    call->inconclusive = report->verdict == ET_VERDICT_INCONCLUSIVE;
    if (call->json)
        return cli_print_json(et_report_document(report), error);
    cli_progress_clear();
    return report->kind->print(stdout, report, error);
}

et_status cli_deliver(cli_call *call, et_report *report, const char *file, et_error *error)
{
    report->file = file;
    et_status status = file ? report->kind->add_file(report, cli_outputs(call), file, error) : ET_OK;
    if (status == ET_OK)
        status = cli_print_report(call, report, error);
    et_report_destroy(report);
    return status;
}

et_status cli_load_job(cli_call *call, et_error *error)
{
    ET_TRY(cli_open_job(call, error));
    return cli_finish_job(call, error);
}
