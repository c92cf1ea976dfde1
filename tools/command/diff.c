#include "diff.h"
#include "assembly.h"
#include "print.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The text is made safe for a terminal before diff sees it. */
static char *write_assembly(const void *binary, size_t size, FILE **file)
{
    Bytes text = {0};
    char *error = disassemble(binary, size, &text);
    if (!error && (*file = tmpfile()))
        print_plain(*file, text.data, text.size, "\n\t");
    if (!error && (!*file || fflush(*file) || fseek(*file, 0, SEEK_SET)))
        error = format("cannot write a temporary file: %s", strerror(errno));
    free(text.data);
    return error;
}

static char *label(const char *path, const char *suffix)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        die("out of memory");
    fputs("--label=", stream);
    print_name(stream, path);
    fputs(suffix, stream);
    fclose(stream);
    return text;
}

static char *run_diff(const char *path, FILE *before, FILE *after)
{
    char *owned[] = {label(path, ""), label(path, " (legalized)"),
                     format("/dev/fd/%d", fileno(before)), format("/dev/fd/%d", fileno(after))};
    char *argv[] = {"diff", "-u", owned[0], owned[1], owned[2], owned[3], NULL};
    fflush(stdout);
    pid_t child;
    int status = 0, error = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
    if (error)
        return format("cannot run diff: %s", strerror(error));
    bool has_compared =
        waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) <= 1;
    return has_compared ? NULL : format("diff failed");
}

char *print_diff(const char *path, const Bytes *before, const void *after, size_t after_size)
{
    FILE *files[2] = {NULL, NULL};
    char *error = write_assembly(before->data, before->size, &files[0]);
    if (!error)
        error = write_assembly(after, after_size, &files[1]);
    if (!error)
        error = run_diff(path, files[0], files[1]);
    for (int i = 0; i < 2; i++) {
        if (files[i])
            fclose(files[i]);
    }
    return error;
}
