"""Random OpenCL C, dense in what the rules touch, that a C compiler also takes after host.h.

Nothing is undefined or racy: arithmetic is unsigned or small, a work-item writes only its own
words, barriers stand under uniform conditions, and floats hold small integers, so that fusing or
reordering cannot change them.
"""

from random import Random

from .steps import Steps

PRELUDE = """#ifndef SHARED
#define SHARED local
#define VECTOR(type, ...) ((type)(__VA_ARGS__))
#endif
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define SMALL(u) ((float)((int)((u) % 64) - 32))
typedef struct { float re, im; } Complex;
typedef struct __attribute__((packed)) { uchar tag; uint value; short half_word; } Packed;
typedef struct { uchar flag; Complex z; Packed p; uint row[3]; } Nested;
constant float signs[4] = {1.0f, -1.0f, 2.0f, -1.0f};
"""

HELPERS = {
    "scale": "float scale(float a, float b) { return a * b; }",
    "over": "float over(float a, float b) { return a / b; }",
    "from": "float from(float a, float b) { return a - b; }",
    "turn": "Complex turn(Complex a, uint c) { if (c & 1) return a; "
    "if (c & 2) return (Complex){-a.im, a.re}; return (Complex){a.re, -a.im}; }",
    "blend": "Nested blend(Nested a, Nested b, uint c) { if (c & 4) return b; "
    "for (uint i = 0; i < c % 3; i++) a.row[i] += b.p.value; a.p = b.p; return a; }",
    "norm": "short norm(short a, short b) { return (short)((uint)a * a + (uint)b * b); }",
    "peer": "uint peer(local uint *t, uint l, uint v) { SYNC; t[l] = v; SYNC; return t[l ^ 1]; }",
}

GUARDS = [
    "(g & 255) < n",
    "(uchar)g > n",
    "(char)g < (int)n",
    "g % 256 == n",
    "(int)((uint)g + 0x7fffff00u) < (int)n",
    "(short)(g + 32700) < (int)n",
    "(int)((uint)g + (n + 0x7fffff00u)) > 0",
    "(int)g < (int)n * 9",
    "(uint)g - 5 < n * 9",
]

# $u, $s and $f are variables of uint, short and float. $U, $S and $F are expressions.
EXPRESSIONS = {
    "U": [
        "$u + $U", "$u * $U", "$u ^ $U", "$u - $U", "$u >> 3", "in[($u & 1023) + 2048]",
        "table[$u % 8]", "(uint)$s", "as_uint($f)", "a.row[$u % 3]", "b.p.value", "(uint)(w >> 20)",
        "($C ? $u : $U)", "mul_hi($u, $u)", "bytes[$u % 12]", "grid[$u % 3][$u % 2]",
    ],
    "S": [
        "(short)($s + $S)", "(short)($s - $S)", "(short)($s * $s)", "(short)($S ^ $s)", "(short)$u",
        "norm($s, $s)", "max($S, $s)", "min($s, $S)", "(short)abs($S)", "(short)($S >> 3)",
        "clamp($S, (short)-900, (short)7000)", "(short)($C ? $S : $s)", "(short)($S / 4)",
        "b.p.half_word", "(VECTOR(short2, $s, $s) * VECTOR(short2, $s, $s))[1]",
    ],
    "F": [
        "-$F", "-$f", "$F * -1.0f", "$F / -1.0f", "-0.0f - $F", "SMALL($u)", "scale($F, -1.0f)",
        "over($F, -1.0f)", "from(-0.0f, $F)", "as_float(as_uint($F) ^ 0x80000000u)", "-fabs($F)",
        "SMALL((uint)(int)($f * $F + 4096.0f))", "SMALL((uint)(int)(fma($f, -$f, 4096.0f) - $F))",
        "$F * signs[1]", "($C ? $F : $f)", "z.re", "a.z.im", "(-VECTOR(float4, $f, $F, $f, 1.0f))[1]",
    ],
    "C": ["$u & 1", "$u < $u", "$S < $s", "$S == $s", "$F < $f", "l & 2", "l < 5", "$S < 0"],
}  # fmt: skip

STATEMENTS = [
    "$u = $U;", "$u += $U;", "$s = $S;", "$s = max($S, $s);", "$f = $F;", "$f = -$f;",
    "table[$u % 8] = $U;", "bytes[$u % 12] = (uchar)$u;", "grid[$u % 3][$u % 2] += $u;",
    "{ uint *p = table + $u % 4; $u += p[$u % 4]; }", "z = turn(z, $u);", "a.z = turn(a.z, $u);",
    "z.re = $F;", "a = blend(a, b, $u);", "b = blend(b, a, $u);", "b = $C ? a : b;",
    "{ Nested c = a; a = b; b = c; }", "a.p.value += $u;", "b.p.half_word = $S;",
    "u0 += __builtin_add_overflow($u, $u, &u1);", "u2 += u3 < u0; u3 -= u0;",
    "u1 += __builtin_mul_overflow($u, $u >> 20, &u2);", "u3 += mul_hi(u0, u1 >> 19) != 0;",
    "{ ulong p = (ulong)u2 * ($u >> 17); u0 += p > 0xffffffffu; u2 = (uint)p | 1; }",
    "{ uint x = $u | 1, y = $u >> 18; u1 += x * y / x != y; }",
    "u3 += __builtin_add_overflow(w, (ulong)$u << 32, &w);", "out[g + 512 * $k] += $U;",
    "out[g + 512 * $k] = $k;",
]  # fmt: skip

SYNCHRONISING = [
    "SYNC;", "SYNC; t[l] = $U; SYNC; $u = t[(l + $k) % 32];", "$u = peer(t, l, $U);",
    "SYNC; zs[l] = z; SYNC; z = zs[l ^ 1];", "SYNC; ns[l] = a; SYNC; if ($C) b = ns[31 - l];",
    "SYNC; zs[l].re = $F; SYNC; $f = -zs[l ^ 3].re;", "SYNC; $u = t[l ^ 2]; SYNC; t[l] = $u;",
    "$u = out[g + 512]; SYNC; out[g + 512] = $u;", "SYNC; $u = vload2(l / 2, t)[1]; SYNC; t[l] = $u;",
]  # fmt: skip


def fill(template: str, rng: Random, depth: int = 2) -> str:
    head, *rest = template.split("$")
    for piece in rest:
        kind = piece[0]
        if kind == "k":
            head += str(rng.randrange(1, 8))
        elif kind.islower() or (kind != "C" and (depth <= 0 or rng.random() < 0.2)):
            head += f"{kind.lower()}{rng.randrange(4 if kind in 'uU' else 2)}"
        else:
            head += f"({fill(rng.choice(EXPRESSIONS[kind]), rng, depth - 1)})"
        head += piece[1:]
    return head


def block(steps: Steps, name: str, count: int, may_sync: bool) -> str:
    return "".join(statement(steps, *step, may_sync) + "\n" for step in steps.each(name, count))


def statement(steps: Steps, name: str, rng: Random, may_sync: bool) -> str:
    def body(part: str, is_uniform: bool = False) -> str:
        count = steps.random(name + part).randint(1, 3)
        return "{\n" + block(steps, name + part, count, may_sync and is_uniform) + "}"

    depth, choice = name.count("."), rng.random()
    if may_sync and rng.random() < 0.3:
        return fill(rng.choice(SYNCHRONISING), rng)
    if choice > (0.4, 0.25, 0)[min(depth - 1, 2)]:
        return fill(rng.choice(STATEMENTS), rng)
    i, uniform = f"i{depth}", f"in[get_group_id(0) + {rng.randrange(64)}]"
    shapes = [
        lambda: f"if ({fill('$C', rng)}) {body('a')}",
        lambda: f"if ({fill('$C', rng)}) {body('a')} else {body('b')}",
        lambda: f"for (uint {i} = {fill('$u', rng)} % 4; {i}--;) {body('a')}",
        lambda: (
            f"switch ({fill('$u', rng)} % 8) {{ case 1: case 4: case 6: break; "
            f"case 2: {body('a')} break; default: {body('b')} }}"
        ),
        lambda: f"if ({uniform} % 4) {body('a', True)} else {body('b', True)}",
        lambda: f"for (uint {i} = 0; {i} < {uniform} % 3 + 1; {i}++) {body('a', True)}",
        lambda: f"for (uint {i} = 0; {i} < 2; {i}++) {body('a', True)}",
    ]
    return rng.choice(shapes)()


def generate(steps: Steps) -> str:
    rng = steps.random("kernel")
    synchronises = rng.random() < 0.6
    guard = rng.choice(GUARDS) if not synchronises and rng.random() < 0.6 else "1"
    body = block(steps, "", rng.randint(4, 9), synchronises)
    helpers = "".join(
        steps.random(name).choice(["static ", "static ", "__attribute__((noinline)) ", ""])
        + text
        + "\n"
        for name, text in HELPERS.items()
        if name + "(" in body
    )
    shared = "t[l] = u0; zs[l] = z; ns[l] = b; SYNC;" if synchronises else ""
    return f"""{PRELUDE}{helpers}kernel void k(global uint *out, global const uint *in) {{
SHARED uint t[32]; SHARED Complex zs[32]; SHARED Nested ns[32];
size_t g = get_global_id(0); uint l = get_local_id(0), n = in[0] % 32 + 3;
if (!({guard})) return;
uint u0 = in[g], u1 = in[g + 512], u2 = in[g + 1024], u3 = in[g + 1536];
short s0 = (short)(u0 >> 7), s1 = (short)(u1 >> 9); ulong w = (ulong)u2 << 32 | u3;
float f0 = SMALL(u2 >> 5), f1 = SMALL(u3 >> 5); Complex z = {{f0, f1}};
uint table[8] = {{u0, u1, u2, u3, 4, 5, 6, 7}}, grid[3][2] = {{{{u3, 1}}, {{u2, 2}}, {{u1, 3}}}};
uchar bytes[12] = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, (uchar)u0}};
Nested a = {{1, z, {{2, u0, s0}}, {{u1, u2, u3}}}}, b = {{3, {{f1, f0}}, {{4, u3, s1}}, {{5, 6, u0}}}};
{shared}
{body}out[g] = u0 + 3 * u1 + 5 * u2 + 7 * u3 + (uint)(w >> 32);
out[g + 4096] = (ushort)s0 + 65536u * (ushort)s1;
out[g + 4608] = as_uint(f0); out[g + 5120] = as_uint(f1);
out[g + 5632] = as_uint(z.re) + (as_uint(z.im) >> 16) + (as_uint(a.z.im) >> 8);
out[g + 6144] = a.flag + a.row[1] + b.p.tag + b.p.value + b.row[0] + table[5];
}}
"""
