//! Keeps the declarations, the lists of exports and the headers in step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// A function of `entry_points!`.
pub struct Declared {
    pub name: &'static str,
    pub arity: usize,
}

inventory::collect!(Declared);

fn declared() -> BTreeMap<&'static str, usize> {
    let all = inventory::iter::<Declared>.into_iter();
    all.map(|function| (function.name, function.arity))
        .collect()
}

/// The text of every file in a folder of `hipamd`.
fn folder(path: &str) -> String {
    let files = fs::read_dir(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect()
}

/// The name and the number of parameters of each C function in the headers, twins included.
fn prototypes() -> BTreeMap<String, usize> {
    let headers = folder("include/hip/api");
    let mut found = BTreeMap::new();
    for section in headers.split("\n__CLR_BEGIN_API\n").skip(1) {
        let (section, _) = section.split_once("\n__CLR_END_API").unwrap();
        let is_code = |line: &&str| !line.starts_with('#');
        let section: String = section.lines().filter(is_code).collect();
        let after_comment = |part| str::split_once(part, "*/").map_or(part, |(_, code)| code);
        let section: String = section.split("/*").map(after_comment).collect();
        for (start, rest) in section.split(';').filter_map(|text| text.split_once('(')) {
            let name = start.rsplit([' ', '*']).next().unwrap();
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
    let lists = folder("exports");
    let exported: BTreeSet<_> = lists
        .lines()
        .filter_map(|line| Some(line.split_once("@@")?.0))
        .collect();
    let declared: BTreeSet<_> = declared().into_keys().collect();
    let odd: Vec<_> = declared.symmetric_difference(&exported).collect();
    assert!(odd.is_empty(), "{odd:?}");
}

#[test]
fn the_headers_agree_with_the_declarations() {
    let (declared, prototypes) = (declared(), prototypes());
    for (name, arity) in &prototypes {
        assert_eq!(declared.get(name.as_str()), Some(arity), "{name}");
    }
}
