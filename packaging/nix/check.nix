# Builds and runs the examples with nothing but the development packages.
{ runCommandCC, clr-rs }:

let
  inherit (clr-rs.components) hip-dev hipify rocm-opencl-dev;
in
runCommandCC "clr-rs-components"
  {
    nativeBuildInputs = [ hip-dev hipify ];
    buildInputs = [ rocm-opencl-dev ];
  }
  ''
    export CLR_CACHE_DIR="$TMPDIR/kernels" OCL_ICD_VENDORS=${rocm-opencl-dev}/etc/OpenCL/vendors
    {
      $CC ${../../opencl/examples/saxpy.c} -o opencl-saxpy -lOpenCL -lm
      ./opencl-saxpy
      hipcc ${../../hipamd/examples/saxpy.hip} -o hip-saxpy
      ./hip-saxpy
      echo 'cudaFree(0);' >example.cu
      hipify example.cu | grep hipFree
    } >"$out"
  ''
