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

static int compare_capability(const void *capability, const void *info)
{
    uint32_t left = *(const uint32_t *)capability, right = ((const CapabilityInfo *)info)->value;
    return (left > right) - (left < right);
}

const CapabilityInfo *capability_info(uint32_t capability)
{
    return bsearch(&capability, capabilities, COUNT_OF(capabilities), sizeof *capabilities,
                   compare_capability);
}

bool opencl_instruction_ends_in_literal(uint32_t instruction)
{
    return instruction <= UINT8_MAX &&
           memchr(opencl_ends_in_literal, (int)instruction, sizeof opencl_ends_in_literal);
}
