# The install tree of `cargo xtask install`, with the .icd file in an output of its own.
{
  lib,
  pkgs,
  rustPlatform,
  makeWrapper,
  ocl-icd,
  opencl-headers,
  spirv-llvm-translator,
  zlib,
  zstd,
  src,
}:

let
  versions = lib.importTOML ../../versions.toml;
  llvmPackages = pkgs."llvmPackages_${toString versions.llvm.major}";
  # LLVM reads the bitcode of older releases only. The default one is in the binary cache.
  translator =
    if lib.versionAtLeast (toString versions.llvm.major) (lib.versions.major spirv-llvm-translator.version)
    then spirv-llvm-translator
    else spirv-llvm-translator.override { inherit (llvmPackages) llvm; };

  buildVariables = {
    CLR_CLANG_LIBDIR = "${lib.getLib llvmPackages.libclang}/lib";
    CLR_LIBCLC = "${llvmPackages.libclc}/share/clc/nvptx64--.bc";
    CLR_LLD = "${llvmPackages.lld}/bin/ld.lld";
    CLR_LLVM_SPIRV = "${translator}/bin/llvm-spirv";
  };
  hipccVariables = {
    HIP_CLANG_PATH = "${llvmPackages.clang}/bin";
    # The hardening flags that nixpkgs' clang adds do not exist for device code.
    NIX_HARDENING_ENABLE = "";
  };
in
rustPlatform.buildRustPackage (finalAttrs: {
  pname = "clr-rs";
  inherit (versions.project) version;
  inherit src;
  cargoLock.lockFile = ../../Cargo.lock;

  outputs = [ "out" "icd" ];

  nativeBuildInputs = [ makeWrapper llvmPackages.llvm.dev ];
  buildInputs = [ llvmPackages.llvm llvmPackages.libclang llvmPackages.lld ocl-icd opencl-headers zlib zstd ];

  env = buildVariables;

  buildPhase = ''
    runHook preBuild
    cargo xtask build
    runHook postBuild
  '';

  installPhase = ''
    runHook preInstall
    cargo xtask install --prefix "$out"
    mkdir "$icd"
    mv "$out/etc" "$icd"
    wrapProgram "$out/bin/hipcc" \
      --set-default HIP_CLANG_PATH ${hipccVariables.HIP_CLANG_PATH} \
      --set NIX_HARDENING_ENABLE "${hipccVariables.NIX_HARDENING_ENABLE}"
    runHook postInstall
  '';

  # The tests need the install tree, so the examples run against the installed one instead.
  doCheck = false;
  doInstallCheck = true;
  installCheckPhase = ''
    runHook preInstallCheck
    export CLR_CACHE_DIR="$TMPDIR/kernels" OCL_ICD_VENDORS="$icd/etc/OpenCL/vendors"
    $CC opencl/examples/saxpy.c -o opencl-saxpy -lOpenCL -lm
    ./opencl-saxpy
    "$out/bin/hipcc" hipamd/examples/saxpy.hip -o hip-saxpy
    ./hip-saxpy
    "$("$out/bin/hipconfig" --hipclangpath)/clang++" -fgpu-rdc hipamd/examples/saxpy.hip -o hip-saxpy
    ./hip-saxpy
    runHook postInstallCheck
  '';

  passthru = {
    inherit buildVariables hipccVariables;
    components = import ./components.nix {
      inherit lib pkgs;
      clr-rs = finalAttrs.finalPackage;
    };
  };

  meta = {
    description = (lib.importTOML ../packages.toml).summary;
    # The builtin library includes bitcode from libclc.
    license = [ lib.licenses.mit lib.licenses.asl20 lib.licenses.llvm-exception ];
    mainProgram = "clr";
    platforms = [ "x86_64-linux" ];
  };
})
