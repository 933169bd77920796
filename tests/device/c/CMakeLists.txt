# The C example, and a program that calls the rest of the library.

cmake_minimum_required(VERSION 3.21)
project(check LANGUAGES C)

add_compile_options(-Werror)
add_subdirectory(../../../c/example example)

add_executable(check check.c ../../../c/example/start.c)
target_include_directories(check PRIVATE "${TABLES}")
target_link_libraries(check PRIVATE tpca::tpca)

add_executable(stored stored.c ../../../c/example/start.c)
target_include_directories(stored PRIVATE ../../fixtures)
target_link_libraries(stored PRIVATE tpca::tpca)
