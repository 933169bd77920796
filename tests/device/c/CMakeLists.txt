# The programs that test the C library in the folder TPCA: `c`, or the unpacked tpca-c.zip.

cmake_minimum_required(VERSION 3.21)
project(check LANGUAGES C)

add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_subdirectory("${TPCA}" tpca)
if(TPCA_OBJECT)
  # Another compiler has built the source.
  set_target_properties(tpca PROPERTIES SOURCES "${TPCA_OBJECT}" LINKER_LANGUAGE C)
endif()

foreach(program IN LISTS PROGRAMS)
  if(program STREQUAL "node")
    add_executable(node "${TPCA}/examples/node.c" ../../../c/example/qemu.c)
  else()
    add_executable(${program} ${program}.c machine.c)
  endif()
  target_include_directories(${program} PRIVATE "${PROJECT_BINARY_DIR}" ../../fixtures)
  target_link_libraries(${program} PRIVATE tpca::tpca m)
  if(CMAKE_C_COMPILER MATCHES "arm-none-eabi")
    target_sources(${program} PRIVATE ../../../c/example/start.c alignment.c)
  elseif(CMAKE_C_COMPILER MATCHES "xtensa")
    target_sources(${program} PRIVATE xtensa.c xtensa_rom.c)
  endif()
endforeach()
