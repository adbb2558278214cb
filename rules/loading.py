"""Finding and loading rule files."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import RuleError
from ..store.folders import config_folder
from .language.document import Document
from .language.packs import Packs
from .model import Origin, RuleSet

SHIPPED_PACKS = Path(__file__).with_name("packs")


def load_rules(paths: Sequence[Path] = ()) -> RuleSet:
    """The shipped packs, then the user's own folder, then these files and folders."""
    folder = config_folder() / "rules"
    return read_rules([*([folder] if folder.is_dir() else []), *paths], shipped=[SHIPPED_PACKS])


def read_rules(paths: Sequence[Path], shipped: Sequence[Path] = ()) -> RuleSet:
    """Exactly these files and folders. Shipped ones come first, and are spared the checks that take time."""
    problems: list[tuple[Origin, str]] = []
    packs = Packs()
    digest = hashlib.sha256()
    own = _rule_files(paths)
    for file in (*_rule_files(shipped), *own):
        content = _read(file)
        digest.update(hashlib.sha256(content).digest())
        for root in Document(str(file), problems, shipped=file not in own).roots(content):
            packs.add(root)
    everything = packs.everything(digest.hexdigest())
    if own:
        from .language.checks import find_problems

        problems += find_problems(everything)
    ruleset = packs.without_disabled(everything)
    if problems:
        raise RuleError("\n".join(f"{origin}: {problem}" for origin, problem in sorted(set(problems))))
    return ruleset


def _rule_files(paths: Iterable[Path]) -> list[Path]:
    files = (file for path in paths for file in (sorted(path.rglob("[!.]*.y*ml")) if path.is_dir() else [path]))
    return list({file.resolve(): file for file in files}.values())


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise RuleError(f"cannot read the rules in {file}: {error.strerror}") from None
