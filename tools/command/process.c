#include "process.h"
#include "assembly.h"
#include "diff.h"
#include "findings.h"
#include "inputs.h"
#include "module_file.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Job {
    const Arguments *arguments;
    const char *input, *output;
    ModuleFile file;
    Bytes disassembled;
    spvl_result *result;
} Job;

static char *check_validity(const Job *job)
{
    char *ours = validate(spvl_result_bytes(job->result), spvl_result_size(job->result));
    if (!ours)
        return NULL;
    char *theirs = validate(binary_of(&job->file)->data, binary_of(&job->file)->size);
    char *error = theirs
                      ? format("the input did not validate: %s", theirs)
                      : format("the result is not valid, which is a bug in spv-legalize: %s", ours);
    free(ours);
    free(theirs);
    return error;
}

static bool writes_text(const Job *job, bool is_terminal)
{
    if (job->arguments->form != FORM_UNSPECIFIED)
        return job->arguments->form == FORM_TEXT;
    if (has_suffix(job->output, ".spvasm") || is_terminal)
        return true;
    return job->file.is_text && !has_suffix(job->output, ".spv");
}

static char *save(Job *job)
{
    bool is_terminal = !strcmp(job->output, "-") && isatty(STDOUT_FILENO);
    bool as_text = writes_text(job, is_terminal);
    bool is_only_copy = is_same_file(job->input, job->output);
    const void *data = spvl_result_bytes(job->result);
    size_t size = spvl_result_size(job->result);

    if (!spvl_result_changed(job->result) && as_text == job->file.is_text &&
        !is_source(job->input)) {
        if (is_only_copy)
            return NULL;
        data = job->file.contents.data;
        size = job->file.contents.size;
    } else if (as_text) {
        char *error = disassemble(data, size, &job->disassembled);
        if (error)
            return error;
        data = job->disassembled.data;
        size = job->disassembled.size;
    }
    if (!is_terminal)
        return write_file(job->output, data, size, is_only_copy);
    print_plain(stdout, data, size, "\n\t");
    return NULL;
}

static char *run(Job *job)
{
    const Arguments *a = job->arguments;
    if (job->output && is_source(job->input) &&
        (is_source(job->output) || is_same_file(job->input, job->output)))
        return format("SPIR-V would take the place of OpenCL C source; give -o a .spv file");
    char *error = load_module(a, job->input, &job->file);
    if (error)
        return error;
    bool is_built_from_source = is_source(job->input) && !job->output;
    const spvl_options *options = is_built_from_source ? a->source_options : a->options;
    if (spvl_legalize(binary_of(&job->file)->data, binary_of(&job->file)->size, options,
                      &job->result) != SPVL_OK)
        return format("%s", spvl_result_error(job->result));
    if (a->validate)
        error = check_validity(job);
    if (!error && a->diff && spvl_result_changed(job->result))
        error = print_diff(job->input, binary_of(&job->file), spvl_result_bytes(job->result),
                           spvl_result_size(job->result));
    return error || !job->output ? error : save(job);
}

static ExitCode process_file(void *context, const char *input, const char *output,
                             const char *refusal)
{
    const Arguments *a = context;
    if (refusal)
        return report_input(a, input, NULL, refusal);
    Job job = {.arguments = a, .input = input, .output = output};
    char *error = run(&job);
    ExitCode code = report_input(a, input, job.result, error);
    free(error);
    spvl_result_destroy(job.result);
    free_module(&job.file);
    free(job.disassembled.data);
    return code;
}

ExitCode process_inputs(Arguments *a)
{
    ExitCode code = visit_inputs(a, process_file, a);
    end_report(a);
    return code;
}
