/* The types, constants and declarations that a rewrite needs: found if the module has them, and
 * added, with their capabilities, if not. */
#ifndef SPVL_GLOBALS_H
#define SPVL_GLOBALS_H

#include "ir/edits.h"
#include "ir/types.h"

/* Any type or constant whose opcode the grammar has. `type` is 0 for a type. */
Id declare_global(Module *m, uint32_t opcode, Id type, const uint32_t *operands, uint32_t count);

Id void_type(Module *m);
Id bool_type(Module *m);
Id int_type(Module *m, uint32_t width);
Id float_type(Module *m, uint32_t width);
Id pointer_type(Module *m, uint32_t storage, Id pointee_type);
/* `types` holds the return type, then those of the parameters. */
Id function_type(Module *m, const Id *types, uint32_t count);
/* Always a new type: two structs of one shape may differ in their decorations. */
Id new_struct_type(Module *m, Id only_member);

Id vector_type(Module *m, Id lane, uint32_t count);
/* `lane`, in a vector as long as `shape` if that is one. */
Id shaped_like(Module *m, Id shape, Id lane);

/* A number of an integer or float type, zero-extended, and in every lane of a vector. */
Id constant(Module *m, Id type, uint64_t bits);
Id null_constant(Module *m, Id type);
Id undef(Module *m, Id type);

/* A UniformConstant variable that holds `value`. */
Id constant_variable(Module *m, Id value);
/* The same, but with an address of its own. */
Id new_constant_variable(Module *m, Id value);

/* A new Input variable. */
Id built_in_variable(Module *m, SpvBuiltIn built_in, Id type);

Id opencl_import(Module *m);

/* Returns the words of its operands, for the caller to fill in. */
uint32_t *add_decoration(Module *m, Id id, SpvDecoration decoration, uint32_t operands);

/* Adds the OpName `base` + `suffix`. */
void add_name(Module *m, Id id, const char *base, const char *suffix);

#endif
