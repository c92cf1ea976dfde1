/* level-zero-client plain|wrapper|native|full-heap CHAIN MODULE...: creates one module, or links
 * several. Each letter of CHAIN is a structure in pNext: P is the program descriptor, and any other
 * is of a type that no header has. Exits 3 if the driver refuses. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for MAP_ANONYMOUS */
#endif
#include "support.h"

#include <pthread.h>
#include <spv_legalize_level_zero.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

static bool is_heap_full;

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-*): glibc's names */
void *__libc_calloc(size_t count, size_t size);

/* Only arrays fail, so that the loader and the test driver still work. */
void *calloc(size_t count, size_t size)
{
    return is_heap_full && count > 1 ? NULL : __libc_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-*) */

typedef union Link {
    ze_module_program_exp_desc_t program;
    struct {
        ze_base_desc_t head;
        char text[2];
    } unknown;
} Link;

/* In read-only memory, so that a write to it is a crash. */
static const void *make_chain(const char *letters, ze_module_program_exp_desc_t program)
{
    size_t count = strlen(letters), size = count * sizeof(Link);
    if (!count)
        return NULL;
    Link *links = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(links != MAP_FAILED);
    for (size_t i = 0; i < count; i++) {
        program.pNext = i + 1 < count ? &links[i + 1] : NULL;
        if (letters[i] == 'P')
            links[i].program = program;
        else
            links[i] = (Link){
                .unknown = {{0x7fff0000 + (unsigned char)letters[i], program.pNext}, {letters[i]}}};
    }
    CHECK(!mprotect(links, size, PROT_READ));
    return links;
}

typedef struct Call {
    __typeof__(zeModuleCreate) *create;
    ze_context_handle_t context;
    ze_device_handle_t device;
    const ze_module_desc_t *desc;
    bool wants_full_heap;
} Call;

/* In a thread of its own, which the hook's C library has not set up. */
static void *create_and_exit(void *argument)
{
    const Call *call = argument;
    ze_module_handle_t module;
    is_heap_full = call->wants_full_heap;
    ze_result_t status = call->create(call->context, call->device, call->desc, &module, NULL);
    exit(status == ZE_RESULT_SUCCESS ? 0 : status == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ? 3 : 1);
}

int main(int argc, char **argv)
{
    enum { MAX_MODULES = 4 };
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    uint32_t one = 1, count = (uint32_t)argc - 3;
    CHECK(count >= 1 && count <= MAX_MODULES);
    CHECK(!zeInit(0) && !zeDriverGet(&one, &driver) && !zeDeviceGet(driver, &one, &device));
    CHECK(!zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
                           &context));

    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    CHECK(!zeDeviceGetProperties(device, &properties));
    printf("device %s\n", properties.name);

    const ze_module_constants_t constants = {1, (uint32_t[]){7}, (const void *[]){&(uint32_t){42}}};
    const ze_module_constants_t *all_constants[MAX_MODULES];
    const uint8_t *modules[MAX_MODULES];
    const char *flags[MAX_MODULES];
    size_t sizes[MAX_MODULES];
    for (uint32_t i = 0; i < count; i++) {
        Blob module = read_blob(argv[3 + i]);
        modules[i] = module.bytes;
        sizes[i] = module.size;
        flags[i] = "-flag";
        all_constants[i] = &constants;
    }

    const ze_module_program_exp_desc_t program = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
                                                  NULL,
                                                  count,
                                                  sizes,
                                                  modules,
                                                  flags,
                                                  all_constants};
    const ze_module_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .pNext = make_chain(argv[2], program),
        .format = strcmp(argv[1], "native") ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE,
        .inputSize = sizes[0],
        .pInputModule = modules[0],
        .pBuildFlags = flags[0],
        .pConstants = &constants,
    };
    Call call = {strcmp(argv[1], "plain") ? spvl_zeModuleCreate : zeModuleCreate, context, device,
                 &desc, !strcmp(argv[1], "full-heap")};
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, create_and_exit, &call));
    pthread_join(thread, NULL);
}
