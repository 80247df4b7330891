"""Adds the three baselines to a table for `scrubin eval feedback`.

python -m benchmarks.baselines TRAINING.csv TEST.csv --videos DIR --out TABLE.csv

The defaults are small stand-ins for a CPU. The paper prompts GPT-4o (--endpoint, --endpoint-model) with 10 frames,
tunes Llama 3.2 11B (--vlm) on 10 frames for 3 epochs, and trains GPT-2 (--decoder) with its encoder for 30 epochs.
"""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import videos_in
from scrubin.evaluation.feedback.lines import read_lines, write_lines

from .run import Plan, with_baselines

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("training", type=Path, help="a table with case, time, reference, and perhaps procedure and task")
parser.add_argument("test", type=Path, help="the same for other cases")
parser.add_argument("--videos", type=Path, required=True, help="a folder that holds videos named after their cases")
parser.add_argument("--out", type=Path, required=True)
for field in fields(Plan):
    kind = {"action": "store_true"} if field.type is bool else {"type": field.type}
    parser.add_argument(f"--{field.name.replace('_', '-')}", default=field.default, help="default: %(default)s", **kind)
arguments = parser.parse_args()
try:
    if arguments.out.exists() or arguments.out.suffix.lower() != ".csv":
        raise ScrubinError(f"{arguments.out}: name a new .csv file")
    training, test = read_lines(arguments.training), read_lines(arguments.test)
    videos = videos_in(arguments.videos, (line.case for line in (*training, *test)))
    plan = Plan(**{field.name: getattr(arguments, field.name) for field in fields(Plan)})
    write_lines(arguments.out, with_baselines(training, test, videos, plan))
except ScrubinError as error:
    sys.exit(str(error))
