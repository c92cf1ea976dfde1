#include "trim.h"

#include "../scan.h"

#include <search.h>

enum { EXT_INST_IMPORT = 11, EXT_INST = 12, DECORATE = 71, LINKAGE_ATTRIBUTES = 41, EXPORT = 0 };

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

/* llvm-spirv has each entry point call an export of the same name, which drivers make the kernel.
 */
static bool is_needless_export(const Scan *scan, void *const *kernels)
{
    const char *name = scan->opcode == DECORATE ? scan_string(scan, 3) : NULL;
    return name && scan_word(scan, 2) == LINKAGE_ATTRIBUTES &&
           scan_word(scan, scan->size / 4 - 1) == EXPORT && !tfind(name, kernels, compare_names);
}

static bool is_debug_info(const Scan *scan, uint32_t *set)
{
    const char *name = scan->opcode == EXT_INST_IMPORT ? scan_string(scan, 2) : NULL;
    if (name && !strcmp(name, "OpenCL.DebugInfo.100")) {
        *set = scan_word(scan, 1);
        return true;
    }
    return scan->opcode == EXT_INST && scan->size > 12 && scan_word(scan, 3) == *set;
}

void trim_module(Text *spirv)
{
    void *kernels = NULL;
    uint32_t debug_set = 0;
    Text kept = {0};
    text_add(&kept, spirv->data, SCAN_HEADER_SIZE);
    for (Scan scan = {.module = spirv->data, .module_size = spirv->size}; scan_next(&scan);) {
        if (scan_kernel_name(&scan))
            kept.has_failed |= !tsearch(scan_kernel_name(&scan), &kernels, compare_names);
        if (!is_needless_export(&scan, &kernels) && !is_debug_info(&scan, &debug_set))
            text_add(&kept, spirv->data + scan.offset, scan.size);
    }
    tdestroy(kernels, keep_name);
    text_free(spirv);
    *spirv = kept;
}
