cmake_minimum_required(VERSION 3.21)
project(commands CXX)

list(APPEND CMAKE_MODULE_PATH "$ENV{CMAKE_PREFIX_PATH}/lib/cmake/hip")
find_package(HIP 6 MODULE REQUIRED)

set(HIP_HIPCC_FLAGS "-fgpu-rdc -Werror")
set(HIP_HIPCC_FLAGS_DEBUG --not-for-this-configuration)
hip_add_library(parts STATIC ../../relocatable/library.hip NVCC_OPTIONS -rdc=true)

set(part ../../library/part.cpp)
set_source_files_properties(${part} PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_library(part SHARED ${part} HIPCC_OPTIONS -fno-gpu-rdc -DPART=loaded)
target_compile_definitions(part PRIVATE ADDEND=1)

hip_add_executable(program ../../relocatable/main.hip)
target_link_libraries(program PRIVATE parts part)
target_link_options(program PRIVATE -fgpu-rdc)
