using SPVLegalize, Test
using SPVLegalize: Device, rewrite

instruction(opcode, operands...) = UInt32[(length(operands) + 1) << 16 | opcode, operands...]
word(letter::Char) = UInt32(letter)

const OpCopyMemory, OpCopyMemorySized, DotProduct = 63, 64, 6019

"Kernel `k(p, q)`, which copies `*q` to `*p` at line 7 of the file `f`."
function kernel(; minor=0, capabilities=[])
    void, int, pointer, signature, k, p, q, label, file = 1:9
    words = UInt32[
        0x07230203; 0x10000 | minor << 8; 0; 10; 0
        (instruction(17, capability) for capability in [4; 6; capabilities])...  # OpCapability
        instruction(14, 2, 2)                               # OpMemoryModel
        instruction(15, 6, k, word('k'))                    # OpEntryPoint
        instruction(7, file, word('f'))                     # OpString
        instruction(19, void)                               # OpTypeVoid
        instruction(21, int, 32, 0)                         # OpTypeInt
        instruction(32, pointer, 5, int)                    # OpTypePointer
        instruction(33, signature, void, pointer, pointer)  # OpTypeFunction
        instruction(54, void, k, 0, signature)              # OpFunction
        instruction(55, pointer, p)                         # OpFunctionParameter
        instruction(55, pointer, q)
        instruction(248, label)                             # OpLabel
        instruction(8, file, 7, 1)                          # OpLine
        instruction(OpCopyMemory, p, q)
        instruction(253)                                    # OpReturn
        instruction(56)                                     # OpFunctionEnd
    ]
    return collect(reinterpret(UInt8, words))
end

is_cured(il) = (4 << 16 | OpCopyMemorySized) in reinterpret(UInt32, il)

@testset "SPVLegalize" begin
    il = kernel()
    intel(version) = Device(; vendor="Intel(R) Corporation", type=:cpu, version)

    @testset "a rewrite and its findings" begin
        @test !is_cured(il)
        cured = @test_logs legalize(il)
        @test is_cured(cured) && il == kernel()
        @test legalize(cured) === cured
        (; rule, func, file, line, left_because) = only(rewrite(il).findings)
        @test (rule, func, file, line, left_because) == ("copy-memory", "k", "f", 7, nothing)
    end

    @testset "targets and devices" begin
        fixed, unknown = intel("2026.22.10.0.01_160000"), Device(; vendor="Unknown", type=:gpu)
        @test is_cured(legalize(il; target="intel-gpu"))
        @test is_cured(legalize(il; device=intel("2024.18.7.0.11_160000")))
        @test legalize(il; device=[fixed, unknown]) === il
        @test is_cured(legalize(il; device=fixed, target=["pocl", "intel-gpu"]))
        @test is_cured(legalize(il; vendor="Intel(R) Corporation", type=4))
        @test_throws "unknown target 'amd'" legalize(il; target="amd")
        @test_throws ArgumentError Device(; vendor="Unknown", type=:fpga)
    end

    @testset "a shape that is left" begin
        newer = kernel(; minor=6, capabilities=[DotProduct])
        @test_logs (:warn, r"version: left unfixed: .*DotProduct") legalize(newer)
        result = @test_logs rewrite(newer)
        @test [f.rule for f in result.findings if f.left_because !== nothing] == ["version"]
    end

    @testset "a module that cannot be read" begin
        for broken in (il[1:end-2], UInt8[])
            @test (@test_logs (:warn, r"^spv-legalize: .") legalize(broken)) === broken
            @test rewrite(broken).error isa String
        end
    end
end
