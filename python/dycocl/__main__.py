"""The way into the `gr-dycocl` command, which stays open when a dependency is missing or broken."""

import sys


def main() -> None:
    try:
        from dycocl import cli

        cli.main()
    except ImportError as error:
        if sys.argv[1:] != ["doctor"]:
            reason = str(error).strip().partition("\n")[0]
            sys.exit(f"gr-dycocl: {reason}; `gr-dycocl doctor` names the cure")
        from dycocl.installation.doctor import examine

        sys.exit(examine())


if __name__ == "__main__":
    main()
