# Builds the static library with cargo, and offers it as the target `tpca::tpca`:
#
#     add_subdirectory(path/to/tpca/c tpca)
#     target_link_libraries(firmware PRIVATE tpca::tpca)
#
# All of these are optional:
#
# TPCA_PARTS   NAME_PARTS of an exported model, to leave out the stages that it lacks
# TPCA_TARGET  the Rust target, if CMAKE_C_FLAGS and add_compile_options do not show the processor
# TPCA_CPU     cortex-m33, say, to use instructions that the target does not promise

cmake_minimum_required(VERSION 3.16)
project(tpca LANGUAGES C)

find_program(TPCA_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT TPCA_CARGO)
  message(FATAL_ERROR "This library is built with cargo. Install Rust, or use tpca-c.zip instead.")
endif()

# The compiler's macros say which processor and float ABI its flags have chosen.
separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
get_directory_property(options COMPILE_OPTIONS)
string(GENEX_STRIP "${options}" options)
if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  list(APPEND options "--target=${CMAKE_C_COMPILER_TARGET}")
endif()
execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} ${options} -w -E -P -x c target.h
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" OUTPUT_VARIABLE found)

if(NOT TPCA_TARGET)
  if(found MATCHES "target=([^\r\n]+)")
    set(TPCA_TARGET "${CMAKE_MATCH_1}")
  elseif(NOT CMAKE_CROSSCOMPILING)
    set(TPCA_TARGET host-tuple)
  else()
    message(FATAL_ERROR "No Rust target is known for the C flags '${flags};${options}'. "
                        "Set TPCA_TARGET, or use tpca-c.zip, which suits any 32-bit processor.")
  endif()
  if(NOT TPCA_CPU AND found MATCHES "cpu=([^\r\n]+)")
    set(TPCA_CPU "${CMAKE_MATCH_1}")
  endif()
endif()
message(STATUS "tpca: building for ${TPCA_TARGET}")

set(rustflags "")
if(TPCA_CPU)
  string(APPEND rustflags " -Ctarget-cpu=${TPCA_CPU}")
endif()
if(found MATCHES "features=([^\r\n]+)")
  string(APPEND rustflags " -Ctarget-feature=${CMAKE_MATCH_1}")
endif()
set(environment "RUSTFLAGS=${rustflags}" "--unset=TPCA_PARTS")
if(DEFINED TPCA_PARTS)
  list(APPEND environment "TPCA_PARTS=${TPCA_PARTS}")
endif()

# Cargo's own archive also holds Rust's memcpy, sqrt and floating-point helpers, which would replace
# the firmware's. The object file defines only tpca_*. Cargo would not notice if `clean` removed
# that, so the build uses a copy.
string(SHA1 settings "${TPCA_TARGET} ${environment}")
set(emitted "${CMAKE_CURRENT_BINARY_DIR}/${settings}.o")
set(object "${CMAKE_CURRENT_BINARY_DIR}/tpca.o")
add_custom_target(tpca_cargo
  COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${TPCA_CARGO}" rustc --release --locked
          --target "${TPCA_TARGET}" --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
          -- "--emit=obj=${emitted}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${emitted}" "${object}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${object}"
  VERBATIM)

add_library(tpca STATIC "${object}")
add_library(tpca::tpca ALIAS tpca)
add_dependencies(tpca tpca_cargo)
set_target_properties(tpca PROPERTIES LINKER_LANGUAGE C)
target_include_directories(tpca INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
# The library is one object, so only this keeps unused functions out of flash.
target_link_libraries(tpca INTERFACE "-Wl,--gc-sections")
