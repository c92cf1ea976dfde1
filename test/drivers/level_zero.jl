# level_zero.jl LOADER MODULE: creates a module as oneAPI.jl does, and exits 3 if the driver refuses.
using Libdl

const loader = dlopen(ARGS[1], RTLD_LAZY | RTLD_DEEPBIND)
const Handle = Ptr{Cvoid}

struct Constants
    count::UInt32
    ids::Ptr{UInt32}
    values::Ptr{Ptr{UInt32}}
end

struct ModuleDescriptor
    stype::UInt32
    next::Handle
    format::UInt32
    size::Csize_t
    bytes::Ptr{UInt8}
    flags::Ptr{UInt8}
    constants::Ptr{Constants}
end

function first_of(name, parent...)
    found, call = Ref{Handle}(), dlsym(loader, name)
    status = isempty(parent) ? ccall(call, Cint, (Ref{UInt32}, Ref{Handle}), 1, found) :
             ccall(call, Cint, (Handle, Ref{UInt32}, Ref{Handle}), parent[1], 1, found)
    @assert status == 0
    found[]
end

@assert ccall(dlsym(loader, :zeInit), Cint, (UInt32,), 0) == 0
driver = first_of(:zeDriverGet)
device = first_of(:zeDeviceGet, driver)
context = Ref{Handle}()
@assert ccall(dlsym(loader, :zeContextCreate), Cint, (Handle, Ptr{UInt64}, Ref{Handle}),
    driver, UInt64[0xd, 0, 0], context) == 0

bytes, flags, numbers = read(ARGS[2]), "-flag", UInt32[7, 42]
values = [pointer(numbers, 2)]
constants = [Constants(1, pointer(numbers), pointer(values))]
descriptor = ModuleDescriptor(0x1b, C_NULL, 0, length(bytes), pointer(bytes), pointer(flags),
    pointer(constants))
status = ccall(dlsym(loader, :zeModuleCreate), Cint,
    (Handle, Handle, Ref{ModuleDescriptor}, Ref{Handle}, Handle),
    context[], device, descriptor, Ref{Handle}(), C_NULL)
exit(status == 0 ? 0 : 3)
