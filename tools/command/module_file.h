/* An input in any of its forms, and the binary module that it stands for. */
#ifndef SPVL_MODULE_FILE_H
#define SPVL_MODULE_FILE_H

#include "arguments.h"
#include "files.h"

typedef struct ModuleFile {
    Bytes contents, translated;
    bool is_text;
} ModuleFile;

/* Whether the path names OpenCL C. */
bool is_source(const char *path);

/* Returns null, or a new string with the cause of its failure. */
char *load_module(const Arguments *a, const char *path, ModuleFile *file);
const Bytes *binary_of(const ModuleFile *file);
void free_module(ModuleFile *file);

#endif
