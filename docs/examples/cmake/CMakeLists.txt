cmake_minimum_required(VERSION 3.18)
project(example C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SPVL REQUIRED IMPORTED_TARGET spv-legalize)
add_executable(filter filter.c)
target_link_libraries(filter PkgConfig::SPVL)

# Legalize a module while building.
find_program(SPV_LEGALIZE spv-legalize REQUIRED)
add_custom_command(
  OUTPUT kernel.legal.spv
  DEPENDS kernel.spv
  COMMAND ${SPV_LEGALIZE} --quiet ${CMAKE_CURRENT_SOURCE_DIR}/kernel.spv -o kernel.legal.spv
  VERBATIM)
add_custom_target(kernels ALL DEPENDS kernel.legal.spv)
