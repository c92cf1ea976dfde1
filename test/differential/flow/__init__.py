"""Random SPIR-V with arbitrary control flow, and an interpreter for the expected output.

No kernel has a race or a barrier that only part of a group reaches. Half are tame: structured, and
about as large as what people write. The rest also have irreducible loops and jumps across levels.
"""
