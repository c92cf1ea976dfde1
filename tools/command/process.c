#include "process.h"
#include "assembly.h"
#include "diff.h"
#include "findings.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Job {
    const Arguments *arguments;
    const char *input, *output;
    Bytes file, assembled, disassembled;
    bool is_text;
    spvl_result *result;
} Job;

static const Bytes *module_of(const Job *job)
{
    return job->is_text ? &job->assembled : &job->file;
}

/* A binary has a zero byte in its version word. The library explains anything else, and text that
 * is named like a binary. */
static bool is_assembly(const char *path, const Bytes *file)
{
    return file->size >= 8 && !memchr(file->data, 0, 8) && !has_suffix(path, ".spv") &&
           memmem(file->data, file->size, "Op", 2) && memcmp(file->data, "BC\xc0\xde", 4) != 0 &&
           memcmp(file->data, "; Module", 8) != 0;
}

static char *load(Job *job)
{
    char *error = read_file(job->input, &job->file);
    job->is_text = !error && is_assembly(job->input, &job->file);
    if (job->is_text)
        error =
            assemble(job->file.data, job->file.size, job->arguments->text_version, &job->assembled);
    return error;
}

static char *check_validity(const Job *job)
{
    char *ours = validate(spvl_result_bytes(job->result), spvl_result_size(job->result));
    if (!ours)
        return NULL;
    char *theirs = validate(module_of(job)->data, module_of(job)->size);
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
    return job->is_text && !has_suffix(job->output, ".spv");
}

static char *save(Job *job)
{
    bool is_terminal = !strcmp(job->output, "-") && isatty(STDOUT_FILENO);
    bool as_text = writes_text(job, is_terminal);
    bool is_only_copy = is_same_file(job->input, job->output);
    const void *data = spvl_result_bytes(job->result);
    size_t size = spvl_result_size(job->result);

    if (!spvl_result_changed(job->result) && as_text == job->is_text) {
        if (is_only_copy)
            return NULL;
        data = job->file.data;
        size = job->file.size;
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
    char *error = load(job);
    if (error)
        return error;
    if (spvl_legalize(module_of(job)->data, module_of(job)->size, a->options, &job->result) !=
        SPVL_OK)
        return format("%s", spvl_result_error(job->result));
    if (a->validate)
        error = check_validity(job);
    if (!error && a->diff && spvl_result_changed(job->result))
        error = print_diff(job->input, module_of(job), spvl_result_bytes(job->result),
                           spvl_result_size(job->result));
    return error || !job->output ? error : save(job);
}

ExitCode process_file(const Arguments *a, const char *input, const char *output)
{
    Job job = {.arguments = a, .input = input, .output = output};
    char *error = run(&job);
    ExitCode code = report_input(a, input, job.result, error);
    free(error);
    spvl_result_destroy(job.result);
    free(job.file.data);
    free(job.assembled.data);
    free(job.disassembled.data);
    return code;
}
