from argparse import ArgumentParser
from collections.abc import Iterable

from airflow.cli.cli_config import ActionCommand, CLICommand


def run_command(commands: Iterable[CLICommand], name: str, arguments: list[str]) -> None:
    """Runs one `airflow` command. The full CLI parser would first import the executor and the API server."""
    command = next(each for each in commands if isinstance(each, ActionCommand) and each.name == name)
    parser = ArgumentParser(prog=name)
    for argument in command.args:
        argument.add_to_parser(parser)
    command.func(parser.parse_args(arguments))
