{
  description = "A stand-in for the little of nixpkgs that clr-rs uses, on the host's toolchain";

  outputs = { self }: { legacyPackages.x86_64-linux = import ./packages.nix; };
}
