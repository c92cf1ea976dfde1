/* spv-legalize: rewrites SPIR-V that OpenCL and Level Zero drivers mishandle into equivalent
 * SPIR-V that they compile correctly.
 *
 * The library has no global state. Any number of threads may read one options or result object;
 * a call that takes it without `const` needs it to itself. Returned strings are static or belong
 * to the object that they came from. SPDX-License-Identifier: MIT */
#ifndef SPV_LEGALIZE_H
#define SPV_LEGALIZE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SPVL_BUILDING_DLL)
#define SPVL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SPVL_API __attribute__((visibility("default")))
#else
#define SPVL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvl_options spvl_options;
typedef struct spvl_result spvl_result;

typedef enum spvl_status {
    SPVL_OK = 0,
    SPVL_MALFORMED = 1, /* the input is not a well-formed SPIR-V binary */
    SPVL_LIMIT = 2,     /* the input, or its rewrite, passes a documented limit */
    SPVL_OUT_OF_MEMORY = 3,
    SPVL_BAD_ARGUMENT = 4
} spvl_status;

SPVL_API const char *spvl_version(void);

/* ---- Legalizing ---- */

/* Rewrites the module in `bytes`, which may be unaligned and in either byte order. Null options
 * mean every rule that loses nothing. `*result` is set whatever the status, and the caller destroys
 * it. It is null only when memory ran out; every function that takes a result accepts that. */
SPVL_API spvl_status spvl_legalize(const void *bytes, size_t size, const spvl_options *options,
                                   spvl_result **result);
SPVL_API void spvl_result_destroy(spvl_result *result);

/* The module to give to the driver. Unless spvl_result_changed(), this is the caller's own buffer
 * and not a copy, also after an error. A changed module is in the host's byte order. */
SPVL_API const void *spvl_result_bytes(const spvl_result *result);
SPVL_API size_t spvl_result_size(const spvl_result *result);
SPVL_API int spvl_result_changed(const spvl_result *result);

/* The cause of a failure, or null. The offset counts words, and is -1 if no word is to blame. */
SPVL_API const char *spvl_result_error(const spvl_result *result);
SPVL_API int64_t spvl_result_error_offset(const spvl_result *result);

/* Why no rule looked at the module (it is a shader, say), or null. */
SPVL_API const char *spvl_result_skipped(const spvl_result *result);

/* ---- The report: one finding for each bad shape, in rule order ----
 * An index out of range gives null or 0. Names come from the module: treat them as untrusted. */

SPVL_API size_t spvl_finding_count(const spvl_result *result);
SPVL_API const char *spvl_finding_rule(const spvl_result *result, size_t index);
/* Why the shape was left unfixed, or null if it was rewritten. */
SPVL_API const char *spvl_finding_left_because(const spvl_result *result, size_t index);
/* The construct that needed a cure which may slow the kernel, or null. */
SPVL_API const char *spvl_finding_slow_because(const spvl_result *result, size_t index);
/* The kernel or function, or null for a shape outside any. */
SPVL_API const char *spvl_finding_function(const spvl_result *result, size_t index);
/* The kernel that is or calls that function. Null if none does, or several do. */
SPVL_API const char *spvl_finding_kernel(const spvl_result *result, size_t index);
/* The source position, or null and 0 where the module has none. */
SPVL_API const char *spvl_finding_file(const spvl_result *result, size_t index);
SPVL_API uint32_t spvl_finding_line(const spvl_result *result, size_t index);

/* ---- Rules, in the order in which they run. An unknown index or name gives null. ---- */

SPVL_API size_t spvl_rule_count(void);
SPVL_API const char *spvl_rule_name(size_t index);
SPVL_API const char *spvl_rule_summary(const char *rule);
SPVL_API const char *spvl_rule_explanation(const char *rule);
/* What the bug does on one driver or another, as a set of these bits. */
enum { SPVL_WRONG_RESULTS = 1, SPVL_CRASH = 2, SPVL_HANG = 4, SPVL_REFUSAL = 8 };
SPVL_API unsigned spvl_rule_effects(const char *rule);
/* What a user sees of it: the text of the error, the frame of the crash or the wrong result. */
SPVL_API const char *spvl_rule_symptom(const char *rule);
/* What a kernel's author can do about a shape that was left unfixed. May be null. */
SPVL_API const char *spvl_rule_advice(const char *rule);
/* Whether the bug also strikes a program that the driver builds from OpenCL C source. Those are the
 * bugs of optimizers and vectorizers, as opposed to those of SPIR-V readers. */
SPVL_API int spvl_rule_affects_source(const char *rule);
/* What the rule gives up, as in "debug information", or null. A rule that loses something is off
 * unless a target needs it. */
SPVL_API const char *spvl_rule_loses(const char *rule);
/* The extensions, with spaces between, that spare a device the rule if it lists them all; or null.
 */
SPVL_API const char *spvl_rule_needless_with(const char *rule);
/* The `index`th driver family that needs the rule, then what was seen there and where to read. */
SPVL_API const char *spvl_rule_driver(const char *rule, size_t index);
SPVL_API const char *spvl_rule_evidence(const char *rule, size_t index);
SPVL_API const char *spvl_rule_link(const char *rule, size_t index);

/* ---- Options ---- */

/* Starts with every rule on that loses nothing. Null when memory ran out. */
SPVL_API spvl_options *spvl_options_create(void);
SPVL_API void spvl_options_destroy(spvl_options *options);

/* Switch a comma-separated list of rules, or "all". The last word on a rule wins, and wins over
 * any target. A call that fails changes nothing. */
SPVL_API spvl_status spvl_options_enable(spvl_options *options, const char *rules);
SPVL_API spvl_status spvl_options_disable(spvl_options *options, const char *rules);

/* Narrow the rules to those that the added targets need. A target is "intel-cpu", "intel-gpu",
 * "pocl" or "rusticl", then optionally ":" and the driver's version as it reports it. */
SPVL_API spvl_status spvl_options_add_target(spvl_options *options, const char *target);

/* The same from what a device says of itself: the vendor of its platform (CL_PLATFORM_VENDOR),
 * its CL_DEVICE_TYPE and its CL_DRIVER_VERSION, which may be null. Returns the driver's family,
 * or null for a driver that we know nothing about, which needs no rule. */
#define SPVL_DEVICE_CPU 2
#define SPVL_DEVICE_GPU 4
SPVL_API const char *spvl_options_add_device(spvl_options *options, const char *vendor,
                                             uint64_t type, const char *version);

/* The same, less the rules for features that the device has. `extensions` is its
 * CL_DEVICE_EXTENSIONS, followed by any CL_DEVICE_SPIRV_EXTENSIONS_KHR, with spaces between. It may
 * be null. A claim that we know to be false is ignored. */
SPVL_API const char *spvl_options_add_device_with_extensions(spvl_options *options,
                                                             const char *vendor, uint64_t type,
                                                             const char *version,
                                                             const char *extensions);

/* Why the last call on these options failed. */
SPVL_API const char *spvl_options_error(const spvl_options *options);
SPVL_API int spvl_options_is_enabled(const spvl_options *options, const char *rule);

/* Changes whenever the output for one input could: with the rules and with the library's code. */
SPVL_API uint64_t spvl_options_cache_key(const spvl_options *options);

#ifdef __cplusplus
}
#endif

#endif
