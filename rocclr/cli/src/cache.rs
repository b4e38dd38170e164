//! `clr cache`: shows and clears the kernel cache.

use rocclr::amount::BYTES;
use rocclr::cache::{Cache, Usage};
use std::io::{self, Write};

pub const NO_FOLDER: &str = "none of CLR_CACHE_DIR, XDG_CACHE_HOME and HOME is set";

pub fn show(out: &mut impl Write) -> io::Result<bool> {
    let Some((Cache { folder, limit }, usage)) = attempt("read", Cache::usage) else {
        return Ok(false);
    };
    writeln!(out, "folder    {}", folder.display())?;
    writeln!(out, "entries   {}", usage.entries)?;
    writeln!(out, "size      {}", BYTES.show(usage.bytes))?;
    writeln!(out, "limit     {}", BYTES.show(limit))?;
    Ok(true)
}

pub fn clear(out: &mut impl Write) -> io::Result<bool> {
    let Some((cache, Usage { entries, bytes })) = attempt("clear", Cache::clear) else {
        return Ok(false);
    };
    let (size, folder) = (BYTES.show(bytes), cache.folder.display());
    let noun = if entries == 1 { "entry" } else { "entries" };
    writeln!(out, "removed {entries} {noun} ({size}) from {folder}")?;
    Ok(true)
}

/// Says why if it fails.
fn attempt(verb: &str, action: fn(&Cache) -> io::Result<Usage>) -> Option<(Cache, Usage)> {
    let Some(cache) = Cache::from_environment() else {
        eprintln!("clr: there is no cache: {NO_FOLDER}");
        return None;
    };
    let complain = |error| eprintln!("clr: cannot {verb} {}: {error}", cache.folder.display());
    let usage = action(&cache).map_err(complain).ok()?;
    Some((cache, usage))
}
