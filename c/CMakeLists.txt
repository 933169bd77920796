# Builds the library with cargo, and offers it as the target `tpca::tpca`:
#
#     set(TPCA_TARGET thumbv7em-none-eabihf)
#     add_subdirectory(path/to/tpca/c tpca)
#     target_link_libraries(firmware PRIVATE tpca::tpca)
#
# TPCA_TARGET  the Rust target; its float ABI has to be the C compiler's
# TPCA_CPU     optional: cortex-m33, say, to use instructions that the target does not promise
# TPCA_PARTS   optional: NAME_PARTS of an exported model, to leave out the stages that it lacks

cmake_minimum_required(VERSION 3.16)
project(tpca LANGUAGES NONE)

if(NOT TPCA_TARGET)
  message(FATAL_ERROR "Set TPCA_TARGET to a Rust target, such as thumbv7em-none-eabihf")
endif()
find_program(TPCA_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT TPCA_CARGO)
  message(FATAL_ERROR "tpca is built with cargo: install Rust, from rustup.rs")
endif()

set(environment "RUSTFLAGS=" "--unset=TPCA_PARTS")
if(TPCA_CPU)
  list(APPEND environment "RUSTFLAGS=-Ctarget-cpu=${TPCA_CPU}")
endif()
if(DEFINED TPCA_PARTS)
  list(APPEND environment "TPCA_PARTS=${TPCA_PARTS}")
endif()

set(library "${CMAKE_CURRENT_BINARY_DIR}/${TPCA_TARGET}/release/libtpca.a")
add_custom_target(tpca_cargo
  COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${TPCA_CARGO}" build --release --locked
          --target "${TPCA_TARGET}" --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM)

add_library(tpca INTERFACE)
add_library(tpca::tpca ALIAS tpca)
add_dependencies(tpca tpca_cargo)
target_include_directories(tpca INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
# The library is one object, so only this keeps unused functions out of flash.
target_link_libraries(tpca INTERFACE "${library}" "-Wl,--gc-sections")
