"Calls libspv-legalize. `ENV[\"SPV_LEGALIZE_LIBRARY\"]` gives its path if the linker cannot find it."
module SPVLegalize

export legalize

const library = get(ENV, "SPV_LEGALIZE_LIBRARY", "libspv-legalize.so.0")

"""
    legalize(il; target)
    legalize(il; vendor, type, version)

The module with the rules that a target (`"intel-gpu"`) or an OpenCL device needs, or with every
rule if neither is given. A module that cannot be read comes back as it is, with a warning.
"""
function legalize(il::Vector{UInt8}; target=nothing, vendor=nothing, type=0, version="")
    options = @ccall library.spvl_options_create()::Ptr{Cvoid}
    options == C_NULL && throw(OutOfMemoryError())
    result = Ref{Ptr{Cvoid}}(C_NULL)
    try
        if target !== nothing &&
           @ccall(library.spvl_options_add_target(options::Ptr{Cvoid}, target::Cstring)::Cint) != 0
            message = @ccall library.spvl_options_error(options::Ptr{Cvoid})::Cstring
            throw(ArgumentError(unsafe_string(message)))
        end
        if vendor !== nothing
            @ccall library.spvl_options_add_device(
                options::Ptr{Cvoid}, vendor::Cstring, type::UInt64, version::Cstring)::Cstring
        end
        status = @ccall library.spvl_legalize(
            il::Ptr{UInt8}, length(il)::Csize_t, options::Ptr{Cvoid}, result::Ref{Ptr{Cvoid}})::Cint
        if status != 0
            message = @ccall library.spvl_result_error(result[]::Ptr{Cvoid})::Cstring
            @warn "spv-legalize: $(unsafe_string(message))"
        end
        @ccall(library.spvl_result_changed(result[]::Ptr{Cvoid})::Cint) == 0 && return il
        bytes = @ccall library.spvl_result_bytes(result[]::Ptr{Cvoid})::Ptr{UInt8}
        size = @ccall library.spvl_result_size(result[]::Ptr{Cvoid})::Csize_t
        return copy(unsafe_wrap(Array, bytes, size))
    finally
        @ccall library.spvl_result_destroy(result[]::Ptr{Cvoid})::Cvoid
        @ccall library.spvl_options_destroy(options::Ptr{Cvoid})::Cvoid
    end
end

end
