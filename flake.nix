{
  description = "OpenCL and HIP for the CPU and for GPUs";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      system = "x86_64-linux";
      pkgs = nixpkgs.legacyPackages.${system};
      packageFor = pkgs: pkgs.callPackage ./packaging/nix/package.nix { src = self; };
      clr-rs = packageFor pkgs;
    in
    {
      packages.${system} = clr-rs.components // {
        default = clr-rs;
        inherit (clr-rs) icd;
      };

      overlays.default = final: prev: { clr-rs = packageFor final; };

      nixosModules.default = import ./packaging/nix/module.nix packageFor;

      devShells.${system}.default = pkgs.mkShell {
        inputsFrom = [ clr-rs ];
        packages = [ pkgs.clinfo pkgs.clippy pkgs.cmake pkgs.rustfmt ];
        env = clr-rs.buildVariables // clr-rs.hipccVariables;
      };

      checks.${system} = {
        inherit clr-rs;
        components = pkgs.callPackage ./packaging/nix/check.nix { inherit clr-rs; };
      };
    };
}
