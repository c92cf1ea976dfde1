/* PoCL gives each group its own copy of a local variable if the name starts with the kernel's, or
 * if the module came from SPIR-V. The translator hides the latter when the source is OpenCL C++, as
 * DPC++ says it is, and then groups that run at once write to one copy. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/globals.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/report.h"

#include <stdio.h>

enum { SEVERAL = MAX_ID_BOUND };

static bool is_from_cpp(const Module *m)
{
    FOR_EACH_OP (source, m, SpvOpSource) {
        if (word(source, SOURCE_SOURCE_LANGUAGE) == SpvSourceLanguageOpenCL_CPP)
            return true;
    }
    return false;
}

static bool is_local_variable(const Module *m, const Inst *inst)
{
    return is_a(inst, OP_VARIABLE) && storage_class(m, inst->type) == SpvStorageClassWorkgroup;
}

static void add_user(IdMap *kernels, Id id, Id kernel)
{
    Id known = id_get(kernels, id);
    if (kernel)
        id_set(kernels, id, known && known != kernel ? SEVERAL : kernel);
}

static void note_uses(Module *m, IdMap *kernels, const Function *function)
{
    Id kernel = id_get(kernels, function->begin->id);
    FOR_EACH_INST (inst, function) {
        for (uint32_t i = first_operand(inst); !is_inert(m, inst) && i < word_count(inst); i++) {
            const Inst *used = def(m, word(inst, i));
            if (op(used) == SpvOpSpecConstantOp)
                used = def(m, pointer_origin(m, used->id));
            if ((op(used) == SpvOpFunction || is_local_variable(m, used)) &&
                word_kind(m, inst, i) != WORD_LITERAL)
                add_user(kernels, used->id, kernel);
        }
    }
}

/* By function and by local variable: the kernel that uses it, or SEVERAL. */
static IdMap find_using_kernels(Module *m)
{
    IdMap kernels = id_map(m, &m->scratch);
    for (Numbers order = callees_first(m); order.count;) {
        const Function *function = &m->functions.items[POP(order)];
        Id id = function->begin->id;
        if (has_role(m, function, WRAPPER))
            continue;
        if (is_kernel(m, function))
            add_user(&kernels, id, id);
        else if (has_role(m, function, UNSEEN_CALLERS) && !id_get(&kernels, id))
            add_user(&kernels, id, SEVERAL);
        note_uses(m, &kernels, function);
    }
    return kernels;
}

static void name_after_kernel(Module *m, const Inst *variable, Id kernel, const Inst *old_name)
{
    if (kernel == SEVERAL || linkage_of(m, variable->id) != LINK_INTERNAL) {
        report_left(m, variable, "several kernels or modules may use the variable");
        return;
    }
    const char *prefix = name_of(m, kernel),
               *name = old_name ? string_at(m, old_name, NAME_NAME) : "";
    if (starts_with(name, prefix) && name[strlen(prefix)] == '.')
        return;
    char *dotted = NEW(&m->scratch, char, strlen(name) + 2);
    snprintf(dotted, strlen(name) + 2, ".%s", name);
    add_name(m, variable->id, prefix, dotted);
    if (old_name)
        remove_inst(m, old_name);
    report_rewrite(m, def(m, kernel));
}

static void name_local_variables(Module *m)
{
    Numbers variables = {0};
    if (!is_from_cpp(m))
        return;
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (is_local_variable(m, variable))
            PUSH(&m->scratch, variables, variable->id);
    }
    if (!variables.count)
        return;

    IdMap kernels = find_using_kernels(m), names = id_map(m, &m->scratch);
    FOR_EACH_OP (name, m, SpvOpName) {
        if (id_get(&kernels, word(name, NAME_TARGET)))
            id_set(&names, word(name, NAME_TARGET), offset_of(m, name));
    }
    FOR_EACH (Id, variable, variables) {
        uint32_t name = id_get(&names, *variable);
        if (id_get(&kernels, *variable))
            name_after_kernel(m, def(m, *variable), id_get(&kernels, *variable),
                              name ? inst_at(m, name) : NULL);
    }
}

const Rule local_name_rule = {
    NAMED("local-name"),
    .run = name_local_variables,
    .summary = "name a local variable of a C++ kernel after that kernel",
    .explanation =
        "In a module whose source is OpenCL C++, as DPC++'s is, PoCL knows a Workgroup variable "
        "only by a name that starts with its kernel's. Any other has one copy for all groups, "
        "which overwrite each other's data. The variable gets such a name.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "the work-groups of a SYCL kernel overwrite each other's local memory",
    .advice = "give each kernel a local variable of its own",
    .needs[POCL] = {.evidence = "wrong results on 7.1", .link = POCL_SOURCE("LLVMUtils.cc")},
};
