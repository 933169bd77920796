# A camera node in C, for QEMU's Cortex-M4 board. From this folder:
#
#     tpca export -m meter.tpcm -o meter.h
#     cmake -B build --toolchain cortex-m4.cmake && cmake --build build

cmake_minimum_required(VERSION 3.21)
project(camera LANGUAGES C)

set(TABLES "${PROJECT_SOURCE_DIR}" CACHE PATH "The folder that has meter.h")
add_executable(camera main.c start.c)
target_include_directories(camera PRIVATE "${TABLES}")

add_subdirectory(.. tpca)
target_link_libraries(camera PRIVATE tpca::tpca)
