{
  description = "OpenCL and HIP for the CPU and for GPUs";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs = { self, nixpkgs }: {
    packages.x86_64-linux.default =
      nixpkgs.legacyPackages.x86_64-linux.callPackage ./packaging/nix/package.nix { src = self; };
  };
}
