"""Random OpenCL C that is nearly all control flow: uniform and divergent branches, loops and jumps,
with barriers wherever all work-items arrive together."""

from dataclasses import dataclass, replace
from random import Random

from .steps import Steps

PLAIN = ["$v = $v * 3 + $k;", "$v = $v * 3 + $k;", "$v = $k;", "out[g + 512 * (2 + $k % 3)] += u;"]


@dataclass(frozen=True)
class Place:
    may_sync: bool
    may_jump: bool = False  # by break or continue
    may_jump_apart: bool = False


def block(steps: Steps, name: str, place: Place) -> str:
    count = steps.random(name + "count").choice([1, 1, 2, 2, 3])
    return (
        "{\n"
        + "".join(statement(steps, *step, place) + "\n" for step in steps.each(name, count))
        + "}"
    )


def statement(steps: Steps, name: str, rng: Random, place: Place) -> str:
    depth, choice, k = name.count("."), rng.random(), rng.randrange(1, 30)
    uniform, own, is_uniform = f"in[get_group_id(0) + {k}]", f"in[g + {k * 64}]", rng.random() < 0.6
    if place.may_sync and choice < 0.25:
        return "barrier(CLK_LOCAL_MEM_FENCE);"
    if choice < 0.45 or depth > 3:
        return rng.choice(PLAIN).replace("$v", rng.choice("uv")).replace("$k", str(k))
    if place.may_jump and choice < 0.52:
        value = own if place.may_jump_apart and not is_uniform else uniform
        return f"if ({value} & 1) {rng.choice(['break', 'continue'])};"
    if place.may_sync and choice < 0.54:
        return f"if ({uniform} % 4 == 0) return;"

    value, may_sync, i = uniform if is_uniform else own, place.may_sync and is_uniform, f"i{depth}"
    if rng.random() < 0.4:
        may_jump = place.may_jump and (is_uniform or place.may_jump_apart)
        side = replace(place, may_sync=may_sync, may_jump=may_jump)
        other = f" else {block(steps, name + 'b', side)}" if rng.random() < 0.5 else ""
        return f"if ({value} & 2) {block(steps, name + 'a', side)}{other}"
    may_sync = may_sync and rng.random() < 0.6
    body = block(steps, name + "a", Place(may_sync, may_jump=True, may_jump_apart=not may_sync))
    if rng.random() < 0.33:
        return f"{{ uint {i} = 0; do {body} while ({i}++ < {value} % 3); }}"
    trips = "2" if is_uniform and rng.random() < 0.33 else f"{value} % 4"
    return f"for (uint {i} = 0; {i} < {trips}; {i}++) {body}"


def generate(steps: Steps) -> str:
    body = block(steps, "", Place(may_sync=steps.random("kernel").random() < 0.8))
    return f"""kernel void k(global uint *out, global const uint *in) {{
size_t g = get_global_id(0); uint u = in[g], v = 1;
{body}
out[g] = u; out[g + 512] += v;
}}
"""
