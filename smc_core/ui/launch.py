"""The `smc-lab` command."""

import argparse

from smc_core.ui.paths import APP_FOLDER


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="smc-lab",
        description="Start SMC Lab. Any other option is passed on to `streamlit run`.",
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument(
        "--classroom", action="store_true", help="let other machines connect, not only this one"
    )
    arguments, options = parser.parse_known_args()
    if arguments.port:
        options += ["--server.port", str(arguments.port)]
    if arguments.classroom:
        options += ["--server.address", "0.0.0.0"]

    from streamlit.web import cli

    cli.main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="smc-lab")
