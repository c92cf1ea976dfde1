#include "ir/grammar.h"
#include "ir/containers.h"

#include <stdlib.h>
#include <string.h>

#include "grammar.inc"

static int compare_opcode(const void *opcode, const void *info)
{
    return (int)*(const uint32_t *)opcode - ((const OpInfo *)info)->opcode;
}

const OpInfo *vendor_opcode_info(uint32_t opcode)
{
    const OpInfo *info =
        bsearch(&opcode, vendor_opcodes, COUNT_OF(vendor_opcodes), sizeof *info, compare_opcode);
    return info ? info : &unknown_opcode;
}

const CapabilityInfo *capability_info(uint32_t capability)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        if (capabilities[i].value == capability)
            return &capabilities[i];
    }
    return NULL;
}

bool opencl_instruction_ends_in_literal(uint32_t instruction)
{
    return instruction <= UINT8_MAX &&
           memchr(opencl_ends_in_literal, (int)instruction, sizeof opencl_ends_in_literal);
}
