#include "features/untyped_uses.h"
#include "features/atomics.h"
#include "ir/features.h"
#include "ir/globals.h"

static Id or_byte(Module *m, Id type)
{
    return type ? type : int_type(m, 8);
}

static Id opencl_pointee(Module *m, const Inst *inst)
{
    switch (opencl_op(m, inst)) {
    case OpenCLstd_Fract:
    case OpenCLstd_Modf:
    case OpenCLstd_Sincos:
        return inst->type;
    case OpenCLstd_Frexp:
    case OpenCLstd_Lgamma_r:
    case OpenCLstd_Remquo:
        return shaped_like(m, inst->type, int_type(m, 32));
    case OpenCLstd_Vloadn:
        return lane_type(m, inst->type);
    case OpenCLstd_Vstoren:
        return lane_type(m, type_of(m, inst->arg[2]));
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn:
    case OpenCLstd_Vloada_halfn:
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn:
    case OpenCLstd_Vstore_halfn_r:
    case OpenCLstd_Vstorea_halfn:
    case OpenCLstd_Vstorea_halfn_r:
        add_capability(m, SpvCapabilityFloat16Buffer);
        return float_type(m, 16);
    default:
        return 0;
    }
}

static Id device_event_at(Module *m, uint32_t index, uint32_t first)
{
    bool is_event = index == first || index == first + 1;
    return is_event ? declare_global(m, SpvOpTypeDeviceEvent, 0, NULL, 0) : 0;
}

static Id accessed_type(Module *m, const Inst *inst, uint32_t index)
{
    Atomic atomic;
    if (read_atomic(m, inst, &atomic))
        return atomic.type ? atomic.type : int_type(m, 32);
    switch (op(inst)) {
    case SpvOpLoad:
        return inst->type;
    case SpvOpStore:
        return index == STORE_POINTER ? type_of(m, word(inst, STORE_OBJECT)) : 0;
    case SpvOpCopyMemory:
        return pointee(m, type_of(m, word(inst, COPY_MEMORY_TARGET + COPY_MEMORY_SOURCE - index)));
    case SpvOpExtInst:
        return opencl_pointee(m, inst);
    case SpvOpSubgroupBlockReadINTEL:
        return lane_type(m, inst->type);
    case SpvOpSubgroupBlockWriteINTEL:
        return lane_type(m, type_of(m, optional_word(inst, 2)));
    case SpvOpGroupWaitEvents:
        return declare_global(m, SpvOpTypeEvent, 0, NULL, 0);
    case SpvOpEnqueueMarker:
        return device_event_at(m, index, ENQUEUE_MARKER_WAIT_EVENTS);
    case SpvOpEnqueueKernel:
        return device_event_at(m, index, ENQUEUE_KERNEL_WAIT_EVENTS);
    default:
        return 0;
    }
}

Id pointee_needed(Module *m, const Inst *inst, uint32_t index)
{
    uint32_t opcode = op(inst);
    if (opcode == SpvOpBitcast || opcode == SpvOpConvertPtrToU || opcode == SpvOpCopyMemorySized ||
        is_a(inst, OP_LIFETIME))
        return 0;
    return or_byte(m, accessed_type(m, inst, index));
}
