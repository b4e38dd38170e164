//! Makes Debian packages with dpkg's own tools.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use crate::install::Layout;
use crate::packages::{Description, Package};
use crate::process;
use crate::tree::{self, Entry, Tree};
use crate::workspace::{Workspace, variable};

struct Builder<'a> {
    workspace: &'a Workspace,
    description: &'a Description,
    /// Laid out like a source package, which is what dpkg-shlibdeps expects.
    folder: PathBuf,
    /// Below the root of a package.
    libdir: PathBuf,
    architecture: String,
    version: String,
    /// The date of the files and the changelog, in seconds since 1970.
    epoch: String,
}

/// Every package of the staged install tree, by file name.
pub fn build(workspace: &Workspace, description: &Description) -> Result<Tree> {
    let host = |name| process::read("query dpkg", &duct::cmd!("dpkg-architecture", "-q", name));
    let builder = Builder {
        workspace,
        description,
        folder: workspace.scratch("deb"),
        libdir: Path::new("usr/lib").join(host("DEB_HOST_MULTIARCH")?),
        architecture: host("DEB_HOST_ARCH")?,
        version: format!("{}-1", rocclr_version::PROJECT),
        epoch: epoch(workspace)?,
    };
    let output = builder.folder.join("out");
    tree::clear(&builder.folder)?;
    tree::clear(&output)?;
    let mut source = Tree::default();
    source.add("debian/control", Entry::text("Source: clr-rs\n"));
    source.write(&builder.folder)?;

    let layout = Layout::new("/usr".as_ref(), &Path::new("/").join(&builder.libdir))?;
    let parts = description.split(Tree::read(&workspace.stage())?)?;
    for (package, part) in description.packages.iter().zip(parts) {
        let built = builder.package(package, layout.place(part), &output);
        built.with_context(|| format!("the package {}", package.name))?;
    }
    Tree::read(&output)
}

impl Builder<'_> {
    fn package(&self, package: &Package, mut files: Tree, output: &Path) -> Result<()> {
        let root = self.folder.join("debian").join(&package.name);
        let documents = Path::new("usr/share/doc").join(&package.name);
        files.graft(documents, self.documents(package)?);
        files.write(&root)?;
        // dpkg-shlibdeps takes the folder that holds DEBIAN as the root, to resolve $ORIGIN.
        let control = root.join("DEBIAN");
        tree::clear(&control)?;

        let mut binaries = Vec::new();
        for (path, _) in files.iter().filter(|(_, entry)| entry.is_elf()) {
            let strip = duct::cmd!("strip", "--strip-unneeded", "-R.comment", root.join(path));
            process::run("strip a binary", &strip)?;
            binaries.push(root.join(path));
        }
        let libraries = self.shared_libraries(&binaries)?;
        let stripped = Tree::read(&root)?;
        self.control_files(package, &stripped, libraries)
            .write(&control)?;

        process::run(
            "set modes",
            &duct::cmd!("chmod", "-R", "u=rwX,go=rX,a-s", &root),
        )?;
        let pack = duct::cmd!(
            "dpkg-deb",
            "--root-owner-group",
            "-Zxz",
            "--build",
            root,
            output
        );
        let pack = pack.env("SOURCE_DATE_EPOCH", &self.epoch).stdout_null();
        process::run("pack it", &pack)
    }

    /// The dependencies that come from linking. Our own private library adds none.
    fn shared_libraries(&self, binaries: &[PathBuf]) -> Result<Option<String>> {
        if binaries.is_empty() {
            return Ok(None);
        }
        let siblings = self.description.packages.iter();
        let siblings = siblings.map(|it| format!("-ldebian/{}/{}", it.name, self.libdir.display()));
        let arguments = ["-O".into(), "--warnings=0".into()]
            .into_iter()
            .chain(siblings);
        let arguments = arguments.map(PathBuf::from).chain(binaries.iter().cloned());
        let command = duct::cmd("dpkg-shlibdeps", arguments).dir(&self.folder);
        let command = command
            .env_remove("LD_LIBRARY_PATH")
            .stdout_capture()
            .stderr_capture();
        let output = command
            .unchecked()
            .run()
            .context("could not start dpkg-shlibdeps")?;
        // It remarks on every use of the private library that its soname has no version.
        let remarks = String::from_utf8_lossy(&output.stderr);
        for remark in remarks
            .lines()
            .filter(|line| !line.contains("'librocclr.so'"))
        {
            eprintln!("{remark}");
        }
        ensure!(output.status.success(), "could not find its libraries");
        let found = String::from_utf8(output.stdout)?;
        Ok(found
            .trim_end()
            .strip_prefix("shlibs:Depends=")
            .map(str::to_owned))
    }

    fn control_files(&self, package: &Package, files: &Tree, libraries: Option<String>) -> Tree {
        let (mut conffiles, mut shlibs) = (String::new(), String::new());
        for (path, _) in files.iter() {
            if path.starts_with("etc") {
                conffiles += &format!("/{}\n", path.display());
            }
            let library = path.strip_prefix(&self.libdir).ok();
            let soname = library.and_then(|name| name.to_str()?.split_once(".so."));
            if let Some((name, major)) = soname {
                let (owner, version) = (&package.name, rocclr_version::PROJECT);
                shlibs += &format!("{name} {major} {owner} (>= {version})\n");
            }
        }
        let is_library =
            |(path, entry): (&PathBuf, &Entry)| path.starts_with(&self.libdir) && entry.is_elf();
        let triggers = if files.iter().any(is_library) {
            "activate-noawait ldconfig\n"
        } else {
            ""
        };
        let mut control = Tree::default();
        for (name, text) in [
            ("control", &*self.control(package, files, libraries)),
            ("conffiles", &conffiles),
            ("shlibs", &shlibs),
            ("triggers", triggers),
        ] {
            if !text.is_empty() {
                control.add(name, Entry::text(text));
            }
        }
        control
    }

    fn control(&self, package: &Package, files: &Tree, libraries: Option<String>) -> String {
        let exact = |name| format!("{name} (= {})", self.version);
        let depends = package.requires.iter().map(exact).chain(libraries);
        let depends: Vec<_> = depends.chain(package.deb.depends.iter().cloned()).collect();
        let kibibytes = |(_, entry): (_, &Entry)| entry.bytes().len().div_ceil(1024).max(1);
        let details = format!("{}\n\n{}", self.description.about, package.description);
        paragraph(&[
            ("Package", &package.name),
            ("Source", "clr-rs"),
            ("Version", &self.version),
            ("Architecture", &self.architecture),
            ("Maintainer", &self.description.maintainer),
            (
                "Installed-Size",
                &files.iter().map(kibibytes).sum::<usize>().to_string(),
            ),
            ("Depends", &depends.join(", ")),
            ("Conflicts", &package.deb.conflicts.join(", ")),
            ("Provides", &package.deb.provides.join(", ")),
            ("Section", &package.deb.section),
            ("Priority", "optional"),
            ("Description", &format!("{}\n{details}", package.summary)),
        ])
    }

    fn documents(&self, package: &Package) -> Result<Tree> {
        let mut documents = Tree::default();
        documents.add("copyright", Entry::text(&self.copyright(package)?));
        documents.add("changelog.Debian.gz", Entry::Data(self.changelog()?));
        for example in &package.examples {
            let name = example.file_name().context("an example is a file")?;
            let contents = tree::contents(&self.workspace.root.join(example))?;
            documents.add(Path::new("examples").join(name), Entry::Data(contents));
        }
        Ok(documents)
    }

    fn copyright(&self, package: &Package) -> Result<String> {
        let root = &self.workspace.root;
        let licence = tree::text(&root.join("LICENSE"))?;
        let (_, notice) = licence
            .split_once("Copyright (c) ")
            .context("LICENSE names no holder")?;
        let (holder, terms) = notice.split_once("\n\n").context("LICENSE has no terms")?;
        let mut paragraphs = vec![
            tree::text(&root.join("packaging/deb/header.copyright"))?,
            paragraph(&[
                ("Files", "*"),
                ("Copyright", holder),
                ("License", &format!("MIT\n{terms}")),
            ]),
        ];
        for name in &package.licences {
            paragraphs.push(tree::text(
                &root.join(format!("packaging/deb/{name}.copyright")),
            )?);
        }
        Ok(paragraphs.join("\n"))
    }

    fn changelog(&self) -> Result<Vec<u8>> {
        let date = duct::cmd!(
            "date",
            "--utc",
            "--rfc-email",
            format!("--date=@{}", self.epoch)
        );
        let text = format!(
            "clr-rs ({}) unstable; urgency=medium\n\n  * Release {}.\n\n -- {}  {}\n",
            self.version,
            rocclr_version::PROJECT,
            self.description.maintainer,
            process::read("read SOURCE_DATE_EPOCH", &date)?,
        );
        let gzip = duct::cmd!("gzip", "-9n").stdin_bytes(text).stdout_capture();
        Ok(gzip.run().context("could not run gzip")?.stdout)
    }
}

/// Fields in the syntax of Debian's control files. Empty ones are left out.
fn paragraph(fields: &[(&str, &str)]) -> String {
    let field = |(name, value): &(&str, &str)| {
        let lines = value
            .lines()
            .map(|line| if line.is_empty() { "." } else { line });
        format!("{name}: {}\n", lines.collect::<Vec<_>>().join("\n "))
    };
    fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(field)
        .collect()
}

/// `SOURCE_DATE_EPOCH`, or else the time of the last commit, or else now.
fn epoch(workspace: &Workspace) -> Result<String> {
    if let Some(epoch) = variable("SOURCE_DATE_EPOCH") {
        return Ok(epoch.to_string_lossy().into_owned());
    }
    let commit = duct::cmd!("git", "log", "-1", "--format=%ct").dir(&workspace.root);
    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs().to_string();
    Ok(commit.stderr_null().read().unwrap_or(now))
}
