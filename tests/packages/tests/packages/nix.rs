//! Builds the flake against the stand-in for nixpkgs, in a store of its own and without a network.

use std::collections::BTreeMap;
use std::{env, fs};

use clr_test_support::source;
use rocclr_version::{LLVM, PROJECT};
use serde_json::{Value, json};

use crate::support::{
    Folder, command, dist, offline, profile_variables, search_path, unpack_source,
};

const SETTINGS: &str = "experimental-features = nix-command flakes\nsandbox = false\n\
                        build-users-group =\nsubstituters =\nflake-registry = /dev/null/none";

/// Calls the module as NixOS would, with everything switched on.
const MODULE: &str = r#"module: let
    pkgs = import (/. + builtins.getEnv "STAND_IN" + "/packages.nix");
    package = result.options.hardware.clr-rs.package.default;
    config.hardware.clr-rs = { enable = true; amd.enable = true; inherit package; };
    result = module { inherit config pkgs; inherit (pkgs) lib; };
    in result.config"#;
const OVERLAY: &str = r#"overlay: let
    pkgs = import (/. + builtins.getEnv "STAND_IN" + "/packages.nix");
    in (overlay pkgs pkgs).clr-rs"#;

#[test]
#[ignore = "needs the packages"]
fn the_flake_builds_and_passes_its_checks() {
    let folder = Folder::new("nix");
    let (flake, stand_in) = (unpack_source(&dist(), &folder), folder.join("nixpkgs"));
    command("cp")
        .arg("-r")
        .args([&source("tests/packages/nixpkgs"), &stand_in])
        .succeeds();
    fs::write(stand_in.join("host.json"), host().to_string()).unwrap();
    let nix = |arguments: &[&str], attribute: &str| {
        let mut nix = offline("nix")
            .env("NIX_CONFIG", SETTINGS)
            .env("HOME", &*folder);
        for part in ["store", "state", "log", "conf"] {
            nix = nix.env(
                &format!("NIX_{}_DIR", part.to_uppercase()),
                folder.join(part),
            );
        }
        let nix = nix.env("NIX_REMOTE", "local").env("STAND_IN", &stand_in);
        nix.args(arguments)
            .arg(format!("path:{}{attribute}", flake.display()))
            .args([
                "--print-build-logs",
                "--no-write-lock-file",
                "--override-input",
                "nixpkgs",
            ])
            .arg(format!("path:{}", stand_in.display()))
            .current_dir(&*folder)
            .succeeds()
    };
    let value = |attribute: &str, function: &str| -> Value {
        let arguments = ["eval", "--json", "--impure", "--apply", function];
        serde_json::from_str(&nix(&arguments, attribute).stdout).unwrap()
    };

    let log = nix(&["build"], "").stderr;
    for line in [
        "Compiling rocclr-core",
        "results are right",
        "elements is correct",
    ] {
        assert!(log.contains(line), "{log}");
    }
    let clr = command(folder.join("result/bin/clr")).arg("--version");
    assert_eq!(clr.succeeds().stdout, format!("clr {PROJECT}\n"));
    let log = nix(&["flake", "check"], "").stderr;
    assert!(log.contains("clr-rs-components"), "{log}");

    let packages = value("#packages.x86_64-linux", "it: it");
    for (name, file) in [
        ("icd", "etc/OpenCL/vendors/amdocl64.icd"),
        ("rocclr", "share/man/man1/clr.1.gz"),
        ("rocm-opencl", "etc/OpenCL/vendors/amdocl64.icd"),
        ("rocm-opencl-dev", "lib/libamdocl64.so"),
        ("hip-runtime-amd", "share/clr-rs/include/hip"),
        ("hip-dev", "lib/cmake/hip-lang"),
        ("hipify", "bin/hipify-perl"),
    ] {
        nix(&["build", "--no-link"], &format!("#{name}"));
        let file = format!("{}/{file}", packages[name].as_str().unwrap());
        assert!(fs::exists(&file).unwrap(), "{file}");
    }
    let metas = "all: builtins.mapAttrs (name: it: it.meta or null) all";
    assert_eq!(
        value("#packages.x86_64-linux", metas)["default"]["mainProgram"],
        "clr"
    );
    assert_eq!(value("#overlays.default", OVERLAY), packages["default"]);
    let system = value("#nixosModules.default", MODULE);
    let drivers = json!([packages["icd"], "/rocm-runtime"]);
    assert_eq!(system["hardware"]["graphics"]["extraPackages"], drivers);
    assert_eq!(
        system["environment"]["systemPackages"][0],
        packages["default"]
    );
}

/// What the stand-in needs to know about this machine.
fn host() -> Value {
    let home = env::var("HOME").unwrap();
    let mut variables: BTreeMap<_, _> = profile_variables().collect();
    variables.insert("PATH".into(), search_path());
    variables.insert("RUSTUP_HOME".into(), format!("{home}/.rustup"));
    variables.extend(env::vars().filter(|(name, _)| name.starts_with("RUSTUP_")));
    json!({ "shell": "/bin/bash", "llvm": LLVM.to_string(), "variables": variables })
}
