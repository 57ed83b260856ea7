//! Where the command's output goes. A file keeps its old contents unless all the new ones fit.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Replaces the file at `path` in one step, or writes to the device, pipe or descriptor there.
pub fn write_file(path: &Path, pieces: &[String]) -> io::Result<()> {
    let Some(target) = replaceable_file(path)? else {
        // Appending spares what `>> log` has put behind `/dev/stdout`.
        return write_stream(File::options().append(true).open(path)?, pieces);
    };
    let mut file = AtomicWriteFile::open(target)?;
    write_stream(&mut file, pieces)?;
    file.commit()
}

pub fn write_stream(stream: impl Write, pieces: &[String]) -> io::Result<()> {
    let mut stream = BufWriter::new(stream);
    for piece in pieces {
        stream.write_all(piece.as_bytes())?;
    }
    stream.flush()
}

/// The regular file, old or new, at the end of `path`'s symbolic links. `None` for anything else.
fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    let names_a_folder = path.to_string_lossy().ends_with(path::is_separator);
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        // A rename would not ask whether the file is read-only.
        Ok(_) => drop(File::options().write(true).open(path)?),
        Err(error) if error.kind() == ErrorKind::NotFound && !names_a_folder => {}
        // A cycle of links is among these, so the loop below ends.
        Err(error) => return Err(error),
    }
    let mut path = path::absolute(path)?;
    loop {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        // These name open descriptors, whose owners would not see a file that replaced theirs.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        if !path.is_symlink() {
            return Ok(Some(path));
        }
        path = folder.join(path.read_link()?);
    }
}
