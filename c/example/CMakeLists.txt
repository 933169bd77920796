# The camera node with the static library, for QEMU's Cortex-M4 board. From this folder:
#
#     cmake -B build --toolchain cortex-m4.cmake && cmake --build build

cmake_minimum_required(VERSION 3.21)
project(camera LANGUAGES C)

add_executable(camera node.c qemu.c start.c)

add_subdirectory(.. tpca)
target_link_libraries(camera PRIVATE tpca::tpca)
