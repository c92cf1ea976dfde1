# julia legalize.jl IN.spv OUT.spv
using SPVLegalize

result = SPVLegalize.rewrite(read(ARGS[1]); target="intel-cpu")
result.error === nothing || error(result.error)
for finding in result.findings
    println(finding.rule, " in ", finding.func, ": ", something(finding.left_because, "rewritten"))
end
write(ARGS[2], result.il)
