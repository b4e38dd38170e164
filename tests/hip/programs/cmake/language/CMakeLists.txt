cmake_minimum_required(VERSION 3.21)
project(language CXX HIP)

if(NOT hip-lang_VERSION VERSION_GREATER 6)
  message(FATAL_ERROR "the language has no version")
endif()

set(CMAKE_HIP_STANDARD 17)
add_compile_options(-fgpu-rdc)

add_library(parts STATIC ../../relocatable/library.hip)
add_executable(program ../../relocatable/main.hip)
target_link_libraries(program PRIVATE parts)
target_link_options(program PRIVATE -fgpu-rdc)
