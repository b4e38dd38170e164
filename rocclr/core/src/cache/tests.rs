use super::*;
use rocclr_format::protocol::InputState;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Holds 128 small entries.
fn cache(root: &Path) -> Cache {
    Cache {
        folder: root.join("cache"),
        limit: 128 * 4096,
    }
}

fn stored(root: &Path, key: u32, inputs: Vec<Input>) -> Slot {
    let slot = cache(root).slot(&key.to_le_bytes());
    let mut output = Output {
        code: b"code".into(),
        log: "log".into(),
        inputs,
        ..Output::default()
    };
    slot.write(&mut output).unwrap();
    assert_eq!(output.code, b"code");
    slot
}

fn age(path: &Path, days: u32) {
    let date = SystemTime::now() - Duration::from_secs(86400) * days;
    File::open(path).unwrap().set_modified(date).unwrap();
}

#[test]
fn any_damage_is_a_miss() {
    let root = tempfile::tempdir().unwrap();
    let slot = stored(root.path(), 0, Vec::new());
    let output = slot.read().unwrap();
    assert_eq!((&output.code[..], &output.log[..]), (&b"code"[..], "log"));
    let whole = fs::read(slot.path()).unwrap();
    for at in 0..whole.len() {
        fs::write(slot.path(), &whole[..at]).unwrap();
        assert!(slot.read().is_none(), "cut at {at}");
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        fs::write(slot.path(), flipped).unwrap();
        assert!(slot.read().is_none(), "flipped at {at}");
    }
}

#[test]
fn a_changed_or_new_header_is_a_miss() {
    let root = tempfile::tempdir().unwrap();
    let (header, shadow) = (root.path().join("a.h"), root.path().join("b.h"));
    fs::write(&header, "one").unwrap();
    let inputs = vec![
        Input {
            path: header.clone().into(),
            state: InputState::content(b"one"),
        },
        Input {
            path: shadow.clone().into(),
            state: InputState::Missing,
        },
    ];
    let slot = stored(root.path(), 0, inputs);
    fs::write(&header, "two").unwrap();
    assert!(slot.read().is_none());
    fs::write(&header, "one").unwrap();
    assert!(slot.read().is_some());
    fs::write(&shadow, "").unwrap();
    assert!(slot.read().is_none());
}

#[test]
fn what_another_user_could_have_written_is_not_used() {
    let root = tempfile::tempdir().unwrap();
    let slot = stored(root.path(), 0, Vec::new());
    let (path, folder) = (slot.path(), &slot.cache.folder);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let set = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    assert_eq!((mode(folder), mode(&path)), (0o700, 0o600));
    for (open, mode) in [(&**folder, 0o1777), (root.path(), 0o777)] {
        set(open, mode);
        assert!(slot.read().is_some() && slot.guarded_path().is_none());
        set(open, 0o700);
    }
    set(&path, 0o666);
    assert!(slot.read().is_none());
    set(&path, 0o600);
    let elsewhere = root.path().join("elsewhere");
    fs::rename(&path, &elsewhere).unwrap();
    symlink(&elsewhere, &path).unwrap();
    assert!(slot.read().is_none());
    fs::rename(&elsewhere, &path).unwrap();
    assert!(slot.read().is_some());
    match chown(&path, Some(privacy::user() + 1), None) {
        Ok(()) => assert!(slot.read().is_none() && slot.cache.clear().unwrap().entries == 0),
        Err(_) => _ = writeln!(io::stderr(), "skipping another user's entry: it takes root"),
    }
}

#[test]
fn the_entries_used_longest_ago_make_room() {
    let root = tempfile::tempdir().unwrap();
    let (cache, mut slots) = (cache(root.path()), Vec::<Slot>::new());
    let draft = cache.draft().unwrap().keep().unwrap().1;
    let foreign = cache.folder.join("notes");
    fs::write(&foreign, "").unwrap();
    [&draft, &foreign].iter().for_each(|path| age(path, 1000));
    for key in 0..400 {
        let slot = stored(root.path(), key, Vec::new());
        age(&slot.path(), 500 - key);
        slots.push(slot);
        assert!(slots[0].read().is_some(), "in use, and gone at {key}");
        assert!(cache.usage().unwrap().bytes <= cache.limit);
    }
    let kept: Vec<_> = slots.iter().map(|slot| slot.path().exists()).collect();
    assert!(kept[1..].is_sorted() && !kept[1] && kept[300] && !draft.exists());
    let usage = cache.usage().unwrap();
    assert_eq!(cache.clear().unwrap(), usage);
    let left = fs::read_dir(&cache.folder).unwrap();
    assert!(left.map(|file| file.unwrap().path()).eq([foreign]));
}
