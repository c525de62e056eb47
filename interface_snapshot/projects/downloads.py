"""Download what a Go or Rust revision depends on."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from interface_snapshot.confinement.installing import run_installer

# By manifest. Neither command builds anything, and both check what they download against the lock file.
_DOWNLOADERS = {"go.mod": ["go", "mod", "download"], "Cargo.toml": ["cargo", "fetch"]}


def download_dependencies(directory: Path, checkout: Path, repository: Path, env: Mapping[str, str]) -> None:
    """Fill the user's own download caches, which a confined build reads but cannot write.

    A failure is left for the build to report, since it may need nothing that is missing.
    """
    folders = [folder for folder in (directory, *directory.parents) if folder.is_relative_to(checkout)]
    for manifest, argv in _DOWNLOADERS.items():
        if shutil.which(argv[0]) and any((folder / manifest).is_file() for folder in folders):
            run_installer(argv, directory, env, f"`{' '.join(argv)}`", writable=[checkout], repository=repository)
