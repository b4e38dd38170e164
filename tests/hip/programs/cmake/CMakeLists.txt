cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

find_package(hip 99 QUIET)
if(hip_FOUND)
  message(FATAL_ERROR "HIP ${hip_VERSION} passed for version 99")
endif()
find_package(hip 6.0 REQUIRED)
if(NOT HIP_CXX_COMPILER MATCHES "hipcc|clang\\+\\+" OR NOT TARGET Threads::Threads)
  message(FATAL_ERROR "ROCm's libraries would not configure")
endif()

add_executable(query query.c)
target_link_libraries(query hip::host)

find_package(hiprtc 6.0 REQUIRED)
add_executable(rtc_query rtc_query.c)
target_link_libraries(rtc_query hiprtc::hiprtc)

set(example ../../../../hipamd/examples/saxpy.hip)
set_source_files_properties(${example} PROPERTIES LANGUAGE CXX)
add_executable(saxpy ${example})
target_link_libraries(saxpy hip::device)
