# enable_language(HIP) reads this file, and links every target with HIP sources to the one named last.

include("${CMAKE_CURRENT_LIST_DIR}/../../../lib/cmake/hip/hip-targets.cmake")

if(NOT TARGET hip-lang::device)
  _hip_import_runtime(hip-lang)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
