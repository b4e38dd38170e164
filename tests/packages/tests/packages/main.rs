//! Tries the packages as their users would. `cargo xtask test --packages` makes them and runs the
//! tests in the modules.

mod deb;
mod nix;
mod rebuild;
mod rpm;
mod support;
mod tar;

#[test]
#[ignore = "`cargo xtask test --debs` runs it"]
fn debs_install_and_work() {
    let quick = support::repository("quick");
    deb::in_root(&deb::host_release(), "use-debs.sh", &[("current", &quick)]);
}
