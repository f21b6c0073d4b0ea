from argparse import ArgumentParser
from collections.abc import Iterable

from airflow.cli.cli_config import ActionCommand, CLICommand


def run_command(commands: Iterable[CLICommand], name: str, arguments: list[str]) -> None:
    """Airflow's own parser first imports the executor and the API server, for commands that we don't run."""
    command = next(each for each in commands if isinstance(each, ActionCommand) and each.name == name)
    parser = ArgumentParser(prog=name)
    for argument in command.args:
        argument.add_to_parser(parser)
    command.func(parser.parse_args(arguments))
