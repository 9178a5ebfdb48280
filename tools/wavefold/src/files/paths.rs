//! Where a path leads, however it is spelled.

use std::{
    collections::HashMap,
    fs,
    path::{self, Path, PathBuf},
};

/// How many symbolic links are followed, as in Linux.
const MOST_LINKS: usize = 40;

/// What a write to a path reaches.
pub(super) enum Place {
    Stdout,
    Stderr,
    /// A device, a pipe or an open file, none of which can be replaced.
    Stream(PathBuf),
    /// A file that need not exist, by a path without links.
    File(PathBuf),
}

fn holds_open_files(folder: &Path) -> bool {
    folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
}

impl Place {
    /// `-` is standard output.
    pub fn of(given: &Path) -> Self {
        if given == Path::new("-") {
            return Self::Stdout;
        }
        let mut path = path::absolute(given).unwrap_or_else(|_| given.into());
        for _ in 0..MOST_LINKS {
            let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
            let (Some(folder), Some(name)) = (folder, path.file_name()) else { break };
            if holds_open_files(&folder) {
                return match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream(path),
                };
            }
            path = folder.join(name);
            let Ok(target) = fs::read_link(&path) else { break };
            path = folder.join(target);
        }
        match fs::metadata(&path) {
            Ok(entry) if !entry.is_file() => Self::Stream(path),
            _ => Self::File(path),
        }
    }
}

/// Equal for all names of one file.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Node(u64, u64),
    Path(PathBuf),
}

/// A file that a run reads or writes.
pub(crate) struct Use {
    /// How a message names it, such as `--report-file`.
    pub role: String,
    /// `-` is standard input or output.
    pub path: PathBuf,
}

impl Use {
    pub fn new(role: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { role: role.into(), path: path.into() }
    }

    /// `None` for a device or a pipe, which holds nothing that could be lost.
    fn identity(&self, standard: &str) -> Option<Identity> {
        let path = if self.path == Path::new("-") { Path::new(standard) } else { &self.path };
        match fs::metadata(path) {
            Ok(entry) if !entry.is_file() => None,
            #[cfg(unix)]
            Ok(entry) => {
                use std::os::unix::fs::MetadataExt;
                Some(Identity::Node(entry.dev(), entry.ino()))
            }
            _ => match Place::of(path) {
                Place::File(path) => Some(Identity::Path(path)),
                _ => None,
            },
        }
    }
}

/// Fails if an output would go into an input, or take the place of another output.
pub(crate) fn check_apart<'a>(
    inputs: impl IntoIterator<Item = &'a Use>,
    outputs: impl IntoIterator<Item = &'a Use>,
) -> Result<(), String> {
    let mut taken = HashMap::new();
    for input in inputs {
        taken.extend(input.identity("/dev/stdin").map(|identity| (identity, (input, false))));
    }
    for output in outputs {
        // Streams only add to a file, so several may share one.
        let adds = !matches!(Place::of(&output.path), Place::File(_));
        let Some(identity) = output.identity("/dev/stdout") else { continue };
        if let Some((other, other_adds)) = taken.insert(identity, (output, adds))
            && !(adds && other_adds)
        {
            let path = if adds { other.path.display() } else { output.path.display() };
            return Err(format!("{} and {} name the same file, {path}", other.role, output.role));
        }
    }
    Ok(())
}
