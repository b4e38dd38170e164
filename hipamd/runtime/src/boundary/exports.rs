//! Keeps the declarations, the list of exports and the header in step.

use crate::*;
use std::collections::{BTreeMap, BTreeSet};

fn declared() -> BTreeMap<&'static str, usize> {
    let modules = [
        allocation::DECLARED,
        copy::DECLARED,
        device::DECLARED,
        error::DECLARED,
        event::DECLARED,
        fill::DECLARED,
        function::DECLARED,
        launch::DECLARED,
        module::DECLARED,
        occupancy::DECLARED,
        ordered_allocation::DECLARED,
        peer::DECLARED,
        pointer::DECLARED,
        properties::DECLARED,
        registry::DECLARED,
        stream::DECLARED,
    ];
    modules.concat().into_iter().collect()
}

/// The name and the number of parameters of each function in the header, twins included.
fn prototypes() -> BTreeMap<String, usize> {
    let header = include_str!("../../../include/hip/hip_runtime_api.h");
    let mut found = BTreeMap::new();
    for start in ["\nhipError_t ", "\nconst char* "] {
        for rest in header.split(start).skip(1) {
            let (name, rest) = rest.split_once('(').unwrap();
            let (rest, _) = rest.split_once(';').unwrap();
            let arity = if rest == "void)" {
                0
            } else {
                rest.split(',').count()
            };
            found.insert(name.to_owned(), arity);
            if rest.contains("__CLR_SPT") {
                assert!(rest.ends_with(&format!("__CLR_SPT({name})")), "{name}");
                found.insert(format!("{name}_spt"), arity);
            }
        }
    }
    found
}

#[test]
fn exactly_the_declared_functions_are_exported() {
    let lines = include_str!("../../../exports.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let exported: BTreeSet<_> = lines
        .map(|line| line.split_once("@@hip_").unwrap().0)
        .collect();
    assert_eq!(exported, declared().into_keys().collect());
}

#[test]
fn the_header_has_every_function_that_programs_call() {
    let mut declared = declared();
    // Only clang's generated code calls these.
    declared.retain(|name, _| registry::DECLARED.iter().all(|(other, _)| other != name));
    let declared = declared
        .into_iter()
        .map(|(name, arity)| (name.to_owned(), arity));
    assert_eq!(prototypes(), declared.collect());
}
