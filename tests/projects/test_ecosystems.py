"""Node, Cargo and Go projects with no policy, each built by its real toolchain."""

import os
import shutil
from pathlib import Path

import pytest
import yaml
from packaging.version import Version

from interface_snapshot.commands.init.workflow import WORKFLOW
from interface_snapshot.projects.ecosystems import project_of
from interface_snapshot.projects.sources import Cli
from tests.projects.test_projects import Files
from tests.support import BIN, POLICY, ROOT, SOURCE, Repo, blocks, execute, run, save

NO_PYTHON = {"pyproject.toml": None, "src/shop/__init__.py": None, SOURCE: None}
BOTH = {"base": ["flag_removed"], "stable": ["flag_removed"]}
NODE = r"""#!/usr/bin/env node
const flag = "--rush";
for (const word of process.argv.slice(2)) {
  if (word == "--help") console.log(`Usage: shop [options]\n\nOptions:\n  ${flag}  Hurry\n  --help  Show this`);
  else if (word != flag) { console.error(`error: unknown option '${word}'`); process.exit(1); }
}
"""
PACKAGE = {"name": "@acme/shop", "version": "1.0.0", "bin": "dist.js", "scripts": {"build": "cp cli.js dist.js"}}
RUST = r"""fn main() {
    for word in std::env::args().skip(1) {
        match word.as_str() {
            "--help" => println!("Usage: shop [OPTIONS]\n\nOptions:\n  {}  Hurry\n  --help  Show this", words::FLAG),
            words::FLAG => {}
            _ => { eprintln!("error: unexpected argument '{word}' found"); std::process::exit(2) }
        }
    }
}
"""
CARGO = {
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\npackage.version = "1.0.0"\n',
    "crates/cli/Cargo.toml": """[package]\nname = "shop-cli"\nversion.workspace = true\nedition = "2021"
        [dependencies]\nwords = { path = "../words" }
        [features]\ncli = []
        [[bin]]\nname = "shop"\npath = "main.rs"\nrequired-features = ["cli"]""",
    "crates/cli/main.rs": RUST,
    "crates/words/Cargo.toml": '[package]\nname = "words"\nversion = "0.1.0"\n',
    "crates/words/src/lib.rs": 'pub const FLAG: &str = "--rush";\n',
}
GO = 'package main\n\nimport "flag"\n\nfunc main() {\n\tflag.Bool("rush", false, "hurry")\n\tflag.Parse()\n}\n'


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def project(folder, files, policy=None):
    return Repo(folder, policy, files=NO_PYTHON | files)


@needs("npm")
def test_a_node_project_is_adopted_with_a_workflow_that_sets_node_up(tmp_path):
    repo = project(tmp_path, {"package.json": PACKAGE, "cli.js": NODE, ".nvmrc": "20\n"})
    result = repo.run("init", "--install-from", "gate==1").exits(0)
    steps = yaml.safe_load(repo.read(WORKFLOW))["jobs"]["interface-snapshot"]["steps"]
    assert (steps[2]["uses"], steps[2]["with"]["node-version-file"]) == ("actions/setup-node@v6", ".nvmrc")
    assert "python" not in (result.out + repo.read(POLICY)).lower()
    assert repo.merge("v1.1.0").edit("--rush", "--fast", "cli.js").check().exits(1).kinds() == BOTH


@pytest.mark.parametrize(
    ("manager", "root"),
    [
        pytest.param("npm", {"package.json": {"private": True, "workspaces": ["packages/*"]}}, marks=needs("npm")),
        pytest.param(
            "yarn",
            {"package.json": {"private": True, "workspaces": ["packages/*"]}, "yarn.lock": ""},
            marks=needs("yarn"),
        ),
        pytest.param(
            "pnpm", {"package.json": {}, "pnpm-workspace.yaml": 'packages: ["packages/*"]'}, marks=needs("pnpm")
        ),
    ],
)
@pytest.mark.slow
def test_a_member_of_a_workspace_is_built_after_those_that_it_depends_on(tmp_path, manager, root):
    words = {"name": "@acme/words", "version": "1.0.0", "main": "dist.js", "scripts": {"build": "cp words.js dist.js"}}
    wanted = "workspace:*" if manager == "pnpm" else "1.0.0"
    files = {
        "packages/cli/package.json": PACKAGE | {"dependencies": {"@acme/words": wanted}},
        "packages/cli/cli.js": NODE.replace('"--rush"', 'require("@acme/words")'),
        "packages/words/package.json": words,
        "packages/words/words.js": 'module.exports = "--rush";',
    }
    repo = project(tmp_path, root | files).edit("--rush", "--fast", "packages/words/words.js")
    assert repo.check().exits(1).kinds() == BOTH


@needs("npm")
@pytest.mark.slow
def test_a_failed_build_is_no_verdict_and_speaks_of_no_other_language(tmp_path):
    repo = project(tmp_path, {"package.json": PACKAGE, "cli.js": NODE})
    repo.git("rm", "-q", "cli.js")
    assert "python" not in repo.check().exits(2, "`npm run build` exited", "cli.js").out.lower()


@needs("cargo")
def test_a_cargo_workspace_is_built_and_never_gets_another_revisions_products(tmp_path):
    repo = project(tmp_path, CARGO).edit("--rush", "--fast", "crates/words/src/lib.rs")
    assert repo.check().exits(1).kinds() == BOTH


@needs("go")
@pytest.mark.slow
def test_each_main_package_of_a_go_module_is_gated(tmp_path):
    files = {"go.mod": "module example.com/shop/v2\n\ngo 1.20\n", "main.go": GO, "cmd/till/main.go": GO}
    repo = project(tmp_path, files | {"cmd/shared/shared.go": "package shared\n"}).edit('"rush"', '"fast"', "main.go")
    repo.git("rm", "-rq", "cmd/till")
    found = {(finding["kind"], finding["path"]) for finding in repo.check().exits(1).findings()}
    assert found == {("flag_removed", "shop"), ("console_script_removed", "till")}


@pytest.mark.parametrize(
    ("files", "tool"),
    [({"go.mod": "module shop\n", "main.go": GO}, "go"), ({"package.json": PACKAGE, "yarn.lock": ""}, "yarn")],
)
def test_a_missing_toolchain_is_named(tmp_path, files, tool):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    repo = project(tmp_path / "repo", files)
    repo.env = {"PATH": f"{BIN}{os.pathsep}{tmp_path / 'bin'}"}
    assert "python" not in repo.check().exits(2, f"`{tool}` builds this project").out.lower()


@pytest.mark.parametrize(
    ("files", "directory", "version"),
    [
        ({"package.json": '\ufeff{"version": "2.0.0-next.1"}'}, ".", "2.0.0.dev0"),
        ({name: CARGO[name] for name in ("Cargo.toml", "crates/cli/Cargo.toml")}, "crates/cli", "1.0.0"),
        ({"go.mod": "// Ours\r\nmodule example.com/shop/v3\r\n"}, ".", "3"),
        ({"go.mod": "module example.com/shop\n"}, ".", None),
    ],
)
def test_each_manifest_states_the_version(files, directory, version):
    assert project_of(Files(files), Cli("shop", directory=directory)).version == (version and Version(version))


def test_a_package_json_beside_compiled_sources_does_not_stand_in_for_them():
    files = {"package.json": '{"bin": {"shop": "download.js"}}', "go.mod": "module shop", "main.go": GO}
    assert project_of(Files(files), Cli("shop")).manifest == "go.mod"
    assert project_of(Files(files | {"main.go": "package shop"}), Cli("shop")).manifest == "package.json"


@needs("npm")
@pytest.mark.slow
def test_the_documented_exporter_for_commander_runs(tmp_path):
    [exporter] = blocks(ROOT / "docs/exporters.md", "js")
    program = 'import { Command } from "commander";\nexport const program = new Command("shop").option("--rush");\n'
    package = {"type": "module", "dependencies": {"commander": "12.1.0"}}
    policy = '[[cli]]\nname = "shop"\nbuild = ["npm", "install"]\ncommand = ["node", "spec.mjs"]\n'
    repo = project(tmp_path, {"package.json": package, "spec.mjs": exporter, "src/program.js": program}, policy)
    assert repo.edit("--rush", "--fast", "src/program.js").check().exits(1).kinds() == BOTH


@needs("go")
@pytest.mark.slow
def test_the_documented_exporter_for_cobra_runs(tmp_path):
    libraries = Path(os.environ.get("GOPATH", "/usr/share/gocode"))
    if not (libraries / "src/github.com/spf13/cobra").exists():
        pytest.skip("Cobra's sources are not installed")
    [exporter] = blocks(ROOT / "docs/exporters.md", "go")
    save(tmp_path / "src/example.com/acme/cmd/dump/main.go", exporter)
    body = 'c := &cobra.Command{Use: "acme"}; c.Flags().Bool("rush", false, ""); return c'
    root = f"func NewRootCommand() *cobra.Command {{ {body} }}"
    save(tmp_path / "src/example.com/acme/cli/cli.go", f'package cli\nimport "github.com/spf13/cobra"\n{root}\n')
    env = {"GO111MODULE": "off", "GOPATH": f"{tmp_path}{os.pathsep}{libraries}"}
    save(tmp_path / "acme.json", execute("go", "run", "example.com/acme/cmd/dump", cwd=tmp_path, env=env).exits(0).out)
    save(tmp_path / "new.json", (tmp_path / "acme.json").read_text().replace("rush", "fast"))
    run("compare", "--base", "acme.json", "--current", "new.json", cwd=tmp_path).exits(1, "--rush was removed")
