"""The `lm-eval-africa` command. Data goes to standard output, and progress to standard error."""

import io
import sys
from collections.abc import Sequence

from lm_eval_africa.cli import commands
from lm_eval_africa.cli.arguments import parser
from lm_eval_africa.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Prompts are in many scripts, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if words[:1] == ["run"]:
            # Its arguments are lm-eval's to parse.
            commands.run(words[1:])
        else:
            arguments = parser().parse_args(words)
            return getattr(commands, arguments.command)(arguments) or 0
    except UserError as error:
        print(f"lm-eval-africa: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lm-eval-africa: interrupted. Finished work is kept.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted.
        sys.stdout = None
        return 141
    except OSError as error:
        print(f"lm-eval-africa: {error}", file=sys.stderr)
        return 2
    return 0
