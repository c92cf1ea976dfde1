# The BinaryBuilder recipe of SPVLegalize_jll. It has never run under BinaryBuilder: the tests only
# parse it, and run its script with a musl compiler.
#
# For Yggdrasil, put a GitSource of the release in place of the DirectorySource.
using BinaryBuilder

name = "SPVLegalize"
version = v"0.2.0"

sources = [DirectorySource(joinpath(@__DIR__, "..", "..", ".."); target="spv-legalize")]

script = raw"""
cd "${WORKSPACE}/srcdir/spv-legalize"
meson setup ../build --cross-file="${MESON_TARGET_TOOLCHAIN}" --prefix="${prefix}" --libdir=lib \
    -Dauto_features=disabled -Ddefault_library=shared -Dspirv-headers="${includedir}"
meson compile -C ../build -j "${nproc}"
meson install -C ../build
install_license LICENSE
"""

platforms = supported_platforms()
products = [LibraryProduct("libspv-legalize", :libspv_legalize)]
dependencies = [BuildDependency("SPIRV_Headers_jll")]

build_tarballs(ARGS, name, version, sources, script, platforms, products, dependencies;
               julia_compat="1.10", preferred_gcc_version=v"12")
