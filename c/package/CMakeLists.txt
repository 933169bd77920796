# To ESP-IDF this folder is a component. To plain CMake it is the library `tpca::tpca`:
#
#     add_subdirectory(path/to/tpca)
#     target_link_libraries(firmware PRIVATE tpca::tpca)

if(ESP_PLATFORM)
  idf_component_register(SRCS src/tpca.c INCLUDE_DIRS src)
  return()
endif()

cmake_minimum_required(VERSION 3.16)
project(tpca LANGUAGES C)

add_library(tpca STATIC src/tpca.c)
add_library(tpca::tpca ALIAS tpca)
target_include_directories(tpca PUBLIC src)
# These keep the functions that the firmware does not call out of flash.
target_compile_options(tpca PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(tpca INTERFACE "-Wl,--gc-sections")
