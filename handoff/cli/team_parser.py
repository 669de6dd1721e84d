"""The commands of whoever runs a server for a team: accounts, tokens, backup and restore."""

from typing import Any

from handoff.cli.options import add_command, add_format

_PASSWORD = "The password is asked for; without a terminal it is the first line of standard input."
_ROLES = ("viewer", "editor")


def add_team_commands(commands: Any) -> None:
    _add_user_commands(_group(commands, "user", "add, list, change and remove accounts"))
    _add_token_commands(_group(commands, "token", "create, list and revoke API tokens"))

    backup = add_command(commands, "backup", "backup:back_up", "write the whole store to one file")
    backup.add_argument("file", metavar="FILE", help="a new file, or - for standard output")

    restore = add_command(
        commands, "restore", "backup:load_backup", "load a backup, on either database"
    )
    restore.add_argument("file", metavar="FILE", help="a backup, or - for standard input")
    restore.add_argument("--replace", action="store_true", help="discard what the store holds")


def _add_user_commands(actions: Any) -> None:
    add = add_command(actions, "add", "accounts:add_user", "add an account")
    add.epilog = _PASSWORD
    add.add_argument("name", metavar="NAME")
    add.add_argument("--role", choices=_ROLES, default="viewer", help="default: viewer")
    add.add_argument("--no-password", action="store_true", help="for a script: tokens only")

    add_format(add_command(actions, "list", "accounts:list_users", "list the accounts"))

    role = add_command(actions, "role", "accounts:set_role", "change an account's role")
    role.add_argument("name", metavar="NAME")
    role.add_argument("role", choices=_ROLES)

    password = add_command(actions, "password", "accounts:set_password", "set a new password")
    password.epilog = _PASSWORD
    password.add_argument("name", metavar="NAME")

    remove = add_command(
        actions, "remove", "accounts:remove_user", "remove an account and its tokens"
    )
    remove.add_argument("name", metavar="NAME")


def _add_token_commands(actions: Any) -> None:
    create = add_command(actions, "create", "accounts:create_token", "print a new token, this once")
    create.add_argument("name", metavar="NAME", help="the account that the token acts as")
    create.add_argument("--label", default="", help="what it is for")

    add_format(add_command(actions, "list", "accounts:list_tokens", "list the tokens"))

    revoke = add_command(actions, "revoke", "accounts:revoke_token", "revoke a token")
    revoke.add_argument("id", metavar="ID", type=int, help="as `handoff token list` shows it")


def _group(commands: Any, name: str, summary: str) -> Any:
    parser = commands.add_parser(name, help=summary, description=summary)
    return parser.add_subparsers(title="actions", metavar="ACTION", required=True)
