"""The benchmark's baselines: `python -m benchmarks.baselines FOLDER [SCENARIO...]`.

Whatever the folder has already is used again, and its time is then no measure.
"""

import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from benchmarks.measuring import header, nico, row, workspace

EXAMPLE = Path(__file__).parents[1] / "docs" / "own-model.md"
CLONING_STEPS = 12_000


def baselines(scenario: str) -> None:
    if not Path("corpus").exists():
        nico("generate", "--scenario", scenario, "--out", "corpus")
    if not Path("run", "run.json").exists():
        nico("train", "corpus", "--out", "run")
    Path("cloning.py").write_text(
        re.findall(r"```python\n(# cloning.*?)```", EXAMPLE.read_text(), re.S)[0]
    )
    if not Path("cloned.pt").exists():
        subprocess.run([sys.executable, "cloning.py", "corpus", str(CLONING_STEPS)], check=True)
    policies = {
        "expert": "expert",
        "lookup": "lookup",
        "cloning": "cloning.py:Cloned",
        "pvae": "run",
    }
    done = {
        name: nico("score", policy, "--scenario", "corpus", "--out", f"scores/{name}", "--json")
        for name, policy in policies.items()
    }
    results = [own.result for own in done.values()]
    header(scenario, *done)
    for axis in results[0]["by_axis"]:
        row(f"`{axis}`", *(f"{own['by_axis'][axis]:.1%}" for own in results))
    if "chain" in results[0]["axes"]:
        row("In a row, of five", *(f"{own['axes']['chain']['in_a_row']:.2f}" for own in results))
    row("All", *(f"{own['success']:.1%}" for own in results))
    for control in results[0]["controls"]:
        pairs = ([side["success"] for side in own["controls"][control].values()] for own in results)
        row(f"Control `{control}`", *("{:.0%}, {:.0%}".format(*pair) for pair in pairs))
    row("Time", *done.values())


if __name__ == "__main__":
    with workspace() as folder:
        for name in sys.argv[2:] or ("colours-6", "open"):
            (folder / name).mkdir(parents=True, exist_ok=True)
            with chdir(folder / name):
                baselines(name)
            print()
