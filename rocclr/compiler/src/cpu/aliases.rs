//! Tells the optimiser what address spaces would: no pointer argument leads into local memory.

use super::pointers::{argument_offset, roots};
use crate::llvm::{Module, Value};
use crate::portable::LOCAL_SECTION;

const DOMAIN: &str = "local memory";

pub fn mark(module: &Module, item: Value) {
    let is_local = |root: &Value| root.is_global() && root.is_in_section(LOCAL_SECTION);
    let is_argument = |&root: &Value| argument_offset(module, root).is_some();
    for access in item.instructions() {
        let Some(roots) = access.address().map(roots) else {
            continue;
        };
        if roots.iter().all(is_local) {
            access.with_scopes("alias.scope", DOMAIN, [0]);
        } else if roots.iter().all(is_argument) {
            access.with_scopes("noalias", DOMAIN, [0]);
        }
    }
}
