import tomllib

from support import ROOT


def test_an_editable_install_holds_what_the_wheel_holds():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["only-include"]

    links = {link.name: link.resolve() for link in (ROOT / ".editable/journal_scan").iterdir() if link.is_symlink()}

    assert links == {name: (ROOT / name).resolve() for name in listed}


def test_every_package_and_module_at_the_top_is_shipped():
    code = {path.parent.name for path in ROOT.glob("*/__init__.py")} | {path.name for path in ROOT.glob("*.py")}

    assert code <= {link.name for link in (ROOT / ".editable/journal_scan").iterdir()}
