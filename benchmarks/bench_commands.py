"""The commands that have no peer, each as a whole process, imports included.

"First use" runs with an empty cache of compiled code, which is filled once after an install.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from .command import run_command
from .race import Row, seconds

COMMANDS = [
    ("`init`", "init o"),
    ("`probes`, 10", "probes --kind equal-error --count 10 --out p.tsv"),
    ("`run --mock`, 100 drawings", "run o --participant 007 --mock --trials 100"),
    ("`export` of that session", "export o --out bids"),
    ("`replay` of one trial", "replay o --participant 007 --out trial.gif"),
    ("`analyze` of that session, first use", "analyze o --out report"),
    ("`analyze` of that session", "analyze o --out report"),
    ("`rename`", "rename o --participant 007 --to 008"),
    ("`merge`", "merge o"),
    ("`withdraw`", "withdraw o --participant 008 --reason timing"),
    ("`calibrate --mock`", "calibrate o --mock"),
    ("`check --mock`", "check o --mock"),
    ("`recover`, Occam, first use", "recover o"),
    ("`power`, Occam", "power o"),
    (
        "`fit curves`, 958 curves",
        "fit curves {data}/drawings/curves.csv --x x --y y --by subject,item --out f.tsv",
    ),
    (
        "`fit psychometric`, 1,280 trials",
        "fit psychometric {data}/psychometric/qpdat.csv --x phase --choice resp --out f.tsv",
    ),
    ("`fit learners`, 22 people, first use", "fit learners {niv} --out f.tsv"),
    ("`fit learners`, 22 people", "fit learners {niv} --out f.tsv"),
    ("`analyze` of the Niv lab's file, first use", "analyze {niv} --out niv"),
    ("`analyze` of the Niv lab's file", "analyze {niv} --out niv"),
    ("`demo`, first use", "demo"),
]


def rows(data):
    data = data.resolve()
    niv = data / "niv2015" / "BehavioralDataOnline.mat"
    with TemporaryDirectory() as folder:
        for job, line in COMMANDS:
            words = [word.format(data=data, niv=niv) for word in line.split()]
            cache = Path(folder, "demo-cache" if words == ["demo"] else "cache")
            took = run_command(words, folder, NUMBA_CACHE_DIR=cache).seconds
            yield Row(job, seconds(took), "", "", "", None)
