//! What `-o` does to files, links and devices.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;

use crate::command::{COMMAND, Run, run};
use crate::generate;

const EMPTY: &str = "module {\n}\n\n";

/// Runs a shell script in `folder`, with the command as `opt` and nothing on standard input.
fn shell(folder: &Path, script: &str) -> Run {
    let script = format!("opt() {{ \"$0\" \"$@\"; }}; cd \"$1\" || exit; {script}");
    run(
        "sh",
        &["-c", &script, COMMAND, folder.to_str().unwrap()],
        "",
    )
    .unwrap()
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let (file, source) = (folder.path().join("in"), generate::module(1, 20, 4));
    fs::write(&file, &source).unwrap();
    symlink("in", folder.path().join("link")).unwrap();
    for output in ["in", "link", "new"] {
        let script = format!("trap '' XFSZ; ulimit -f 1; opt in -o {output}");
        let failed = shell(folder.path(), &script);
        assert!(!failed.succeeded);
        assert!(
            failed
                .stderr
                .starts_with(&format!("error: cannot write {output}: "))
        );
        assert!(fs::read_to_string(&file).unwrap() == source);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}

#[test]
fn links_and_permissions_stay() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let mode = |name| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    fs::create_dir(at("sub")).unwrap();
    symlink("sub/second", at("first")).unwrap();
    symlink("../file", at("sub/second")).unwrap();

    assert!(shell(folder.path(), "umask 027; opt -o first").succeeded);
    assert_eq!(mode("file"), 0o640);

    fs::write(at("file"), "old").unwrap();
    fs::set_permissions(at("file"), Permissions::from_mode(0o606)).unwrap();
    assert!(shell(folder.path(), "opt -o first").succeeded);
    assert_eq!(fs::read_to_string(at("file")).unwrap(), EMPTY);
    assert_eq!(mode("file"), 0o606);
    assert!(at("first").is_symlink() && at("sub/second").is_symlink());

    // The superuser may write to any file.
    fs::set_permissions(at("file"), Permissions::from_mode(0o444)).unwrap();
    let may_write = fs::write(at("file"), "old").is_ok();
    assert_eq!(shell(folder.path(), "opt -o file").succeeded, may_write);

    symlink("cycle", at("cycle")).unwrap();
    for output in ["cycle", "sub", "absent/"] {
        assert!(
            !shell(folder.path(), &format!("opt -o {output}")).succeeded,
            "{output}"
        );
    }
}

#[test]
fn pipes_and_descriptors_are_written_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let output = |script| shell(folder.path(), script).stdout;
    assert_eq!(output("opt -o /dev/stdout"), EMPTY);
    assert_eq!(
        output("{ echo a; opt -o /dev/stdout; opt -o /dev/fd/1; echo b; } >> log; cat log"),
        format!("a\n{EMPTY}{EMPTY}b\n")
    );
    assert_eq!(output("mkfifo pipe; opt -o pipe & cat pipe; wait"), EMPTY);
    let pipe = fs::metadata(folder.path().join("pipe")).unwrap();
    assert!(pipe.file_type().is_fifo());
    // Only now that a pipe is known to survive, since the superuser could replace the device.
    assert!(shell(folder.path(), "opt -o /dev/null && test -c /dev/null").succeeded);
}
