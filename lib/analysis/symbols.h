/* Decorations and names. */
#ifndef SPVL_SYMBOLS_H
#define SPVL_SYMBOLS_H

#include "ir/module.h"

enum { ANY_VALUE = -1, BUILT_INS = SpvBuiltInSubgroupLocalInvocationId + 1 };

/* For each id with the decoration, itself or through a group, the offset of that OpDecorate.
 * `value` picks among decorations that repeat with different operands, such as FuncParamAttr. */
IdMap find_decorated(Module *m, Arena *arena, SpvDecoration decoration, int64_t value);

/* The first operand of the decoration that `decorated` holds for `id`, or `otherwise`. */
uint32_t decoration_operand(const Module *m, const IdMap *decorated, Id id, uint32_t otherwise);

/* The built-in that a variable holds, in any storage class, or that an imported function returns.
 */
enum { NO_BUILT_IN = SpvBuiltInMax };
uint32_t built_in_of(Module *m, Id id);

/* The one that a load or a call gets its result from. NO_BUILT_IN for any other instruction. */
uint32_t built_in_read_by(Module *m, const Inst *inst);

/* The module's variable for one of OpenCL's ids or sizes, or 0. */
Id find_built_in(Module *m, SpvBuiltIn built_in);

/* As a variable or as an imported function. */
bool declares_built_in(Module *m, SpvBuiltIn built_in);

typedef enum { LINK_INTERNAL, LINK_EXPORT, LINK_OTHER } Linkage;

/* LinkOnceODR counts as an export: any other definition does the same. */
Linkage linkage_of(Module *m, Id id);

/* The entry point name, else the linkage name, else the OpName, else "". */
const char *name_of(Module *m, Id function);

#endif
