/* Writes instructions at the cursor. Each call returns the new value, so formulas nest. */
#ifndef SPVL_BUILDER_H
#define SPVL_BUILDER_H

#include "ir/globals.h"

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

/* Any instruction, with a new result id, a given one, or no typed result. */
Id emit_words(Module *m, uint32_t opcode, Id type, const uint32_t *args, uint32_t count);
void emit_words_as(Module *m, Id id, uint32_t opcode, Id type, const uint32_t *args,
                   uint32_t count);
void emit_statement_words(Module *m, uint32_t opcode, const uint32_t *operands, uint32_t count);

#define EMIT(m, opcode, type, ...) emit_words(m, opcode, type, WORDS(__VA_ARGS__))
#define EMIT_AS(m, id, opcode, type, ...) emit_words_as(m, id, opcode, type, WORDS(__VA_ARGS__))
#define EMIT_STATEMENT(m, opcode, ...) emit_statement_words(m, opcode, WORDS(__VA_ARGS__))

/* 0 returns nothing. */
void emit_return(Module *m, Id value);

/* An id that type_of() knows already, for EMIT_AS to define later. */
Id promise(Module *m, Id type);

/* `value` under another type, for a pass that replaces the one type with the other. It writes
 * nothing: at the commit, the view's users get `value`. */
Id view_as(Module *m, Id type, Id value);

/* These infer the result's type, and work on scalars and vectors alike. */
Id binary(Module *m, uint32_t opcode, Id a, Id b);
Id binary_with(Module *m, uint32_t opcode, Id a, uint64_t bits);
Id compare(Module *m, uint32_t opcode, Id a, Id b);
Id choose(Module *m, Id condition, Id if_true, Id if_false);
/* For a type that passes is_opencl_number(). */
Id opencl(Module *m, uint32_t instruction, Id a, Id b);
Id extract(Module *m, Id composite, uint32_t index);
Id insert(Module *m, Id composite, uint32_t index, Id member);

/* A scalar in each lane of a vector as long as the type `shape`, if that is one. */
Id splat(Module *m, Id shape, Id scalar);

/* These write nothing if the value already has the type. */
Id bitcast(Module *m, Id type, Id value);
Id cast_pointer(Module *m, Id pointer, Id pointee_type);
Id resize_unsigned(Module *m, Id value, uint32_t width);
Id resize_signed(Module *m, Id value, uint32_t width);

/* A pointer to member `index` of the `type` that `pointer` points at. */
Id member_pointer(Module *m, Id pointer, Id type, uint32_t index);

/* A new variable in `function`. The cursor stays where it is. */
Id local_variable(Module *m, const Function *function, Id type);

/* Replaces `inst` with one of the same opcode and result that has other operands. */
void set_args(Module *m, const Inst *inst, const uint32_t *args, uint32_t count);

#endif
