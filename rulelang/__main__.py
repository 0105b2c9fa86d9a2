"""Run the command line as `python -m rulelang`."""

from rulelang.cli import main

if __name__ == "__main__":
    main(prog_name="rulelang")
