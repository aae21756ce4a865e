"""Passwords that a program takes through an option whose name does not tell, as in `mysql -pPASSWORD`."""

import re
from collections.abc import Iterator

from .shapes import Place, is_placeholder

USER = r"""[^\s:"'\\]*:"""
OPTIONS = {
    "curl": rf"""(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])\\?["']?{USER}""",
    "http https xh": rf"""(?:-a |--auth[ =])\\?["']?{USER}""",
    "mysql mysqladmin mysqldump mysqlimport mariadb mariadb-admin mariadb-dump 7z 7za": "-p",
    "sshpass": "-p ?",
    "az buildah docker helm oc podman": r"login(?: [^\s|;&]+){0,9}? -p ",
    "mongo mongodump mongorestore mongosh cqlsh cypher-shell twine": "-p ",
    "bcp mosquitto_pub mosquitto_sub sqlcmd unzip zip": "-P ",
    "ldapadd ldapdelete ldapmodify ldapsearch": "-w ",
    "redis-cli valkey-cli": "(?:-a|--pass) ",
    "redis-server valkey-server": "--(?:requirepass|masterauth) ",
}
"""What stands before the password, for each program."""

OTHER_WORDS = r"(?:(?>(?:[ \t]|\\\n)+)[^\s|;&]{1,500}+){0,40}?(?>(?:[ \t]|\\\n)+)"
PASSWORD = r"""(?:\\?["'](?P<quoted>[^"'\n]{1,300}?)\\?["']|(?P<bare>(?!-)[^\s"'`\\]{1,300}))"""
# Each begins with a literal, which `re` finds quickly.
COMMANDS = [
    re.compile(rf"{name}(?<!(?<!\\)[\w-]{name}){OTHER_WORDS}{before}{PASSWORD}")
    for programs, before in OPTIONS.items()
    for name in programs.split()
]


def given_to_programs(text: str) -> Iterator[Place]:
    for command in COMMANDS if "-" in text else ():
        for found in command.finditer(text):
            group = "quoted" if found["quoted"] else "bare"
            if not is_placeholder(found[group]):
                yield found.span(group)
