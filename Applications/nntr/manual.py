#!/usr/bin/env python3
"""Write the man page and the bash completion of `nntr`, from what its --help prints."""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Where CLI11 starts the meaning of an entry. After a longer name, that is on the next line.
MEANING_COLUMN = 26
HEADINGS = ("Positionals", "Options", "Commands")


@dataclass
class Entry:
    names: list[str]
    value: str
    meaning: str


@dataclass
class Help:
    summary: str
    usage: str
    lists: dict[str, list[Entry]]
    paragraphs: list[str]

    def flags(self) -> list[str]:
        return [entry.names[-1] for entry in self.lists["Options"]]


def parse_entries(text: str) -> list[Entry]:
    entries: list[Entry] = []
    for line in text.splitlines():
        if line.startswith(" " * MEANING_COLUMN):
            entries[-1].meaning += line.strip()
            continue
        is_alone = line[MEANING_COLUMN - 1 : MEANING_COLUMN] != " "
        head = line if is_alone else line[:MEANING_COLUMN]
        names, _, value = head.strip().partition(" ")
        entries.append(Entry(names.split(","), value, line[len(head) :].strip()))
    return entries


def read_help(*command: str) -> Help:
    first, *blocks = re.split(r"\n\n+", output_of(*command, "--help"))
    summary, usage = first.split("\nUsage: ")
    result = Help(summary, usage, {heading: [] for heading in HEADINGS}, [])
    for block in blocks:
        heading, _, rest = block.partition(":\n")
        if heading in HEADINGS:
            result.lists[heading] = parse_entries(rest)
        else:
            result.paragraphs.append(block)
    return result


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.MULTILINE)


def man_text(page: Help) -> list[str]:
    lines = []
    for entry in page.lists["Positionals"] + page.lists["Options"]:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in entry.names)
        lines += [".TP", names + (rf" \fI{entry.value}\fR" if entry.value else "")]
        lines.append(roff(entry.meaning))
    for paragraph in page.paragraphs:
        prose, *examples = roff(paragraph).split("\n  ")
        lines += [".PP", prose]
        for example in examples:
            lines += [".RS 2", ".HP 4", example, ".RE"]
    return lines


def man_page(version: str, overview: Help, commands: dict[str, Help]) -> str:
    lines = [f'.TH NNTR 1 "" "{version}" "User Commands"', ".nh", ".ad l"]
    lines += [".SH NAME", rf"nntr \- {overview.summary[0].lower()}{overview.summary[1:-1]}"]
    lines += [".SH SYNOPSIS"]
    for command in commands.values():
        lines += [roff(command.usage), ".br"]
    lines += [".SH DESCRIPTION", overview.summary, *man_text(overview), ".SH COMMANDS"]
    for command in commands.values():
        lines += [f".SS {roff(command.usage)}", roff(command.summary) + ".", *man_text(command)]
    return "\n".join(lines) + "\n"


def values_of(entry: Entry) -> str | None:
    """The words that may follow a flag; None for paths, or if it takes no value."""
    if entry.value in ("", "FILE", "DATA"):
        return None
    return entry.meaning.rpartition(": ")[2].replace(",", "") if entry.value == "TYPE" else ""


def bash_completion(overview: Help, commands: dict[str, Help]) -> str:
    cases = []
    for name, command in commands.items():
        flags_by_values: dict[str, list[str]] = {}
        for entry in command.lists["Options"]:
            if (values := values_of(entry)) is not None:
                flags_by_values.setdefault(values, []).append(f"{name},{entry.names[-1]},*")
        cases += [
            f"{'|'.join(flags)}) words='{words}' ;;" for words, flags in flags_by_values.items()
        ]
        cases.append(f"{name},*,-*) words='{' '.join(command.flags())}' ;;")
    body = "\n      ".join(cases)
    return f"""\
# bash completion for nntr
_nntr() {{
  local word=$2 previous=$3 words
  if ((COMP_CWORD == 1)); then
    words='{" ".join([*commands, *overview.flags()])}'
  else
    case ${{COMP_WORDS[1]}},$previous,$word in
      {body}
      *) return ;;
    esac
  fi
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _nntr nntr
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("nntr", "man_page", "completion"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    nntr = str(arguments.nntr.absolute())

    overview = read_help(nntr)
    names = [entry.names[0] for entry in overview.lists["Commands"]]
    commands = {name: read_help(nntr, name) for name in names}
    arguments.man_page.write_text(man_page(output_of(nntr, "--version"), overview, commands))
    arguments.completion.write_text(bash_completion(overview, commands))


if __name__ == "__main__":
    main()
