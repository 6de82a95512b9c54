"""Install from a wheel and from a git URL, then use the command outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request

import pytest
from course import LESSONS
from lab import ROOT, chromium, free_port, wait_for
from playwright.sync_api import expect

from scdlib.command import folders_among

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture(scope="module", params=["wheel", pytest.param("git", marks=pytest.mark.slow)])
def scdlib(request, tmp_path_factory):
    """The command line and environment of a fresh install."""
    home = tmp_path_factory.mktemp(request.param)
    source = home / "source"
    for folder in ("scdlib", "notebooks", "jupyter-config"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    if request.param == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", home, source], check=True)
        (package,) = home.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "All"]):
            subprocess.run([*git, *step], cwd=source, check=True)
        package = f"git+{source.as_uri()}"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", home / "site", package], check=True)
    shutil.rmtree(source)
    environment = os.environ | {
        "PYTHONPATH": str(home / "site"),
        "JUPYTER_CONFIG_PATH": str(home / "site/etc/jupyter"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home),
    }
    where = [sys.executable, "-c", "from scdlib.command import lessons; print(lessons()[0])"]
    assert str(home) in subprocess.check_output(where, env=environment, cwd=home, text=True)
    return [sys.executable, home / "site/bin/scdlib"], {"env": environment, "cwd": home}


def run(scdlib, *arguments):
    command, options = scdlib
    return subprocess.run([*command, *arguments], capture_output=True, text=True, **options)


def test_copy_never_overwrites(scdlib, tmp_path):
    folder = tmp_path / "cours d'été 2"
    assert run(scdlib, "copy", folder).stdout.count("copied  ") == len(LESSONS)
    assert all((folder / lesson.name).read_bytes() == lesson.read_bytes() for lesson in LESSONS)

    (folder / LESSONS[1].name).write_text("my work")
    (folder / LESSONS[2].name).unlink()
    said = run(scdlib, "copy", folder).stdout
    assert (folder / LESSONS[1].name).read_text() == "my work"
    assert f"kept    {LESSONS[1].name} (it differs" in said
    assert f"copied  {LESSONS[2].name}" in said


def test_a_file_in_the_way_gets_a_plain_message(scdlib, tmp_path):
    (tmp_path / "taken").write_text("mine")
    result = run(scdlib, "copy", tmp_path / "taken")
    assert result.returncode == 1
    assert result.stderr.startswith("scdlib: cannot copy the course")


def test_an_install_brings_the_settings_for_slides(scdlib):
    installed = scdlib[1]["cwd"] / "site/etc/jupyter"
    files = list((ROOT / "jupyter-config").rglob("*.json"))
    assert files
    for file in files:
        assert (
            installed / file.relative_to(ROOT / "jupyter-config")
        ).read_text() == file.read_text()


@pytest.mark.parametrize(
    ("line", "folders"),
    [
        ("--port 9999", []),
        ("--port=9999 mine", ["mine"]),
        ("--no-browser mine --ip 127.0.0.1", ["mine"]),
        ("2027 --ServerApp.port_retries 0", ["2027"]),
    ],
)
def test_the_value_of_an_option_is_not_taken_for_the_folder(line, folders):
    assert folders_among(line.split()) == folders


@pytest.mark.slow
@pytest.mark.parametrize("named", [[], ["my notebooks"]], ids=["default", "named"])
def test_the_printed_address_opens_lesson_0_and_nothing_opens_without_it(
    scdlib, needs_browser, named, tmp_path
):
    (command, options), port = scdlib, free_port()
    # Shared settings would reopen in the deck that the last test started.
    own = {f"JUPYTERLAB_{kind}_DIR": str(tmp_path / kind) for kind in ("SETTINGS", "WORKSPACES")}
    options = options | {"env": options["env"] | own}
    folder = options["cwd"] / (named[0] if named else "scdlib-course")
    folder.mkdir()
    (folder / LESSONS[1].name).write_text("my work")
    command = [*command, "lab", *named, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            printed = (re.search(r"http://localhost:\S+token=\w+", line) for line in server.stderr)
            address = next(filter(None, printed))[0]
            threading.Thread(target=server.stderr.read).start()  # or its log would fill the pipe
            wait_for(f"http://localhost:{port}/api")
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(f"http://localhost:{port}/api/contents")
            with chromium() as browser:
                page = browser.new_page()
                page.goto(address)
                title = page.get_by_role("heading", name="0. Start here")
                expect(title).to_be_visible()
                page.wait_for_load_state("networkidle")
                expect(page.get_by_text("Jupyter news")).to_have_count(0)
                page.get_by_role("button", name="Present", exact=True).click()
                expect(page.locator(".jp-Deck")).to_be_visible()
        finally:
            server.terminate()
    assert {file.name for file in folder.glob("*.ipynb")} == {lesson.name for lesson in LESSONS}
    assert (folder / LESSONS[1].name).read_text() == "my work"
