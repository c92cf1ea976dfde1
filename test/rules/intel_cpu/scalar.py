"""Pieces for the rules about kernels that are not vectorized."""

GROUPS = {"head": "OpCapability Groups"}
BROADCAST = "%got = OpGroupBroadcast %uint %uint_3 %x %uint_0\nOpStore %own %got"
ENDLESS = """$endless = OpLabel
    OpLoad %uint _ Volatile
    OpBranch $endless"""
