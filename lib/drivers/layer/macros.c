#include "macros.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Each is a number or empty where it is defined. The first is the language's version. After those
 * of OpenCL come those of compilers and targets, then those that clang's header defines for any
 * SPIR device. */
static const char common_names[] =
    " __OPENCL_C_VERSION__ __OPENCL_VERSION__ __IMAGE_SUPPORT__ __EMBEDDED_PROFILE__"
    " __ENDIAN_LITTLE__ CL_VERSION_3_0 CL_VERSION_3_1 CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"
    " FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF"

    " __clang_major__ __clang_minor__ __INTEL_LLVM_COMPILER POCL_DEVICE_ADDRESS_BITS __SPIR__"
    " __SPIR64__ __SPIRV__ __linux__ __unix__ __x86_64__ __aarch64__ __riscv __SSE2__ __AVX__"
    " __AVX2__ __AVX512F__ __FMA__ __ARM_NEON"

    " cl_khr_int64 cl_khr_depth_images cl_khr_subgroup_extended_types cl_khr_subgroup_ballot"
    " cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_non_uniform_arithmetic"
    " cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce"
    " cl_khr_subgroup_rotate cl_khr_extended_bit_ops cl_khr_integer_dot_product"
    " cl_khr_kernel_clock cl_ext_float_atomics cl_intel_planar_yuv __opencl_c_images"
    " __opencl_c_read_write_images __opencl_c_work_group_collective_functions"
    " __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst"
    " __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices"
    " __opencl_c_integer_dot_product_input_4x8bit "
    "__opencl_c_integer_dot_product_input_4x8bit_packed"
    " __opencl_c_kernel_clock_scope_device __opencl_c_kernel_clock_scope_work_group"
    " __opencl_c_kernel_clock_scope_sub_group ";

static const char name_letters[] =
    "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

int next_name(const char **text)
{
    *text += strcspn(*text, name_letters);
    return (int)strspn(*text, name_letters);
}

static bool has_name(const Text *names, const char *name, int length)
{
    char spaced[CL_NAME_VERSION_MAX_NAME_SIZE + 3];
    return length <= CL_NAME_VERSION_MAX_NAME_SIZE &&
           snprintf(spaced, sizeof spaced, " %.*s ", length, name) > 0 &&
           strstr(text_string(names), spaced);
}

Text macro_names(const Text *extensions)
{
    static const char *const atomics[] = {"add", "min_max", "load_store"};
    Text names = {0};
    text_print(&names, "%s", common_names);
    for (int i = 0; i < 3 * 3 * 2; i++)
        text_print(&names, "__opencl_c_ext_fp%d_%s_atomic_%s ", 16 << i / 6,
                   i % 2 ? "local" : "global", atomics[i / 2 % 3]);
    const char *name = text_string(extensions);
    for (int length; (length = next_name(&name)); name += length) {
        if (!has_name(&names, name, length))
            text_print(&names, "%.*s ", length, name);
    }
    return names;
}

static bool is_word(const char *name, int length, const char *word)
{
    return (size_t)length == strlen(word) && !memcmp(name, word, (size_t)length);
}

bool mentions_any(const Text *source, const Text *names)
{
    const char *name = text_string(source), *end = name + source->size;
    bool is_directive = false;
    for (; name < end; name++) {
        int length = (int)strspn(name, name_letters);
        if (is_directive && is_word(name, length, "include"))
            return true;
        if (is_directive && is_word(name, length, "pragma"))
            length = (int)strcspn(name, "\r\n");
        else if (memchr(name, '_', (size_t)length) && has_name(names, name, length))
            return true;
        is_directive = *name == '#' || (is_directive && (*name == ' ' || *name == '\t'));
        name += length ? length - 1 : 0;
    }
    return false;
}

/* The answer is the name of a kernel, as a message would reach the program's standard error. For
 * each macro it has `_` and then the value, or `U` if the macro is not defined. */
static Text write_question(const Text *names)
{
    Text question = {0}, list = {0}, pasted = {0};
    const char *name = text_string(names);
    for (int i = 0, length; (length = next_name(&name)); name += length, i++) {
        text_print(&question, "#ifdef %.*s\n#define V%d %.*s\n#else\n#define V%d U\n#endif\n",
                   length, name, i, length, name, i);
        text_print(&list, "%sV%d", i ? "," : "", i);
        text_print(&pasted, "##_##V%d", i);
    }
    text_print(&question,
               "#define PASTE(%s) k%s\n#define NAME(%s) PASTE(%s)\nkernel void NAME(%s)(void) {}\n",
               text_string(&list), text_string(&pasted), text_string(&list), text_string(&list),
               text_string(&list));
    question.has_failed |= list.has_failed || pasted.has_failed;
    text_free(&list);
    text_free(&pasted);
    return question;
}

static Text ask(const Plan *plan, const Text *names, unsigned version)
{
    char options[32] = "";
    if (version)
        snprintf(options, sizeof options, "-cl-std=CL%u.%u", version / 100, version / 10 % 10);
    Text question = write_question(names), reply = {0};
    const char *source = question.data;
    cl_program program = question.has_failed ? NULL
                                             : next->clCreateProgramWithSource(plan->context, 1,
                                                                               &source, NULL, NULL);
    if (program && !next->clBuildProgram(program, 1, HANDLES(cl_device_id, &plan->devices), options,
                                         NULL, NULL))
        READ_INFO(&reply, clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    if (program)
        next->clReleaseProgram(program);
    text_free(&question);
    return reply;
}

/* A list of words: a key, its reply, the next key, and so on. */
static Text replies;
static pthread_mutex_t replies_lock = PTHREAD_MUTEX_INITIALIZER;

static Text recall_or_ask(const Plan *plan, const Text *names, unsigned version)
{
    Text key = {0}, reply = {0};
    text_print(&key, "%s %u %s", plan->driver.name, version, text_string(names));
    pthread_mutex_lock(&replies_lock);
    for (size_t at = 0; !replies.has_failed && !reply.size && at < replies.size;) {
        const char *known = replies.data + at, *its_reply = known + strlen(known) + 1;
        if (!strcmp(known, text_string(&key)))
            text_print(&reply, "%s", its_reply);
        at += strlen(known) + strlen(its_reply) + 2;
    }
    pthread_mutex_unlock(&replies_lock);

    if (!reply.size) {
        reply = ask(plan, names, version);
        pthread_mutex_lock(&replies_lock);
        if (key.size && *text_string(&reply)) {
            text_add(&replies, key.data, key.size + 1);
            text_word(&replies, "%s", reply.data);
        }
        pthread_mutex_unlock(&replies_lock);
    }
    text_free(&key);
    return reply;
}

static bool sets_macro(const BuildOptions *options, const char *name, int length)
{
    const Text *words = &options->for_clang;
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        const char *word = words->data + at;
        if (word[1] == 'D' && !strncmp(word + 2, name, (size_t)length) &&
            !strspn(word + 2 + length, name_letters))
            return true;
    }
    return false;
}

const char *ask_for_macros(const Plan *plan, const Text *names, const BuildOptions *options,
                           Dialect *dialect)
{
    Text reply = recall_or_ask(plan, names, options->version);
    const char *name = text_string(names), *value = text_string(&reply);
    value += *value == 'k';
    if (*value == '_')
        dialect->version = (unsigned)strtoul(value + 1, NULL, 10);
    int length;
    for (; (length = next_name(&name)) && *value == '_'; name += length) {
        int value_length = (int)strcspn(++value, "_");
        if (!sets_macro(options, name, length)) {
            text_print(&dialect->prelude, "#undef %.*s\n", length, name);
            if (*value != 'U')
                text_print(&dialect->prelude, "#define %.*s %.*s\n", length, name, value_length,
                           value);
        }
        value += value_length;
    }
    bool is_whole = !length && !*value;
    text_free(&reply);
    return is_whole ? NULL : "the driver did not tell its macros";
}
