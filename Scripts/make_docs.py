"""Builds the DocC reference into .build/docs. An undocumented symbol or a broken link is an error."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from symbols import compiled_for_ios, is_written, public_api, undocumented
from toolchain import ROOT

OUTPUT = ROOT / ".build" / "docs"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        graphs = public_api(compiled_for_ios(ROOT))
        if missing := undocumented(graphs):
            sys.exit("These have no documentation:\n" + "\n".join(missing))
        count = 0
        for name, graph in graphs.items():
            made = {symbol["identifier"]["precise"] for symbol in graph["symbols"] if not is_written(symbol)}
            graph["symbols"] = list(filter(is_written, graph["symbols"]))
            graph["relationships"] = [link for link in graph["relationships"] if link["source"] not in made]
            (Path(folder) / name).write_text(json.dumps(graph))
            count += len(graph["symbols"])
        shutil.rmtree(OUTPUT, ignore_errors=True)
        OUTPUT.parent.mkdir(exist_ok=True)
        command = ["docc", "convert", str(ROOT / "docs" / "Ambit.docc"), "--additional-symbol-graph-dir", folder]
        if subprocess.run([*command, "--output-path", str(OUTPUT), "--warnings-as-errors"]).returncode:
            sys.exit(1)
    print(f"The reference has {count} symbols. To read it at http://127.0.0.1:8000/documentation/ambit, run:")
    print("python3 -m http.server --bind 127.0.0.1 --directory .build/docs")


if __name__ == "__main__":
    main()
