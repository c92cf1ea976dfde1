"""Control flow, helpers and built-ins for the bodies that shapes.module() takes.

Each piece goes on in a block that it leaves open. Its labels start with a name, which is new each
time unless the caller gives one. So a piece can be used only once in a module.
"""

import itertools
import re

from .shapes import BARRIER, UNTYPED, split_variables

WORK = "OpStore %own %y"
serials = itertools.count()


def new_name(name=None):
    return "%" + (name or f"n{next(serials)}")


def lines(*pieces):
    return "\n".join(pieces)


def when(test, *body, name=None):
    """`if`, from NAME_if through NAME_then to NAME_end."""
    n = new_name(name)
    return f"""OpBranch {n}_if
        {n}_if = OpLabel
        OpBranchConditional {test} {n}_then {n}_end
        {n}_then = OpLabel
        {lines(*body)}
        OpBranch {n}_end
        {n}_end = OpLabel"""


def either(test, left, right, name=None):
    """`if else`, with the sides NAME_left and NAME_right and the join NAME_end."""
    n = new_name(name)
    return f"""OpBranchConditional {test} {n}_left {n}_right
        {n}_left = OpLabel
        {left}
        OpBranch {n}_end
        {n}_right = OpLabel
        {right}
        OpBranch {n}_end
        {n}_end = OpLabel"""


def switch(selector, *cases):
    """The first case is the default."""
    n = new_name()
    targets = " ".join(f"{i} {n}_case{i}" for i in range(1, len(cases)))
    blocks = (f"{n}_case{i} = OpLabel\n{case}\nOpBranch {n}_end" for i, case in enumerate(cases))
    return lines(f"OpSwitch {selector} {n}_case0 {targets}", *blocks, f"{n}_end = OpLabel")


def jump_if(test, label):
    n = new_name()
    return f"OpBranchConditional {test} {label} {n}\n{n} = OpLabel"


def leave_if(test, *body, by="OpReturn"):
    n = new_name()
    return lines(
        f"OpBranchConditional {test} {n}_out {n}\n{n}_out = OpLabel", *body, by, f"{n} = OpLabel"
    )


def do_while(bound, *body, name=None):
    """Counts NAME_i up to the bound, which NAME_latch tests. NAME_end follows."""
    n = new_name(name)
    return f"""OpBranch {n}_before
        {n}_before = OpLabel
        OpBranch {n}
        {n} = OpLabel
        {n}_i = OpPhi %uint %uint_0 {n}_before {n}_next {n}_latch
        {lines(*body)}
        OpBranch {n}_latch
        {n}_latch = OpLabel
        {n}_next = OpIAdd %uint {n}_i %uint_1
        {n}_again = OpULessThan %bool {n}_next {bound}
        OpBranchConditional {n}_again {n} {n}_end
        {n}_end = OpLabel"""


def for_loop(bound, *body, name=None, start="%uint_0"):
    """The same, but tested at the top."""
    n = new_name(name)
    return f"""OpBranch {n}_before
        {n}_before = OpLabel
        OpBranch {n}
        {n} = OpLabel
        {n}_i = OpPhi %uint {start} {n}_before {n}_next {n}_latch
        {n}_again = OpULessThan %bool {n}_i {bound}
        OpBranchConditional {n}_again {n}_body {n}_end
        {n}_body = OpLabel
        {lines(*body)}
        OpBranch {n}_latch
        {n}_latch = OpLabel
        {n}_next = OpIAdd %uint {n}_i %uint_1
        OpBranch {n}
        {n}_end = OpLabel"""


def unoptimized_loop(bound, *body, name=None):
    """A for_loop() as -O0 leaves it, with the counter and the bound in private variables."""
    n = new_name(name)
    return f"""{n}_counter = OpVariable %private_uint Function
        {n}_limit = OpVariable %private_uint Function
        OpStore {n}_limit {bound}
        OpStore {n}_counter %uint_0
        OpBranch {n}
        {n} = OpLabel
        {n}_i = OpLoad %uint {n}_counter
        {n}_bound = OpLoad %uint {n}_limit
        {n}_again = OpULessThan %bool {n}_i {n}_bound
        OpBranchConditional {n}_again {n}_body {n}_end
        {n}_body = OpLabel
        {lines(*body)}
        OpBranch {n}_latch
        {n}_latch = OpLabel
        {n}_old = OpLoad %uint {n}_counter
        {n}_next = OpIAdd %uint {n}_old %uint_1
        OpStore {n}_counter {n}_next
        OpBranch {n}
        {n}_end = OpLabel"""


LOOPS = (do_while, for_loop, unoptimized_loop)


def two_entry_loop(first, second):
    """Irreducible, with uniform tests. The halves are the blocks %first and %second."""
    return f"""OpBranchConditional %uniform %first %second
        %first = OpLabel
        {first}
        OpBranch %second
        %second = OpLabel
        {second}
        {jump_if("%uniform", "%first")}"""


CONTEXT = {"x": "uint", "y": "uint", "c": "bool", "uniform": "bool", "own": "global_uint"}


def helper(*body, name="helper", returns="void", control="None"):
    """A function that call() gives the kernel's values in CONTEXT. Its body has the same names."""
    variables, code = split_variables(lines(*body))
    text = f"""%{name} = OpFunction %{returns} {control} %fn_{"__".join([returns, *CONTEXT.values()])}
        {lines(*(f"%{value} = OpFunctionParameter %{kind}" for value, kind in CONTEXT.items()))}
        %{name}_entry = OpLabel
        {variables}
        {code}
        {"OpReturn" if returns == "void" else ""}
        OpFunctionEnd\n"""
    return re.sub(rf"%({'|'.join(CONTEXT)})\b", rf"%{name}_\1", text)


def call(name="helper", returns="void", result=None):
    return f"{new_name(result)} = OpFunctionCall %{returns} %{name} %{' %'.join(CONTEXT)}"


def in_helper(*body):
    """This and what follows give arguments for module()."""
    return {"body": call(), "functions": helper(*body)}


def exported(*body):
    """No kernel calls it, so its parameters may diverge. It computes the values from built-ins."""
    variables, code = split_variables(lines(*body))
    text = f"""%library = OpFunction %void None %fn_void__global_uint
        %own = OpFunctionParameter %global_uint
        %library_entry = OpLabel
        {variables}
        %library_ids = OpLoad %v3ulong %ids_variable
        %library_id = OpCompositeExtract %ulong %library_ids 0
        %x = OpUConvert %uint %library_id
        %y = OpLoad %uint %setting
        %c = OpULessThan %bool %x %y
        %uniform = OpIEqual %bool %y %uint_0
        {code}
        OpReturn
        OpFunctionEnd\n"""
    return {
        "body": "",
        "functions": re.sub(rf"%({'|'.join(CONTEXT)})\b", r"%library_\1", text),
        "globals": "%setting = OpVariable %global_uint CrossWorkgroup",
        "notes": 'OpDecorate %library LinkageAttributes "library" Export',
    }


def imported(name, result, *parameters, control="None"):
    """Declares %import."""
    declared = (f"{new_name()} = OpFunctionParameter %{kind}" for kind in parameters)
    begin = f"%import = OpFunction %{result} {control} %fn_{'__'.join([result, *parameters])}"
    return {
        "functions": lines(begin, *declared, "OpFunctionEnd\n"),
        "notes": f'OpDecorate %import LinkageAttributes "{name}" Import',
    }


def built_in(name, kind="uint", storage="Input"):
    """Declares %built_in."""
    pointer = "input" if storage == "Input" else "global"
    return {
        "globals": f"%built_in = OpVariable %{pointer}_{kind} {storage}",
        "notes": f"OpDecorate %built_in BuiltIn {name}",
    }


def spellings(name, opencl_name, rest):
    """Each way to read a built-in's first dimension into the uint %n. `rest` is the code after it."""
    narrow = "%n = OpUConvert %uint %wide\n" + rest
    load = "%all = OpLoad %v3ulong %built_in\n%wide = OpCompositeExtract %ulong %all 0\n" + narrow
    ask = "%wide = OpFunctionCall %ulong %import %uint_0\n" + narrow
    variable, spirv_name = built_in(name, "v3ulong") | {"body": load}, "__spirv_BuiltIn" + name
    untyped = "%built_in = OpUntypedVariableKHR %untyped_input Input %v3ulong"
    return {
        "Input": variable,
        "CrossWorkgroup": variable | built_in(name, "v3ulong", "CrossWorkgroup"),
        "untyped": variable | {"globals": untyped, "head": UNTYPED},
        "linked": variable
        | {"notes": f'OpDecorate %built_in LinkageAttributes "{spirv_name}" Import'},
    } | {
        each: imported(f"_Z{len(each)}{each}j", "ulong", "uint") | {"body": ask}
        for each in (opencl_name, spirv_name)
    }


def everyday_kernels():
    """What PoCL's fast method gets right and has to keep, by name."""
    bodies = {
        "barriers": lines(WORK, BARRIER, when("%c", WORK), BARRIER, either("%c", WORK, WORK)),
        "conditional barrier": when("%uniform", WORK, BARRIER, WORK),
        "a barrier on each side": either("%uniform", BARRIER, lines(WORK, BARRIER)),
        "uniform return": lines(leave_if("%uniform"), BARRIER, WORK),
    }
    for loop in LOOPS:
        active = "%active = OpULessThan %bool %x %tree_i"
        bodies |= {
            f"{loop.__name__}": loop("%y", WORK),
            f"{loop.__name__} with barriers": loop("%y", BARRIER, WORK, BARRIER),
            f"{loop.__name__}, guarded": when("%uniform", loop("%y", WORK, BARRIER)),
            f"{loop.__name__}, nested": loop("%y", loop("%y", WORK, BARRIER)),
            f"{loop.__name__}, tiles": loop("%y", BARRIER, loop("%uint_16", WORK), BARRIER),
            f"{loop.__name__}, tree reduction": lines(
                BARRIER,
                loop("%y", active, when("%active", WORK), BARRIER, name="tree"),
                when("%c", WORK),
            ),
        }
    return bodies | {f"{name}, in a helper": in_helper(body) for name, body in bodies.items()}
