/* What SPIRV-Headers says of each opcode and capability. */
#ifndef SPVL_GRAMMAR_H
#define SPVL_GRAMMAR_H

#include "prefix.h"

#include "OpenCL.std.h"
#include "spirv.h"
#include <stdbool.h>
#include <stdint.h>

/* Opcodes below this are indexed directly. Extensions use scattered numbers far above. */
enum { CORE_OPCODES = 448 };

/* The classes of opcodes (OP_PURE), the opcodes that old headers lack (OP_UNTYPED_VARIABLE), and
 * the word at which each operand lies (STORE_OBJECT). See tools/generate/grammar.py. */
#include "grammar_names.h"

typedef struct OpInfo {
    const char *name;
    /* A letter for each word after the first: i an id, l a literal, m memory operands, ? unknown.
     * A final * repeats the letter before it. */
    const char *operands;
    uint16_t opcode;
    uint8_t min_words;
    uint8_t result_at;   /* the word that holds the result id, or 0 */
    uint8_t leading_ids; /* how many words after the first are ids, up to 4 */
    uint16_t capability; /* the one that it needs; 0 for none, or for a choice of several */
    uint32_t classes;    /* an unknown opcode may synchronise and write */
} OpInfo;

/* The same facts of a core opcode, in the form that the scan is fastest with. */
typedef struct Framing {
    uint64_t id_bits[2]; /* the top bit of each of the leading ids */
    int64_t no_result;   /* all ones or 0 */
    uint32_t min_words, result_at;
} Framing;

typedef struct CapabilityInfo {
    const char *name;
    const char *extension; /* which offers it to older versions, or "" */
    uint32_t value;
    uint32_t implied; /* the one that it declares implicitly, or 0 */
    uint32_t version; /* the first that has it, or 0 if only the extension does */
} CapabilityInfo;

extern const OpInfo core_opcodes[CORE_OPCODES];
extern const Framing core_framing[CORE_OPCODES];
/* By the number of a class's bit. Each list ends with CORE_OPCODES. */
extern const uint16_t *const core_opcodes_by_class[];
const OpInfo *vendor_opcode_info(uint32_t opcode);

static inline const OpInfo *opcode_info(uint32_t opcode)
{
    return opcode < CORE_OPCODES ? &core_opcodes[opcode] : vendor_opcode_info(opcode);
}

static inline bool is_known_opcode(uint32_t opcode)
{
    return opcode_info(opcode)->opcode == opcode;
}

/* Null for a capability newer than our headers. */
const CapabilityInfo *capability_info(uint32_t capability);

bool opencl_instruction_ends_in_literal(uint32_t instruction);

#endif
