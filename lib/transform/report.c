#include "transform/report.h"
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "ir/types.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* From NonSemantic.Shader.DebugInfo.100. */
enum { DEBUG_SOURCE = 35, DEBUG_LINE = 103, DEBUG_NO_LINE = 104 };

static const Id SEVERAL_KERNELS = UINT32_MAX;

/* The source position that holds from `offset` on. */
typedef struct LineMark {
    uint32_t offset, line;
    Id file;
} LineMark;

typedef struct Places {
    VECTOR(LineMark) marks;
    HashMap copies; /* by the id of a function or an OpString, from 1 */
    VECTOR(const char *) strings;
    Id *kernels; /* by the index of a function: the kernel that calls it, 0 or SEVERAL_KERNELS */
} Places;

static bool is_debug_inst(const Module *m, const Inst *inst, uint32_t number, uint32_t operands)
{
    return op(inst) == SpvOpExtInst && word(inst, EXT_INST_INSTRUCTION) == number &&
           arg_count(inst) >= 2 + operands && word(inst, EXT_INST_SET) != m->opencl_set &&
           is_debug_set(m, word(inst, EXT_INST_SET));
}

static bool read_mark(const Module *m, const Inst *inst, LineMark *mark)
{
    *mark = (LineMark){.offset = offset_of(m, inst)};
    uint64_t line;
    if (op(inst) == SpvOpLine) {
        mark->file = word(inst, LINE_FILE);
        mark->line = word(inst, LINE_LINE);
    } else if (is_debug_inst(m, inst, DEBUG_LINE, 2) && literal_bits(m, inst->arg[3], &line)) {
        /* DPC++ names the file's string, and not its DebugSource. */
        const Inst *source = def(m, inst->arg[2]);
        mark->file = is_debug_inst(m, source, DEBUG_SOURCE, 1) ? source->arg[2] : inst->arg[2];
        mark->line = (uint32_t)line;
    }
    return mark->file || op(inst) == SpvOpNoLine || op(inst) == SpvOpLabel ||
           op(inst) == SpvOpFunctionEnd || is_debug_inst(m, inst, DEBUG_NO_LINE, 0);
}

static bool has_lines(const Module *m)
{
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_debug_set(m, word(import, EXT_INST_IMPORT_RESULT)))
            return true;
    }
    return has_op(m, SpvOpLine);
}

static Places *places(Module *m)
{
    if (m->cache.places)
        return m->cache.places;
    Places *p = m->cache.places = NEW(&m->version_arena, Places, 1);
    uint32_t end = has_lines(m) ? m->size : 0;
    for (uint32_t at = HEADER_WORDS; at < end; at += word_count(inst_at(m, at))) {
        LineMark mark;
        if (read_mark(m, inst_at(m, at), &mark))
            PUSH(&m->version_arena, p->marks, mark);
    }
    return p;
}

static LineMark mark_at(const Places *p, uint32_t offset)
{
    uint32_t low = 0, high = p->marks.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (p->marks.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? p->marks.items[low - 1] : (LineMark){0};
}

/* The name of a function or the text of an OpString, copied once however many findings share it. */
static const char *text_of(Module *m, Id id)
{
    Places *p = places(m);
    if (!hash_get(&p->copies, id)) {
        const Inst *inst = def(m, id);
        const char *text =
            op(inst) == SpvOpString ? string_at(m, inst, STRING_STRING) : name_of(m, id);
        char unnamed[16];
        if (!*text && op(inst) == SpvOpFunction) {
            snprintf(unnamed, sizeof unnamed, "%%%u", id);
            text = unnamed;
        }
        PUSH(&m->version_arena, p->strings, arena_string(&m->report->arena, text, strlen(text)));
        hash_set(&m->version_arena, &p->copies, id, p->strings.count);
    }
    return p->strings.items[hash_get(&p->copies, id) - 1];
}

static Id *find_calling_kernels(Module *m)
{
    Id *kernels = NEW(&m->version_arena, Id, m->functions.count);
    for (Numbers order = callees_first(m); order.count;) {
        uint32_t callee = POP(order);
        FOR_EACH_LISTED (call, callers(m), m->functions.items[callee].begin->id) {
            const Function *caller = function_of(m, inst_at(m, call));
            Id kernel =
                is_kernel(m, caller) ? caller->begin->id : kernels[function_index(m, caller)];
            if (kernel && kernel != kernels[callee])
                kernels[callee] = kernels[callee] ? SEVERAL_KERNELS : kernel;
        }
    }
    return kernels;
}

static const char *kernel_name(Module *m, const Function *function)
{
    if (is_kernel(m, function))
        return text_of(m, function->begin->id);
    Places *p = places(m);
    if (!p->kernels)
        p->kernels = find_calling_kernels(m);
    Id kernel = p->kernels[function_index(m, function)];
    return kernel && kernel != SEVERAL_KERNELS ? text_of(m, kernel) : NULL;
}

static void add_finding(Module *m, const Inst *inst, const char *left_because)
{
    Finding finding = {.rule = m->report->rule, .left_because = left_because};
    const Function *function = inst ? find_function(m, inst) : NULL;
    if (function) {
        finding.function = text_of(m, function->begin->id);
        finding.kernel = kernel_name(m, function);
        LineMark mark = mark_at(places(m), offset_of(m, inst));
        if (op(def(m, mark.file)) == SpvOpString) {
            finding.file = text_of(m, mark.file);
            finding.line = mark.line;
        }
    }
    PUSH(&m->report->arena, m->report->findings, finding);
}

void report_rewrite(Module *m, const Inst *inst)
{
    add_finding(m, inst, m->report->incurable_because);
}

void report_left(Module *m, const Inst *inst, const char *format, ...)
{
    char reason[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    add_finding(m, inst, arena_string(&m->report->arena, reason, strlen(reason)));
}

void report_costly(Module *m, const Inst *inst, const char *because)
{
    report_rewrite(m, inst);
    Finding *finding = &m->report->findings.items[m->report->findings.count - 1];
    finding->slow_because = finding->left_because ? NULL : because;
}
