let
  # The test writes this: the host's shell and LLVM, and the variables that its cargo needs.
  host = builtins.fromJSON (builtins.readFile ./host.json);
  lib = import ./lib.nix;

  mkDerivation = recipe:
    let
      attributes = if builtins.isFunction recipe then recipe { finalPackage = package; } else recipe;
      variables = removeAttrs attributes [ "cargoLock" "env" "meta" "passthru" ];
      built = derivation (host.variables // variables // attributes.env or { } // {
        name = attributes.name or "${attributes.pname}-${attributes.version}";
        system = "x86_64-linux";
        builder = host.shell;
        args = [ ./builder.sh ];
      });
      package = built // attributes.passthru or { } // { meta = attributes.meta or { }; };
    in
    package;
  runCommand = name: attributes: buildCommand: mkDerivation (attributes // { inherit name buildCommand; });

  system = { outPath = "/usr"; };
  llvm = { outPath = "/usr/lib/llvm-${host.llvm}"; dev = llvm; };
  pkgs = {
    inherit lib pkgs runCommand;
    callPackage = file: given:
      let function = import file;
      in function (builtins.intersectAttrs (builtins.functionArgs function) pkgs // given);
    runCommandCC = runCommand;
    rustPlatform.buildRustPackage = mkDerivation;
    mkShell = { inputsFrom, packages, env }: mkDerivation {
      name = "shell";
      inherit env;
      nativeBuildInputs = packages ++ lib.concatMap (input: input.nativeBuildInputs) inputsFrom;
    };

    "llvmPackages_${host.llvm}" = {
      inherit llvm;
      clang = llvm;
      libclang = llvm;
      lld = llvm;
      libclc = runCommand "libclc" { } "mkdir -p $out/share && ln -s /usr/lib/clc $out/share";
    };
    spirv-llvm-translator = system // { version = host.llvm; };
    rocmPackages.rocm-runtime = { outPath = "/rocm-runtime"; };
  } // lib.listToAttrs (map (name: lib.nameValuePair name system) [
    "clinfo" "clippy" "cmake" "makeWrapper" "ocl-icd" "opencl-headers" "rustfmt" "zlib" "zstd"
  ]);
in
pkgs
