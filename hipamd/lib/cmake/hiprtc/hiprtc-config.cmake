# find_package(hiprtc) defines hiprtc::hiprtc, for any C or C++ compiler.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-targets.cmake")

foreach(_hip_name INCLUDE_DIR LIB_INSTALL_DIR BIN_INSTALL_DIR)
  set(hiprtc_${_hip_name} "${hip_${_hip_name}}")
endforeach()
_hip_import_library(hiprtc hiprtc)
