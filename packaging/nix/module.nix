# Offers clr-rs to every OpenCL program of a NixOS system, and installs its commands.
packageFor:
{ config, lib, pkgs, ... }:

let
  cfg = config.hardware.clr-rs;
in
{
  options.hardware.clr-rs = {
    enable = lib.mkEnableOption "the OpenCL driver and HIP runtime of clr-rs";
    amd.enable = lib.mkEnableOption "AMD's HSA runtime, through which clr-rs drives AMD GPUs";
    package = lib.mkOption {
      type = lib.types.package;
      default = packageFor pkgs;
      defaultText = lib.literalMD "clr-rs, built with the system's nixpkgs";
      description = "The clr-rs package to use.";
    };
  };

  config = lib.mkIf cfg.enable {
    hardware.graphics.enable = true;
    hardware.graphics.extraPackages =
      [ cfg.package.icd ] ++ lib.optional cfg.amd.enable pkgs.rocmPackages.rocm-runtime;
    environment.systemPackages = [ cfg.package ];
  };
}
