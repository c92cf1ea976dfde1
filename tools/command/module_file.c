#include "module_file.h"
#include "assembly.h"
#include "front_end/front_end.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>

/* A binary has a zero byte in its version word. The library explains anything else, and text that
 * is named like a binary. */
static bool is_assembly(const char *path, const Bytes *file)
{
    return file->size >= 8 && !memchr(file->data, 0, 8) && !has_suffix(path, ".spv") &&
           memmem(file->data, file->size, "Op", 2) && memcmp(file->data, "BC\xc0\xde", 4) != 0 &&
           memcmp(file->data, "; Module", 8) != 0;
}

bool is_source(const char *path)
{
    return has_suffix(path, ".cl");
}

static char *compile(const Arguments *a, const char *path, Bytes *binary)
{
    Text spirv = {0}, diagnostics = {0};
    const char *problem = source_file_to_spirv(path, a->build_options, &spirv, &diagnostics);
    if (problem)
        print_plain(stderr, diagnostics.data, diagnostics.size, "\n\t");
    text_free(&diagnostics);
    *binary = (Bytes){spirv.data, spirv.size};
    return problem ? format("%s", problem) : NULL;
}

char *load_module(const Arguments *a, const char *path, ModuleFile *file)
{
    char *error = read_file(path, &file->contents);
    if (!error && is_source(path))
        return compile(a, path, &file->translated);
    file->is_text = !error && is_assembly(path, &file->contents);
    if (!file->is_text)
        return error;
    return assemble(file->contents.data, file->contents.size, a->text_version, &file->translated);
}

const Bytes *binary_of(const ModuleFile *file)
{
    return file->translated.data ? &file->translated : &file->contents;
}

void free_module(ModuleFile *file)
{
    free(file->contents.data);
    free(file->translated.data);
}
