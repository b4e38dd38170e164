//! The library's files are static libraries of bitcode, in the layout of GNU `ar`.
//!
//! LLVM reads every declaration of a module before it reads any body. So the members are small,
//! and a kernel pays only for those that the symbol table, which is sorted, leads it to.

use crate::llvm::{self, Module, ffi};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

/// Not that of `ar`: packaging tools strip whatever has that, and so lose the symbol table.
const MAGIC: &[u8] = b"!<bits>\n";
const HEADER_SIZE: usize = 60;
const SIZE_FIELD: std::ops::Range<usize> = 48..58;

pub struct Member {
    /// What it offers.
    pub names: Vec<String>,
    pub bitcode: Vec<u8>,
}

pub struct Archive {
    file: File,
    /// The symbol table: a count, each symbol's member, and then their names.
    table: Vec<u8>,
    /// Where each name starts in the table, and lastly where the names end.
    starts: Vec<usize>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let file = File::open(path)?;
            let table = contents(&file, MAGIC.len() as u32)?;
            let count = number(&table, 0).context("it is empty")? as usize;
            let names = 4 * (count + 1);
            let ends = (names..table.len()).filter(|&at| table[at] == 0);
            let starts = ends.take(count).map(|end| end + 1);
            let starts: Vec<_> = [names].into_iter().chain(starts).collect();
            ensure!(starts.len() == count + 1, "it is damaged");
            Ok(Self {
                file,
                table,
                starts,
            })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn symbol(&self, index: usize) -> (&[u8], u32) {
        let name = &self.table[self.starts[index]..self.starts[index + 1] - 1];
        (name, number(&self.table, index + 1).unwrap_or(0))
    }

    /// The position of the member that defines a name.
    pub fn find(&self, name: &str) -> Option<u32> {
        let starts = &self.starts[..self.starts.len() - 1];
        // Each name is compared with its terminator.
        let wanted = [name.as_bytes(), b"\0"].concat();
        let index = starts.binary_search_by(|&start| {
            let rest = &self.table[start..];
            rest[..wanted.len().min(rest.len())].cmp(&wanted)
        });
        index.ok().map(|index| self.symbol(index).1)
    }

    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let starts = &self.starts[..self.starts.len() - 1];
        let first = starts.partition_point(|&start| self.table[start..] < *prefix.as_bytes());
        let names = (first..starts.len()).map(|index| str::from_utf8(self.symbol(index).0));
        names
            .flatten()
            .take_while(move |name| name.starts_with(prefix))
    }

    pub fn module(&self, member: u32) -> Result<Module> {
        open_lazily(&contents(&self.file, member)?)
    }

    pub fn members(&self) -> Result<Vec<Member>> {
        let mut names = BTreeMap::<u32, Vec<String>>::new();
        for (name, member) in (0..self.starts.len() - 1).map(|index| self.symbol(index)) {
            let name = String::from_utf8_lossy(name).into_owned();
            names.entry(member).or_default().push(name);
        }
        let member = |(member, names)| {
            let bitcode = contents(&self.file, member)?;
            Ok(Member { names, bitcode })
        };
        names.into_iter().map(member).collect()
    }
}

fn number(table: &[u8], index: usize) -> Option<u32> {
    let bytes = table.as_chunks().0.get(index)?;
    Some(u32::from_be_bytes(*bytes))
}

fn contents(file: &File, position: u32) -> Result<Vec<u8>> {
    let mut header = [0; HEADER_SIZE];
    file.read_exact_at(&mut header, position.into())?;
    let size: u32 = str::from_utf8(&header[SIZE_FIELD])?.trim_end().parse()?;
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, u64::from(position) + HEADER_SIZE as u64)?;
    Ok(bytes)
}

/// A module whose functions are read only when they are linked.
pub fn open_lazily(bitcode: &[u8]) -> Result<Module> {
    let mut module = std::ptr::null_mut();
    let failed = ffi!(llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2(
        llvm::context(),
        llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy(
            bitcode.as_ptr().cast(),
            bitcode.len(),
            c"builtins".as_ptr()
        ),
        &mut module
    ));
    ensure!(failed == 0, "the builtin library is damaged");
    Ok(Module(module))
}

/// Replaces the file in one step. A name belongs to the last member that offers it, and a member
/// that is left with none is dropped.
pub fn write(path: &Path, members: &[Member]) -> Result<()> {
    let mut owners = BTreeMap::new();
    for (index, member) in members.iter().enumerate() {
        owners.extend(member.names.iter().map(|name| (name, index)));
    }
    let mut names = Vec::new();
    for name in owners.keys() {
        names.extend(name.bytes().chain([0]));
    }
    let table_size = (4 * (owners.len() + 1) + names.len()).next_multiple_of(2);
    let (mut body, mut positions) = (Vec::new(), Vec::new());
    for (index, member) in members.iter().enumerate() {
        positions.push(MAGIC.len() + HEADER_SIZE + table_size + body.len());
        if member.names.iter().any(|name| owners[name] == index) {
            append(&mut body, &format!("{index}.bc/"), &member.bitcode)?;
        }
    }
    let positions = owners.values().map(|&index| positions[index]);
    let numbers = [owners.len()].into_iter().chain(positions);
    let table = numbers.flat_map(|number| (number as u32).to_be_bytes());
    let mut head = MAGIC.to_vec();
    append(&mut head, "/", &table.chain(names).collect::<Vec<_>>())?;

    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o644))
        .tempfile_in(path.with_file_name(""))?;
    file.write_all(&head)?;
    file.write_all(&body)?;
    file.persist(path)?;
    Ok(())
}

fn append(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) -> Result<()> {
    let size = bytes.len();
    let (date, owner, group, mode) = (0, 0, 0, 644);
    writeln!(
        archive,
        "{name:<16}{date:<12}{owner:<6}{group:<6}{mode:<8}{size:<10}`"
    )?;
    archive.extend(bytes);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
    Ok(())
}
