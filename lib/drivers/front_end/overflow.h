/* Translators before 19 lack most of LLVM's *.with.overflow. For them, clang's checked arithmetic
 * is spelled out: the exact result has two 64-bit halves, and must equal what was stored. */
#ifndef SPVL_OVERFLOW_H
#define SPVL_OVERFLOW_H

#define OVERFLOW_HELPER "spv_legalize_overflows"

/* OpenCL C 1.1 has no `static`. */
#define OVERFLOW_PRELUDE                                                                     \
    "__attribute__((internal_linkage)) bool " OVERFLOW_HELPER                                \
    "(ulong high, ulong low, ulong stored, bool is_negative)\n"                              \
    "{ return (low != stored) | (high != -(ulong)is_negative); }\n"                          \
    "#define __spvl_checked(a, op, b, result, high) ({ \\\n"                                 \
    "    __auto_type __a = (a); __auto_type __b = (b); __auto_type __r = (result); \\\n"     \
    "    ulong __x = __a, __y = __b, __m = -(ulong)(__a < 0), __n = -(ulong)(__b < 0); \\\n" \
    "    __auto_type __stored = *__r = __x op __y; \\\n"                                     \
    "    " OVERFLOW_HELPER "(high, __x op __y, __stored, __stored < 0); })\n"                \
    "#define __builtin_add_overflow(a, b, r) \\\n"                                           \
    "    __spvl_checked(a, +, b, r, __m + __n + (__x + __y < __x))\n"                        \
    "#define __builtin_sub_overflow(a, b, r) __spvl_checked(a, -, b, r, __m - __n - (__x < " \
    "__y))\n"                                                                                \
    "#define __builtin_mul_overflow(a, b, r) \\\n"                                           \
    "    __spvl_checked(a, *, b, r, mul_hi(__x, __y) - (__m & __y) - (__n & __x))\n"

#endif
