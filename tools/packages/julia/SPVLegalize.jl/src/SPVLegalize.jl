"""
Rewrites SPIR-V that OpenCL and Level Zero drivers mishandle. See [`legalize`](@ref).

The package calls libspv-legalize. When the package loads, `ENV["SPV_LEGALIZE_LIBRARY"]` may give
that library's path. Otherwise it is the one that a JLL has loaded, or the system's.
"""
module SPVLegalize

export legalize

const Handle = Ptr{Cvoid}

# Not constants, which precompiling would fix.
library::String = ""
opencl::String = ""

function __init__()
    name = Sys.iswindows() ? "libspv-legalize-0.dll" :
           Sys.isapple() ? "libspv-legalize.0.dylib" : "libspv-legalize.so.0"
    global library = get(ENV, "SPV_LEGALIZE_LIBRARY", name)
    global opencl = Sys.iswindows() ? "OpenCL.dll" : "libOpenCL.so.1"
end

text(pointer::Cstring) = pointer == C_NULL ? nothing : unsafe_string(pointer)

"""
    Device(; vendor, type, version="", extensions="")
    Device(id::Ptr)

An OpenCL device, by what it says of itself or by its `cl_device_id`. `vendor` is that of its
platform, `type` is `:cpu`, `:gpu` or its `CL_DEVICE_TYPE`, and `version` is its driver's.
"""
struct Device
    vendor::String
    type::UInt64
    version::String
    extensions::String
end

Device(; vendor, type, version="", extensions="") =
    Device(vendor, type isa Symbol ? device_type(type) : type, version, extensions)

device_type(name::Symbol) =
    name === :cpu ? 2 : name === :gpu ? 4 : throw(ArgumentError("the type is not :cpu or :gpu"))

const CL_PLATFORM_VENDOR = 0x0903
const CL_DEVICE_TYPE = 0x1000
const CL_DRIVER_VERSION = 0x102d
const CL_DEVICE_EXTENSIONS = 0x1030
const CL_DEVICE_PLATFORM = 0x1031

device_info(id, name, size, value, needed) = @ccall opencl.clGetDeviceInfo(
    id::Handle, name::Cuint, size::Csize_t, value::Handle, needed::Ptr{Csize_t})::Cint
platform_info(id, name, size, value, needed) = @ccall opencl.clGetPlatformInfo(
    id::Handle, name::Cuint, size::Csize_t, value::Handle, needed::Ptr{Csize_t})::Cint

function query(info, id, name)
    size = Ref{Csize_t}(0)
    status = info(id, name, 0, C_NULL, size)
    bytes = zeros(UInt8, size[])
    if status != 0 || info(id, name, length(bytes), bytes, C_NULL) != 0
        throw(ArgumentError("OpenCL does not know the device"))
    end
    return bytes
end
query(::Type{String}, arguments...) = String(rstrip(String(query(arguments...)), '\0'))
query(::Type{T}, arguments...) where {T} = only(reinterpret(T, query(arguments...)))

function Device(id::Ptr)
    platform = query(Handle, device_info, id, CL_DEVICE_PLATFORM)
    return Device(query(String, platform_info, platform, CL_PLATFORM_VENDOR),
                  query(UInt64, device_info, id, CL_DEVICE_TYPE),
                  query(String, device_info, id, CL_DRIVER_VERSION),
                  query(String, device_info, id, CL_DEVICE_EXTENSIONS))
end

"""
One bad shape. `left_because` is `nothing` if it was rewritten, and `slow_because` unless the cure
may slow the kernel. So is each part of its place that the module does not tell.
"""
struct Finding
    rule::String
    kernel::Union{String,Nothing}
    func::Union{String,Nothing}
    file::Union{String,Nothing}
    line::Union{Int,Nothing}
    left_because::Union{String,Nothing}
    slow_because::Union{String,Nothing}
end

function Finding(result::Handle, index)
    file = text(@ccall library.spvl_finding_file(result::Handle, index::Csize_t)::Cstring)
    line = @ccall library.spvl_finding_line(result::Handle, index::Csize_t)::UInt32
    return Finding(
        text(@ccall library.spvl_finding_rule(result::Handle, index::Csize_t)::Cstring),
        text(@ccall library.spvl_finding_kernel(result::Handle, index::Csize_t)::Cstring),
        text(@ccall library.spvl_finding_function(result::Handle, index::Csize_t)::Cstring),
        file,
        file === nothing ? nothing : line,
        text(@ccall library.spvl_finding_left_because(result::Handle, index::Csize_t)::Cstring),
        text(@ccall library.spvl_finding_slow_because(result::Handle, index::Csize_t)::Cstring))
end

"`il` is the module for the driver: the input itself, unless a rule changed it."
struct Result
    il::Vector{UInt8}
    findings::Vector{Finding}
    error::Union{String,Nothing}
end

function Result(result::Handle, input)
    il = input
    if @ccall(library.spvl_result_changed(result::Handle)::Cint) != 0
        bytes = @ccall library.spvl_result_bytes(result::Handle)::Ptr{UInt8}
        size = @ccall library.spvl_result_size(result::Handle)::Csize_t
        il = copy(unsafe_wrap(Array, bytes, size))
    end
    count = Int(@ccall library.spvl_finding_count(result::Handle)::Csize_t)
    return Result(il, [Finding(result, index) for index in 0:count-1],
                  text(@ccall library.spvl_result_error(result::Handle)::Cstring))
end

function add!(options, target::AbstractString)
    if @ccall(library.spvl_options_add_target(options::Handle, target::Cstring)::Cint) != 0
        throw(ArgumentError(text(@ccall library.spvl_options_error(options::Handle)::Cstring)))
    end
end
add!(options, device::Device) = @ccall library.spvl_options_add_device_with_extensions(
    options::Handle, device.vendor::Cstring, device.type::UInt64, device.version::Cstring,
    device.extensions::Cstring)::Cstring
add!(options, id::Ptr) = add!(options, Device(id))
add!(options, several::AbstractVector) = foreach(driver -> add!(options, driver), several)
add!(options, ::Nothing) = nothing

"""
    rewrite(il; target, device) -> Result

As [`legalize`](@ref), but it returns the findings and any error too, and prints nothing.
"""
function rewrite(il::Vector{UInt8}; target=nothing, device=nothing)
    options = @ccall library.spvl_options_create()::Handle
    options == C_NULL && throw(OutOfMemoryError())
    result = Ref{Handle}(C_NULL)
    try
        add!(options, [target, device])
        @ccall library.spvl_legalize(
            il::Ptr{UInt8}, length(il)::Csize_t, options::Handle, result::Ref{Handle})::Cint
        return Result(result[], il)
    finally
        @ccall library.spvl_result_destroy(result[]::Handle)::Cvoid
        @ccall library.spvl_options_destroy(options::Handle)::Cvoid
    end
end

function warn_of_left_shapes(findings)
    left = filter(finding -> finding.left_because !== nothing, findings)
    for (; rule, kernel, left_because) in unique(f -> (f.rule, f.kernel, f.left_because), left)
        advice = text(@ccall library.spvl_rule_advice(rule::Cstring)::Cstring)
        @warn "spv-legalize: $rule: left unfixed: $left_because" kernel advice
    end
end

"""
    legalize(il; target, device) -> Vector{UInt8}
    legalize(il; vendor, type, version)

The module with the rules that these drivers need, or with every rule that loses nothing if none
is given. `target` is a name such as `"intel-gpu"`, and `device` a [`Device`](@ref) or a
`cl_device_id`. Either may be a vector.

It warns of each bad shape that was left unfixed. A module that cannot be read comes back as it is,
with a warning.
"""
function legalize(il::Vector{UInt8}; target=nothing, device=nothing, vendor=nothing, type=0,
                  version="")
    described = vendor === nothing ? nothing : Device(; vendor, type, version)
    result = rewrite(il; target, device=[device, described])
    result.error === nothing || @warn "spv-legalize: $(result.error)"
    warn_of_left_shapes(result.findings)
    return result.il
end

end
