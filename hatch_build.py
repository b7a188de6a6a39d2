"""Build hook: put the web page and the database migrations into the distribution."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEAST_NODE = (20, 19)


class BundleHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make setup` builds the page in place
            return
        frontend = Path(self.root) / "frontend"
        if frontend.is_dir():  # an sdist has the built page instead
            _build_page(frontend)
        if self.target_name == "wheel":
            for path in (Path(self.root) / "migrations").rglob("*.py"):
                target = Path("glitchscope") / path.relative_to(self.root)
                build_data["force_include"][str(path)] = str(target)


def _build_page(frontend: Path) -> None:
    node, npm = shutil.which("node"), shutil.which("npm")
    found = subprocess.check_output([node, "--version"], text=True).strip() if node else "v0.0"
    if not npm or tuple(map(int, found[1:].split(".")[:2])) < LEAST_NODE:
        raise SystemExit(
            "Installing Glitchscope from source needs Node.js 20.19 or newer, with npm, to build "
            f"its web page (found: {found if node else 'none'}). Install it, or use a wheel."
        )
    if not (frontend / "node_modules").is_dir():
        subprocess.run([npm, "ci", "--ignore-scripts", "--include=dev"], cwd=frontend, check=True)
    subprocess.run([npm, "run", "build"], cwd=frontend, check=True)
