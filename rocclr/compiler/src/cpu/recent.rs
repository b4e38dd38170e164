//! Remembers the machine code of recent kernels by their optimised form.
//!
//! The runtime's cache goes by the whole program. Applications that generate or tune kernels build
//! many programs in which most kernels come out the same, and this spares those the back end.

use anyhow::Result;
use std::cell::RefCell;
use std::collections::HashMap;

/// Everything is forgotten when this many bytes are held.
const CAPACITY: usize = 32 << 20;

#[derive(Default)]
struct Recent {
    code: HashMap<blake3::Hash, Vec<u8>>,
    size: usize,
}

thread_local! {
    static RECENT: RefCell<Recent> = RefCell::default();
}

/// `description` must hold everything that the result of `make` depends on.
pub fn get_or_make(description: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let key = blake3::hash(description.as_bytes());
    if let Some(code) = RECENT.with_borrow(|recent| recent.code.get(&key).cloned()) {
        return Ok(code);
    }
    let code = make()?;
    RECENT.with_borrow_mut(|recent| {
        if recent.size > CAPACITY {
            *recent = Recent::default();
        }
        recent.size += code.len();
        recent.code.insert(key, code.clone());
    });
    Ok(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_equal_description_gives_the_earlier_result() {
        let get = |description, byte| get_or_make(description, || Ok(vec![byte])).unwrap();
        assert!(get_or_make("a", || anyhow::bail!("refused")).is_err());
        assert_eq!([get("a", 1), get("b", 2), get("a", 3)], [[1], [2], [1]]);
    }
}
