//! The part of the install tree that builds HIP programs, apart from hipcc itself.

use std::path::Path;

use anyhow::Result;

use super::LIBEXEC;
use crate::tree::{Entry, Tree};
use crate::workspace::Workspace;

/// Where build scripts look in a prefix that ROCm has to itself: clang's folder, and the version.
pub const OWN_PREFIX_ONLY: [&str; 2] = ["llvm", ".info/version"];

pub fn files(workspace: &Workspace) -> Result<Tree> {
    let version = rocclr_version::HIP_API
        .map(|part| part.to_string())
        .join(".");
    let mut files = Tree::default();
    for (path, entry) in Tree::read(&workspace.root.join("hipamd/lib"))? {
        let text = String::from_utf8_lossy(entry.bytes()).replace("@HIP_VERSION@", &version);
        files.add(Path::new("lib").join(path), Entry::text(&text));
    }
    // hipRTC has a copy of its own, since it must work without the development files.
    for folder in ["include", "share/clr-rs/include"] {
        files.graft(folder, Tree::read(&workspace.root.join("hipamd/include"))?);
        files.add(
            Path::new(folder).join("hip/hip_version.h"),
            version_header(),
        );
    }

    for name in ["hipconfig", "amdclang", "amdclang++"] {
        files.add(Path::new("bin").join(name), Entry::Link("hipcc".into()));
    }
    // CMake wants a compiler of this name, which in `bin` would hide the system's.
    let llvm = Path::new(LIBEXEC).join("llvm");
    for name in ["clang", "clang++"] {
        let hipcc = Entry::Link("../../../../bin/hipcc".into());
        files.add(llvm.join("bin").join(name), hipcc);
    }
    let [llvm_link, version_file] = OWN_PREFIX_ONLY;
    files.add(llvm_link, Entry::Link(llvm));
    files.add(version_file, Entry::text(&format!("{version}\n")));
    Ok(files)
}

fn version_header() -> Entry {
    let [major, minor, patch] = rocclr_version::HIP_API;
    Entry::text(&format!(
        "/* The level of the HIP API. */\n#pragma once\n\n\
         #define HIP_VERSION_MAJOR {major}\n\
         #define HIP_VERSION_MINOR {minor}\n\
         #define HIP_VERSION_PATCH {patch}\n\
         #define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)\n\
         #define HIP_VERSION_GITHASH \"\"\n\
         #define HIP_VERSION_BUILD_ID 0\n\
         #define HIP_VERSION_BUILD_NAME \"\"\n"
    ))
}
