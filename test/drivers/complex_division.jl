# julia complex_division.jl LLVM-BIN-FOLDER plain|legalized
#
# Makes a kernel of Julia's own LLVM IR for ComplexF32 division, runs it on the first OpenCL device
# and compares the results with Julia's.
using InteractiveUtils
include("../../docs/examples/SPVLegalize.jl")

function division_kernel(llvm)
    ir = sprint(io -> code_llvm(io, /, (ComplexF32, ComplexF32); dump_module=true, debuginfo=:none))
    body = match(r"^define \[2 x float\] @\S+?\((.*?\n\})"ms, ir)[1]
    intrinsics = [m.match for m in eachmatch(r"^declare [^#\n]*@llvm\.(fabs|fmuladd|fma|copysign)[^#\n]*"m, ir)]
    source = """
        target triple = "spir64-unknown-unknown"
        $(join(intrinsics, "\n"))
        declare spir_func i64 @_Z13get_global_idj(i32)
        define internal spir_func [2 x float] @divide($(replace(body, r" #\d+" => ""))
        define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) !intel_reqd_sub_group_size !0 {
          %operands = alloca <4 x float>
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %from = getelementptr <4 x float>, ptr addrspace(1) %in, i64 %id
          %both = load <4 x float>, ptr addrspace(1) %from
          store <4 x float> %both, ptr %operands
          %divisor = getelementptr float, ptr %operands, i64 2
          %quotient = call spir_func [2 x float] @divide(ptr %operands, ptr %divisor)
          %to = getelementptr [2 x float], ptr addrspace(1) %out, i64 %id
          store [2 x float] %quotient, ptr addrspace(1) %to
          ret void
        }
        !0 = !{i32 8}
        """
    assemble = `$llvm/clang --no-default-config --target=spir64 -w -O0 -x ir -emit-llvm -c - -o -`
    return read(pipeline(IOBuffer(source), assemble, `$llvm/llvm-spirv-19 - -o -`))
end

const cl = "libOpenCL.so.1"
const Handle = Ptr{Cvoid}

function first_device()
    platform, device = Ref{Handle}(), Ref{Handle}()
    @ccall cl.clGetPlatformIDs(1::Cuint, platform::Ref{Handle}, C_NULL::Handle)::Cint
    @ccall cl.clGetDeviceIDs(platform[]::Handle, 0xffffffff::UInt64, 1::Cuint, device::Ref{Handle}, C_NULL::Handle)::Cint
    return device
end

function run_kernel(il, input, count)
    device = first_device()
    context = @ccall cl.clCreateContext(C_NULL::Handle, 1::Cuint, device::Ref{Handle}, C_NULL::Handle, C_NULL::Handle, C_NULL::Handle)::Handle
    queue = @ccall cl.clCreateCommandQueue(context::Handle, device[]::Handle, 0::UInt64, C_NULL::Handle)::Handle
    program = @ccall cl.clCreateProgramWithIL(context::Handle, il::Ptr{UInt8}, length(il)::Csize_t, C_NULL::Handle)::Handle
    @assert 0 == @ccall cl.clBuildProgram(program::Handle, 1::Cuint, device::Ref{Handle}, ""::Cstring, C_NULL::Handle, C_NULL::Handle)::Cint
    kernel = @ccall cl.clCreateKernel(program::Handle, "k"::Cstring, C_NULL::Handle)::Handle

    output, copy_host_pointer = zeros(ComplexF32, count), 1 << 5
    buffers = map(enumerate((output, input))) do (position, array)
        buffer = Ref(@ccall cl.clCreateBuffer(context::Handle, copy_host_pointer::UInt64, sizeof(array)::Csize_t, array::Ptr{ComplexF32}, C_NULL::Handle)::Handle)
        @ccall cl.clSetKernelArg(kernel::Handle, (position - 1)::Cuint, sizeof(Handle)::Csize_t, buffer::Ref{Handle})::Cint
        buffer[]
    end
    @assert 0 == @ccall cl.clEnqueueNDRangeKernel(queue::Handle, kernel::Handle, 1::Cuint, C_NULL::Handle, count::Ref{Csize_t}, C_NULL::Handle, 0::Cuint, C_NULL::Handle, C_NULL::Handle)::Cint
    @ccall cl.clEnqueueReadBuffer(queue::Handle, buffers[1]::Handle, 1::Cuint, 0::Csize_t, sizeof(output)::Csize_t, output::Ptr{ComplexF32}, 0::Cuint, C_NULL::Handle, C_NULL::Handle)::Cint
    return output
end

il = division_kernel(ARGS[1])
if ARGS[2] == "legalized"
    @assert SPVLegalize.legalize(il; vendor="Unknown", type=2) === il
    @assert SPVLegalize.legalize(il; target="intel-cpu") != il
    @assert SPVLegalize.legalize(il; vendor="Intel(R) Corporation", type=2) != il
    il = SPVLegalize.legalize(il; device=first_device()[])
end
parts = Float32[1, -2.5, 0, Inf]
numbers = [complex(re, im) for re in parts for im in parts]
pairs = [(z, w) for z in numbers for w in numbers]
println("building")
flush(stdout)
quotients = run_kernel(il, collect(Iterators.flatten(pairs)), length(pairs))
@assert isequal(quotients, [z / w for (z, w) in pairs])
println("$(length(quotients)) quotients match")
