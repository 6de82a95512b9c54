"""The `scdlib` command: copy the course to a folder of your own, and open it."""

import argparse
import sys
from pathlib import Path

FIRST_LESSON = "00_start_here.ipynb"
FOLDER = "scdlib-course"


def lessons() -> list[Path]:
    """The numbered notebooks: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    home = package if (package / "notebooks").is_dir() else package.parent
    return sorted((home / "notebooks").glob("[0-9]*.ipynb"))


def copy_course(folder: Path) -> None:
    """Copy each lesson that the folder lacks, and say what was kept."""
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons():
        original, target = lesson.read_bytes(), folder / lesson.name
        try:
            file = target.open("xb")  # "x" refuses a file that exists, with no gap for a race
        except FileExistsError:
            unchanged = target.is_file() and target.read_bytes() == original
            remark = "" if unchanged else " (it differs; rename it to get a fresh copy)"
            print(f"kept    {lesson.name}{remark}")
            continue
        try:
            with file:
                file.write(original)
        except BaseException:
            target.unlink()  # or the next run would keep half a notebook as the reader's own
            raise
        print(f"copied  {lesson.name}")
    print(f"The course is in {folder}", flush=True)


def folders_among(words: list[str]) -> list[str]:
    """The words that JupyterLab reads as neither an option nor an option's value."""
    from jupyter_server import serverapp
    from jupyterlab.labapp import LabApp
    from traitlets.config.loader import KVArgParseConfigLoader

    aliases, flags = serverapp.aliases | LabApp.aliases, serverapp.flags | LabApp.flags
    loader = KVArgParseConfigLoader(words, aliases=aliases, flags=flags)
    loader.load_config()
    return loader.extra_args


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scdlib",
        description="Copy the course to a folder. Files that are there already are never changed.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("copy", help="copy the lessons to DIR").add_argument("DIR")
    commands.add_parser(
        "lab",
        help="copy the lessons to DIR and open them in JupyterLab",
        usage="scdlib lab [DIR] [OPTIONS]",
        epilog=f"DIR is {FOLDER} by default. Options, such as --port 9000, go to JupyterLab.",
    )
    arguments, words = parser.parse_known_args()
    names = folders_among(words) if arguments.command == "lab" else [arguments.DIR, *words]
    if len(names) > 1:
        parser.error(f"unrecognised arguments: {' '.join(names[1:])}")

    folder = Path(names[0] if names else FOLDER).expanduser().absolute()
    try:
        copy_course(folder)
    except OSError as error:
        sys.exit(f"scdlib: cannot copy the course to {folder}: {error.strerror}")
    if arguments.command == "lab":
        from jupyterlab.labapp import LabApp  # slow to load, and `copy` does not need it

        if names:
            words.remove(names[0])  # what is left are the options
        first_lesson = f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}"
        # Containers often have no other user than root. The token and localhost still apply.
        LabApp.launch_instance([str(folder), first_lesson, "--allow-root", *words])
