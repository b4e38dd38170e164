# enable_language(HIP) reads this file, and links every target with HIP sources to the one named last.

include("${CMAKE_CURRENT_LIST_DIR}/../../../lib/cmake/hip/hip-targets.cmake")

if(NOT TARGET hip-lang::device)
  _hip_import_runtime(hip-lang)
  # CMake 3.25 makes no run path for a language's own library.
  if(NOT HIP_PACKAGE_PREFIX_DIR STREQUAL "/usr")
    set_property(TARGET hip-lang::device PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-rpath,${hip_LIB_INSTALL_DIR}")
  endif()
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
